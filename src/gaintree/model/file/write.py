"""Writing a model file."""

import math

import msgspec

from gaintree.errors import ModelError
from gaintree.model.classes import ClassTarget
from gaintree.model.file.records import (
    FORMAT,
    VERSION,
    ClassRecord,
    FeatureRecord,
    FileRecord,
    NodeRecord,
    QuantityRecord,
    Stamp,
    Threshold,
)
from gaintree.model.model import BaseModel, Model
from gaintree.model.nodes import Nodes
from gaintree.model.quantity import QuantityTarget


def to_json(model: Model) -> bytes:
    file = FileRecord(
        format=FORMAT,
        version=VERSION,
        algorithm=model.algorithm,
        options=dict(model.options),
        target=_target_record(model),
        missing=model.missing,
        header=model.header,
        columns=model.columns,
        features=feature_records(model),
        next_id=model.nodes.next_id,
        nodes=_node_records(model.nodes),
        chosen_price=model.chosen_price,
        edits=list(model.edits),
        broken=list(model.broken),
    )
    return laid_out(file)


def feature_records(model: BaseModel) -> list[FeatureRecord]:
    names = FeatureRecord.__struct_fields__
    return [FeatureRecord(*(getattr(f, name) for name in names)) for f in model.features]


def laid_out(file: Stamp) -> bytes:
    """Return a model file with a line per feature and node, so that it reads and diffs well."""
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


def _target_record(model: Model) -> ClassRecord | QuantityRecord:
    target = model.target
    if isinstance(target, QuantityTarget):
        return QuantityRecord(
            target.name,
            target.loss,
            target.exposure,
            target.unit,
            target.spelling,
            model.label_markers,
        )
    return class_record(target, model)


def class_record(target: ClassTarget, model: BaseModel) -> ClassRecord:
    costs = None if target.costs is None else target.costs.tolist()
    return ClassRecord(
        target.name,
        target.classes,
        costs,
        target.laplace,
        target.is_counted,
        target.event,
        target.is_event_named,
        dict(model.label_variants),
        model.label_markers,
    )


def _node_records(nodes: Nodes) -> list[NodeRecord]:
    columns = nodes.ids, nodes.weight, nodes.stats, nodes.share
    records = list(map(NodeRecord, *(column.tolist() for column in columns)))
    for record, prior in zip(records, nodes.prior.tolist(), strict=True):
        record.prior = prior
    for node in nodes.n_codes.nonzero()[0].tolist():
        records[node].categories = nodes.codes_of(node)
    for node in nodes.n_children.nonzero()[0].tolist():
        record, threshold = records[node], float(nodes.threshold[node])
        record.feature = int(nodes.feature[node])
        record.children = [records[child].id for child in nodes.children(node)]
        if not math.isnan(threshold):
            record.threshold = threshold_record(threshold)
    return records


def threshold_record(threshold: float) -> Threshold:
    if math.isinf(threshold):
        return "inf" if threshold > 0 else "-inf"
    return threshold
