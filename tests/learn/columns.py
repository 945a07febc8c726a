"""Numeric columns that are hard to sort or to cut."""

import numpy as np

COLUMNS = {
    "normal": lambda rng: rng.normal(size=3000),
    "ties": lambda rng: rng.integers(-50, 50, 3000).astype(float),
    "decimal ties": lambda rng: rng.integers(-50, 50, 3000) / 10,
    "extremes": lambda rng: rng.choice([-np.inf, -1e308, -0.0, 0.0, 5e-324, np.inf, np.nan], 3000),
    "neighbours": lambda rng: (
        rng.normal(size=300).repeat(10) * (1 + rng.integers(0, 4, 3000) * 2e-16)
    ),
    "crowd and outlier": lambda rng: np.append(1 + rng.integers(0, 999, 2999) * 2e-16, -1e300),
}
