"""Compact trees: a search around the grower for the best tree of a small size."""
