"""What workers do with a block: send its rows down the top levels, to count or shuffle them."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple, Protocol

import numpy as np

from gaintree.arrays import Array, Floats, read_only
from gaintree.cluster.codebook import Block, Codebook
from gaintree.kernel import kernel
from gaintree.learn.cart.grower import leaves_of
from gaintree.learn.draft import Draft
from gaintree.learn.grow.cells import Cells
from gaintree.learn.prune.route_rows import Traversal, spans_below
from gaintree.learn.recipe import Recipe, tested
from gaintree.model.nodes import Nodes


class Routing(Protocol):
    """What says where a block's rows go."""

    place_of: dict[int, int]

    def arrivals(
        self, block: Block, codebook: Codebook, recipe: Recipe
    ) -> Iterator[tuple[int, Array, Floats]]: ...


@dataclass
class Destinations:
    """Some nodes of the top levels, and the way to them. No row goes anywhere else."""

    draft: Draft
    is_passed: Array
    """By node, whether it is a test on the way."""
    depth: int
    place_of: dict[int, int]
    """Each node's place in the result: its row of a tally, or its job."""
    is_cost_weighted: bool

    def arrivals(
        self, block: Block, codebook: Codebook, recipe: Recipe
    ) -> Iterator[tuple[int, Array, Floats]]:
        """Yield each of the nodes, with the rows that reach it and their weights there."""
        weights, labels = block.row_weights, block.labels.copy()
        matrix = codebook.matrix(block, tested(self.draft.nodes["feature"][self.is_passed]))
        training_rows = recipe.training_rows(
            Cells.of(matrix),
            labels,
            recipe.cost_weighted(weights, labels) if self.is_cost_weighted else weights,
        )
        # At worst, every row is set aside at every test.
        room = len(self.is_passed) + self.depth * len(labels) // 16 + 1
        is_destination = np.zeros(len(self.is_passed), bool)
        is_destination[list(self.place_of)] = True
        traversal, draft = Traversal.of(training_rows, room), self.draft.with_room(0)
        return spans_below(traversal, draft, self.is_passed.copy(), is_destination)


class Tally(NamedTuple):
    """By node, how many rows arrive and their class counts; for the first few, count tables."""

    n_rows: Array
    counts: Floats
    tables: Floats
    """By node, place in the codebook and class."""


def added(one: Tally, other: Tally) -> Tally:
    return Tally(*map(np.add, one, other))


@kernel
def _count(
    codes: Array, rows: Array, labels: Array, weights: Floats, places: Array, table: Floats
) -> None:
    for feature in range(len(codes)):
        own, counts = codes[feature], table[places[feature] :]
        for at in range(len(rows)):
            counts[own[rows[at]], labels[at]] += weights[at]


def tally(
    n_tables: int,
    blocks: list[Block],
    destinations: Destinations,
    codebook: Codebook,
    recipe: Recipe,
) -> Tally:
    n_nodes, n_classes = len(destinations.place_of), recipe.settings.n_classes
    tables = np.zeros((n_tables, codebook.offsets[-1], n_classes))
    total = Tally(np.zeros(n_nodes, np.int64), np.zeros((n_nodes, n_classes)), tables)
    for block in blocks:
        for node, rows, weights in destinations.arrivals(block, codebook, recipe):
            at, labels = destinations.place_of[node], block.labels.take(rows)
            total.n_rows[at] += len(rows)
            total.counts[at] += np.bincount(labels, weights, n_classes)
            if at < n_tables:
                _count(read_only(block.codes), rows, labels, weights, codebook.offsets, tables[at])
    return total


def count(blocks: list[Block], nodes: Nodes, codebook: Codebook, recipe: Recipe) -> Nodes:
    """Return a binary tree with the weights and statistics of some blocks' rows."""

    def counted(block: Block) -> Nodes:
        leaves = leaves_of(nodes, [codebook.matrix(block, tested(nodes.feature))])
        return recipe.target.counted(nodes, leaves, block.labels, block.row_weights, block.exposure)

    return recipe.target.merged(*map(counted, blocks))


class JobRows(NamedTuple):
    """The rows of one block that go to one job, node after node."""

    block: Block
    nodes: Array
    sizes: Array

    def by_node(self) -> Iterator[tuple[int, Block]]:
        ends = self.sizes.cumsum().tolist()
        for node, start, stop in zip(self.nodes.tolist(), [0, *ends], ends, strict=False):
            own = slice(start, stop)
            by_row = (None if each is None else each[own] for each in self.block[2:])
            yield node, Block(self.block.codes[:, own], self.block.labels[own], *by_row)


def shuffle(
    n_jobs: int, blocks: list[Block], destinations: Routing, codebook: Codebook, recipe: Recipe
) -> list[list[JobRows]]:
    """Return the rows for each job."""
    job_rows: list[list[JobRows]] = [[] for _ in range(n_jobs)]
    for block in blocks:
        arrived: dict[int, list[tuple[int, Array, Floats]]] = {}
        for node, rows, weights in destinations.arrivals(block, codebook, recipe):
            if len(rows):
                arrived.setdefault(destinations.place_of[node], []).append(
                    (node, rows.copy(), weights.copy())
                )
        for job, spans in arrived.items():
            nodes, all_rows, all_weights = zip(*spans, strict=True)
            own = block.take(np.concatenate(all_rows), np.concatenate(all_weights))
            job_rows[job].append(JobRows(own, np.array(nodes), np.array([*map(len, all_rows)])))
    return job_rows
