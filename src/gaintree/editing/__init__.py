"""Changing a finished tree by hand: pruning, splitting, growing and counting again."""
