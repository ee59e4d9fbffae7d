"""The local web page on which staff mark written answers and override scores."""
