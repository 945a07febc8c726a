"""What every form of a segment table says: its headings, findings, notes and settings."""

import math
from collections.abc import Mapping
from typing import Any

from gaintree.algorithms import ALGORITHMS
from gaintree.errors import counted
from gaintree.model.conditions import missing_note
from gaintree.model.quantity import QuantityTarget
from gaintree.segments.figures import Figures
from gaintree.segments.tally import Tally
from gaintree.wording import aligned_percent, count_text, printable, rows_text, value_text

NOTHING = "–"
_MODERATE_PSI, _LARGE_PSI = 0.1, 0.25
_MOST_REVERSALS = 5


class Words:
    """The wording of one table, which differs between an event and a quantity."""

    def __init__(self, figures: Figures) -> None:
        self._figures, self._model = figures, figures.model
        target = self._model.target
        name = printable(target.name)
        self.measure = "rate" if target.classes or target.exposure else "mean"
        self.gain = "events" if target.classes else "total"
        self.base = "exposure" if target.exposure else "rows"
        if target.classes:
            name += f" = {value_text(target.event)}"
        elif target.exposure:
            name += f" per unit of {printable(target.exposure)}"
        self.title = f"Segments by {self.measure} of {name}"

    def rate(self, rate: float) -> str:
        if math.isnan(rate):
            return NOTHING
        if self._model.target.classes:
            return share_text(rate)
        return self._model.quantity_values.number_text(rate)

    def totals(self) -> list[list[str]]:
        """Return a heading, and a line for the training rows and for any later ones."""
        figures = self._figures
        lines = [["", "Rows", self.measure.capitalize(), "Gini", "KS"]]
        for name, tally, gains in (
            ("Training", figures.training, figures.gains),
            ("New", figures.later, figures.later_gains),
        ):
            if tally:
                rate = self.rate(tally.overall_rate) if tally.is_labelled else NOTHING
                scores = [f"{gains.gini:z.3f}", f"{gains.ks:.3f}"] if gains else [NOTHING, NOTHING]
                lines.append([name, count_text(tally.rows.sum()), rate, *scores])
        return lines

    def findings(self) -> list[str]:
        """Return sentences on what later rows show."""
        figures = self._figures
        if not (later := figures.later):
            return []
        psi = float(figures.psi(later).sum())
        size = "little" if psi < _MODERATE_PSI else "a moderate" if psi < _LARGE_PSI else "a large"
        lines = [f"PSI is {psi:.3f}: {size} shift in how the rows divide among the segments."]
        if later.is_labelled:
            lines += self._order_findings(later)
        else:
            lines.append("The new rows have no outcomes, so only their drift is measured.")
        if n_small := sum(figures.is_small):
            lines.append(
                f"{counted(n_small, 'segment is', 'segments are')} too small to judge, with under "
                f"{rows_text(figures.least_rows)} in training or in the new table."
            )
        return lines

    def _order_findings(self, later: Tally) -> list[str]:
        figures, rates = self._figures, later.rates
        if not (overtakings := figures.overtakings(later)):
            has_order = figures.is_small.count(False) > 1
            return ["The segments that can be judged keep their order."] if has_order else []
        if not figures.reversals:
            n_risen = counted(len(overtakings), "segment has", "segments have")
            return [
                f"No segments have clearly reversed. {n_risen} passed a higher one, by no more "
                "than chance can explain."
            ]
        lines = [
            f"Nodes {figures.ids[upper]} and {figures.ids[lower]} have reversed: "
            f"{self.rate(figures.rates[upper])} and {self.rate(figures.rates[lower])} in training, "
            f"{self.rate(rates[upper])} and {self.rate(rates[lower])} now."
            for upper, lower in figures.reversals[:_MOST_REVERSALS]
        ]
        if n_more := len(figures.reversals) - len(lines):
            lines.append(f"{counted(n_more, 'more pair has', 'more pairs have')} reversed.")
        return lines

    def notes(self) -> list[str]:
        return [note for note in [missing_note(self._model)] if note]

    def definitions(self) -> list[str]:
        """Return what a reader who has only the pack needs to know of its figures."""
        lines = [
            f"Lift is a segment's {self.measure} divided by that of all the training rows. The "
            f"cumulative columns give the share of the rows, and of the {self.gain}, in a segment "
            "and those above it.",
            "Gini and KS measure how well the order separates high from low; 0 is chance. Training "
            "figures and their intervals flatter a tree, because it was chosen to fit those rows.",
        ]
        if self._figures.later:
            lines.append(
                "PSI, the population stability index, compares the segments' shares of the rows. "
                f"By convention, under {_MODERATE_PSI} is little shift and {_LARGE_PSI} is large."
            )
        if self._figures.reversals:
            lines.append(
                f"Two segments have reversed if their new {self.measure}s are in the opposite "
                "order, with 95% intervals that do not overlap."
            )
        return [*lines, *self.notes()]

    def settings(self) -> list[list[str]]:
        """Return by name how the tree was made."""
        model, target = self._model, self._model.target
        settings: dict[str, Any] = {"target": target.name}
        if isinstance(target, QuantityTarget):
            settings |= {"loss": target.loss, "exposure": target.exposure}
        else:
            settings |= {"event": target.event, "laplace": target.laplace or None}
            if target.costs is not None:
                settings["costs"] = {
                    f"predicting {predicted} for {true}": target.costs[row, column]
                    for row, true in enumerate(target.classes)
                    for column, predicted in enumerate(target.classes)
                    if row != column
                }
        settings["algorithm"] = model.algorithm and ALGORITHMS[model.algorithm].title
        settings |= model.options
        if directions := model.options.get("monotone"):
            settings["monotone"] = [
                f"never {'falls' if way > 0 else 'rises'} as {name} rises"
                for name, way in directions.items()
            ]
        settings["leaves"] = model.n_leaves
        settings["columns tested"] = [feature.name for feature in model.features] or None
        settings |= {f"edit {number}": edit for number, edit in enumerate(model.edits, 1)}
        settings["broken constraints"] = " ".join(model.broken) or None
        return [
            [printable(name), _setting_text(value)]
            for name, value in settings.items()
            if value is not None
        ]


def share_text(share: float) -> str:
    return NOTHING if math.isnan(share) else aligned_percent(share)


def _setting_text(value: Any) -> str:
    if isinstance(value, Mapping):
        return ", ".join(f"{printable(key)}: {_setting_text(each)}" for key, each in value.items())
    if isinstance(value, list | tuple):
        return ", ".join(map(_setting_text, value))
    return f"{value:.15g}" if isinstance(value, float) else printable(value)
