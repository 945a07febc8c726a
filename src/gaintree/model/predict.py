"""Sending rows down a tree."""

from typing import NamedTuple

import numpy as np

from gaintree.arrays import Array, Floats, Record
from gaintree.data.matrix import Matrix
from gaintree.errors import ModelError
from gaintree.kernel import inline, kernel, wide
from gaintree.model.classes import ClassTarget
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes

_STEP = np.dtype(
    [
        ("threshold", "f8"),
        ("column", "i4"),  # the feature tested; any will do for a leaf
        ("first_exit", "i4"),
        ("last_code", "i4"),  # for a table of exits by category; otherwise 0
        ("n_listed", "i4"),  # for a sorted list of categories; otherwise 0
        ("first_child", "i4"),  # for a leaf, itself
        ("n_children", "i4"),
    ]
)
_UNKNOWN = -1
_ROWS_TOGETHER, _STEPS_TOGETHER = 256, 3
_CELLS_PER_CACHE_LINE, _WIDEST_READ_AHEAD = 8, 40
# Rows per kernel call, so that Ctrl-C is heard and mixing needs little memory.
_BATCH = 1 << 16


class RoutingTable(NamedTuple):
    """The tree laid out for the kernels. Each test has a span of `exits`, which are nodes.

    A threshold has two, and a leaf leads to itself. A category test has one per code up to the
    highest that it lists or, where that would waste memory, one per listed code, sorted as in
    `codes`; then one for all others.
    """

    steps: Array
    exits: Array
    codes: Array
    shares: Floats
    has_categories: bool

    @classmethod
    def of(cls, nodes: Nodes) -> "RoutingTable":
        child = np.repeat(np.arange(len(nodes)), nodes.n_codes)
        order = np.lexsort((nodes.codes, nodes.parent[child]))
        child, code = child[order], nodes.codes[order]
        test = nodes.parent[child]
        n_listed, span = np.bincount(test, minlength=len(nodes)), np.zeros(len(nodes), np.int64)
        np.maximum.at(span, test, code + 1)
        is_list = span > 64 + 4 * n_listed
        n_exits = np.where(is_list, n_listed, np.maximum(span, 1)) + 1
        first_exit = n_exits.cumsum() - n_exits
        last_child = nodes.first_child + nodes.n_children - 1
        exits = np.where(nodes.n_codes[last_child] == 0, last_child, _UNKNOWN).repeat(n_exits)
        first = np.where(nodes.n_children, nodes.first_child, np.arange(len(nodes)))
        exits[first_exit[span == 0]] = first[span == 0]
        rank = np.arange(len(test)) - (n_listed.cumsum() - n_listed)[test]
        places, codes = first_exit[test] + np.where(is_list[test], rank, code), np.zeros_like(exits)
        exits[places], codes[places] = child, code
        steps = np.empty(len(nodes), _STEP)
        steps["threshold"], steps["column"] = nodes.threshold, np.maximum(nodes.feature, 0)
        steps["first_exit"], steps["last_code"] = first_exit, span * ~is_list
        steps["n_listed"] = n_listed * is_list
        steps["first_child"], steps["n_children"] = first, nodes.n_children
        exits, codes, shares = (
            exits.astype(np.int32),
            codes.astype(np.int32),
            nodes.share.astype(float),
        )
        return cls(steps, exits, codes, shares, len(code) > 0)


@inline
def _child(routes: RoutingTable, step: Record, value: float, has_categories: bool) -> int:
    """Return the child that a value leads to, or _UNKNOWN."""
    if value != value:
        return _UNKNOWN
    if not has_categories:
        return wide(step.first_child + (value > step.threshold))
    at = wide(step.first_exit)
    if not step.n_listed:
        # A threshold's `last_code` is 0 and a category test's threshold NaN, so nothing branches.
        code = wide(max(min(value, float(step.last_code)), 0.0))
        return wide(routes.exits[np.uint64(at + code + (value > step.threshold))])
    span = wide(step.n_listed)
    while span > 1:
        half = span >> 1
        at += half * (routes.codes[at + half] <= value)
        span -= half
    return wide(routes.exits[at if routes.codes[at] == value else step.first_exit + step.n_listed])


