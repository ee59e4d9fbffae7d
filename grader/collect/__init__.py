"""From what was handed in to named sets of files."""
