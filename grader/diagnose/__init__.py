"""Explains a failure. It runs after the verdicts, and changes none of them."""