@inline
def _step(
    routes: RoutingTable, matrix: Matrix, lanes: Array, count: int, has_categories: bool
) -> None:
    cell_of, node_of, earlier = lanes[1], lanes[2], lanes[3]
    for lane in range(count):
        earlier[lane] = node = node_of[lane]
        step = routes.steps[np.uint64(node)]
        cell = matrix.offsets[np.uint32(step.column)] + cell_of[lane]
        child = _child(routes, step, matrix.cells[np.uint64(cell)], has_categories)
        node_of[lane] = node if child == _UNKNOWN else child


@inline
def _read_ahead(matrix: Matrix, first_cell: int) -> int:
    """Bring a short row into the cache. Reading in order is far quicker than as the tests ask."""
    n_positive = 0
    if _CELLS_PER_CACHE_LINE <= matrix.row_step <= _WIDEST_READ_AHEAD:
        for cell in range(first_cell, first_cell + matrix.row_step, _CELLS_PER_CACHE_LINE):
            n_positive += matrix.cells[np.uint64(cell)] > 0
    return n_positive


@kernel
def _descend(routes: RoutingTable, matrix: Matrix, rows: Array, stops: Array, lanes: Array) -> None:
    """Many rows take a step each in turn, so that the processor can overlap their work.

    A row that has stopped steps on the spot, until it is dropped from its lane.
    """
    index_of, cell_of, node_of, earlier = lanes[0], lanes[1], lanes[2], lanes[3]
    for start in range(0, len(rows), len(index_of)):
        n_moving = min(len(index_of), len(rows) - start)
        for lane in range(n_moving):
            index_of[lane], node_of[lane] = start + lane, stops[start + lane]
            cell_of[lane] = rows[start + lane] * matrix.row_step
            earlier[lane] = _read_ahead(matrix, cell_of[lane])  # unused, but keeps the reads
        while n_moving:
            for _ in range(_STEPS_TOGETHER):
                # A constant argument makes the compiler write a loop for each case.
                if routes.has_categories:
                    _step(routes, matrix, lanes, n_moving, True)
                else:
                    _step(routes, matrix, lanes, n_moving, False)
            kept = np.uint64(0)
            for lane in range(n_moving):
                stops[np.uint64(index_of[lane])] = node = node_of[lane]
                goes_on = (node != earlier[lane]) & (routes.steps[np.uint64(node)].n_children > 0)
                index_of[kept], cell_of[kept], node_of[kept] = index_of[lane], cell_of[lane], node
                kept += np.uint64(goes_on)
            n_moving = wide(kept)


def descend(routes: RoutingTable, matrix: Matrix, rows: Array, starts: Array | int = 0) -> Array:
    """Return the node at which each row stops: its leaf, or a test of a value that it lacks."""
    stops = np.empty(len(rows), np.int64)
    stops[:] = starts
    if len(routes.steps) > 1:
        _descend(routes, matrix, rows, stops, np.empty((4, _ROWS_TOGETHER), np.int64))
    return stops


class _Trail(NamedTuple):
    """Room for the nodes that one row reaches, and the portion of it that reaches each."""

    nodes: Array
    portions: Floats


@kernel
def _follow(routes: RoutingTable, matrix: Matrix, row: int, trail: _Trail) -> int:
    """List every node that a row reaches, parents first; return how many there are."""
    at, done, size = row * matrix.row_step, 0, 1
    trail.nodes[0], trail.portions[0] = 0, 1.0
    while done < size:
        step, portion = routes.steps[trail.nodes[done]], trail.portions[done]
        done += 1
        if not step.n_children:
            continue
        value = matrix.cells[matrix.offsets[step.column] + at]
        child = _child(routes, step, value, routes.has_categories)
        if child != _UNKNOWN:
            trail.nodes[size], trail.portions[size] = child, portion
            size += 1
            continue
        for child in range(step.first_child, step.first_child + step.n_children):
            if routes.shares[child] > 0:
                trail.nodes[size], trail.portions[size] = child, portion * routes.shares[child]
                size += 1
    return size


