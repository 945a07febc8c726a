"""The coded table on the workers, and the two things that are asked of it."""

from collections.abc import Callable
from functools import partial
from operator import getitem
from typing import Any

from gaintree.cluster.blocks import Route, Tally, added, deal, tally
from gaintree.cluster.codebook import Codebook
from gaintree.cluster.crew import Crew, Future
from gaintree.learn.method import Method

# A task takes this many blocks, which must be in memory together.
_BLOCKS_PER_TASK = 8


class Store:
    def __init__(
        self, crew: Crew, blocks: list[Future], codebook: Codebook, shared_codebook: Future
    ) -> None:
        self.crew, self.blocks, self.codebook = crew, blocks, codebook
        self.shared_codebook = shared_codebook

    def use(self, method: Method) -> None:
        self.method, self.shared_method = method, self.crew.shared(method)

    def map(self, work: Callable[..., Any], *arguments: Any) -> list[Future]:
        """Start `work(blocks, *arguments)` on each group of blocks that lie together."""
        n_threads = self.crew.capacity()[0]
        most = max(1, min(_BLOCKS_PER_TASK, len(self.blocks) // (2 * n_threads)))
        groups = self.crew.neighbours(self.blocks, most)
        return [self.crew.submit(work, group, *arguments) for group in groups]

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
        return self.map(work, self.crew.shared(route), self.shared_codebook, self.shared_method)
