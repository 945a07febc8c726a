"""The array types, and the tolerance, that every layer shares."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]
Floats = NDArray[np.float64]
Record = Any
"""One element of a structured array, which a kernel reads and writes by attribute."""

EPSILON = 1e-6
"""C4.5 takes two weights or scores that differ by no more than this as equal."""


def read_only(array: Array) -> Array:
    """Return a contiguous read-only view; a kernel would compile again for any other flags."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view
