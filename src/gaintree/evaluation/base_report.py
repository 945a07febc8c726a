"""What the reports for classes and for a quantity share: their files, and comparing sizes."""

import json
from abc import abstractmethod
from collections.abc import Callable, Sequence
from statistics import fmean
from typing import Any, NamedTuple, Self

import numpy as np

from gaintree.errors import OptionError
from gaintree.evaluation.size_plot import size_plot
from gaintree.explain.document import Block, Document, Grid, Heading, to_html
from gaintree.wording import count_text

_BAR_WIDTH = 30


class Measure(NamedTuple):
    """What sizes are compared by."""

    name: str
    values: list[float]
    baseline: float
    is_lower_better: bool = False
    baseline_name: str = "always one class"


class BaseReport(Document):
    def __init__(self, title: str, n_leaves: Sequence[int], depths: Sequence[int]) -> None:
        self.title = title
        self.by_size: dict[int, Self] = {}
        self.n_leaves, self.depth = fmean(n_leaves), fmean(depths)
        self._n_trees = len(n_leaves)

    @abstractmethod
    def _figures(self) -> dict[str, Any]:
        """Return the figures of these trees, without those of other sizes."""

    @abstractmethod
    def _size_measure(self) -> Measure: ...

    @abstractmethod
    def _size_cells(self) -> dict[str, str]:
        """Return by heading this report's figures in a table of sizes."""

    def to_dict(self) -> dict[str, Any]:
        """Return every figure. `precision`, `recall` and `confusion` follow `classes`."""
        sizes = [{"max_leaves": size} | each.to_dict() for size, each in self.by_size.items()]
        return self._figures() | {"by_size": sizes}

    def to_json(self) -> str:
        return json.dumps(self.to_dict(), ensure_ascii=False) + "\n"

    def _formats(self) -> dict[str, Callable[[], Any]]:
        return super()._formats() | {".json": self.to_json, ".svg": self._plot}

    def _plot(self) -> str:
        if not self.by_size:
            raise OptionError("A report has a plot only of sizes. Give --sizes, or sizes=True.")
        measure = self._size_measure()
        leaves = [each.n_leaves for each in self.by_size.values()]
        points = list(zip(leaves, measure.values, strict=True))
        return size_plot(points, measure.name, measure.baseline, measure.baseline_name)

    def _repr_html_(self) -> str:
        return to_html(self.blocks(), self._plot() if self.by_size else "")

    def _shape_rows(self) -> list[list[str]]:
        note = "mean of the folds' trees" if self._n_trees > 1 else ""
        return [
            ["Leaves", mean_count(self.n_leaves), note],
            ["Depth", mean_count(self.depth), note],
        ]

    def _size_blocks(self) -> list[Block]:
        if not self.by_size:
            return []
        measure = self._size_measure()
        sign = -1 if measure.is_lower_better else 1
        merits = [sign * value for value in measure.values]
        bars = _bars(merits, sign * measure.baseline)
        cells = [
            {"Leaves": mean_count(report.n_leaves)} | report._size_cells()
            for report in self.by_size.values()
        ]
        rows = [
            [f"{size:,}", *own.values(), bar]
            for size, own, bar in zip(self.by_size, cells, bars, strict=True)
        ]
        header = ["max_leaves", *cells[0], f"{measure.name.removesuffix(', %')}: longer is better"]
        grid = Grid(header, rows, "r" * (len(header) - 1) + "b", marked=[int(np.argmax(merits))])
        note = [
            "Each row grows its own trees. A max_leaves can change even a tree that is within it.",
            "The figures above are for the options as given, so they may beat every row.",
        ]
        return [Heading("By size", 2), *note, grid]


def score_text(score: float | None) -> str:
    return "–" if score is None else f"{score:.3f}"


def _bars(merits: Sequence[float], baseline: float) -> list[str]:
    """Return a bar per merit, measured from the worst of them and the baseline."""
    worst = min(*merits, baseline)
    scale = _BAR_WIDTH / (max(merits) - worst or 1)
    return ["█" * round((merit - worst) * scale) for merit in merits]


def mean_count(mean: float) -> str:
    return count_text(round(mean, 1))
