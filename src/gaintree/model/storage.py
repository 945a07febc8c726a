"""The model file: versioned JSON, checked in full before any kernel sees it.

docs/model-file.md describes the format.
"""

import math
from collections.abc import Sequence
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np

from gaintree.algorithms import AlgorithmName
from gaintree.arrays import Floats
from gaintree.atomic import StrPath
from gaintree.data import temporal
from gaintree.data.schema import Feature, Kind, Spelling, Value
from gaintree.errors import ModelError
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes

FORMAT, VERSION = "gaintree", 1

Index = Annotated[int, msgspec.Meta(ge=0, lt=2**31)]
Weight = Annotated[float, msgspec.Meta(ge=0, le=2.0**60)]
Share = Annotated[float, msgspec.Meta(ge=0, le=1)]


class _Stamp(msgspec.Struct):
    format: str
    version: int


class _Feature(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    name: str
    kind: Kind
    categories: tuple[Value, ...] = ()
    spelling: Spelling | None = None
    had_missing: bool = False


class _Node(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True, gc=False):
    counts: list[Weight]
    share: Share
    categories: list[Index] = []
    feature: Index | None = None
    threshold: float | Literal["-inf", "inf"] | None = None
    children: list[Index] = []
    probabilities: list[Share] = []


class _File(_Stamp, forbid_unknown_fields=True):
    algorithm: AlgorithmName | None
    options: dict[str, Value | None]
    target: str
    classes: tuple[Value, ...]
    header: tuple[str, ...]
    columns: tuple[str, ...]
    laplace: bool
    features: list[_Feature]
    nodes: list[_Node]
    costs: list[list[Weight]] | None = None


class _InconsistentError(Exception):
    """The fields of a file, each of the right type, do not make a tree."""


def to_json(model: Model) -> bytes:
    """Return the model file, with a line per feature and node so that it reads and diffs well."""
    names = _Feature.__struct_fields__
    file = _File(
        format=FORMAT,
        version=VERSION,
        algorithm=model.algorithm,
        options=dict(model.options),
        target=model.target,
        classes=model.classes,
        header=model.header,
        columns=model.columns,
        laplace=model.laplace,
        features=[_Feature(*(getattr(f, name) for name in names)) for f in model.features],
        nodes=_node_records(model.nodes),
        costs=None if model.costs is None else model.costs.tolist(),
    )
    for node, probabilities in zip(
        file.nodes, () if model.shrunk is None else model.shrunk.tolist(), strict=False
    ):
        node.probabilities = probabilities
    encode, lines = msgspec.json.Encoder().encode, []
    for name, value in msgspec.structs.asdict(file).items():
        is_long = isinstance(value, list) and value
        try:
            text = b"[\n  %s\n ]" % b",\n  ".join(map(encode, value)) if is_long else encode(value)
        except UnicodeEncodeError as error:
            raise ModelError(
                f"Cannot save the text {error.object!r}, which is not valid Unicode. "
                "Read the table with its right encoding, and fit again."
            ) from None
        lines.append(b' "%s": %s' % (name.encode(), text))
    return b"{\n%s\n}\n" % b",\n".join(lines)


def _node_records(nodes: Nodes) -> list[_Node]:
    records = list(map(_Node, nodes.counts.tolist(), nodes.share.tolist()))
    for node in nodes.n_codes.nonzero()[0].tolist():
        records[node].categories = nodes.codes_of(node)
    for node in nodes.n_children.nonzero()[0].tolist():
        record, threshold = records[node], float(nodes.threshold[node])
        record.feature, record.children = int(nodes.feature[node]), list(nodes.children(node))
        if math.isinf(threshold):
            record.threshold = "inf" if threshold > 0 else "-inf"
        elif not math.isnan(threshold):
            record.threshold = threshold
    return records


def read_model(path: StrPath) -> Model:
    try:
        return from_json(Path(path).expanduser().read_bytes(), str(path))
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error


def from_json(text: bytes, source: str = "The model") -> Model:
    """Return the model in a file's content, or raise a ModelError that says what is wrong."""
    text = text.removeprefix(b"\xef\xbb\xbf")
    try:
        stamp = msgspec.json.decode(text, type=_Stamp)
        if stamp.format != FORMAT or stamp.version < 1:
            raise _InconsistentError(f"it says it is {stamp.format!r}, version {stamp.version}")
        if stamp.version > VERSION:
            raise ModelError(
                f"{source} is in version {stamp.version} of the model format, and this gaintree "
                f"reads up to version {VERSION}. Upgrade gaintree to open it."
            )
        return _model_of(msgspec.json.decode(text, type=_File))
    except (msgspec.DecodeError, UnicodeError, RecursionError, _InconsistentError) as error:
        raise ModelError(
            f"{source} is not a gaintree model, or is damaged: {error}. "
            "Use a complete copy of a saved model, or fit again."
        ) from None


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise _InconsistentError(otherwise)


def _is_distinct(values: Sequence[Value]) -> bool:
    return len(set(values)) == len(values)


def _model_of(file: _File) -> Model:
    features = tuple(Feature(*msgspec.structs.astuple(feature)) for feature in file.features)
    names = [feature.name for feature in features]
    _require(file.classes and _is_distinct(file.classes), "its classes are absent or repeated")
    _require(all(map(_is_distinct, (names, file.columns, file.header))), "a column is repeated")
    _require(set(names) <= set(file.columns) <= set(file.header), "a column is not in the header")
    for feature in features:
        _require(_is_distinct(feature.categories), f"{feature.name!r} repeats a category")
    _check_shape(file.nodes, len(file.classes))
    for index, node in enumerate(file.nodes):
        if node.feature is not None:
            _require(node.feature < len(features), f"node {index} tests an unknown feature")
            children = [file.nodes[child] for child in node.children]
            _check_test(f"node {index}", node, children, features[node.feature], file.algorithm)
    nodes = _nodes_of(file.nodes)
    if file.algorithm:
        _require(not nodes.is_empty[nodes.parent].any(), "a test holds no rows")
    return Model(
        nodes=nodes,
        features=features,
        classes=file.classes,
        target=file.target,
        columns=file.columns,
        header=file.header,
        algorithm=file.algorithm,
        laplace=file.laplace,
        options=file.options,
        costs=_costs_of(file),
        shrunk=_shrunk_of(file, nodes),
    )


def _costs_of(file: _File) -> Floats | None:
    if file.costs is None:
        return None
    size = len(file.classes)
    _require([*map(len, file.costs)] == [size] * size, "it lacks a cost per pair of classes")
    return np.array(file.costs)


def _shrunk_of(file: _File, nodes: Nodes) -> Floats | None:
    is_compact = file.algorithm == "compact"
    sizes = {len(node.probabilities) for node in file.nodes}
    _require(
        sizes == {len(file.classes) * is_compact}, "its probabilities do not suit its algorithm"
    )
    if not is_compact:
        return None
    _require(np.isin(nodes.share, (0, 1)).all(), "a compact tree shares a row among branches")
    shrunk = np.array([node.probabilities for node in file.nodes])
    _require(np.allclose(shrunk.sum(axis=1), 1, 0, 1e-9), "its probabilities do not add up to 1")
    return shrunk


def _check_shape(nodes: list[_Node], n_classes: int) -> None:
    """Check that the nodes are in breadth-first order, which rules out cycles and strays."""
    _require(nodes and not nodes[0].categories, "it has no root")
    n_reached = 1
    for index, node in enumerate(nodes):
        _require(index < n_reached, f"no branch leads to node {index}")
        _require(len(node.counts) == n_classes, f"node {index} lacks a count per class")
        if node.children or node.feature is not None or node.threshold is not None:
            _require(node.children and node.feature is not None, f"node {index} is half a test")
            expected = list(range(n_reached, n_reached + len(node.children)))
            n_reached += len(expected)
            _require(
                node.children == expected and n_reached <= len(nodes),
                f"the children of node {index} are out of order or out of range",
            )


def _check_test(
    where: str, node: _Node, children: list[_Node], feature: Feature, algorithm: str | None
) -> None:
    codes = [code for child in children for code in child.categories]
    if algorithm:
        total = math.fsum(child.share for child in children)
        _require(abs(total - 1) < 1e-9, f"the shares below {where} do not add up to 1")
    if feature.kind != "category":
        is_threshold = node.threshold is not None and len(children) == 2 and not codes
        _require(is_threshold, f"{where} is not a threshold with two branches")
        _require(_is_value(feature, float(node.threshold or 0)), f"{where} has a bad threshold")
        return
    is_listed = codes and all(child.categories for child in children[:-1])
    _require(is_listed and node.threshold is None, f"{where} does not test categories")
    in_range = max(codes) < len(feature.categories)
    _require(in_range and _is_distinct(codes), f"{where} lists an unknown or repeated category")
    is_complete = len(codes) == len(feature.categories) or not children[-1].categories
    _require(is_complete or not algorithm, f"{where} has no branch for some category")


def _is_value(feature: Feature, number: float) -> bool:
    if feature.kind == "number" or number == math.inf:
        return True
    if not number.is_integer():
        return False
    if feature.kind == "ordered":
        return 0 <= number < len(feature.categories)
    try:
        temporal.from_number(feature.kind, number)
    except OverflowError:
        return False
    return True


def _nodes_of(records: list[_Node]) -> Nodes:
    return Nodes(
        feature=np.array([LEAF if n.feature is None else n.feature for n in records], np.int32),
        threshold=np.array([node.threshold for node in records], object).astype(np.float64),
        n_children=np.array([len(node.children) for node in records], np.int32),
        share=np.array([node.share for node in records]),
        counts=np.array([node.counts for node in records]),
        n_codes=np.array([len(node.categories) for node in records], np.int32),
        codes=np.array([code for node in records for code in node.categories], np.int32),
    )
