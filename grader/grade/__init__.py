"""From verdicts to a submission's record: second tries, the scoring rule and the result."""
