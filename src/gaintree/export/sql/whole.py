"""The CASE that finds each row's leaf, in a tree that never shares a row among branches."""

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np
from sqlglot import exp

from gaintree.export.sql.inputs import Input
from gaintree.export.sql.writer import Writer, verbatim
from gaintree.model.conditions import Condition, branch_condition
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes

_Branch = tuple[Condition, int | None]
"""A condition and the node it leads to, or None where the tree has no single leaf to give."""


def _plain_nesting(nodes: Nodes) -> int:
    """Return the levels of CASE needed if each ELSE is the branch that unknown values take."""
    nesting = np.ones(len(nodes), np.int64)
    for level in nodes.levels[1:]:
        nesting[level] = nesting[nodes.parent[level]] + (nodes.share[level] != 1)
    return int(nesting[nodes.feature != LEAF].max())


def all_of(conditions: list[Condition], inputs: Mapping[str, Input], writer: Writer) -> str:
    """Return a test that every one of some conditions, each of one limit, is met."""
    tests = (inputs[condition.feature.name].meets(condition) for condition in conditions)
    return " AND ".join(
        ("({0})" if conditions[1:] and isinstance(test, exp.Or) else "{0}").format(
            writer.fragment(test)
        )
        for test in tests
    )


class LeafFinder:
    """Writes a tree as nested CASEs. A node's last branch carries on in the same CASE."""

    def __init__(self, model: Model, inputs: Mapping[str, Input], writer: Writer) -> None:
        self._model, self._inputs, self._writer = model, inputs, writer
        nodes = model.nodes
        self.leaves = [node for node in nodes.depth_first() if nodes.feature[node] == LEAF]
        """In the order of the printed tree. The CASE gives their ids."""
        self._is_deep = _plain_nesting(model.nodes) > writer.engine.most_nesting

    def expression(self) -> exp.Expr:
        return self._subtree(0, self._writer.engine.most_nesting)

    def _is_test(self, node: int | None) -> bool:
        return node is not None and self._model.nodes.feature[node] != LEAF

    def _subtree(self, node: int | None, levels: int) -> exp.Expr:
        if node is None:
            return exp.Null()
        if not self._is_test(node):
            return verbatim(str(self._model.nodes.ids[node]))
        *arms, (_, otherwise) = self._arms(node, [], levels - 1)
        return self._writer.case(
            ((all_of(path, self._inputs, self._writer), then) for path, then in arms),
            default=None if isinstance(otherwise, exp.Null) else otherwise,
        )

    def _arms(
        self, node: int | None, path: list[Condition], levels: int
    ) -> Iterator[tuple[list[Condition], exp.Expr]]:
        """Yield conditions and results. With no levels left to nest, conditions pile up instead."""
        while node is not None and self._is_test(node):
            *earlier, (_, node) = self._branches(node)
            for condition, child in earlier:
                if levels or not self._is_test(child):
                    yield [*path, condition], self._subtree(child, levels)
                else:
                    yield from self._arms(child, [*path, condition], 0)
        yield path, self._subtree(node, 0)

    def _branches(self, node: int) -> list[_Branch]:
        model, children = self._model, self._model.nodes.children(node)
        branches: list[_Branch] = [(branch_condition(model, child), child) for child in children]
        if model.missing is None:
            final = branches[-1][0]
            no_branch = Condition(final.feature, codes=frozenset(), or_missing=True)
            if final.codes is not None and not final.negated:
                listed = frozenset(model.nodes.codes_below(node))
                no_branch = replace(no_branch, codes=listed, negated=True)
            branches.append((no_branch, None))
        if self._is_deep:
            # With the largest last, any other holds at most half the leaves: recursion is shallow.
            last = max(branches, key=self._size)
        else:
            last = max(branches, key=lambda branch: branch[0].or_missing)  # ELSE catches NULL
        return [*(branch for branch in branches if branch is not last), last]

    def _size(self, branch: _Branch) -> int:
        return 0 if branch[1] is None else int(self._model.leaves_below[branch[1]])
