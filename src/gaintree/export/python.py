"""A tree as a Python module that needs only the standard library.

The tree is a flat table rather than nested `if`s, which Python limits to about 100 levels and
which cannot share a row among branches.
"""

import math
from collections.abc import Iterable, Sequence
from importlib.resources import files

from gaintree.data import temporal
from gaintree.data.reading import unit_text
from gaintree.data.schema import Feature
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.wording import printable, rows_text

_TYPES = {"number": "float", "instant": "datetime", "duration": "timedelta"}
_DOCSTRING = '''"""A decision tree, exported by gaintree. It needs only the standard library.

Call {} with a dict that has a value for each of COLUMNS.
apply(row) gives the id of the row's leaf.
"""
'''
_FOR_A_QUANTITY = (
    "@dataclass\nclass Leaf:\n    prediction: float\n\n\n",
    '''def predict(row: Row) -> float:
    """Return the prediction for a dict of values. None and NaN are missing."""
    return sum(part * leaf.prediction for part, leaf in _leaves(row))


''',
)


def to_python(model: Model) -> str:
    parts, calls = template().partition("# start\n")[2].split("# classes\n"), "predict(row)"
    if classes := list(model.target.classes):
        calls += " or predict_proba(row)"
    else:
        parts[1::2] = _FOR_A_QUANTITY
    before, _, after = "".join(parts).split("# tree\n")
    lines = [
        f"# The tree predicts {printable(model.target.name)}.",
        *([f"CLASSES = {classes!r}"] if classes else []),
        f"HAS_COUNTS = {model.target.is_counted}",
        "",
        *column_lines(model.features),
        "",
        "TREE = {",
    ]
    for node in model.nodes.depth_first():
        lines += [
            f"    # {_comment(model, node)}",
            f"    {model.nodes.ids[node]}: {_node(model, node)},",
        ]
    return "\n".join([_DOCSTRING.format(calls), before + "\n".join(lines), "}", after])


def template() -> str:
    return files("gaintree.export").joinpath("standalone.py").read_text("utf-8")


def column_lines(features: Sequence[Feature]) -> list[str]:
    """Return the tables by which a module reads the values of a row."""
    return [
        "# Each column's type, or the categories seen in training. Any other counts as missing.",
        "COLUMNS = {",
        *(f"    {feature.name!r}: {_kind(feature)},{_unit(feature)}" for feature in features),
        "}",
        "",
        "# Other spellings of categories, and with None the values that mean a missing one.",
        "READ_AS = {",
        *(f"    {f.name!r}: {text}," for f in features if (text := _read_as(f)) != "{}"),
        "}",
    ]


def _kind(feature: Feature) -> str:
    if feature.kind in ("category", "ordered"):
        return "{" + ", ".join(map(repr, feature.categories)) + "}"
    return _TYPES.get(feature.kind, feature.kind)


def _unit(feature: Feature) -> str:
    return f"  # {unit_text(feature)}" if feature.kind == "number" else ""


def _read_as(feature: Feature) -> str:
    entries = {repr(text): category for text, category in feature.variants.items()}
    entries |= {repr(form): category for category, form in feature.other_forms.items()}
    if not feature.categories:
        entries |= dict.fromkeys(map(repr, feature.markers))
        entries |= dict.fromkeys(limit_text(feature, number) for number in feature.marked_numbers)
    return "{" + ", ".join(f"{key}: {value!r}" for key, value in entries.items()) + "}"


def _comment(model: Model, node: int) -> str:
    nodes = model.nodes
    words = (
        f"From {nodes.ids[nodes.parent[node]]}, if {branch_condition(model, node).words(8)}"
        if node
        else "Every row"
    )
    words += "" if nodes.n_children[node] else f" → {model.values.prediction_text(node)}"
    return f"{words} ({rows_text(nodes.weight[node])})" if model.target.is_counted else words


def _tuple(items: Iterable[object]) -> str:
    return repr(tuple(items))


def _node(model: Model, node: int) -> str:
    nodes = model.nodes
    if not nodes.n_children[node]:
        if not model.target.classes:
            return f"Leaf({model.values.prediction(node)!r})"
        probabilities, merits = (
            model.values.outputs[node].tolist(),
            model.class_values.merits[node].tolist(),
        )
        extra = "" if merits == probabilities else f", merits={_tuple(merits)}"
        return f"Leaf({_tuple(probabilities)}{extra})"
    feature = model.features[nodes.feature[node]]
    branches: list[str] = []
    for child in nodes.children(node):
        values = [feature.categories[code] for code in nodes.codes_of(child)]
        if feature.kind == "ordered" and not branches:
            values = branch_condition(model, child).categories()
        listed = f", {_tuple(values)}" if values else ""
        branches.append(f"Branch({nodes.ids[child]}, {float(nodes.share[child])!r}{listed})")
    if feature.kind in ("category", "ordered"):
        return f"Categories({feature.name!r}, [{', '.join(branches)}])"
    limit = limit_text(feature, float(nodes.threshold[node]))
    return f"Threshold({feature.name!r}, {limit}, at_most={branches[0]}, above={branches[1]})"


def limit_text(feature: Feature, threshold: float) -> str:
    if feature.kind == "number" or math.isinf(threshold):
        return repr(threshold)
    moment = temporal.from_number(feature.kind, threshold)
    if feature.kind == "duration":
        return repr(moment).removeprefix("datetime.")
    return f'{type(moment).__name__}.fromisoformat("{moment}")'
