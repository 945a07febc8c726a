"""The colour of a node by its rate or its mean, on one scale for a whole tree."""

import math

from gaintree.arrays import Floats
from gaintree.draw.canvas import tint
from gaintree.draw.palette import COOL, WARM
from gaintree.i18n import tr
from gaintree.model.classes import ClassValues
from gaintree.model.model import Model
from gaintree.model.quantity import QuantityValues
from gaintree.wording import percent, value_text

_MEAN_COLOUR, _NEUTRAL = "#1A66B8", "#DDE1E6"
_PALEST, _CARD_PALENESS = 0.82, 0.42
# In log-odds. Small differences stay pale, and one pure leaf cannot wash out the others.
_SHORTEST_SCALE, _LONGEST_SCALE = 1, 4


class RateShading:
    """Warm above the overall rate and cool below it.

    Depth of colour follows the log-odds, so that small rates differ as clearly as large ones.
    """

    def __init__(self, values: ClassValues, event: int) -> None:
        self._event, self._rates = event, values.rates[:, event]
        self.label = value_text(values.target.classes[event])
        self.overall = float(self._rates[0])
        at_leaves = self._rates[values.nodes.leaves]
        self.lowest, self.highest = float(at_leaves.min()), float(at_leaves.max())

    def rate(self, counts: Floats) -> float:
        return float(counts[self._event] / counts.sum())

    def lift_text(self, counts: Floats) -> str:
        return f"{self.rate(counts) / self.overall:,.2f}" if self.overall else ""

    def value_text(self, counts: Floats) -> str:
        return percent(self.rate(counts))

    def colour(self, counts: Floats) -> str:
        return self._colour(self.rate(counts))

    def legend(self) -> list[tuple[str, str]]:
        """Return the colour and wording of the lowest, the overall and the highest rate."""
        keys = {rate: percent(rate) for rate in (self.lowest, self.overall, self.highest)}
        keys[self.overall] = tr("{rate} overall", rate=percent(self.overall))
        return [(self._colour(rate), text) for rate, text in keys.items()]

    def _colour(self, rate: float) -> str:
        if rate == self.overall:
            return _NEUTRAL
        hue, end = (WARM, self.highest) if rate > self.overall else (COOL, self.lowest)
        scale = min(max(self._distance(end), _SHORTEST_SCALE), _LONGEST_SCALE)
        return tint(hue, _PALEST * (1 - _place(self._distance(rate), 0, scale)))

    def _distance(self, rate: float) -> float:
        return abs(_log_odds(rate) - _log_odds(self.overall))


class MeanShading:
    """The higher a mean, the darker its colour."""

    def __init__(self, values: QuantityValues) -> None:
        self._values, leaves = values, values.nodes.leaves
        means = values.means[leaves]
        self._ends = int(leaves[means.argmin()]), int(leaves[means.argmax()])
        self._left = float((values.means - values.spreads).min())
        self._right = float((values.means + values.spreads).max())

    def value_text(self, statistics: Floats) -> str:
        return self._values.number_text(float(statistics[0]))

    def colour(self, statistics: Floats) -> str:
        lowest, highest = (float(self._values.means[leaf]) for leaf in self._ends)
        return tint(_MEAN_COLOUR, _PALEST * (1 - _place(float(statistics[0]), lowest, highest)))

    def legend(self) -> list[tuple[str, str]]:
        """Return the colour and wording of the lowest and the highest mean."""
        values = self._values
        return [
            (self.colour(values.evidence[leaf]), values.number_text(values.means[leaf], leaf))
            for leaf in dict.fromkeys(self._ends)
        ]

    def band(self, statistics: Floats) -> list[float]:
        """Return from 0 to 1 where a mean less its spread, the mean, and the two added lie."""
        mean, spread, _ = statistics.tolist()
        return [_place(at, self._left, self._right) for at in (mean - spread, mean, mean + spread)]


Shading = RateShading | MeanShading | None


def shading_of(model: Model) -> Shading:
    """Return how to shade a tree, or None if it is coloured by its classes."""
    if not model.target.classes:
        return MeanShading(model.quantity_values)
    event = model.class_values.shown_event
    return None if event is None else RateShading(model.class_values, event)


def card_fill(colour: str) -> str:
    """Return a shade that is pale enough to write on."""
    return tint(colour, _CARD_PALENESS)


def _log_odds(rate: float) -> float:
    rate = min(max(rate, 1e-9), 1 - 1e-9)
    return math.log(rate / (1 - rate))


def _place(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1) if high > low else 0.5
