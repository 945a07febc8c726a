"""A tree as an ONNX model.

ONNX's tree operators cannot share a row among branches. So the graph holds the tree as tables, and
a Loop moves a list of (row, node, portion) entries down one level at a time. Its size is linear in
the tree's, at any depth.
"""

from collections.abc import Sequence
from itertools import count
from typing import Any

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.data.reading import unit_text
from gaintree.data.schema import Feature
from gaintree.errors import GaintreeError, notify
from gaintree.model.model import Model

try:
    from onnx import TensorProto, helper, numpy_helper
except ImportError:
    raise GaintreeError(
        'Exporting to ONNX needs the onnx package. Install it, or gaintree\'s extra "onnx".'
    ) from None

DOUBLE, INT64, BOOL, STRING = (
    TensorProto.DOUBLE,
    TensorProto.INT64,
    TensorProto.BOOL,
    TensorProto.STRING,
)
_ML = "ai.onnx.ml"
_UNITS = {
    "category": "a category",
    "ordered": "a category",
    "date": "days since 1970",
    "datetime": "microseconds since 1970",
    "instant": "microseconds since 1970, in UTC",
    "time": "microseconds since midnight",
    "duration": "microseconds",
}


class _Graph:
    """Collects operators. An input that is not a name is a constant."""

    def __init__(self, names: "count[int]", prefix: str) -> None:
        self.nodes: list[Any] = []
        self.constants: list[Any] = []
        self._names, self._prefix = names, prefix

    def inner(self) -> "_Graph":
        return _Graph(self._names, self._prefix)

    def name(self) -> str:
        return f"{self._prefix}{next(self._names)}"

    def constant(self, value: Any) -> str:
        array = np.asarray(value)
        array = array.astype(np.int64) if array.dtype.kind == "i" else array
        self.constants.append(numpy_helper.from_array(array, self.name()))
        return str(self.constants[-1].name)

    def __call__(
        self, operator: str, *inputs: Any, out: Sequence[str] = (), **attributes: Any
    ) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        outputs = list(out) or [self.name()]
        self.nodes.append(helper.make_node(operator, names, outputs, **attributes))
        return outputs[0]

    def filled(self, shape: str, value: Any) -> str:
        return self("ConstantOfShape", shape, value=numpy_helper.from_array(np.array([value])))

    def looked_up(self, given: str, keys: Array, values: Array, default: Any) -> str:
        tensors = {
            "keys_tensor": keys,
            "values_tensor": values,
            "default_tensor": np.array([default]),
        }
        attributes = {name: numpy_helper.from_array(array) for name, array in tensors.items()}
        return self("LabelEncoder", given, domain=_ML, **attributes)


def to_onnx(model: Model) -> bytes:
    model.target.require_counts("an ONNX model")
    names = _input_names(model)
    graph = _Graph(
        count(), "_" * (1 + max((len(n) - len(n.lstrip("_")) for n in names), default=0))
    )
    inputs, columns = [], []
    for name, feature in zip(names, model.features, strict=True):
        kind, column = _coded(graph, name, feature)
        inputs.append(helper.make_tensor_value_info(name, kind, ["rows"], _unit(feature)))
        columns.append(column)
    n_rows = graph("Shape", columns[0]) if columns else graph.constant([1])
    rows = graph("Range", 0, graph("Squeeze", n_rows), 1)
    entries = [rows, graph.filled(n_rows, np.int64(0)), graph.filled(n_rows, 1.0)]
    if columns:
        entries = _descend(graph, model, graph("Concat", *columns, axis=0), n_rows, entries)
    outputs_of = _class_outputs if model.target.classes else _quantity_outputs
    outputs = outputs_of(graph, model, n_rows, entries)
    whole = helper.make_graph(graph.nodes, "gaintree", inputs, outputs, graph.constants)
    versions = [helper.make_opsetid("", 18), helper.make_opsetid(_ML, 4)]
    proto = helper.make_model(whole, opset_imports=versions, ir_version=9, producer_name="gaintree")
    return bytes(proto.SerializeToString())


