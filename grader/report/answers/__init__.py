"""Written answers as they looked in Jupyter. Nothing in them can run or load anything."""
