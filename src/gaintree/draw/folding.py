"""Which nodes a picture shows: all of a small tree, and the busiest part of a large one."""

import heapq
from collections.abc import Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from typing import Literal

from gaintree.arrays import Array
from gaintree.model.classes import TEXTBOOK_ROWS
from gaintree.model.model import Model

Kind = Literal["test", "leaf", "folded", "others", "skipped"]
"""Beside tests and leaves: a closed subtree, several siblings as one, and part of a long path."""


@dataclass(frozen=True)
class _Room:
    ends: int
    depth: int
    highlighted_depth: int


_DEEPEST, _MOST_ASKED_FOR = 24, 120
_WHOLE, _FOLDED = _Room(72, 12, _DEEPEST), _Room(36, 7, _DEEPEST)
_FIRST_BRANCHES = 5
_KEPT_AT_EACH_END = 5


@dataclass(eq=False)
class Item:
    """One thing in the picture, with the nodes that it stands for."""

    kind: Kind
    nodes: list[int]
    depth: int = 0
    parent: "Item | None" = field(default=None, repr=False)
    children: list["Item"] = field(default_factory=list, repr=False)

    @property
    def node(self) -> int:
        return self.nodes[0]


def left_out(model: Model) -> Array:
    """Return by node whether it takes no room: it is empty, and the view is not a textbook's."""
    nodes = model.nodes
    is_plain = nodes.weight[0] < TEXTBOOK_ROWS and model.values.shown_event is None
    return nodes.is_empty & (model.target.is_counted and not is_plain)


def visible_items(model: Model, reach: Mapping[int, float], max_depth: int | None) -> list[Item]:
    """Return what to draw, in reading order. `reach` is a highlighted row's share by node."""
    nodes = model.nodes
    path = _main_path(model, reach)[: None if max_depth is None else max_depth + 1]
    skipped = path[_KEPT_AT_EACH_END:-_KEPT_AT_EACH_END] if len(path) > _DEEPEST + 1 else []
    unfolding = _Unfolding(model, reach, _room(model, max_depth))
    unfolding.fill(path, set(skipped))

    items, stack = [], [Item("leaf", [0])]
    while stack:
        items.append(item := stack.pop())
        groups: list[tuple[Kind, list[int]]] = []
        if item.kind == "others":
            continue
        if skipped and item.node == skipped[0]:
            item.kind, item.nodes = "skipped", skipped
            groups = [("leaf", [path[-_KEPT_AT_EACH_END]])]
        elif (hidden := unfolding.hidden.get(item.node)) is not None:
            item.kind = "test"
            shown = sorted(set(unfolding.children(item.node)).difference(hidden))
            groups = [("leaf", [child]) for child in shown]
            groups += [("others", hidden)] if hidden else []
        elif nodes.n_children[item.node]:
            item.kind = "folded"
        item.children = [Item(kind, group, item.depth + 1, item) for kind, group in groups]
        stack += reversed(item.children)
    return items


def _room(model: Model, max_depth: int | None) -> _Room:
    if max_depth is not None:
        depth = min(max_depth, _DEEPEST)
        return _Room(_MOST_ASKED_FOR, depth, depth)
    n_ends = ((model.nodes.n_children == 0) & ~left_out(model)).sum()
    depth = len(model.nodes.levels) - 1
    return _WHOLE if n_ends <= _WHOLE.ends and depth <= _WHOLE.depth else _FOLDED


def _main_path(model: Model, reach: Mapping[int, float]) -> list[int]:
    """Return the nodes down to the leaf that takes most of the highlighted row."""
    if not reach:
        return []
    parents = {int(model.nodes.parent[node]) for node in reach if node}
    end = max(sorted(reach.keys() - parents), key=reach.__getitem__)
    return [0, *model.nodes.path_to(end)]


class _Unfolding:
    """Shows more of a tree while there is room: the highlighted row's nodes, then the heaviest."""

    def __init__(self, model: Model, reach: Mapping[int, float], room: _Room) -> None:
        self._nodes, self._reach, self._room = model.nodes, reach, room
        self._sizes = (
            model.nodes.weight if model.target.is_counted else model.leaves_below
        ).tolist()
        self._left_out = left_out(model)
        self._n_ends = 1
        self._waiting = [(self._rank(0), 0)]
        self.hidden: dict[int, list[int]] = {}
        """For each open test, the children not shown, the most deserving last."""

    def children(self, node: int) -> list[int]:
        return [c for c in self._nodes.children(node) if c in self._reach or not self._left_out[c]]

    def _open(self, node: int, first: int | None = None) -> None:
        children = self.children(node)
        self.hidden[node] = sorted(children, key=lambda c: (c != first, self._rank(c)))[::-1]
        self._show(node, _FIRST_BRANCHES)

    def fill(self, path: list[int], skipped: set[int]) -> None:
        """Open a path, whatever room it takes, and then as much else as fits."""
        for node, child in pairwise(path):
            if node not in skipped:
                self._open(node, first=child)
        while self._waiting:
            _, node = heapq.heappop(self._waiting)
            spare = self._room.ends - self._n_ends
            if node in skipped:
                continue
            if node in self.hidden:
                if self.hidden[node] and spare > 0:
                    self._show(node, 1)
            elif self._may_open(node, spare):
                self._open(node)

    def _may_open(self, node: int, spare: int) -> bool:
        n_children = len(self.children(node))
        deepest = self._room.highlighted_depth if node in self._reach else self._room.depth
        is_near = self._nodes.depth[node] < deepest
        return bool(is_near and n_children and min(n_children - 1, _FIRST_BRANCHES) <= spare)

    def _show(self, node: int, count: int) -> None:
        hidden = self.hidden[node]
        # One last branch takes no more room than a line saying that it is hidden.
        count = len(hidden) if len(hidden) <= count + 1 else count
        for _ in range(count):
            child = hidden.pop()
            heapq.heappush(self._waiting, (self._rank(child), child))
        self._n_ends += count - (not hidden)
        if hidden:
            heapq.heappush(self._waiting, (self._rank(hidden[-1]), node))

    def _rank(self, node: int) -> tuple[float, float, int]:
        return -self._reach.get(node, 0), -self._sizes[node], node
