"""What collapsing and pruning did, with the figures they compared."""

import math
from collections.abc import Callable

from gaintree.arrays import Floats
from gaintree.explain.document import Block, Grid, Heading
from gaintree.explain.price_steps import price_blocks
from gaintree.explain.validation_steps import ValidationSteps, hidden_decisions
from gaintree.i18n import tr, tr_count
from gaintree.learn.prune.error_based import KEPT, MADE_LEAF
from gaintree.learn.trace import Trace
from gaintree.wording import count_text


def pruning_blocks(
    trace: Trace, depth: int, place: Callable[[int], str], figure: Callable[[float], str]
) -> list[Block]:
    """Describe the nodes down to `depth`. `place` words a node's conditions, `figure` a gain."""
    afterwards: list[Block] = []
    if trace.validation is not None:
        steps = ValidationSteps(trace, trace.validation, depth, place)
        blocks = _collapse_blocks(trace, depth, place) if trace.collapsed else []
        blocks, afterwards = [*blocks, *steps.pruning()], steps.stopping()
    elif trace.algorithm.pruner == "error-based":
        blocks = _error_based_blocks(trace, depth, place)
    elif trace.prices is not None:
        blocks = price_blocks(trace, trace.prices, figure)
    else:
        return []
    before, after = trace.grown.n_leaves, trace.final.n_leaves
    change = tr("{before:,} leaves became {after:,}.", before=before, after=after)
    return [
        Heading(tr("Pruning")),
        *blocks,
        tr("Nothing was removed.") if before == after else change,
        *afterwards,
    ]


def _error_based_blocks(trace: Trace, depth: int, place: Callable[[int], str]) -> list[Block]:
    blocks: list[Block] = []
    if trace.grown.target.costs is not None:
        blocks += _cost_blocks(trace, trace.grown.target.costs)
    if trace.collapsed:
        blocks += _collapse_blocks(trace, depth, place)
    if len(trace.decisions):
        blocks += _decision_blocks(trace, depth, place)
    if not trace.final.options["prune"]:
        blocks.append(tr("Error-based pruning is switched off."))
    return blocks


def _cost_blocks(trace: Trace, mistakes: Floats) -> list[Block]:
    unit = tr(
        "Because of the costs, the cheapest mistake counts here as 1 error and the dearest as "
        "{dearest}.",
        dearest=count_text(mistakes.max()),
    )
    if not len(trace.decisions):
        return [unit]
    return [
        unit,
        tr(
            "The upper limit is taken on the rows that a prediction gets wrong, and then "
            "priced. A leaf's estimate is that of its cheapest prediction. Uneven costs also make "
            "the confidence stricter than the {confidence} that was set.",
            confidence=trace.final.options["confidence"],
        ),
    ]


def _collapse_blocks(trace: Trace, depth: int, place: Callable[[int], str]) -> list[Block]:
    rows = [
        [str(node), place(node), count_text(errors), count_text(_errors(trace, node))]
        for node, errors in trace.collapsed.items()
        if trace.grown.nodes.depth[node] <= depth
    ]
    blocks: list[Block] = [
        tr_count(
            "Collapsed into a leaf: {n} subtree that made no fewer training errors than one.",
            "Collapsed into a leaf: {n} subtrees that made no fewer training errors than one.",
            len(trace.collapsed),
        )
    ]
    header = [tr("Node"), tr("Where"), tr("Errors as a subtree"), tr("As a leaf")]
    if rows:
        blocks.append(Grid(header, rows, "rlrr"))
    if n_hidden := len(trace.collapsed) - len(rows):
        blocks.append(
            tr_count(
                "Not shown: {n} subtree below depth {depth}.",
                "Not shown: {n} subtrees below depth {depth}.",
                n_hidden,
                depth=depth,
            )
        )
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
        words = {KEPT: tr("kept"), MADE_LEAF: tr("made a leaf")}.get(
            outcome, tr("replaced by node {node}", node=raised)
        )
        figures = ["" if math.isinf(estimate) else f"{estimate:,.2f}" for estimate in estimates]
        rows.append([str(node), place(node), *figures, words])
    method = tr(
        "From the leaves up, each test's errors on new rows are estimated pessimistically, at "
        "confidence {confidence:g}: as it is, as a leaf, and with its "
        "heaviest branch raised. The simpler form wins unless it is worse by over 0.1. "
        "A raised branch is pruned again.",
        confidence=trace.confidence,
    )
    header = [
        tr("Node"),
        tr("Where it was grown"),
        tr("As it is"),
        tr("As a leaf"),
        tr("Raised"),
        tr("Outcome"),
    ]
    blocks: list[Block] = [method, Grid(header, rows, "rlrrrl", marked)]
    return [*blocks, *hidden_decisions(len(trace.decisions) - len(shown), depth)]
