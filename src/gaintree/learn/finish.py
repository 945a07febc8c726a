"""From a draft to the nodes of a model."""

from gaintree.arrays import Array
from gaintree.learn.draft import Draft, breadth_first
from gaintree.model.nodes import Nodes


def finish(draft: Draft, n_categories: Array, root: int = 0) -> tuple[Nodes, Array]:
    """Return the finished nodes, and the grown node that each came from."""
    return nodes_of(breadth_first(draft, n_categories, root))


def nodes_of(ordered: Draft) -> tuple[Nodes, Array]:
    """Do the rest of `finish`, for a draft that `breadth_first` made."""
    records, counts, categories, _ = ordered
    names = ("feature", "threshold", "n_children", "share", "n_codes")
    fields = {name: records[name].copy() for name in names}
    nodes = Nodes.new(
        weight=counts.sum(axis=1),
        stats=counts,
        codes=categories["code"].copy(),
        **fields,
    )
    return nodes, records["origin"].copy()
