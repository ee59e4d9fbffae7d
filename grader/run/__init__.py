"""Loads a submission and runs checks on it: the checks here, the student's code in workers."""
