"""The marks on a chart's axis."""

import math


def round_steps(low: float, high: float) -> list[float]:
    """Return a few round, evenly spaced numbers that span a range."""
    rough = max(high - low, abs(high) / 100, 1e-9) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [at * step for at in range(math.floor(low / step), math.floor(high / step) + 2)]
