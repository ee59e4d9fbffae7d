"""Features of your own design."""


def custom_features(doc: list[str]) -> dict[str, float]:
    """Named features of one review sentence, for a classifier of its sentiment."""
    # BEGIN SOLUTION
    features: dict[str, float] = {}
    negated = False
    for word in doc:
        features[f"word={word}"] = 1.0
        if not word[0].isalnum():
            negated = False
        elif negated:
            features[f"negated={word}"] = 1.0
        elif word in ("no", "not", "never") or word.endswith("n't"):
            negated = True
    return features
    # END SOLUTION
