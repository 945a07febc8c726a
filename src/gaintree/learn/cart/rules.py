"""What scikit-learn's parameters can ask of CART, beyond the options."""

from typing import NamedTuple


class Rules(NamedTuple):
    """Unlike `min_leaf`, a limit in rows takes no account of their weights."""

    by_entropy: bool = False
    rows_per_leaf: int | None = None
    rows_to_split: int = 2
    weight_share: float = 0.0
    """Of the whole table's weight, the least in a leaf."""
    least_gain: float = 0.0
    """Of a test, in the unit of `ccp_alpha`."""
    best_first: int | None = None
    """The number of leaves at which to stop, always splitting the one that gains most."""
