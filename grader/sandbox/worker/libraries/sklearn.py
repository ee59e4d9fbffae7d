"""scikit-learn. Its estimators stay in the worker, so it has no types that cross."""

from importlib import import_module

from . import Support

_OFTEN_USED = """
    cluster compose datasets decomposition ensemble feature_extraction.text impute linear_model
    metrics model_selection naive_bayes neighbors pipeline preprocessing svm tree
""".split()


def _warm_up() -> None:
    for name in _OFTEN_USED:
        import_module(f"sklearn.{name}")
    points = [[0.0], [1.0]]
    import_module("sklearn.linear_model").LogisticRegression().fit(points, [0, 1])
    import_module("sklearn.cluster").KMeans(2).fit(points)


SUPPORT = Support(warm_up=_warm_up)
