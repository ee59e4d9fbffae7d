"""What checks and catalogues are written with. Import these names from `grader`."""
