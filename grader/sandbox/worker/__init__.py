"""What runs beside student code. It imports nothing from the rest of the grader."""
