"""Checking an edited tree against the constraints that it was grown under."""

from collections.abc import Iterator

import numpy as np

from gaintree.arrays import EPSILON, Array, Floats
from gaintree.model.classes import ClassValues
from gaintree.model.model import Model
from gaintree.model.monotone import breaches
from gaintree.options import Options
from gaintree.wording import printable, rows_text

# Two equal rates can differ in their last digits, which is no breach.
_DECIMALS = 12


def broken_constraints(model: Model) -> tuple[str, ...]:
    """Return a sentence for each constraint that the tree does not meet."""
    return (*_first_split(model), *_least_leaf(model), *_monotone(model))


def out_of_order(model: Model) -> Iterator[tuple[int, Array, Array]]:
    """Yield a feature, and pairs of leaves whose rates or predictions go against its direction."""
    named, nodes, values = model.options.get("monotone") or {}, model.nodes, model.values
    directions = {
        at: named[each.name]
        for at, each in enumerate(model.features)
        if each.name in named and each.kind != "category"
    }
    if not directions:
        return
    if isinstance(values, ClassValues):
        event = model.target.event_position or 0
        figures = values.rates[:, event], values.outputs[:, event]
    else:
        figures = values.means, values.outputs[:, 0]
    for by_node in figures:
        yield from breaches(nodes, model.features, directions, _rounded(by_node), nodes.leaves)


def _rounded(figures: Floats) -> Floats:
    return np.asarray(np.round(figures / (np.abs(figures).max() or 1), _DECIMALS))


def _first_split(model: Model) -> Iterator[str]:
    nodes, wanted = model.nodes, model.options.get("first_split")
    if wanted and not (nodes.n_children[0] and model.features[nodes.feature[0]].name == wanted):
        yield f"first_split is broken: the root does not test {printable(wanted)}."


def _least_leaf(model: Model) -> Iterator[str]:
    name = "min_leaf" if model.options.get("min_leaf") else "min_cases"
    # C4.5's min_cases binds only two branches of a test.
    if not (model.options.get(name) and Options(algorithm=model.algorithm).takes("min_leaf")):
        return
    nodes = model.nodes
    least = Options(min_leaf=model.options[name]).least_leaf_weight(nodes.weight[0])
    is_small = nodes.weight[nodes.leaves] < least - EPSILON
    if len(nodes) > 1 and len(small := nodes.leaves[is_small]):
        smallest = small[nodes.weight[small].argmin()]
        others = f", the fewest of {len(small):,} such leaves" if len(small) > 1 else ""
        yield (
            f"{name} is broken: a leaf should hold {rows_text(least)}, but node "
            f"{nodes.ids[smallest]} has {rows_text(nodes.weight[smallest])}{others}."
        )


def _monotone(model: Model) -> Iterator[str]:
    for feature in model.features:
        if feature.kind == "category" and feature.name in (model.options.get("monotone") or {}):
            name = printable(feature.name)
            yield f"monotone is broken: {name} is tested without its order, which ordered gives."
    examples: dict[int, Array] = {}
    for index, too_high, too_low in out_of_order(model):
        examples.setdefault(index, model.nodes.ids[[too_high[0], too_low[0]]])
    subject = "rate" if model.target.classes else "prediction"
    for index, (high, low) in examples.items():
        name = model.features[index].name
        way = "fall" if model.options["monotone"][name] > 0 else "rise"
        yield (
            f"monotone is broken: the {subject} should never {way} as {printable(name)} rises, "
            f"but it is higher in node {high} than in node {low}."
        )
