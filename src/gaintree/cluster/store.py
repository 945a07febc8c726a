"""The coded table on the workers, and what is asked of it."""

from collections.abc import Callable
from functools import partial
from operator import getitem
from typing import Any

from gaintree.cluster.blocks import Destinations, Routing, Tally, added, count, shuffle, tally
from gaintree.cluster.codebook import Codebook
from gaintree.cluster.workers import Future, Workers
from gaintree.learn.recipe import Recipe
from gaintree.model.nodes import Nodes


class Store:
    def __init__(
        self, workers: Workers, blocks: list[Future], codebook: Codebook, recipe: Recipe
    ) -> None:
        self.workers, self.blocks, self.codebook, self.recipe = workers, blocks, codebook, recipe
        self.shared_codebook, self.shared_recipe = workers.shared(codebook), workers.shared(recipe)

    def tally(self, destinations: Destinations, n_tables: int, stage: str) -> Tally:
        return self.workers.combined(
            self._send_to(destinations, partial(tally, n_tables)), added, stage
        )

    def shuffle(self, destinations: Routing, n_jobs: int) -> list[list[Future]]:
        """Return for each job its lists of `JobRows`, or nothing if no row moves."""
        if not destinations.place_of:
            return []
        shuffled = [
            [self.workers.submit(getitem, job_rows, job) for job in range(n_jobs)]
            for job_rows in self._send_to(destinations, partial(shuffle, n_jobs))
        ]
        return [list(own) for own in zip(*shuffled, strict=True)]

    def counted(self, nodes: Nodes) -> Nodes:
        """Return a binary tree, one of whose branches takes the gaps, counted on every row."""
        shared = self.workers.shared(nodes), self.shared_codebook, self.shared_recipe
        tasks = self.workers.near(self.blocks, count, *shared)
        return self.workers.combined(tasks, self.recipe.target.merged, "Counting")

    def _send_to(self, destinations: Routing, work: Callable[..., Any]) -> list[Future]:
        shared = self.workers.shared(destinations), self.shared_codebook, self.shared_recipe
        return self.workers.near(self.blocks, work, *shared)
