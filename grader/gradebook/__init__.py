"""The folder of results, and what staff add to it: marks, overrides and lateness."""
