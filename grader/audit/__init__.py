"""Measures the checks against solutions that are known to be right or wrong."""
