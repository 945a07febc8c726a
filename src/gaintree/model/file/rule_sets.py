"""The model file of a rule set. It shares a tree's records of the target and the features."""

import math

import msgspec
import numpy as np

from gaintree.data.schema import Feature, Value
from gaintree.model.conditions import Condition
from gaintree.model.file.read import checked_features, class_target, is_distinct, is_value
from gaintree.model.file.records import (
    VERSION,
    ClassRecord,
    FeatureRecord,
    Index,
    Stamp,
    Threshold,
    Weight,
    require,
)
from gaintree.model.file.write import class_record, feature_records, laid_out, threshold_record
from gaintree.model.rule_model import Premise, RuleModel, rule_nodes

RULES_FORMAT = "gaintree-rules"


class _ConditionRecord(msgspec.Struct, omit_defaults=True, forbid_unknown_fields=True):
    feature: Index
    above: Threshold | None = None
    at_most: Threshold | None = None
    categories: list[Index] | None = None
    or_missing: bool = False


class _DefaultRecord(msgspec.Struct, forbid_unknown_fields=True):
    prediction: Index
    first: list[Weight]


class _RuleRecord(_DefaultRecord):
    matched: list[Weight]
    conditions: list[_ConditionRecord]


class _FileRecord(Stamp, forbid_unknown_fields=True):
    options: dict[str, Value | None]
    target: ClassRecord
    header: tuple[str, ...]
    columns: tuple[str, ...]
    features: list[FeatureRecord]
    prior: list[Weight]
    rules: list[_RuleRecord]
    default: _DefaultRecord


def rules_to_json(model: RuleModel) -> bytes:
    *firsts, rest = model.nodes.stats[1:].tolist()
    conditions = [[_record_of(each, model) for each in premise] for premise in model.premises]
    file = _FileRecord(
        format=RULES_FORMAT,
        version=VERSION,
        options=dict(model.options),
        target=class_record(model.target, model),
        header=model.header,
        columns=model.columns,
        features=feature_records(model),
        prior=model.nodes.prior[0].tolist(),
        rules=list(map(_RuleRecord, model.labels, firsts, model.matched.tolist(), conditions)),
        default=_DefaultRecord(model.labels[-1], rest),
    )
    return laid_out(file)


def _record_of(condition: Condition, model: RuleModel) -> _ConditionRecord:
    return _ConditionRecord(
        model.features.index(condition.feature),
        None if condition.above is None else threshold_record(condition.above),
        None if condition.at_most is None else threshold_record(condition.at_most),
        None if condition.codes is None else sorted(condition.codes),
        condition.or_missing,
    )


def rules_in(text: bytes, version: int) -> RuleModel:
    """Return the rule set in a file's content, checked in full."""
    require(version > 1, "version 1 had no rule sets")
    file = msgspec.json.decode(text, type=_FileRecord)
    features = checked_features(file.features, file.columns, file.header)
    target, leaves = class_target(file.target), [*file.rules, file.default]
    n_classes = len(target.classes)
    counts = [file.prior, *(leaf.first for leaf in leaves), *(rule.matched for rule in file.rules)]
    require(all(len(each) == n_classes for each in counts), "it lacks a count per class")
    require(all(leaf.prediction < n_classes for leaf in leaves), "it predicts an unknown class")
    require(target.is_counted and not target.laplace, "its target is a tree's")
    require(target.event in (None, *target.classes), "its event is no class")
    nodes = rule_nodes(np.array([leaf.first for leaf in leaves]), np.array(file.prior))
    matched = np.array([rule.matched for rule in file.rules]).reshape(-1, n_classes)
    require(not nodes.is_empty[0], "it holds no rows")
    require((nodes.stats[1:-1] <= matched).all(), "a rule decides more rows than it matches")
    premises = tuple(_premise(rule.conditions, features) for rule in file.rules)
    tested = {each.feature.name for premise in premises for each in premise}
    require(len(tested) == len(features), "it has a feature that no rule tests")
    return RuleModel(
        nodes=nodes,
        features=features,
        target=target,
        columns=file.columns,
        header=file.header,
        options=file.options,
        label_variants=file.target.variants,
        label_markers=file.target.markers,
        premises=premises,
        labels=tuple(leaf.prediction for leaf in leaves),
        matched=matched,
    )


def _premise(records: list[_ConditionRecord], features: tuple[Feature, ...]) -> Premise:
    columns = [record.feature for record in records]
    require(columns and is_distinct(columns), "a rule has no condition, or two on one feature")
    require(max(columns) < len(features), "a rule tests an unknown feature")
    return tuple(_condition(record, features[record.feature]) for record in records)


def _condition(record: _ConditionRecord, feature: Feature) -> Condition:
    fault = f"a condition does not suit {feature.name!r}"
    above, at_most = (
        None if limit is None else float(limit) for limit in (record.above, record.at_most)
    )
    limits, codes = [limit for limit in (above, at_most) if limit is not None], None
    if feature.kind == "category":
        require(record.categories is not None and feature.categories and not limits, fault)
        codes = frozenset(record.categories or ())
        require(all(code < len(feature.categories) for code in codes), fault)
    else:
        require(limits and record.categories is None, fault)
        require(all(is_value(feature, limit) for limit in limits), fault)
    condition = Condition(
        feature, above, at_most, codes, or_missing=record.or_missing, in_rule=True
    )
    require(not condition.is_always_met and not (limits[1:] and math.inf in limits), fault)
    return condition
