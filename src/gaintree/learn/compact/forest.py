"""Growing many trees at once on parts of one coded table."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from gaintree import progress
from gaintree.arrays import Array, Floats
from gaintree.data.dataset import Dataset
from gaintree.data.matrix import Matrix
from gaintree.learn.criteria.choice import GREEDY
from gaintree.learn.finish import finish
from gaintree.learn.grow.columns import code_columns
from gaintree.learn.grow.driver import grow_alone
from gaintree.learn.grow.thresholds import look_up_values
from gaintree.learn.grow.workspace import new_frames, new_workspace
from gaintree.learn.settings import GrowthSettings
from gaintree.model.nodes import Nodes
from gaintree.threads import Threads

_ROWS_PER_BATCH = 1 << 18


@dataclass
class Job:
    """One tree to grow. The last three steer the grower, as in its frames."""

    rows: Array
    weights: Floats
    depth: int = 0
    n_passed_over: int = GREEDY
    least_share: float = 0.0
    seed: int = 0


class BatchGrower:
    """Grows trees on rows of a dataset that has no missing values."""

    def __init__(self, dataset: Dataset, threads: Threads) -> None:
        self.dataset, self.threads = dataset, threads
        # The search sends scattered rows down trees, so it keeps each row's cells together.
        cells = np.stack(dataset.columns, axis=1).astype(np.float64)
        self.matrix = Matrix.over(cells, range(len(dataset.columns)))
        self._coded = code_columns(dataset, dataset.n_rows, threads)

    def grow(self, jobs: Sequence[Job], settings: GrowthSettings) -> list[tuple[Nodes, int]]:
        """Return for each job some nodes, shared with other jobs, and its root among them."""
        if not jobs:
            return []
        sizes = np.cumsum([len(job.rows) for job in jobs])
        per_batch = min(_ROWS_PER_BATCH, sizes[-1] // self.threads.count + 1)
        starts = np.flatnonzero(np.diff((sizes - 1) // per_batch, prepend=-1)).tolist()
        batches = [
            jobs[start:stop] for start, stop in zip(starts, [*starts[1:], None], strict=True)
        ]
        forests = self.threads.map(lambda batch: self._grow_together(batch, settings), batches)
        return [
            (nodes, 1 + at)
            for nodes, batch in zip(forests, batches, strict=True)
            for at in range(len(batch))
        ]

    def _grow_together(self, jobs: Sequence[Job], settings: GrowthSettings) -> Nodes:
        """Return the jobs' trees as the children of a root that stands for nothing."""
        frames = new_frames([len(job.rows) for job in jobs])
        for name in ("depth", "n_passed_over", "least_share", "seed"):
            frames[name] = [getattr(job, name) for job in jobs]
        rows, weights = (
            np.concatenate(parts)
            for parts in zip(*((j.rows, j.weights) for j in jobs), strict=True)
        )
        with progress.watching(None):
            draft = grow_alone(
                new_workspace(self._coded, settings, frames, weights, rows, Threads(1)),
                self.threads,
            )
        look_up_values(draft, self.matrix)
        if draft.used["nodes"][0] == len(draft.nodes):
            draft = draft.with_room(1)
        top = int(draft.used["nodes"][0])
        draft.nodes[top], draft.counts[top] = draft.nodes[0], 0
        draft.nodes["first_child"][top], draft.nodes["n_children"][top] = 0, len(jobs)
        draft.used["nodes"] += 1
        return finish(draft, self.dataset.n_categories, top)[0]
