"""CART: what it asks of the grower, and how the price of a leaf is chosen."""
