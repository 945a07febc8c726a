"""Not growing the subtrees that C4.5's pruning is sure to remove.

No subtree can mend a single error cheaply enough. Its root has two branches of at least
`min_cases`, and the error either stays in a leaf or needs a third; both are estimated to cost
more than the node would as a leaf. So a node with at most one error ends as a leaf.

Collapsing comes before pruning, and counts the errors of the tree as grown. A node left ungrown
could therefore get a test above it collapsed. That changes nothing if the test is too good to be
collapsed in any case, or so poor that it would be pruned.
"""

from gaintree.arrays import EPSILON, Floats
from gaintree.kernel import inline, routine
from gaintree.learn.draft import Draft
from gaintree.learn.prune.pessimism import (
    ALLOWANCE,
    LEAST_SAVING,
    Pessimism,
    leaf_estimate,
    weight_and_errors,
)
from gaintree.learn.settings import GrowthSettings

# Below either of these, pruning can keep a subtree that mends one error.
LEAST_CONFIDENCE, LEAST_MIN_CASES = 0.15, 2


def can_prune_early(settings: GrowthSettings, pessimism: Pessimism) -> bool:
    return (
        not len(pessimism.mistakes)
        and pessimism.confidence >= LEAST_CONFIDENCE
        and settings.min_cases >= LEAST_MIN_CASES
    )


@inline
def is_sure_leaf(pessimism: Pessimism, counts: Floats) -> bool:
    return weight_and_errors(pessimism, counts)[1] <= 1


@routine
def prunes_early_below(draft: Draft, pessimism: Pessimism, index: int, at_node: bool) -> bool:
    """Say whether a test's children may be left ungrown, given whether its own node might be."""
    node, counts = draft.nodes[index], draft.counts
    children = range(node.first_child, node.first_child + node.n_children)
    saving = weight_and_errors(pessimism, counts[index])[1]
    for child in children:
        saving -= weight_and_errors(pessimism, counts[child])[1]
    if saving > LEAST_SAVING + EPSILON:
        return True
    if not at_node:
        return False
    as_tree = 0.0
    for child in children:
        as_tree += leaf_estimate(pessimism, counts[child])
    return as_tree + ALLOWANCE >= leaf_estimate(pessimism, counts[index])
