"""A tree under construction: growing appends to it, pruning edits it, `finish` makes it Nodes."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.kernel import inline, kernel
from gaintree.memory import fits_in_memory
from gaintree.model.nodes import LEAF

NODE = np.dtype(
    [
        ("feature", "i4"),
        ("first_child", "i4"),
        ("n_children", "i4"),
        ("first_code", "i4"),  # the categories that lead here from the parent
        ("n_codes", "i4"),
        ("origin", "i4"),  # the grown node that this is, or is a copy of
        ("below", "i4"),  # rows that hold the values on either side of the threshold
        ("above", "i4"),
        ("threshold", "f8"),
        ("share", "f8"),
        ("gain", "f8"),  # of a CART test, in impurity times size
        ("errors", "f8"),  # of the subtree in training, as grown
        ("estimate", "f8"),  # of the subtree's errors on new rows, as pruned
        ("meets_unknown", "i8"),  # whether the subtree tests a column with missing values
    ]
)
CATEGORY = np.dtype([("row", "i4"), ("code", "i4")])
"""A category on a branch. Growing knows a row that holds it; `look_up_values` adds its code."""
USED = np.dtype([("nodes", "i8"), ("categories", "i8")])

_BRANCH_FIELDS = ["first_code", "n_codes", "share"]
_COPIES_TO_FINISH = 2


class Draft(NamedTuple):
    """Nodes with room for more. Children lie side by side, and some nodes may be unreachable."""

    nodes: Array
    counts: Floats
    categories: Array
    used: Array

    @classmethod
    def of_one_leaf(cls, n_classes: int) -> "Draft":
        draft = cls.empty(1, n_classes)
        _add_root(draft)
        return draft

    @classmethod
    def empty(cls, capacity: int, n_classes: int) -> "Draft":
        nodes, categories = np.empty(capacity, NODE), np.empty(capacity, CATEGORY)
        return cls(nodes, np.empty((capacity, n_classes)), categories, np.zeros(1, USED))

    def trimmed(self) -> "Draft":
        n_nodes, n_codes = self.used[0].item()
        return Draft(
            self.nodes[:n_nodes], self.counts[:n_nodes], self.categories[:n_codes], self.used
        )

    def with_room(self, room: int) -> "Draft":
        """Return a copy with space for `room` more nodes and as many more categories."""
        nodes, counts, categories, used = self.trimmed()
        _require_copies(len(nodes), self)
        return Draft(
            padded(nodes, room), padded(counts, room), padded(categories, room), used.copy()
        )


def _require_copies(n_nodes: int, draft: Draft) -> None:
    """Stop before the system kills a process whose tree has outgrown its memory."""
    if not fits_in_memory(_COPIES_TO_FINISH * n_nodes * draft.counts[:1].nbytes):
        raise MemoryError


def padded(array: Array, room: int) -> Array:
    """Return a copy with `room` uninitialised elements after it."""
    longer = np.empty((len(array) + room, *array.shape[1:]), array.dtype)
    plain = np.uint8 if array.dtype.names else array.dtype  # records copy slowly
    longer[: len(array)].view(plain)[:] = array.view(plain)
    return longer


@inline
def has_room(draft: Draft, count: int) -> bool:
    used = draft.used[0]
    return bool(
        used.nodes + count <= len(draft.nodes) and used.categories + count <= len(draft.categories)
    )


@inline
def add_leaf(draft: Draft) -> int:
    """Append a leaf with no rows, and return its index."""
    index = int(draft.used[0].nodes)
    draft.used[0].nodes += 1
    node = draft.nodes[index]
    node.feature, node.first_child, node.n_children, node.origin = LEAF, 0, 0, index
    node.first_code, node.n_codes, node.below, node.above = draft.used[0].categories, 0, -1, -1
    node.threshold, node.share, node.meets_unknown = np.nan, 1.0, 0
    node.gain = node.errors = node.estimate = 0.0
    for label in range(draft.counts.shape[1]):
        draft.counts[index, label] = 0.0
    return index


@kernel
def _add_root(draft: Draft) -> None:
    add_leaf(draft)


@inline
def add_category(draft: Draft, row: int, code: int) -> None:
    """List one more category on the node last added."""
    used = draft.used[0]
    category = draft.categories[used.categories]
    category.row, category.code = row, code
    draft.nodes[used.nodes - 1].n_codes += 1
    used.categories += 1


@inline
def make_leaf(draft: Draft, index: int) -> None:
    node = draft.nodes[index]
    node.feature, node.n_children, node.threshold, node.meets_unknown = LEAF, 0, np.nan, 0


@inline
def node_weight(draft: Draft, index: int) -> float:
    weight = 0.0
    for count in draft.counts[index]:
        weight += count
    return weight


@kernel
def set_shares(draft: Draft, index: int) -> None:
    """Give a node's children their shares, while their counts are of the rows of known value."""
    node, known = draft.nodes[index], 0.0
    for child in range(node.first_child, node.first_child + node.n_children):
        known += node_weight(draft, child)
    for child in range(node.first_child, node.first_child + node.n_children):
        share = node_weight(draft, child) / known if known else 1 / node.n_children
        draft.nodes[child].share = share if share > EPSILON else 0.0


