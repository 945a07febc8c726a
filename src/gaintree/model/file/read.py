"""Opening a model file, which is checked in full before any kernel sees it."""

import math
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeVar

import msgspec
import numpy as np

from gaintree.algorithms import MissingValues
from gaintree.atomic import StrPath
from gaintree.data import temporal
from gaintree.data.schema import Feature, Value
from gaintree.errors import ModelError
from gaintree.model.classes import ClassTarget, default_event
from gaintree.model.file import version_1
from gaintree.model.file.records import (
    FORMAT,
    HEAVIEST,
    VERSION,
    ClassRecord,
    FeatureRecord,
    FileRecord,
    InconsistentError,
    NodeRecord,
    QuantityRecord,
    Stamp,
    require,
)
from gaintree.model.model import Model, Target
from gaintree.model.nodes import LEAF, Nodes
from gaintree.model.quantity import QuantityTarget

T = TypeVar("T")


def read_file(path: StrPath) -> bytes:
    try:
        return Path(path).expanduser().read_bytes()
    except OSError as error:
        raise ModelError(f"Cannot read the model {path}: {error.strerror}.") from error


def from_json(text: bytes, source: str = "The model") -> Model:
    return opened(text, source, {FORMAT: tree_in})


def tree_in(text: bytes, version: int) -> Model:
    if version == 1:
        return _model_of(version_1.migrated(text))
    return _model_of(msgspec.json.decode(text, type=FileRecord))


def opened(text: bytes, source: str, readers: Mapping[str, Callable[[bytes, int], T]]) -> T:
    """Return what the reader for its format makes of a file's content and version.

    A ModelError says what is wrong with a file that cannot be read.
    """
    text = text.removeprefix(b"\xef\xbb\xbf")
    try:
        stamp = msgspec.json.decode(text, type=Stamp)
        if stamp.format not in readers or stamp.version < 1:
            raise InconsistentError(f"it says it is {stamp.format!r}, version {stamp.version}")
        if stamp.version > VERSION:
            raise ModelError(
                f"{source} is in version {stamp.version} of the model format, and this gaintree "
                f"reads up to version {VERSION}. Upgrade gaintree to open it."
            )
        return readers[stamp.format](text, stamp.version)
    except (msgspec.DecodeError, UnicodeError, RecursionError, InconsistentError) as error:
        raise ModelError(
            f"{source} is not a gaintree model, or is damaged: {error}. "
            "Use a complete copy of a saved model, or fit again."
        ) from None


def is_distinct(values: Sequence[Value]) -> bool:
    return len(set(values)) == len(values)


def checked_features(
    records: list[FeatureRecord], columns: Sequence[str], header: Sequence[str]
) -> tuple[Feature, ...]:
    features = tuple(Feature(*msgspec.structs.astuple(feature)) for feature in records)
    names = [feature.name for feature in features]
    require(all(map(is_distinct, (names, columns, header))), "a column is repeated")
    require(set(names) <= set(columns) <= set(header), "a column is not in the header")
    for feature in features:
        require(is_distinct(feature.categories), f"{feature.name!r} repeats a category")
        _check_variants(feature.name, feature.variants, feature.categories)
    return features


def _model_of(file: FileRecord) -> Model:
    features = checked_features(file.features, file.columns, file.header)
    _check_shape(file.nodes, file.next_id)
    target: Target
    if isinstance(file.target, ClassRecord):
        target, variants = class_target(file.target), file.target.variants
        _check_counts(file.nodes, target)
    else:
        target, variants = _quantity_target(file.target), {}
        _check_moments(file.nodes, target)
        require(file.missing == "one-branch", "it shares the rows of a quantity among branches")
    by_id = {node.id: node for node in file.nodes}
    for node in file.nodes:
        if node.feature is not None:
            require(node.feature < len(features), f"node {node.id} tests an unknown feature")
            children = [by_id[child] for child in node.children]
            _check_test(node, children, features[node.feature], file.missing)
    nodes = _nodes_of(file.nodes, file.next_id)
    require(target.is_counted == (file.missing is not None), "missing does not suit its counts")
    if target.is_counted:
        require(not nodes.is_empty[nodes.parent].any(), "a test holds no rows")
        if isinstance(target, ClassTarget) and target.event is None:
            target = replace(target, event=default_event(target.classes, nodes.stats[0]))
    if file.missing == "one-branch":
        require(np.isin(nodes.share, (0, 1)).all(), "it shares a row that should take one branch")
    return Model(
        nodes=nodes,
        features=features,
        target=target,
        missing=file.missing,
        columns=file.columns,
        header=file.header,
        algorithm=file.algorithm,
        options=file.options,
        label_variants=variants,
        label_markers=file.target.markers,
        chosen_price=file.chosen_price,
        edits=tuple(file.edits),
        broken=tuple(file.broken),
    )


