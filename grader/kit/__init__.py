"""A built assignment: its settings, its drawn inputs and its data, ready to grade with."""