@kernel
def _copy_breadth_first(
    draft: Draft, root: int, n_categories: Array, out: Draft, sources: Array
) -> None:
    """Copy the reachable nodes, adding one empty leaf for the categories that a test never met.

    Their counts are not copied. `sources` gets the node that each came from, or -1.
    """
    sources[add_leaf(out)] = root
    index = 0
    while index < out.used[0].nodes:
        source, copy = sources[index], out.nodes[index]
        if source >= 0:
            node, n_listed, has_rest = draft.nodes[source], 0, False
            copy.feature, copy.threshold, copy.origin = node.feature, node.threshold, node.origin
            copy.first_child, copy.share = out.used[0].nodes, node.share
            for child in range(node.first_child, node.first_child + node.n_children):
                sources[add_leaf(out)] = child
                first_code, n_codes = draft.nodes[child].first_code, draft.nodes[child].n_codes
                for category in draft.categories[first_code : first_code + n_codes]:
                    add_category(out, category.row, category.code)
                n_listed, has_rest = n_listed + n_codes, n_codes == 0
            if node.n_children and not has_rest and n_listed < n_categories[node.feature]:
                sources[add_leaf(out)] = -1
            copy.n_children = out.used[0].nodes - copy.first_child
        else:
            copy.share, copy.origin = 0.0, -1
        index += 1


def reachable(draft: Draft) -> Draft:
    """Return a copy of the nodes that the root leads to, with no room to spare."""
    return breadth_first(
        draft, np.zeros(draft.trimmed().nodes["feature"].max() + 1, np.int64)
    ).with_room(0)


def breadth_first(draft: Draft, n_categories: Array, root: int = 0) -> Draft:
    capacity = 2 * max(draft.used[0].item())
    out, sources = Draft.empty(capacity, 0), np.empty(capacity, np.int64)
    _copy_breadth_first(draft, root, n_categories, out, sources)
    sources = sources[: out.used[0]["nodes"]]
    _require_copies(len(sources), draft)
    counts = draft.counts.take(sources, axis=0)
    counts[sources < 0] = 0.0
    return out.trimmed()._replace(counts=counts)


def joined(top: Draft, subtrees: list[tuple[Array, Draft]]) -> Draft:
    """Return one draft of a tree whose parts were grown apart.

    Each part comes with some leaves of `top`. Its first nodes replace them, on the same branches.
    """
    room = sum(max(part.used[0].item()) for _, part in subtrees)
    _require_copies(room, top)
    draft = top.with_room(room)
    for leaves, whole_part in subtrees:
        part, n_roots = whole_part.trimmed(), len(leaves)
        n_nodes, n_codes = draft.used[0].item()
        new = slice(n_nodes, n_nodes + len(part.nodes) - n_roots)
        draft.nodes[leaves] = part.nodes[:n_roots]
        draft.nodes[new].view(np.uint8)[:] = part.nodes[n_roots:].view(np.uint8)  # as in `padded`
        draft.counts[new] = part.counts[n_roots:]
        draft.categories[n_codes : n_codes + len(part.categories)] = part.categories
        for field in _BRANCH_FIELDS:
            draft.nodes[field][leaves] = top.nodes[field][leaves]
        draft.nodes["first_child"][leaves] += n_nodes - n_roots
        draft.nodes["first_child"][new] += n_nodes - n_roots
        draft.nodes["first_code"][new] += n_codes
        draft.used[0] = new.stop, n_codes + len(part.categories)
    return draft
