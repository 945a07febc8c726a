"""Growing a tree from the root down."""
