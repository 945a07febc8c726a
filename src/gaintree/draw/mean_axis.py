"""Where the values of a quantity lie in a picture, and their colours."""

from gaintree.arrays import Floats
from gaintree.draw.canvas import tint
from gaintree.model.quantity import QuantityValues

_DARKEST = "#08458C"
_PALEST = 0.78


class MeanAxis:
    """One scale for a whole tree: the higher a leaf's prediction, the darker its colour."""

    def __init__(self, values: QuantityValues) -> None:
        self._values, leaves = values, values.nodes.leaves
        predictions = values.outputs[leaves, 0]
        self._ends = int(leaves[predictions.argmin()]), int(leaves[predictions.argmax()])
        self._left = float((values.means - values.spreads).min())
        self._right = float((values.means + values.spreads).max())

    def colour(self, node: int) -> str:
        lowest, highest = map(self._values.prediction, self._ends)
        return tint(
            _DARKEST, _PALEST * (1 - _place(self._values.prediction(node), lowest, highest))
        )

    def legend(self) -> list[tuple[str, str]]:
        """Return the colour and wording of the lowest and the highest prediction."""
        ends = dict.fromkeys(self._ends)
        return [(self.colour(leaf), self._values.prediction_text(leaf)) for leaf in ends]

    def band(self, statistics: Floats) -> list[float]:
        """Return from 0 to 1 where a mean less its spread, the mean, and the two added lie."""
        mean, spread, _ = statistics.tolist()
        return [_place(at, self._left, self._right) for at in (mean - spread, mean, mean + spread)]


def _place(value: float, low: float, high: float) -> float:
    return min(max((value - low) / (high - low), 0), 1) if high > low else 0.5
