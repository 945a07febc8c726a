"""Adding the children of a node whose test has been chosen.

A test ranks the node's rows: by category, or as below and above its threshold. Each rank then goes
to a branch.
"""

import numpy as np

from gaintree.arrays import Array
from gaintree.kernel import inline, kernel, wide
from gaintree.learn.draft import Draft, add_category, add_leaf
from gaintree.learn.settings import BRANCH_EACH, ONE_AGAINST_REST

ABSENT = -1
UNKNOWN = -1
"""The branch of a row that lacks the tested value."""
NOT_LOOKED_UP = -1

RANK = np.dtype(
    [
        ("row", "i8"),  # one that has this rank, or ABSENT
        ("branch", "i8"),
    ]
)


@inline
def give_each_a_branch(ranks: Array) -> None:
    """Number the ranks that some row has."""
    n_branches = 0
    for rank in ranks:
        rank.branch = n_branches
        if rank.row != ABSENT:
            n_branches += 1


@kernel
def add_children(
    draft: Draft, index: int, ranks: Array, origin: Array, is_category: bool, how: int, cut: int
) -> None:
    """Add a node's children, and give each rank its branch.

    `how` is the setting for categories: ONE_AGAINST_REST tests rank `cut`, and for TWO_GROUPS the
    ranks have their branches already. `origin` has each row's number in the whole table.
    """
    node = draft.nodes[index]
    node.first_child = draft.used[0].nodes
    if is_category and how != BRANCH_EACH:
        if how == ONE_AGAINST_REST:
            for at in range(len(ranks)):
                ranks[at].branch = 0 if at == cut else 1
        add_leaf(draft)
        for rank in ranks:
            if rank.branch == 0:
                add_category(draft, wide(origin[rank.row]), NOT_LOOKED_UP)
        add_leaf(draft)
    else:
        give_each_a_branch(ranks)
        for rank in ranks:
            if rank.row != ABSENT:
                add_leaf(draft)
                if is_category:
                    add_category(draft, wide(origin[rank.row]), NOT_LOOKED_UP)
    node.n_children = draft.used[0].nodes - node.first_child
