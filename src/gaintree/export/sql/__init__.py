"""A tree as one SELECT."""
