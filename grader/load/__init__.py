"""From files to the statements that each graded function needs. Nothing here runs them."""
