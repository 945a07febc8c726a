"""Sums over every leaf that a row reaches, in a tree that shares unknown values among branches.

Each subtree is a term: 0 if a known value rules it out, otherwise its own sum times the shares of
the unknown values on the way. So an engine works only on the subtrees that a row reaches.

Every class repeats the same tests. SQLGlot renders each once and the sums are joined as text,
since a syntax tree per class would take seconds to build.
"""

from collections import defaultdict
from collections.abc import Iterator, Mapping

import numpy as np

from gaintree.arrays import Floats
from gaintree.export.sql.inputs import Input
from gaintree.export.sql.writer import Writer
from gaintree.model.conditions import Condition, branch_condition
from gaintree.model.model import Model

_Path = dict[str, tuple[Condition, float]]
"""By feature, what a known value must be and the share that an unknown one gets."""

_LONGEST_CHAIN = 32
_NEGLIGIBLE = 1e-300  # some engines reject a subnormal constant


def chained(parts: list[str], separator: str, group: str = "({0})") -> str:
    """Join parts in groups, because engines count each link of a chain as a level of nesting."""
    while len(parts) > _LONGEST_CHAIN:
        runs = (parts[at : at + _LONGEST_CHAIN] for at in range(0, len(parts), _LONGEST_CHAIN))
        parts = [group.format(separator.join(run)) if run[1:] else run[0] for run in runs]
    return separator.join(parts)


class Mixer:
    """Writes, for each column of some values by node, its mixture over a row's leaves."""

    def __init__(self, model: Model, inputs: Mapping[str, Input], writer: Writer) -> None:
        self._model, self._inputs, self._writer = model, inputs, writer
        nodes = model.nodes
        heights = np.zeros(len(nodes), np.int64)
        for level in nodes.levels[:0:-1]:
            np.maximum.at(heights, nodes.parent[level], heights[level] + 1)
        self._heights: list[int] = heights.tolist()
        self._unknown = {name: writer.fragment(each.is_unknown()) for name, each in inputs.items()}
        self._zero = writer.double(0)
        self._breaches: dict[tuple[object, ...], list[str]] = {}

    def sums(self, values: Floats) -> list[str]:
        sums = self._subtree(0, values, 0)
        return [sums.get(index, self._zero) for index in range(values.shape[1])]

    def _subtree(self, node: int, values: Floats, level: int) -> dict[int, str]:
        """Return the sums below a node, leaving out the columns in which it is always 0."""
        if not self._heights[node]:
            row = enumerate(values[node].tolist())
            return {index: self._writer.double(value) for index, value in row if value}
        # A tree deeper than CASE may nest takes several tests in one stride.
        stride = -(-self._heights[node] // (self._writer.engine.most_nesting - level))
        terms, indent = defaultdict(list), "\n" + "  " * (level + 1)
        for end, path in self._paths(node, stride):
            gate = self._gate(path)
            for index, inner in self._subtree(end, values, level + 1).items():
                terms[index].append(f"{gate}{inner} END")
        return {
            index: f"({indent}{chained(parts, f'{indent}+ ')}{indent[:-2]})"
            for index, parts in terms.items()
        }

    def _paths(self, start: int, stride: int) -> Iterator[tuple[int, _Path]]:
        """Yield the nodes `stride` tests below `start` and the leaves nearer, with their paths."""
        nodes = self._model.nodes
        stack: list[tuple[int, int, _Path]] = [(start, stride, {})]
        while stack:
            node, left, path = stack.pop()
            if not left or not self._heights[node]:
                yield node, path
                continue
            for child in reversed(nodes.children(node)):
                condition, share = branch_condition(self._model, child), float(nodes.share[child])
                if earlier := path.get(name := condition.feature.name):
                    condition, share = earlier[0].merged(condition), earlier[1] * share
                stack.append((child, left - 1, {**path, name: (condition, share)}))

    def _gate(self, path: _Path) -> str:
        """Return the start of a term, up to the value that it scales."""
        breaches, factors = [], []
        for name, (condition, share) in path.items():
            breaches += self._breaches_of(condition)
            if share < _NEGLIGIBLE:
                breaches.append(self._unknown[name])
            else:
                weight = self._writer.double(share)
                factors.append(f"CASE WHEN {self._unknown[name]} THEN {weight} ELSE 1 END")
        scale = f"{chained(factors, ' * ')} * " if factors else ""
        return f"CASE WHEN {chained(breaches, ' OR ')} THEN {self._zero} ELSE {scale}"

    def _breaches_of(self, condition: Condition) -> list[str]:
        name = condition.feature.name
        # Hashing the condition itself would hash all of its feature's categories.
        key = (name, condition.above, condition.at_most, condition.codes, condition.negated)
        if key not in self._breaches:
            tests = self._inputs[name].breaches(condition)
            self._breaches[key] = [self._writer.fragment(test) for test in tests]
        return self._breaches[key]