def _quantity_outputs(graph: _Graph, model: Model, n_rows: str, entries: list[str]) -> list[Any]:
    graph("Squeeze", _mixed(graph, model.values.outputs, n_rows, entries), [1], out=["prediction"])
    return [helper.make_tensor_value_info("prediction", DOUBLE, ["rows"])]


def _class_outputs(graph: _Graph, model: Model, n_rows: str, entries: list[str]) -> list[Any]:
    merits = probabilities = _mixed(graph, model.values.outputs, n_rows, entries)
    if model.class_values.merits is not model.values.outputs:
        merits = _mixed(graph, model.class_values.merits, n_rows, entries)
    graph("Identity", probabilities, out=["probabilities"])
    is_best = graph(
        "GreaterOrEqual", merits, graph("Sub", graph("ReduceMax", merits, [1]), EPSILON)
    )
    decisions = graph("ArgMax", graph("Cast", is_best, to=TensorProto.INT32), axis=1, keepdims=0)
    labels = (
        model.class_values.target.labels
        if model.class_values.target.labels.dtype != object
        else _texts(model.target.classes)
    )
    graph("Gather", labels, decisions, out=["label"])
    return [
        helper.make_tensor_value_info("label", graph.constants[-1].data_type, ["rows"]),
        helper.make_tensor_value_info("probabilities", DOUBLE, ["rows", len(labels)]),
    ]


def _input_names(model: Model) -> list[str]:
    names = [feature.name for feature in model.features]
    reserved = ("", "label", "probabilities") if model.target.classes else ("", "prediction")
    for at, name in enumerate(names):
        if name in reserved:
            while names[at] in reserved or names.count(names[at]) > 1:
                names[at] += "_"
            notify(f"An ONNX input cannot be named {name!r} here, so it is {names[at]!r}.")
    return names


def _texts(values: Sequence[object]) -> Array:
    return np.array([str(value) for value in values], object)


def _unit(feature: Feature) -> str:
    return _UNITS.get(feature.kind) or unit_text(feature)


def _coded(graph: _Graph, name: str, feature: Feature) -> tuple[int, str]:
    """Return an input's type, and its values as the doubles that the tree compares."""
    if feature.kind not in ("category", "ordered"):
        numbers = name if feature.kind == "number" else graph("Floor", name)
        for marked in feature.marked_numbers:
            numbers = graph("Where", graph("Equal", numbers, marked), np.nan, numbers)
        return DOUBLE, numbers
    is_text = any(isinstance(value, str) or abs(value) > 2**53 for value in feature.categories)
    positions = list(range(len(feature.categories)))
    variants = {each: code for code in positions for each in feature.variants_of(code)}
    known = [*feature.categories, *variants]
    keys = _texts(known) if is_text else np.array(known, np.float64)
    codes = graph.looked_up(name, keys, np.array([*positions, *variants.values()], np.int64), -1)
    return STRING if is_text else DOUBLE, graph("Gather", np.append(positions, np.nan), codes)


