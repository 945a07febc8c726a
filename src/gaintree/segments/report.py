"""The segment table that users hold."""

import math
from collections.abc import Callable
from functools import cached_property
from typing import TYPE_CHECKING, Any

from gaintree.errors import GaintreeError
from gaintree.explain.document import Block, Document, Grid, Heading, to_html, to_text
from gaintree.explain.rules import joined
from gaintree.model.conditions import Paths
from gaintree.model.model import Model
from gaintree.segments.figures import Figures, running_share
from gaintree.segments.tally import Tally
from gaintree.segments.words import NOTHING, Words, share_text
from gaintree.wording import count_text

if TYPE_CHECKING:
    import polars as pl

_MOST_CATEGORIES = 30


class Segments(Document):
    """One line per leaf, highest rate or mean first, from `Tree.segments`.

    `save` writes .csv, .parquet, .txt or .md, and a committee's pack as .xlsx or .html.

    Attributes
    ----------
    gini, ks : float or None
        How well the order of the segments separates the training rows.
    psi : float or None
        With later rows: the population stability index.
    new_gini, new_ks : float or None
        With labelled later rows: how well the training order separates those.
    """

    def __init__(self, model: Model, later: Tally | None, dialect: str, table: str) -> None:
        self.figures = figures = Figures(model, later)
        self.words = Words(figures)
        self.title, self.dialect, self._table = self.words.title, dialect, table
        gains, later_gains = figures.gains, figures.later_gains
        self.gini = gains.gini if gains else None
        self.ks = gains.ks if gains else None
        self.new_gini = later_gains.gini if later_gains else None
        self.new_ks = later_gains.ks if later_gains else None
        self.psi = float(figures.psi(figures.later).sum()) if figures.later else None

    def __len__(self) -> int:
        return len(self.figures.leaves)

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per segment, with every figure unrounded."""
        import polars as pl

        figures, training, target = self.figures, self.figures.training, self.figures.model.target
        measure = "rate" if target.classes else "mean"
        columns: dict[str, Any] = {
            "node": pl.Series(figures.ids, dtype=pl.Int64),
            "rule": self.rule_texts(None),
            "rows": training.rows,
            "share": training.shares,
            measure: figures.rates,
            "low": figures.intervals[0],
            "high": figures.intervals[1],
            "lift": figures.lifts,
            "cumulative_share": running_share(training.rows),
            "cumulative_events": figures.cumulative_events,
        }
        if target.exposure:
            columns["exposure"] = training.exposure
        if later := figures.later:
            columns |= {"new_rows": later.rows, "new_share": later.shares}
            columns["psi"] = figures.psi(later)
            if later.is_labelled:
                columns[f"new_{measure}"] = later.rates
            columns["mark"] = pl.Series(figures.marks, dtype=pl.String)
        return pl.DataFrame(columns, nan_to_null=True)

    def rule_texts(self, most: int | None = _MOST_CATEGORIES) -> list[str]:
        """Return each segment's conditions in words, listing at most `most` categories in each."""
        paths = Paths(self.figures.model)
        return [
            joined([condition.words(most) for condition in paths[leaf]]) or "always"
            for leaf in self.figures.leaves.tolist()
        ]

    def blocks(self) -> list[Block]:
        return self._blocks(self.training_grid())

    def to_text(self) -> str:
        # Last, a long rule can wrap in a terminal without moving any figure.
        grid = self.training_grid()
        header, *rows = ([row[0], *row[2:], row[1]] for row in (grid.header, *grid.rows))
        return to_text(self._blocks(Grid(header, rows, grid.align.replace("l", "") + "l")))

    def to_html(self) -> str:
        """Return the committee's pack as one page."""
        from gaintree.segments.page import pack_html

        return pack_html(self)

    def totals_grid(self) -> Grid:
        header, *rows = self.words.totals()
        return Grid(header, rows, "lrrrr")

    def training_grid(self) -> Grid:
        figures, words, training = self.figures, self.words, self.figures.training
        cells = {
            "Node": map(str, figures.ids),
            "Rule": self.rule_texts(),
            "Rows": map(count_text, training.rows),
            "Share": map(share_text, training.shares),
            words.measure.capitalize(): map(words.rate, figures.rates),
            "95% interval": (
                NOTHING if math.isnan(low) else f"{words.rate(low)} to {words.rate(high)}"
                for low, high in zip(*figures.intervals, strict=True)
            ),
            "Lift": (NOTHING if math.isnan(lift) else f"{lift:.2f}" for lift in figures.lifts),
            "Cum. rows": map(share_text, running_share(training.rows)),
            f"Cum. {words.gain}": map(share_text, figures.cumulative_events),
        }
        return Grid(list(cells), list(zip(*cells.values(), strict=True)), "rlrrrrrrr")

    def later_grid(self, later: Tally) -> Grid:
        figures, words = self.figures, self.words
        cells = {
            "Node": map(str, figures.ids),
            "New rows": map(count_text, later.rows),
            "Share": map(share_text, figures.training.shares),
            "New share": map(share_text, later.shares),
            "PSI": (f"{part:.4f}" for part in figures.psi(later)),
        }
        if later.is_labelled:
            cells[words.measure.capitalize()] = map(words.rate, figures.rates)
            cells[f"New {words.measure}"] = map(words.rate, later.rates)
        cells["Mark"] = (mark or "" for mark in figures.marks)
        rows = list(zip(*cells.values(), strict=True))
        marked = {at for pair in figures.reversals for at in pair}
        return Grid(list(cells), rows, "r" * (len(cells) - 1) + "l", sorted(marked))

    @cached_property
    def sql(self) -> str:
        """The pack's query or, for a tree that the database cannot take, a comment on why not."""
        from gaintree.export.sql.query import to_sql

        try:
            return to_sql(self.figures.model, self.dialect, self._table, node=True)
        except GaintreeError as error:
            return f"-- There is no query for this tree. {error}"

    def _blocks(self, training: Grid) -> list[Block]:
        blocks: list[Block] = [Heading(self.title), training]
        if later := self.figures.later:
            blocks += [Heading("New rows", 2), self.later_grid(later)]
        return [*blocks, self.totals_grid(), *self.words.findings(), *self.words.notes()]

    def _workbook(self) -> bytes:
        from gaintree.segments.workbook import pack_workbook

        return pack_workbook(self)

    def _formats(self) -> dict[str, Callable[[], Any]]:
        return super()._formats() | {".xlsx": self._workbook}

    def _repr_html_(self) -> str:
        from gaintree.segments.charts import charts

        return to_html(self.blocks(), "".join(charts(self.figures, self.words)))
