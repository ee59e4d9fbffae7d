"""An example assignment."""
