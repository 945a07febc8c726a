"""What the page's script is told about a tree. Conditions and counts arrive already in words."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.data.schema import Feature
from gaintree.draw.palette import class_colours
from gaintree.draw.shading import MeanShading
from gaintree.errors import counted
from gaintree.explain.summary import tree_summary
from gaintree.model.conditions import Paths, branch_condition, missing_note, number_text
from gaintree.model.model import Model
from gaintree.wording import count_text, percent, printable, rows_text, value_text

Json = dict[str, Any]

_MOST_ON_EDGE = 4


def page_content(model: Model, case: Sequence[float] | None, max_depth: int | None) -> Json:
    """Return the tree and how to open it, as plain JSON values."""
    paths, outputs = Paths(model), _Outputs()
    axis = None if model.target.classes else MeanShading(model.quantity_values)
    nodes = [
        _branch(model, paths, node)
        | _outcome(model, outputs, node, axis)
        | _counts(model, node, axis)
        for node in range(len(model.nodes))
    ]
    classes = zip(model.target.classes, class_colours(model), strict=True)
    entries = None if case is None else zip(model.features, case, strict=True)
    return {
        "target": printable(model.target.name),
        "summary": tree_summary(model).splitlines(),
        "missingNote": missing_note(model),
        "hasCounts": model.target.is_counted,
        "hasCosts": model.target.costs is not None,
        "isSmoothed": model.values.is_smoothed,
        "epsilon": EPSILON,
        "classes": [{"name": value_text(label), "colour": colour} for label, colour in classes],
        "scale": axis and [{"name": name, "colour": colour} for colour, name in axis.legend()],
        "features": [_feature(feature) for feature in model.features],
        "nodes": nodes,
        "ids": model.nodes.ids.tolist(),
        "outputs": list(outputs.positions),
        "entries": entries and [_entry(feature, number) for feature, number in entries],
        "maxDepth": None if max_depth is None else int(max_depth),
    }


class _Outputs:
    """The distinct rows of probabilities and merits, since many leaves have the same."""

    def __init__(self) -> None:
        self.positions: dict[tuple[float, ...], int] = {}

    def position(self, row: Floats) -> int:
        return self.positions.setdefault(tuple(row.tolist()), len(self.positions))


def _feature(feature: Feature) -> Json:
    categories = [value_text(category) for category in feature.categories]
    content: Json = {
        "name": printable(feature.name),
        "kind": feature.kind,
        "categories": categories,
    }
    if feature.unit == "percent":
        content |= {"kind": "percent", "ceiling": feature.ceiling}
    if feature.markers and not categories:
        content["markers"] = [*feature.markers]
        content["markedNumbers"] = [*map(repr, feature.marked_numbers)]
    return content


def _entry(feature: Feature, number: float) -> str:
    """Return what a reader would enter for a coded value; a list holds a category by position."""
    if math.isnan(number):
        return ""
    if feature.unit == "percent" and math.isfinite(number):
        return f"{Decimal(repr(number)).scaleb(2):f}%"
    is_listed = feature.kind in ("category", "ordered")
    return str(int(number)) if is_listed else number_text(feature, number)


def _branch(model: Model, paths: Paths, node: int) -> Json:
    if not node:
        return {}
    own = branch_condition(model, node)
    # Whole rules would grow with the square of the depth. A branch changes only one condition of
    # its parent's rule, so the page is given that one.
    merged = next(condition for condition in paths[node] if condition.feature is own.feature)
    branch: Json = {
        "answer": own.answer(_MOST_ON_EDGE),
        "condition": own.words(),
        "share": float(model.nodes.share[node]),
    }
    if merged != own:
        branch["merged"] = merged.words()
    if codes := model.nodes.codes_of(node):
        branch["codes"] = codes
    return branch


def _outcome(model: Model, outputs: _Outputs, node: int, axis: MeanShading | None) -> Json:
    """Return a leaf's prediction, or any other node's test."""
    nodes = model.nodes
    if not nodes.n_children[node] and axis:
        return {
            "label": {
                "name": model.values.prediction_text(node),
                "colour": axis.colour(model.values.evidence[node]),
            },
        }
    if not nodes.n_children[node]:
        return {
            "decision": int(model.class_values.decisions[node]),
            "probabilities": outputs.position(model.values.outputs[node]),
            "merits": outputs.position(model.class_values.merits[node]),
        }
    test: Json = {
        "feature": int(nodes.feature[node]),
        "nChildren": int(nodes.n_children[node]),
        "leaves": counted(int(model.leaves_below[node]), "leaf", "leaves"),
    }
    if not math.isnan(threshold := float(nodes.threshold[node])):
        test["threshold"] = repr(threshold)  # JSON has no number for infinity
    return test


def _counts(model: Model, node: int, axis: MeanShading | None) -> Json:
    """Return a node's rows, and its classes or its mean and spread."""
    nodes = model.nodes
    if not model.target.is_counted or nodes.is_empty[node]:
        return {}
    counts: Json = {
        "weight": float(f"{nodes.weight[node] / nodes.weight[0]:.3g}"),
        "rows": rows_text(nodes.weight[node]),
    }
    if not axis:
        return counts | {"tally": _tally(model, node)}
    band = [round(place, 3) for place in axis.band(nodes.stats[node])]
    return counts | {"figures": list(model.values.figures(node).items()), "band": band}


def _tally(model: Model, node: int) -> list[tuple[int, float, str, str]]:
    """Return, commonest first, each class's index, rate, count and percentage."""
    counts, rates = model.nodes.stats[node], model.class_values.rates[node]
    present = np.argsort(-rates, kind="stable")[: np.count_nonzero(rates)].tolist()
    return [
        (label, round(float(rates[label]), 4), count_text(counts[label]), percent(rates[label]))
        for label in present
    ]