def _check_variants(
    name: str, variants: Mapping[str, Value | None], known: Sequence[Value]
) -> None:
    is_sound = set(variants.values()) <= {None, *known} and variants.keys().isdisjoint(known)
    require(is_sound, f"{name!r} has a variant that is a category, or stands for none")


def _quantity_target(record: QuantityRecord) -> QuantityTarget:
    require(record.exposure is None or record.loss == "poisson", "its exposure has no use")
    return QuantityTarget(record.name, record.loss, record.exposure, record.unit, record.spelling)


def _check_moments(nodes: list[NodeRecord], target: QuantityTarget) -> None:
    n_priors = 2 if nodes[0].prior else 0
    for node in nodes:
        require(len(node.stats) == 3, f"node {node.id} lacks a mean, spread and exposure")
        require(len(node.prior) == n_priors, f"node {node.id} lacks a prior of two numbers")
        mean, spread, exposure = node.stats
        sizes = [spread, exposure, *node.prior[:1], *([mean] if target.loss == "poisson" else [])]
        require(min(sizes) >= 0, f"node {node.id} has a negative spread, exposure or rate")
        require(exposure > 0 or not node.weight, f"node {node.id} has rows but no exposure")


def class_target(record: ClassRecord) -> ClassTarget:
    _check_variants(record.name, record.variants, record.classes)
    size, costs = len(record.classes), None
    require(size and is_distinct(record.classes), "its classes are absent or repeated")
    require(record.event_named or record.event in (None, *record.classes), "its event is no class")
    if record.costs is not None:
        require([*map(len, record.costs)] == [size] * size, "it lacks a cost per pair of classes")
        costs = np.array(record.costs)
    return ClassTarget(
        record.name,
        record.classes,
        costs,
        record.laplace,
        record.counted,
        record.event,
        record.event_named,
    )


def _check_counts(nodes: list[NodeRecord], target: ClassTarget) -> None:
    n_classes = len(target.classes)
    n_priors = n_classes if nodes[0].prior else 0
    for node in nodes:
        require(len(node.stats) == n_classes, f"node {node.id} lacks a count per class")
        require(len(node.prior) == n_priors, f"node {node.id} lacks a prior per class")
        are_counts = all(0 <= count <= HEAVIEST for count in node.stats + node.prior)
        require(are_counts, f"node {node.id} has a count that is out of range")
        is_total = math.isclose(sum(node.stats), node.weight)
        require(is_total, f"the counts of node {node.id} do not add up to its weight")


def _check_shape(nodes: list[NodeRecord], next_id: int) -> None:
    """Check that the nodes are in breadth-first order, which rules out cycles and strays."""
    require(nodes and not nodes[0].categories, "it has no root")
    ids, n_reached = [node.id for node in nodes], 1
    require(is_distinct(ids) and max(ids) < next_id, "an id is repeated, or not below next_id")
    for position, node in enumerate(nodes):
        require(position < n_reached, f"no branch leads to node {node.id}")
        if node.children or node.feature is not None or node.threshold is not None:
            require(node.children and node.feature is not None, f"node {node.id} is half a test")
            require(
                node.children == ids[n_reached : n_reached + len(node.children)],
                f"the children of node {node.id} are out of order or out of range",
            )
            n_reached += len(node.children)


def _check_test(
    node: NodeRecord, children: list[NodeRecord], feature: Feature, missing: MissingValues | None
) -> None:
    where = f"node {node.id}"
    codes = [code for child in children for code in child.categories]
    if missing:
        total = math.fsum(child.share for child in children)
        require(abs(total - 1) < 1e-9, f"the shares below {where} do not add up to 1")
    if feature.kind != "category":
        is_threshold = node.threshold is not None and len(children) == 2 and not codes
        require(is_threshold, f"{where} is not a threshold with two branches")
        require(is_value(feature, float(node.threshold or 0)), f"{where} has a bad threshold")
        return
    is_listed = codes and all(child.categories for child in children[:-1])
    require(is_listed and node.threshold is None, f"{where} does not test categories")
    in_range = max(codes) < len(feature.categories)
    require(in_range and is_distinct(codes), f"{where} lists an unknown or repeated category")
    is_complete = len(codes) == len(feature.categories) or not children[-1].categories
    require(is_complete or not missing, f"{where} has no branch for some category")


def is_value(feature: Feature, number: float) -> bool:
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


def _nodes_of(records: list[NodeRecord], next_id: int) -> Nodes:
    return Nodes(
        ids=np.array([node.id for node in records]),
        next_id=next_id,
        feature=np.array([LEAF if n.feature is None else n.feature for n in records], np.int32),
        threshold=np.array([node.threshold for node in records], object).astype(np.float64),
        n_children=np.array([len(node.children) for node in records], np.int32),
        share=np.array([node.share for node in records]),
        weight=np.array([node.weight for node in records]),
        stats=np.array([node.stats for node in records]),
        prior=np.array([node.prior for node in records]),
        n_codes=np.array([len(node.categories) for node in records], np.int32),
        codes=np.array([code for node in records for code in node.categories], np.int32),
    )
