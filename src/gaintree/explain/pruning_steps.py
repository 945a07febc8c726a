"""What collapsing and pruning did, with the errors they compared."""

import math
from collections.abc import Callable

from gaintree.arrays import Floats
from gaintree.errors import counted
from gaintree.explain.document import Block, Grid, Heading
from gaintree.learn.prune.error_based import KEPT, MADE_LEAF
from gaintree.learn.trace import Trace
from gaintree.wording import count_text


def pruning_blocks(trace: Trace, depth: int, place: Callable[[int], str]) -> list[Block]:
    """Describe the nodes down to `depth`. `place` words a node's conditions."""
    blocks: list[Block] = [Heading("Pruning")]
    if trace.grown.target.costs is not None:
        blocks.append(_costs_text(trace, trace.grown.target.costs))
    if trace.collapsed:
        blocks += _collapse_blocks(trace, depth, place)
    if len(trace.decisions):
        blocks += _decision_blocks(trace, depth, place)
    if not trace.final.options["prune"]:
        blocks.append("Error-based pruning is switched off.")
    before, after = trace.grown.n_leaves, trace.final.n_leaves
    change = "Nothing was removed" if before == after else f"{before:,} leaves became {after:,}"
    return [*blocks, f"{change}."]


def _costs_text(trace: Trace, mistakes: Floats) -> str:
    text = (
        "Because of the costs, the cheapest mistake counts here as 1 error and the dearest as "
        f"{count_text(mistakes.max())}."
    )
    if not len(trace.decisions):
        return text
    return (
        f"{text} The upper limit is taken on the rows that a prediction gets wrong, and then "
        "priced. A leaf's estimate is that of its cheapest prediction. Uneven costs also make "
        f"the confidence stricter than the {trace.final.options['confidence']} that was set."
    )


def _collapse_blocks(trace: Trace, depth: int, place: Callable[[int], str]) -> list[Block]:
    nodes = trace.grown.nodes
    rows = [
        [
            str(node),
            place(node),
            count_text(errors),
            count_text(_errors(trace, node)),
        ]
        for node, errors in trace.collapsed.items()
        if nodes.depth[node] <= depth
    ]
    n_subtrees = counted(len(trace.collapsed), "subtree")
    blocks: list[Block] = [
        f"Collapsed into a leaf: {n_subtrees} that made no fewer training errors than one."
    ]
    header = ["Node", "Where", "Errors as a subtree", "As a leaf"]
    if rows:
        blocks.append(Grid(header, rows, "rlrr"))
    if n_hidden := len(trace.collapsed) - len(rows):
        blocks.append(f"Not shown: {counted(n_hidden, 'subtree')} below depth {depth}.")
    return blocks


def _errors(trace: Trace, node: int) -> float:
    counts, costs = trace.grown.nodes.stats[node], trace.grown.target.costs
    return float(counts.sum() - counts.max() if costs is None else (counts @ costs).min())


def _decision_blocks(trace: Trace, depth: int, place: Callable[[int], str]) -> list[Block]:
    rows: list[list[str]] = []
    marked = []
    shown = trace.decisions[trace.grown.nodes.depth[trace.decisions["origin"]] <= depth]
    for node, outcome, raised, *estimates in shown.tolist():
        if outcome != KEPT:
            marked.append(len(rows))
        words = {KEPT: "kept", MADE_LEAF: "made a leaf"}.get(outcome, f"replaced by node {raised}")
        figures = ["" if math.isinf(estimate) else f"{estimate:,.2f}" for estimate in estimates]
        rows.append([str(node), place(node), *figures, words])
    method = (
        "From the leaves up, each test's errors on new rows are estimated pessimistically, at "
        f"confidence {trace.confidence:g}: as it is, as a leaf, and with its "
        "heaviest branch raised. The simpler form wins unless it is worse by over 0.1. "
        "A raised branch is pruned again."
    )
    header = ["Node", "Where it was grown", "As it is", "As a leaf", "Raised", "Outcome"]
    blocks: list[Block] = [method, Grid(header, rows, "rlrrrl", marked)]
    if n_hidden := len(trace.decisions) - len(shown):
        blocks.append(f"Not shown: {counted(n_hidden, 'decision')} below depth {depth}.")
    return blocks
