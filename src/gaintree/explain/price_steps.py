"""CART's sequence of subtrees, and the price of a leaf at which each becomes the best."""

from collections.abc import Callable

import numpy as np

from gaintree.explain.document import Block, Grid
from gaintree.i18n import tr, tr_count
from gaintree.learn.cart.folds import N_FOLDS
from gaintree.learn.trace import Prices, Trace

_MOST_SUBTREES, _MOST_NODES = 40, 6
_SMALL_PRICE = 0.01
"""Below this, four decimals would not tell one price from the next."""


def price_blocks(trace: Trace, prices: Prices, figure: Callable[[float], str]) -> list[Block]:
    nodes = trace.grown.nodes
    tests = np.flatnonzero(nodes.n_children)
    if not len(tests):
        return []
    own = prices.by_node[tests]
    rungs = np.unique(own)
    chosen = 0 if prices.paid is None else int(rungs.searchsorted(prices.paid, "right"))
    # A long sequence is shown at its start, about the chosen subtree, and at its end.
    size = len(rungs) + 1
    near = range(max(chosen - _MOST_SUBTREES // 4, 0), min(chosen + _MOST_SUBTREES // 4, size))
    shown = (
        range(size)
        if size <= _MOST_SUBTREES
        else sorted({0, *near, *range(size - _MOST_SUBTREES // 2, size)})
    )
    rows = []
    for step in shown:
        price = float(rungs[step - 1]) if step else -np.inf
        is_topmost = (prices.by_node[nodes.parent[tests]] > price) | (tests == 0)
        cut = [str(node) for node in tests[(own == price) & is_topmost]]
        rows.append(
            [
                f"T{step}",
                f"{price:.4g}" if 0 < price < _SMALL_PRICE else figure(max(price, 0.0)),
                ", ".join(cut if len(cut) <= _MOST_NODES else [*cut[:_MOST_NODES], "…"]),
                f"{np.count_nonzero(own > price) + 1:,}",
                figure(float(own[own <= price].sum())),
                tr("chosen") if step == chosen else "",
            ]
        )
    method = tr(
        "Cost-complexity pruning adds a price α for each leaf to the tree's loss. As α rises, the "
        "weakest link goes: the subtree that lowers the loss least for each leaf that it adds."
    )
    header = [
        tr("Subtree"),
        tr("From α"),
        tr("Nodes made leaves"),
        tr("Leaves"),
        tr("Added loss"),
        tr("Outcome"),
    ]
    blocks: list[Block] = [method, Grid(header, rows, "lrlrrl", [shown.index(chosen)])]
    if n_hidden := size - len(rows):
        blocks.append(tr_count("Not shown: {n} subtree.", "Not shown: {n} subtrees.", n_hidden))
    return [*blocks, _choice(trace)]


def _choice(trace: Trace) -> str:
    options = trace.final.options
    if not options["prune"]:
        return tr("Pruning is switched off.")
    if options["ccp_alpha"] is not None:
        return tr("ccp_alpha sets the price at {price:g}.", price=options["ccp_alpha"])
    return tr("The subtree was chosen by {n}-fold cross-validation.", n=N_FOLDS)
