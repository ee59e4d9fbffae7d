"""Presents records: in a terminal, a notebook, a page, a spreadsheet or on a platform."""