def _descend(outer: _Graph, model: Model, cells: str, n_rows: str, entries: list[str]) -> list[str]:
    """Return the entries that end in leaves. `cells` has the columns end to end."""
    graph, nodes = outer.inner(), model.nodes
    turn, goes_on, rows, at, portions, *ended = carried = [graph.name() for _ in range(8)]
    feature = graph("Gather", nodes.feature, at)
    value = graph("Gather", cells, graph("Add", graph("Mul", feature, n_rows), rows))
    is_unknown = graph("IsNaN", value)
    child = _known_child(graph, model, at, graph("Where", is_unknown, 0.0, value))

    # An entry of unknown value becomes one per child: `source` repeats its position that often.
    sizes = graph("Where", is_unknown, graph("Gather", nodes.n_children, at), 1)
    starts, total = graph("CumSum", sizes, 0, exclusive=1), graph("ReduceSum", sizes)
    marks = graph(
        "ScatterElements",
        graph.filled(total, np.int64(0)),
        starts,
        graph.filled(graph("Shape", at), np.int64(1)),
    )
    source = graph("Sub", graph("CumSum", marks, 0), 1)
    rank = graph(
        "Sub", graph("Range", 0, graph("Squeeze", total), 1), graph("Gather", starts, source)
    )
    first = graph("Where", is_unknown, graph("Gather", nodes.first_child, at), child)
    node = graph("Add", graph("Gather", first, source), rank)
    share = graph(
        "Where", graph("Gather", is_unknown, source), graph("Gather", nodes.share, node), 1.0
    )
    moved = [
        graph("Gather", rows, source),
        node,
        graph("Mul", graph("Gather", portions, source), share),
    ]

    is_alive, is_leaf = graph("Greater", share, 0.0), graph("Gather", nodes.n_children == 0, node)
    stays, ends = graph("And", is_alive, graph("Not", is_leaf)), graph("And", is_alive, is_leaf)
    results = [graph("Compress", each, stays, axis=0) for each in moved]
    for earlier, each in zip(ended, moved, strict=True):
        results.append(graph("Concat", earlier, graph("Compress", each, ends, axis=0), axis=0))
    any_stay = graph("Greater", graph("Size", results[0]), 0)

    kinds = [INT64, INT64, DOUBLE] * 2
    describe = helper.make_tensor_value_info
    body = helper.make_graph(
        graph.nodes,
        "one level",
        [
            describe(turn, INT64, []),
            describe(goes_on, BOOL, []),
            *map(describe, carried[2:], kinds, [[None]] * 6),
        ],
        [describe(any_stay, BOOL, []), *map(describe, results, kinds, [[None]] * 6)],
        graph.constants,
    )
    none_ended = [np.empty(0, np.int64), np.empty(0, np.int64), np.empty(0)]
    outputs = [outer.name() for _ in kinds]
    outer(
        "Loop",
        "",
        outer("Greater", outer("Squeeze", n_rows), 0),
        *entries,
        *none_ended,
        out=outputs,
        body=body,
    )
    return outputs[3:]


def _known_child(graph: _Graph, model: Model, at: str, value: str) -> str:
    nodes = model.nodes
    is_above = graph(
        "Cast", graph("Greater", value, graph("Gather", nodes.threshold, at)), to=INT64
    )
    is_category = np.isnan(nodes.threshold)
    # A category test starts from its last child, which takes whatever is not listed.
    start = nodes.first_child + is_category * (nodes.n_children - 1)
    child = graph("Add", graph("Gather", start, at), is_above)
    if not len(nodes.codes):
        return child
    listing, width = (
        np.repeat(np.arange(len(nodes)), nodes.n_codes),
        1 + max(len(f.categories) for f in model.features),
    )
    code = graph("Cast", graph("Where", graph("Gather", is_category, at), value, 0.0), to=INT64)
    keys = nodes.parent[listing] * width + nodes.codes
    listed = graph.looked_up(graph("Add", graph("Mul", at, width), code), keys, listing, -1)
    return graph("Where", graph("Less", listed, 0), child, listed)


def _mixed(graph: _Graph, by_node: Array, n_rows: str, entries: list[str]) -> str:
    """Return for each row the sum of its leaves' values, by its portion in each."""
    rows, leaves, portions = entries
    parts = graph("Mul", graph("Gather", by_node, leaves), graph("Unsqueeze", portions, [1]))
    targets = graph("Expand", graph("Unsqueeze", rows, [1]), graph("Shape", parts))
    zeros = graph.filled(graph("Concat", n_rows, [by_node.shape[1]], axis=0), 0.0)
    return graph("ScatterElements", zeros, targets, parts, axis=0, reduction="add")
