"""The plain record of a result, and the rules that turn verdicts into points."""
