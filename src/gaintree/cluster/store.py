"""The coded table on the workers, and the two things that are asked of it."""

from collections.abc import Callable
from functools import partial
from operator import getitem
from typing import Any

from gaintree.cluster.blocks import Route, Tally, added, deal, tally
from gaintree.cluster.codebook import Codebook
from gaintree.cluster.crew import Crew, Future
from gaintree.learn.method import Method


class Store:
    def __init__(
        self, crew: Crew, blocks: list[Future], codebook: Codebook, method: Method
    ) -> None:
        self.crew, self.blocks, self.codebook, self.method = crew, blocks, codebook, method
        self.shared_codebook, self.shared_method = crew.shared(codebook), crew.shared(method)

    def tally(self, route: Route, n_tabled: int, stage: str) -> Tally:
        return self.crew.combined(self._along(route, partial(tally, n_tabled)), added, stage)

    def deal(self, route: Route, n_jobs: int) -> list[list[Future]]:
        """Return for each job the lists of parcels that hold its rows."""
        dealt = [
            [self.crew.submit(getitem, parcels, job) for job in range(n_jobs)]
            for parcels in self._along(route, partial(deal, n_jobs))
        ]
        return [list(own) for own in zip(*dealt, strict=True)]

    def _along(self, route: Route, work: Callable[..., Any]) -> list[Future]:
        shared = self.crew.shared(route), self.shared_codebook, self.shared_method
        return self.crew.near(self.blocks, work, *shared)
