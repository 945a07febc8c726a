"""Having the tree's own learner find tests, or a whole subtree, on the rows at one node."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from gaintree.algorithms import Algorithm
from gaintree.data.column import MISSING, Column
from gaintree.data.examples import Examples
from gaintree.data.schema import Feature
from gaintree.editing.counting import counted_on, with_every_category
from gaintree.editing.rows import Rows
from gaintree.errors import OptionError
from gaintree.learn.cart.rules import Rules
from gaintree.learn.compact.learner import best_tests
from gaintree.learn.learner import Learner
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.model.quantity import QuantityTarget
from gaintree.options import OF_WHOLE_TREE, OPTIONS, Options

_OF_SIZE = ("max_depth", "max_leaves", "first_split", "ccp_alpha")
_DISPLACED = {"min_leaf": "min_cases", "min_cases": "min_leaf", "prune": "ccp_alpha"}


class _SubtreeOptions(Options):
    @property
    def preset(self) -> Algorithm:
        # A column keeps its kind, however few of its values reach the node.
        return replace(super().preset, few_integers_are_categories=False)


class _OneTestOptions(_SubtreeOptions):
    @property
    def preset(self) -> Algorithm:
        # The user judges whether a test is worth making.
        preset = replace(super().preset, takes_useless_tests=True, charges_thresholds=False)
        return replace(preset, pruner="none") if preset.pruner == "error-based" else preset


def grown_subtree(
    model: Model, node: int, rows: Rows, names: Sequence[str], given: Mapping[str, Any]
) -> Nodes:
    """Return a subtree for the rows at a node, which may test the named columns."""
    for name in given.keys() & OF_WHOLE_TREE:
        raise OptionError(f"{name} belongs to the whole tree. Leave it out, or fit again.")
    room = _room_left(model, node, given)
    rules = _rules(model, rows)._replace(best_first=room.pop("max_leaf_nodes", None))
    if "min_leaf" in given:
        rules = rules._replace(rows_per_leaf=None, weight_share=0.0)
    inherited = _inherited(model, names) | room
    for name in given:
        inherited.pop(_DISPLACED.get(name, name), None)
    options = _options(_SubtreeOptions, model, inherited | dict(given))
    grown = Learner(_examples(model, rows, names), options, rules).learn()
    return _in_terms_of(model, rows, grown)


def best_test_by_column(model: Model, rows: Rows, names: Sequence[str]) -> dict[str, Nodes]:
    """Return the best test of each column that has one, as a counted tree of one level."""

    def learner(columns: Sequence[str]) -> Learner:
        chosen = _inherited(model, columns) | {"max_depth": 1}
        if "prune" in chosen:
            chosen["prune"] = False
        options = _options(_OneTestOptions, model, chosen)
        rules = _rules(model, rows)._replace(least_gain=0.0, best_first=None)
        return Learner(_examples(model, rows, columns), options, rules)

    if model.algorithm == "compact":
        search = learner(names)
        found = map(search.model, best_tests(search.dataset, search.true_weights, search))
    else:
        found = map(Learner.learn, (learner([name]) for name in names))
    return {
        each.features[0].name: _in_terms_of(model, rows, each) for each in found if each.features
    }


def _inherited(model: Model, names: Sequence[str]) -> dict[str, Any]:
    """Return the options that hold alike at every node."""
    takes = Options(algorithm=model.algorithm).takes
    options = {
        name: value
        for name, value in model.options.items()
        if name in OPTIONS and takes(name) and value is not None
        if name not in (*OF_WHOLE_TREE, *_OF_SIZE)
    }
    if "monotone" in options:
        options["monotone"] = {
            name: way for name, way in options["monotone"].items() if name in names
        }
    return options


def _rules(model: Model, rows: Rows) -> Rules:
    """Return a CART estimator's rules for some rows. Its shares are of the whole table."""
    rules, scale = Rules.of(model.options), float(model.nodes.weight[0] / rows.weights.sum())
    return rules._replace(
        weight_share=rules.weight_share * scale, least_gain=rules.least_gain * scale
    )