@kernel
def _mix(
    routes: RoutingTable, matrix: Matrix, rows: Array, outputs: Floats, mixed: Floats, trail: _Trail
) -> None:
    """Add up the outputs of every leaf that each row reaches, by its portion in each."""
    for index in range(len(rows)):
        for at in range(_follow(routes, matrix, rows[index], trail)):
            if not routes.steps[trail.nodes[at]].n_children:
                for column in range(outputs.shape[1]):
                    mixed[index, column] += trail.portions[at] * outputs[trail.nodes[at], column]


@kernel
def _spread(
    routes: RoutingTable,
    matrix: Matrix,
    rows: Array,
    groups: Array,
    weights: Floats,
    totals: Floats,
    trail: _Trail,
) -> None:
    """Add each row's weight to its group's total in every leaf that it reaches, by its portion."""
    for index in range(len(rows)):
        for at in range(_follow(routes, matrix, rows[index], trail)):
            if not routes.steps[trail.nodes[at]].n_children:
                totals[trail.nodes[at], groups[index]] += trail.portions[at] * weights[index]


@kernel
def _largest_portions(
    routes: RoutingTable, matrix: Matrix, rows: Array, trail: _Trail, out: _Trail, n_leaves: Array
) -> None:
    """Keep in each row of `out`, which starts at zero, the leaves that get most of that row."""
    for index in range(len(rows)):
        leaves, portions = out.nodes[index], out.portions[index]
        for at in range(_follow(routes, matrix, rows[index], trail)):
            if not routes.steps[trail.nodes[at]].n_children:
                n_leaves[index] += 1
                leaf, portion = trail.nodes[at], trail.portions[at]
                for place in range(len(leaves)):
                    if portion > portions[place]:
                        leaves[place], leaf = leaf, leaves[place]
                        portions[place], portion = portion, portions[place]


@kernel
def _list_rows(
    routes: RoutingTable, matrix: Matrix, trail: _Trail, ends: Array, rows: Array, portions: Floats
) -> None:
    """Write each row at the end of every node that it reaches or, with no room, only count it."""
    for row in range(matrix.n_rows):
        for at in range(_follow(routes, matrix, row, trail)):
            end = ends[trail.nodes[at]]
            ends[trail.nodes[at]] += 1
            if len(rows):
                rows[end], portions[end] = row, trail.portions[at]


