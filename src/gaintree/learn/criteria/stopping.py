"""The reasons for which a node is a leaf before any test is scored."""

from gaintree.arrays import EPSILON, Floats
from gaintree.kernel import kernel
from gaintree.learn.settings import GrowthSettings, is_quantity
from gaintree.learn.weights import reaches

PURE, TOO_DEEP, NEARLY_PURE, TOO_SMALL = 1, 2, 3, 4


@kernel
def stop_reason(settings: GrowthSettings, counts: Floats, depth: int) -> int:
    """Return why a node is a leaf without being scored, or 0 if it is to be scored."""
    weight = majority = 0.0
    for count in counts:
        weight += count
        majority = max(majority, count)
    if weight - majority < EPSILON and not is_quantity(settings.criterion):
        return PURE
    if depth >= settings.max_depth:
        return TOO_DEEP
    if not reaches(weight - majority, settings.least_errors):
        return NEARLY_PURE
    return 0 if reaches(weight, 2 * settings.min_cases) else TOO_SMALL
