"""Everything in this folder is given to students."""
