"""The fitted tree: its nodes, conditions, predictions and file format."""
