"""The migration from version 1 of the model file."""

import math
from typing import Literal

import msgspec

from gaintree.algorithms import MissingValues
from gaintree.data.schema import Value
from gaintree.model.file.records import (
    FORMAT,
    VERSION,
    ClassRecord,
    FeatureRecord,
    FileRecord,
    Index,
    NodeRecord,
    Share,
    Stamp,
    Threshold,
    Weight,
    require,
)

_MISSING: dict[str | None, MissingValues] = {
    "id3": "shared",
    "c4.5": "shared",
    "compact": "one-branch",
}
# Version 1 smoothed a node of a compact tree by at most this many rows.
_PRIOR_ROWS = 9


class _Node(msgspec.Struct, forbid_unknown_fields=True, gc=False):
    counts: list[Weight]
    share: Share
    categories: list[Index] = []
    feature: Index | None = None
    threshold: Threshold | None = None
    children: list[Index] = []
    probabilities: list[Share] = []


class _File(Stamp, forbid_unknown_fields=True):
    algorithm: Literal["id3", "c4.5", "compact"] | None
    options: dict[str, Value | None]
    target: str
    classes: tuple[Value, ...]
    header: tuple[str, ...]
    columns: tuple[str, ...]
    laplace: bool
    features: list[FeatureRecord]
    nodes: list[_Node]
    costs: list[list[Weight]] | None = None


def migrated(text: bytes) -> FileRecord:
    """Return a version 1 file as the current version, still to be checked."""
    old = msgspec.json.decode(text, type=_File)
    is_counted, is_smoothed = old.algorithm is not None, old.algorithm == "compact"
    require(
        all(
            len(node.probabilities) == (len(node.counts) if is_smoothed else 0)
            for node in old.nodes
        ),
        "its probabilities do not suit its algorithm",
    )
    return FileRecord(
        format=FORMAT,
        version=VERSION,
        algorithm=old.algorithm,
        options=dict(old.options),
        target=ClassRecord(old.target, old.classes, old.costs, old.laplace, is_counted),
        missing=_MISSING.get(old.algorithm),
        header=old.header,
        columns=old.columns,
        features=old.features,
        next_id=len(old.nodes),
        nodes=[_node(position, node) for position, node in enumerate(old.nodes)],
    )


def _node(position: int, old: _Node) -> NodeRecord:
    weight = sum(old.counts)
    return NodeRecord(
        id=position,
        weight=weight,
        stats=old.counts,
        share=old.share,
        categories=old.categories,
        feature=old.feature,
        threshold=old.threshold,
        children=old.children,
        prior=_prior(old, weight) if old.probabilities else [],
    )


def _prior(old: _Node, weight: float) -> list[float]:
    """Return the rows that, added to a node's counts, give the probabilities that it had."""
    require(abs(math.fsum(old.probabilities) - 1) < 1e-9, "its probabilities do not add up to 1")
    pairs = list(zip(old.counts, old.probabilities, strict=True))
    # A file edited by hand can be further from its counts, and then needs more rows.
    total = max([weight + _PRIOR_ROWS, *(count / share for count, share in pairs if share)])
    require(total < 2.0**60, "a probability is far below its count")
    return [max(share * total - count, 0.0) for count, share in pairs]
