"""From a draft to the nodes of a model."""

from gaintree.arrays import Array
from gaintree.learn.draft import Draft, breadth_first
from gaintree.model.nodes import Nodes


def finish(draft: Draft, n_categories: Array, root: int = 0) -> tuple[Nodes, Array]:
    """Return the finished nodes, and the grown node that each came from."""
    records, counts, codes, _ = breadth_first(draft, n_categories, root)
    fields = ("feature", "threshold", "n_children", "share")
    feature, threshold, n_children, share = (records[name].copy() for name in fields)
    n_codes = records["n_codes"].copy()
    nodes = Nodes(feature, threshold, n_children, share, counts.copy(), n_codes, codes.copy())
    return nodes, records["origin"].copy()
