"""The four edits. Each returns a new model, with a record of what was done."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

from gaintree.arrays import EPSILON, Array
from gaintree.data.variants import folded
from gaintree.editing.by_hand import split_at
from gaintree.editing.constraints import broken_constraints, out_of_order
from gaintree.editing.counting import counted_on, rows_at
from gaintree.editing.learning import best_test_by_column, grown_subtree
from gaintree.editing.rows import Rows, Source
from gaintree.errors import DataError, OptionError, counted, listed, notify
from gaintree.learn.recipe import tested
from gaintree.model.edit import cut, graft, subtree
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from gaintree.wording import printable, rows_text

# A subtree whose first test goes against the rest of the tree is grown again without that column.
_MOST_ATTEMPTS = 4


class Site(NamedTuple):
    """A node that is about to get a new subtree."""

    model: Model
    """The tree with that node as a leaf, counted on the user's rows and with their features."""
    node: int
    rows: Rows
    """Those that reach the node."""
    remarks: list[str]

    @classmethod
    def of(cls, model: Model, node_id: int, rows: Rows) -> "Site":
        nodes = _without_subtree(model.nodes, position_of(model, node_id))
        model, remarks = _recounted(model, nodes, rows)
        found = np.flatnonzero((model.nodes.ids == node_id) & ~model.nodes.is_empty)
        if not len(found):
            raise DataError(f"No row reaches node {node_id}. Choose another, or give other rows.")
        return cls(model, int(found[0]), rows_at(model.nodes, int(found[0]), rows), remarks)

    def with_subtree(self, below: Nodes) -> Model:
        """Return the tree with a counted subtree at the node, smoothed unless that breaks order."""
        nodes = self.model.nodes
        if nodes.prior.size:
            own = nodes.prior[[self.node]]
            others = below.prior[1:] if below.prior.size else own.repeat(len(below) - 1, axis=0)
            below = replace(below, prior=np.concatenate([own, others]))
        model = replace(self.model, nodes=graft(nodes, {self.node: below}))
        if len(self.leaves_out_of_order(model)):
            prior = np.where((model.nodes.ids >= nodes.next_id)[:, None], 0, model.nodes.prior)
            plain = replace(model, nodes=replace(model.nodes, prior=prior))
            return model if len(self.leaves_out_of_order(plain)) else plain
        return model

    def leaves_out_of_order(self, model: Model) -> Array:
        """Return the leaves, at or below the node, that go against a monotone constraint."""
        ids, before = model.nodes.ids, self.model.nodes
        is_wrong = np.zeros(len(ids), bool)
        for _, some, others in out_of_order(model):
            is_wrong[some] = is_wrong[others] = True
        return np.flatnonzero(is_wrong & ((ids >= before.next_id) | (ids == before.ids[self.node])))


def position_of(model: Model, node_id: Any) -> int:
    """Return the position of the node that a user names."""
    model.target.require_counts("an edited tree")
    is_id = isinstance(node_id, Integral) and not isinstance(node_id, bool)
    if not is_id or node_id not in model.nodes.ids:
        raise OptionError(
            f"The tree has no node {node_id!r}. "
            "gaintree show --ids, or to_text(ids=True), gives each node's number."
        )
    return int(np.flatnonzero(model.nodes.ids == node_id)[0])


def prune(model: Model, node_id: int) -> Model:
    node = position_of(model, node_id)
    if not model.nodes.n_children[node]:
        raise OptionError(
            f"Node {node_id} is a leaf already. To merge it with its neighbours, prune the node "
            "above it."
            if node
            else "The tree is a single leaf, so there is nothing to prune."
        )
    record = f"Pruned node {node_id}, which had {_subtree_text(model, node_id)}."
    return _finished(replace(model, nodes=_without_subtree(model.nodes, node)), record, [])


def refit(model: Model, source: Source) -> Model:
    model.target.require_counts("an edited tree")
    model, remarks = _recounted(model, model.nodes, source.rows())
    return _finished(model, f"Counted the tree again on {_size_text(model)}.", remarks)


def split(model: Model, node_id: int, column: str, at: Any, source: Source) -> Model:
    position_of(model, node_id)
    name = str(column)
    if name not in model.header:
        name = next((each for each in model.header if folded(each) == folded(name)), name)
    site = Site.of(model, node_id, source.rows([name]))
    if at is not None:
        below, how = split_at(site.model, site.rows, name, at), "as chosen by hand"
    elif found := best_test_by_column(site.model, site.rows, [name]):
        below, how = found[name], "by its best test"
    else:
        raise OptionError(
            f"No test of {name!r} was found that divides the rows at node {node_id} within the "
            "tree's limits. Give one with at, or choose another column."
        )
    edited = site.with_subtree(below)
    n_leaves = counted(edited.n_leaves - site.model.n_leaves + 1, "leaf", "leaves")
    record = f"Split node {node_id} on {printable(name)}, {how}, into {n_leaves}."
    return _finished(edited, f"{record} {_aftermath(model, edited, node_id)}", site.remarks)


