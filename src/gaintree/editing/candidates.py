"""Each column's best test at one node, for choosing a split."""

from dataclasses import replace
from typing import TYPE_CHECKING, NamedTuple

from gaintree.editing.edits import Site
from gaintree.editing.learning import best_test_by_column
from gaintree.editing.rows import Source
from gaintree.explain.document import Block, Document, Grid, Heading
from gaintree.model.classes import ClassValues
from gaintree.model.conditions import Paths, branch_condition
from gaintree.model.model import Model
from gaintree.model.quantity import EXPOSURE
from gaintree.wording import count_text, percent, printable, rows_text, value_text

if TYPE_CHECKING:
    import polars as pl

_MOST_BRANCHES_SHOWN, _MOST_CATEGORIES_SHOWN = 12, 8


class _Candidate(NamedTuple):
    column: str
    gain: float
    model: Model
    """A tree of that one test."""

    @property
    def branches(self) -> list[int]:
        return [at for at in self.model.nodes.children(0) if not self.model.nodes.is_empty[at]]


class Candidates(Document):
    """Each column's best test at a node, the best first."""

    def __init__(self, model: Model, node: int, source: Source) -> None:
        names = source.allowed_columns()
        site = Site.of(model, node, source.rows(names))
        self._model, self._node = site.model, site.node
        self.title = f"Candidates at node {node}"
        tests = best_test_by_column(site.model, site.rows, names)
        stumps = {name: replace(site.model, nodes=nodes) for name, nodes in tests.items()}
        found = [_Candidate(name, _gain(stump), stump) for name, stump in stumps.items()]
        self._found = sorted(found, key=lambda each: -each.gain)
        self._without_test = [name for name in names if name not in tests]

    def to_frame(self) -> "pl.DataFrame":
        """Return a line per branch: `column`, `gain`, `condition`, `rows`, and `rate` or `mean`."""
        import polars as pl

        lines = [
            (
                each.column,
                each.gain,
                branch_condition(each.model, branch).words(None),
                float(each.model.nodes.weight[branch]),
                _figure(each.model, branch),
            )
            for each in self._found
            for branch in each.branches
        ]
        figure = "rate" if self._model.target.classes else "mean"
        schema = {"column": str, "gain": float, "condition": str, "rows": float, figure: float}
        return pl.DataFrame(lines, schema, orient="row")

    def blocks(self) -> list[Block]:
        model, node, target = self._model, self._node, self._model.target
        path = " and ".join(map(str, Paths(model)[node])) or "The whole table"
        size = rows_text(model.nodes.weight[node])
        blocks: list[Block] = [
            Heading(self.title),
            f"{path}: {size} ({model.values.summary_text(node)}).",
        ]
        figure, align = "Mean", "r"
        if target.event_position is not None:
            figure = f"Rate of {value_text(target.event)}"
        elif target.classes:
            figure, align = "Classes", "l"
        if lines := [line for each in self._found for line in _lines(each)]:
            blocks.append(Grid(["Column", "Gain", "Branch", "Rows", figure], lines, "lrlr" + align))
        if self._without_test:
            names = ", ".join(map(printable, self._without_test))
            blocks.append(f"No test within the tree's limits was found for {names}.")
        return blocks


def _gain(stump: Model) -> float:
    nodes, impurity = stump.nodes, stump.values.impurity
    size = nodes.weight[0] if stump.target.classes else nodes.stats[0, EXPOSURE]
    return max(float(impurity[0] - impurity[1:].sum()) / float(size), 0.0)


def _figure(stump: Model, branch: int) -> float | None:
    values, event = stump.values, stump.target.event_position
    if isinstance(values, ClassValues):
        return None if event is None else float(values.rates[branch, event])
    return float(values.means[branch])


def _figure_text(stump: Model, branch: int) -> str:
    values, figure = stump.values, _figure(stump, branch)
    if figure is None:
        return values.summary_text(branch)
    return percent(figure) if isinstance(values, ClassValues) else values.number_text(figure)


def _lines(candidate: _Candidate) -> list[list[str]]:
    stump, branches = candidate.model, candidate.branches
    lines = [
        [
            "",
            "",
            branch_condition(stump, branch).answer(_MOST_CATEGORIES_SHOWN),
            count_text(stump.nodes.weight[branch]),
            _figure_text(stump, branch),
        ]
        for branch in branches[:_MOST_BRANCHES_SHOWN]
    ]
    lines[0][:2] = printable(candidate.column), f"{candidate.gain:.4f}"
    if n_hidden := len(branches) - len(lines):
        lines.append(["", "", f"… {n_hidden:,} more", "", ""])
    return lines
