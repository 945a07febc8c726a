"""The coded table on the workers, and the two things that are asked of it."""

from collections.abc import Callable
from functools import partial
from operator import getitem
from typing import Any

from gaintree.cluster.blocks import Route, Tally, added, deal, tally
from gaintree.cluster.codebook import Codebook
from gaintree.cluster.workers import Future, Workers
from gaintree.learn.recipe import Recipe


class Store:
    def __init__(
        self, workers: Workers, blocks: list[Future], codebook: Codebook, recipe: Recipe
    ) -> None:
        self.workers, self.blocks, self.codebook, self.recipe = workers, blocks, codebook, recipe
        self.shared_codebook, self.shared_recipe = workers.shared(codebook), workers.shared(recipe)

    def tally(self, route: Route, n_tabled: int, stage: str) -> Tally:
        return self.workers.combined(self._along(route, partial(tally, n_tabled)), added, stage)

    def deal(self, route: Route, n_jobs: int) -> list[list[Future]]:
        """Return for each job the lists of parcels that hold its rows."""
        dealt = [
            [self.workers.submit(getitem, parcels, job) for job in range(n_jobs)]
            for parcels in self._along(route, partial(deal, n_jobs))
        ]
        return [list(own) for own in zip(*dealt, strict=True)]

    def _along(self, route: Route, work: Callable[..., Any]) -> list[Future]:
        shared = self.workers.shared(route), self.shared_codebook, self.shared_recipe
        return self.workers.near(self.blocks, work, *shared)
