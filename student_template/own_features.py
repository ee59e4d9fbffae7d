"""Features of your own design."""


def custom_features(doc: list[str]) -> dict[str, float]:
    """Named features of one review sentence, for a classifier of its sentiment."""
    raise NotImplementedError  # Replace this line with your code.
