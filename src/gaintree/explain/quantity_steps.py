"""The worked calculation at every node of a tree that predicts a quantity."""

from typing import TYPE_CHECKING, Any

from gaintree.arrays import Floats
from gaintree.explain.arithmetic import equation
from gaintree.explain.node_steps import NodeSteps
from gaintree.explain.splits import Split
from gaintree.i18n import marked, tr
from gaintree.model.quantity import EXPOSURE, MEAN
from gaintree.wording import amount_text, count_text, rows_text, series

if TYPE_CHECKING:
    import polars as pl

_MEANINGS = {
    "squared": marked("A test's gain is how much it lowers the mean squared error."),
    "poisson": marked("A test's gain is how much it lowers the Poisson deviance per row."),
}


class QuantitySteps(NodeSteps):
    """Every node's mean and spread, and how much each attribute could lower its loss."""

    _scores = (("gain", marked("Gain")),)

    def to_frame(self) -> "pl.DataFrame":
        """Return a row per scored node and attribute, with its `gain` and the node's figures."""
        frame, values = self._score_frame(), self._model.quantity_values
        nodes = frame["node"].to_numpy()
        return frame.drop("penalty").with_columns(
            mean=values.means[nodes], sd=values.spreads[nodes]
        )

    def units(self) -> str:
        return tr(_MEANINGS[self._model.quantity_values.target.loss])

    def figure(self, score: float) -> str:
        return amount_text(score, score / 10)

    def _summary(self, node: int) -> str:
        rows, summary = (
            rows_text(self._model.nodes.weight[node]),
            self._model.values.summary_text(node),
        )
        return tr("{rows}; {summary}.", rows=rows, summary=summary)

    def _worked(self, node: int, split: Split, candidate: Any) -> list[str]:
        values, lines, terms = self._model.quantity_values, [], []

        def mean_text(mean: float) -> str:
            return amount_text(mean, values.spreads[node] / 100)

        overall = mean_text(values.means[node])
        for (name, stats), weight in zip(split.named(), split.weights, strict=True):
            mean, exposure = stats[MEAN], stats[EXPOSURE]
            summary = series(
                f"{name} {text}" for name, text in values.figures_of(stats, node).items()
            )
            lines.append(
                tr(
                    "{branch}: {rows}; {summary}",
                    branch=name,
                    rows=rows_text(weight),
                    summary=summary,
                )
            )
            if values.target.loss == "squared":
                terms.append(f"{count_text(exposure)} × ({mean_text(mean)} − {overall})²")
            elif total := exposure * mean:
                terms.append(f"2 × {count_text(total)} × ln({mean_text(mean)} / {overall})")
        working = f"({' + '.join(terms) or 0}) / {count_text(self._model.nodes.weight[node])}"
        return [*lines, equation(tr("Gain"), working, self.figure(candidate["gain"]))]

    def _gain(self, node: int, branches: Floats) -> float:
        nodes = self._model.nodes
        return self._model.quantity_values.target.gain(
            nodes.weight[node], nodes.stats[node], branches
        )
