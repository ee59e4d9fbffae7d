"""Runs checks against a submission: the checks here, the student code in workers."""