class Predictor:
    """Applies one model to any number of coded tables."""

    def __init__(self, model: Model) -> None:
        self.model = model
        self.routes = RoutingTable.of(model.nodes)
        self._is_test = model.nodes.feature != LEAF

    def stops(self, matrix: Matrix) -> Array:
        """Return each row's leaf or, if it is shared among branches, the node where that starts."""
        stops = np.empty(matrix.n_rows, np.int64)
        for start in range(0, matrix.n_rows, _BATCH):
            rows = np.arange(start, min(start + _BATCH, matrix.n_rows))
            stops[start : start + _BATCH] = descend(self.routes, matrix, rows)
        return stops

    def leaves(self, matrix: Matrix, stops: Array | None = None) -> Array:
        """Return each row's leaf. A row that is shared takes the heaviest branch at each test."""
        leaves = self.stops(matrix) if stops is None else stops.copy()
        heaviest = self.model.nodes.heaviest_child
        for rows in self._shared_rows(leaves):
            while len(rows):
                leaves[rows] = reached = descend(self.routes, matrix, rows, heaviest[leaves[rows]])
                rows = rows[self._is_test[reached]]
        return leaves

    def leaf_ids(self, matrix: Matrix, stops: Array | None = None) -> Array:
        """Return what users call each row's leaf."""
        return self.model.nodes.ids.astype(np.int64).take(self.leaves(matrix, stops))

    def totals(
        self, matrix: Matrix, groups: Array, n_groups: int, weights: Floats | None
    ) -> Floats:
        """Return by leaf the weight of each group of rows, which are shared as in training."""
        stops, size = self.stops(matrix), len(self._is_test)
        whole = np.bincount(stops * n_groups + groups, weights, size * n_groups)
        totals = whole.astype(np.float64).reshape(size, n_groups)
        totals[self._is_test] = 0
        for rows in self._shared_rows(stops):
            own = np.ones(len(rows)) if weights is None else weights[rows]
            _spread(
                self.routes, matrix, rows, groups[rows].astype(np.int64), own, totals, self._trail()
            )
        return totals

    def predictions(self, matrix: Matrix, stops: Array | None = None) -> Array:
        """Return each row's class or quantity."""
        if isinstance(target := self.model.target, ClassTarget):
            return target.labels.take(self.decisions(matrix, stops))
        return self.outputs(matrix, stops)[:, 0]

    def decisions(self, matrix: Matrix, stops: Array | None = None) -> Array:
        """Return the index of each row's class."""
        values = self.model.class_values
        stops = self.stops(matrix) if stops is None else stops
        decisions = values.decisions.take(stops)
        for rows in self._shared_rows(stops):
            decisions[rows] = values.target.decide(self._mixed(matrix, rows, values.merits))
        return decisions

    def outputs(self, matrix: Matrix, stops: Array | None = None) -> Floats:
        """Return each row's outputs, such as a probability per class."""
        self.model.target.require_counts("probabilities")
        stops = self.stops(matrix) if stops is None else stops
        outputs = self.model.values.outputs.take(stops, axis=0)
        for rows in self._shared_rows(stops):
            outputs[rows] = self._mixed(matrix, rows, self.model.values.outputs)
        return outputs

    def reach(self, matrix: Matrix, row: int = 0) -> dict[int, float]:
        """Return every node that a row reaches, and the portion of the row that does."""
        trail = self._trail()
        size = _follow(self.routes, matrix, row, trail)
        return dict(zip(trail.nodes[:size].tolist(), trail.portions[:size].tolist(), strict=True))

    def rows_by_node(self, matrix: Matrix) -> tuple[list[Array], list[Floats]]:
        """Return for each node the rows that reach it, in order, and the portion of each."""
        trail, sizes = self._trail(), np.zeros(len(self._is_test), np.int64)
        _list_rows(self.routes, matrix, trail, sizes, np.empty(0, np.int64), np.empty(0))
        ends = sizes.cumsum()
        rows, portions = np.empty(ends[-1], np.int64), np.empty(ends[-1])
        _list_rows(self.routes, matrix, trail, ends - sizes, rows, portions)
        return np.split(rows, ends[:-1]), np.split(portions, ends[:-1])

    def main_leaves(self, matrix: Matrix, rows: Array, most: int) -> tuple[Array, Floats, Array]:
        """Return each row's `most` largest leaves, their portions, and its number of leaves."""
        out = _Trail(np.zeros((len(rows), most), np.int64), np.zeros((len(rows), most)))
        n_leaves = np.zeros(len(rows), np.int64)
        _largest_portions(self.routes, matrix, rows, self._trail(), out, n_leaves)
        return out.nodes, out.portions, n_leaves

    def _shared_rows(self, stops: Array) -> list[Array]:
        rows = self._is_test.take(stops).nonzero()[0]
        if len(rows) and self.model.missing is None:
            feature = self.model.features[self.model.nodes.feature[stops[rows[0]]]]
            raise ModelError(
                f"Row {rows[0] + 1:,} has a value of {feature.name!r} that is missing or has no "
                "branch, and a tree made from a dict has no counts to share it out by. "
                "Add the branch, or grow the tree with gaintree.fit."
            )
        size = max(1, 256 * _BATCH // max(256, len(self.model.nodes)))
        return [rows[start : start + size] for start in range(0, len(rows), size)]

    def _mixed(self, matrix: Matrix, rows: Array, outputs: Floats) -> Floats:
        mixed = np.zeros((len(rows), outputs.shape[1]))
        _mix(self.routes, matrix, rows, outputs, mixed, self._trail())
        return mixed

    def _trail(self) -> _Trail:
        return _Trail(np.empty(len(self._is_test), np.int64), np.empty(len(self._is_test)))