def _room_left(model: Model, node: int, given: Mapping[str, Any]) -> dict[str, Any]:
    """Return the whole tree's limits as they fall on the subtree that replaces a leaf."""
    nodes, options = model.nodes, model.options
    room: dict[str, Any] = {}
    limits = (
        ("max_depth", "max_depth", nodes.depth[node], 1),
        ("max_leaves", "max_leaves", model.n_leaves - 1, 2),
        ("max_leaf_nodes", "max_leaves", model.n_leaves - 1, 2),
    )
    for name, option, used, least in limits:
        if options.get(name) is not None and option not in given:
            room[name] = int(options[name] - used)
            if room[name] < least:
                raise OptionError(
                    f"The tree's {name} of {options[name]} leaves no room below node "
                    f"{nodes.ids[node]}. Give a {option} for the new subtree, or prune elsewhere."
                )
    if not node and options.get("first_split"):
        room["first_split"] = options["first_split"]
    if options.get("ccp_alpha") is not None:  # a price is for each row of the whole table
        room["ccp_alpha"] = float(options["ccp_alpha"] * nodes.weight[0] / nodes.weight[node])
    return room


def _options(kind: type[Options], model: Model, chosen: dict[str, Any]) -> Options:
    """Return options for examples whose classes are their positions."""
    target = model.target
    chosen |= {"algorithm": model.algorithm, "task": target.task}
    if isinstance(target, QuantityTarget):
        chosen["loss"] = target.loss
    if target.event_position is not None:
        chosen["event"] = target.event_position
    if target.costs is not None:
        chosen["costs"] = {pair: float(cost) for pair, cost in np.ndenumerate(target.costs)}
    if chosen.get("min_leaf") is not None:  # a share is of the whole table
        least = Options(min_leaf=chosen["min_leaf"]).least_leaf_weight(model.nodes.weight[0])
        chosen["min_leaf"] = max(float(least), 1.0)
    return kind.of(**chosen)


def _examples(model: Model, rows: Rows, names: Sequence[str]) -> Examples:
    """Return the rows for a learner. Categories and classes are their codes, to be found again."""
    target = model.target
    labels = Column(target.name, "number", rows.labels)
    if target.classes:
        labels = Column(target.name, "category", rows.labels, range(len(target.classes)))
    return Examples(
        columns=[_column(rows, rows.position(name)) for name in names],
        labels=labels,
        weights=None if (rows.weights == 1).all() else rows.weights,
        header=list(names),
        frequencies=rows.frequencies,
        exposure=None if rows.exposure is None else Column("exposure", "number", rows.exposure),
    )


def _column(rows: Rows, index: int) -> Column:
    feature, values = rows.features[index], rows.values[index]
    if feature.kind in ("category", "ordered"):
        codes = np.nan_to_num(values, nan=MISSING).astype(np.int32)
        return Column(feature.name, feature.kind, codes, range(len(feature.categories)), True)
    if feature.kind == "number" and (dtype := rows.dtypes[feature.name]).kind == "f":
        values = values.astype(dtype, copy=False)
    # Datetimes that are all midnights here would be taken for dates, and counted in days.
    return Column(feature.name, "instant" if feature.kind == "datetime" else feature.kind, values)


def _in_terms_of(model: Model, rows: Rows, learned: Model) -> Nodes:
    """Return a learner's tree, counted, with the features, categories and classes of the rows."""
    nodes = learned.nodes
    positions = [*(rows.position(feature.name) for feature in learned.features), LEAF]
    owners = nodes.feature[nodes.parent].repeat(nodes.n_codes).tolist()
    features: Sequence[Feature] = learned.features
    codes = [features[at].categories[code] for at, code in zip(owners, nodes.codes, strict=True)]
    nodes = replace(
        nodes,
        feature=np.array(positions, np.int32)[nodes.feature],
        codes=np.array(codes, np.int32),
    )
    if model.shares_missing:
        nodes = with_every_category(nodes, rows)
    elif model.target.classes and nodes.prior.size:
        prior = np.zeros((len(nodes), len(model.target.classes)))
        prior[:, np.array(learned.target.classes)] = nodes.prior
        nodes = replace(nodes, prior=prior)
    return counted_on(model, nodes, rows)