def grow(model: Model, node_id: int, source: Source, options: Mapping[str, Any]) -> Model:
    position_of(model, node_id)
    names = source.allowed_columns()
    site = Site.of(model, node_id, source.rows(names))
    edited = _grown_in_order(site, names, options)
    settings = ", ".join(f"{name}={printable(value)}" for name, value in options.items())
    how = f" with {settings}" if settings else ""
    if len(edited.nodes) > len(site.model.nodes):
        record = f"Grew node {node_id}{how} into {_subtree_text(edited, node_id)}."
    else:
        record = f"Grew node {node_id}{how}, and found no test."
        notify(
            f"No test below node {node_id} is strong enough and within the tree's constraints, so "
            "it is a leaf. candidates shows the tests that split can make there."
        )
    return _finished(edited, f"{record} {_aftermath(model, edited, node_id)}", site.remarks)


def _grown_in_order(site: Site, names: Sequence[str], options: Mapping[str, Any]) -> Model:
    """Return the tree with a new subtree, cut back until the whole is monotone if that can be."""
    first = None
    for _ in range(_MOST_ATTEMPTS):
        below = grown_subtree(site.model, site.node, site.rows, names, options)
        first = below if first is None else first
        if len(below) == 1:
            break
        column = site.rows.features[below.feature[0]].name
        while len(below) > 1:
            edited = site.with_subtree(below)
            if not len(wrong := site.leaves_out_of_order(edited)):
                return edited
            # Grafting keeps the order of the nodes, and numbers the new ones by it.
            deepest = edited.nodes.ids[wrong[-1]] - site.model.nodes.next_id + 1
            below = _without_subtree(below, below.parent[deepest])
        names = [name for name in names if name != column]
        if not names or options.keys() & {"first_split", "monotone"}:
            break
    if first is not None and len(site.leaves_out_of_order(site.model)):
        return site.with_subtree(first)
    return site.model


def _without_subtree(nodes: Nodes, node: int) -> Nodes:
    return cut(nodes, (nodes.n_children > 0) & (np.arange(len(nodes)) != node))


def _recounted(model: Model, nodes: Nodes, rows: Rows) -> tuple[Model, list[str]]:
    """Return the model with the rows' counts and features, and remarks on any lost tests."""
    nodes, remarks = counted_on(model, nodes, rows), []
    is_test = nodes.n_children > 0
    if len(lost := nodes.ids[is_test & nodes.is_empty & ~nodes.is_empty[nodes.parent]]):
        nodes = cut(nodes, is_test & ~nodes.is_empty)
        subject = "node" if len(lost) == 1 else "nodes"
        remarks.append(
            f"No row reaches {subject} {listed(lost.tolist())}, so no test is made there."
        )
    has_gaps = np.asarray(np.isnan(rows.values).any(axis=1))
    if not model.shares_missing:
        # Unless a branch reads "or missing", a reader takes gaps to follow the larger one.
        is_lighter = nodes.weight < nodes.weight[nodes.parent] / 2 - EPSILON
        is_cut = ~np.isnan(nodes.threshold[nodes.parent])
        has_gaps[nodes.feature[nodes.parent[is_lighter & is_cut & (nodes.share == 1)]]] = True
    features = tuple(
        replace(feature, had_missing=True) if has_gaps[index] else feature
        for index, feature in enumerate(rows.features)
    )
    options = {name: each for name, each in model.options.items() if name not in rows.weighted_by}
    options |= {role: name for role, name in rows.weighted_by.items() if name}
    return replace(model, nodes=nodes, features=features, options=options), remarks


def _finished(model: Model, record: str, remarks: Sequence[str]) -> Model:
    """Return the model with only the features that it tests, and with the edit on record."""
    names = [model.features[index].name for index in tested(model.nodes.feature)]
    header = tuple(dict.fromkeys((*model.header, *names)))
    columns = tuple(dict.fromkeys((*model.columns, *names)))
    names.sort(key=columns.index)
    by_name = {feature.name: feature for feature in model.features}
    positions = [names.index(name) if name in names else LEAF for name in by_name]
    feature = np.array([*positions, LEAF], np.int32)[model.nodes.feature]
    edited = replace(
        model,
        nodes=replace(model.nodes, feature=feature),
        features=tuple(by_name[name] for name in names),
        header=header,
        columns=columns,
        edits=(*model.edits, " ".join([record, *remarks])),
    )
    broken = broken_constraints(edited)
    for sentence in (*remarks, *(each for each in broken if each not in model.broken)):
        notify(sentence)
    return replace(edited, broken=broken)


def _subtree_text(model: Model, node_id: int) -> str:
    node = position_of(model, node_id)
    features = tested(subtree(model.nodes, node).feature)
    names = ", ".join(printable(model.features[index].name) for index in features)
    return f"{counted(model.leaves_below[node], 'leaf', 'leaves')} testing {names}"


def _size_text(model: Model) -> str:
    return rows_text(model.nodes.weight[0])


def _aftermath(before: Model, after: Model, node_id: int) -> str:
    """Return sentences on what a new subtree replaced, and on the rows that were counted."""
    counting = f"The tree was counted on {_size_text(after)}."
    if not before.nodes.n_children[position_of(before, node_id)]:
        return counting
    return f"It had {_subtree_text(before, node_id)}. {counting}"
