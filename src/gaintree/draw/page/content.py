"""What the page's script is told about a tree. Conditions and counts arrive already in words."""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Any

import numpy as np

from gaintree.arrays import EPSILON, Floats
from gaintree.data.schema import Feature
from gaintree.draw.folding import left_out
from gaintree.draw.palette import class_colours
from gaintree.draw.shading import MeanShading, RateShading, Shading, shading_of
from gaintree.errors import counted
from gaintree.explain.summary import tree_summary
from gaintree.model.conditions import Paths, branch_condition, missing_note, number_text
from gaintree.model.model import Model
from gaintree.model.quantity import MEAN, SPREAD
from gaintree.wording import count_text, percent, printable, rows_text, value_text

Json = dict[str, Any]

_MOST_ON_EDGE = 12


def page_content(model: Model, case: Sequence[float] | None, max_depth: int | None) -> Json:
    """Return the tree and how to open it, as plain JSON values."""
    paths, outputs = Paths(model), _Outputs()
    shading = shading_of(model)
    nodes = [
        _branch(model, paths, node)
        | _outcome(model, outputs, node, shading)
        | _counts(model, node, shading)
        for node in range(len(model.nodes))
    ]
    for node in np.flatnonzero(left_out(model)).tolist():
        nodes[node]["isLeftOut"] = True
    leaves = model.nodes.leaves[~model.nodes.is_empty[model.nodes.leaves]].tolist()
    segments = [_segment(model, leaf, shading) for leaf in leaves]
    for leaf, segment in zip(leaves, segments, strict=True):
        nodes[leaf]["segment"] = list(segment.values())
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
        "isQuantity": not model.target.classes,
        **_key(model, shading),
        "segmentHeadings": list(segments[0]),
        "features": [_feature(feature) for feature in model.features],
        "nodes": nodes,
        "ids": model.nodes.ids.tolist(),
        "outputs": list(outputs.positions),
        "entries": entries and [_entry(feature, number) for feature, number in entries],
        "maxDepth": None if max_depth is None else int(max_depth),
    }


def _key(model: Model, shading: Shading) -> Json:
    """Return what the colours and the figures in a box stand for."""
    title, meaning = printable(model.target.name), "The bar under a box shows their classes."
    if isinstance(shading, RateShading):
        title = f"Rate of {title} = {shading.label}"
        meaning = (
            f"A box gives the rate of {shading.label}, and then its share of the rows. "
            "It is warm above the overall rate, and cool below it."
        )
    elif shading:
        meaning = (
            "A box gives their mean ± a standard deviation, which its bar shows too, "
            "and then its share of the rows. The higher the mean, the darker the box."
        )
    scale = shading and [{"name": name, "colour": colour} for colour, name in shading.legend()]
    return {"legendTitle": title, "boxMeaning": meaning, "scale": scale}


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


def _outcome(model: Model, outputs: _Outputs, node: int, shading: Shading) -> Json:
    """Return a leaf's prediction, or any other node's test."""
    nodes = model.nodes
    if not nodes.n_children[node] and isinstance(shading, MeanShading):
        return {
            "label": {
                "name": model.values.prediction_text(node),
                "colour": shading.colour(model.values.evidence[node]),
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


def _counts(model: Model, node: int, shading: Shading) -> Json:
    """Return a node's rows, and its classes or its mean and spread."""
    nodes = model.nodes
    if not model.target.is_counted or nodes.is_empty[node]:
        return {}
    counts: Json = {
        "weight": float(f"{nodes.weight[node] / nodes.weight[0]:.3g}"),
        "rows": rows_text(nodes.weight[node]),
        "rowShare": percent(nodes.weight[node] / nodes.weight[0]),
    }
    stats = nodes.stats[node]
    if shading:
        counts["colour"] = shading.colour(stats)
    if isinstance(shading, MeanShading):
        band = [round(place, 3) for place in shading.band(stats)]
        return counts | {"figures": list(model.values.figures(node).items()), "band": band}
    if shading:
        counts |= {"rate": shading.value_text(stats), "lift": shading.lift_text(stats)}
    return counts | {"tally": _tally(model, node)}


def _segment(model: Model, leaf: int, shading: Shading) -> dict[str, tuple[float, str]]:
    """Return by heading a leaf's figures in the list: each a number to sort by, and its text."""
    stats, weight = model.nodes.stats[leaf], float(model.nodes.weight[leaf])
    if not model.target.is_counted:
        return {
            "Class": (int(model.class_values.decisions[leaf]), model.values.prediction_text(leaf))
        }
    size = {
        "Rows": (weight, count_text(weight)),
        "Share": (weight, percent(weight / model.nodes.weight[0])),
    }
    if isinstance(shading, RateShading):
        rate = shading.rate(stats)
        return {"Rate": (rate, percent(rate)), "Lift": (rate, shading.lift_text(stats)), **size}
    if shading:
        (name, mean), (_, spread), *_ = model.values.figures(leaf).items()
        return {
            name.title(): (float(stats[MEAN]), mean),
            "SD": (float(stats[SPREAD]), spread),
            **size,
        }
    correct = float(model.class_values.confidence[leaf])
    return {**size, "Correct": (correct, percent(correct))}


def _tally(model: Model, node: int) -> list[tuple[int, float, str, str]]:
    """Return, commonest first, each class's index, rate, count and percentage."""
    counts, rates = model.nodes.stats[node], model.class_values.rates[node]
    present = np.argsort(-rates, kind="stable")[: np.count_nonzero(rates)].tolist()
    return [
        (label, round(float(rates[label]), 4), count_text(counts[label]), percent(rates[label]))
        for label in present
    ]
