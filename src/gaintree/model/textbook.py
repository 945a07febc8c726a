"""The nested dicts that textbooks use for a tree: `{feature: {value: subtree or label}}`."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from gaintree.data.dataset import sort_key
from gaintree.data.schema import Feature, Value
from gaintree.errors import ModelError
from gaintree.model.classes import ClassTarget
from gaintree.model.conditions import branch_condition
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes

_MAX_NODES = 1_000_000


def to_dict(model: Model) -> Any:
    nodes = model.nodes
    subtrees: list[Any] = [model.values.prediction(node) for node in range(len(nodes))]
    for node in reversed(nodes.n_children.nonzero()[0].tolist()):
        branches: dict[Any, Any] = {}
        for child in nodes.children(node):
            condition = branch_condition(model, child)
            if condition.codes is None:
                branches[condition.answer()] = subtrees[child]
            elif nodes.n_children[child] and len(values := condition.categories()) > 1:
                branches[tuple(values)] = subtrees[child]
            else:
                branches |= dict.fromkeys(condition.categories(), subtrees[child])
        subtrees[node] = {model.features[nodes.feature[node]].name: branches}
    return subtrees[0]


def from_dict(tree: Any) -> Model:
    subtrees: list[Any] = [tree]
    listed: list[list[int]] = [[]]
    tests: list[tuple[int, int]] = []
    codes_by_name: dict[str, dict[Value, int]] = {}
    positions: dict[str, int] = {}
    for subtree in subtrees:  # grows as it goes, which gives breadth-first order
        if not isinstance(subtree, Mapping):
            tests.append((LEAF, 0))
            continue
        name, branches = _test_of(subtree)
        codes = codes_by_name.setdefault(name, {})
        groups = [key if isinstance(key, tuple) else (key,) for key in branches]
        values = [_value(value, "category") for group in groups for value in group]
        if not all(groups) or len(set(values)) < len(values):
            raise ModelError(f"Each branch of {name!r} needs its own categories, at least one.")
        codes |= {
            value: len(codes) + at for at, value in enumerate(v for v in values if v not in codes)
        }
        listed += [[codes[value] for value in group] for group in groups]
        tests.append((positions.setdefault(name, len(positions)), len(branches)))
        subtrees += branches.values()
        if len(subtrees) > _MAX_NODES:
            raise ModelError(f"The dict has over {_MAX_NODES:,} nodes. Does it contain itself?")
    labels = {
        node: _value(subtree, "label")
        for node, subtree in enumerate(subtrees)
        if not isinstance(subtree, Mapping)
    }
    classes = tuple(sorted(set(labels.values()), key=sort_key))
    marks = np.zeros((len(subtrees), len(classes)))
    marks[list(labels), [classes.index(label) for label in labels.values()]] = 1
    feature, n_children = np.array(tests, np.int32).T.copy()
    nodes = Nodes.new(
        feature=feature,
        threshold=np.full(len(tests), np.nan),
        n_children=n_children,
        share=np.zeros(len(tests)),
        weight=marks.sum(axis=1),
        stats=marks,
        n_codes=np.array([len(codes) for codes in listed], np.int32),
        codes=np.array([code for codes in listed for code in codes], np.int32),
    )
    features = (Feature(name, "category", tuple(codes)) for name, codes in codes_by_name.items())
    names = tuple(codes_by_name)
    target = ClassTarget("class", classes, is_counted=False)
    return Model(nodes, tuple(features), target, missing=None, columns=names, header=names)


def _test_of(subtree: Mapping[Any, Any]) -> tuple[str, Mapping[Any, Any]]:
    branches = next(iter(subtree.values()), None)
    if len(subtree) != 1 or not isinstance(branches, Mapping) or not branches:
        raise ModelError(
            f"The dict with the keys {list(subtree)[:5]} is not a test. "
            "Write each as {feature: {value: subtree or label}}."
        )
    return str(next(iter(subtree))), branches


def _value(value: Any, role: str) -> Value:
    plain = value.item() if isinstance(value, np.generic) else value
    if not isinstance(plain, Value) or (isinstance(plain, float) and not np.isfinite(plain)):
        raise ModelError(f"{value!r} cannot be a {role}. Use text, a number or a boolean.")
    return plain


def dict_text(tree: Any) -> str:
    """Return a nested dict as Python source. Unlike `repr`, this works at any depth."""
    parts, stack = [], [("", tree)]
    while stack:
        before, item = stack.pop()
        if isinstance(item, dict):
            entries = [(f"{', ' if at else ''}{key!r}: ", item[key]) for at, key in enumerate(item)]
            stack += [("}", None), *reversed(entries)]
        parts.append(
            before + ("{" if isinstance(item, dict) else "" if item is None else repr(item))
        )
    return "".join(parts)
