"""Trees put into words."""
