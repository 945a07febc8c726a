"""An algorithm and the user's options, as the plain numbers that the grower's kernels read."""

from typing import NamedTuple

from gaintree.arrays import EPSILON
from gaintree.kernel import inline
from gaintree.options import Options

BRANCH_EACH, ONE_AGAINST_REST, TWO_GROUPS = range(3)
ENTROPY, GINI, SQUARED_ERROR, POISSON = range(4)
NO_LIMIT = 1 << 62
ANY_FEATURE = -1


@inline
def is_quantity(criterion: int) -> bool:
    return criterion >= SQUARED_ERROR


class BinaryLimits(NamedTuple):
    """The least sums on each side of a test; see `criteria/impurity.py`."""

    held: float = 0.0
    size: float = 0.0


class GrowthSettings(NamedTuple):
    """Each is independent of the others. `Algorithm` describes those of the same name."""

    by_gain_ratio: bool
    categories: int
    """How categories are split: BRANCH_EACH, ONE_AGAINST_REST or TWO_GROUPS."""
    takes_useless_tests: bool
    scales_least_side: bool
    min_cases: float
    least_errors: float
    max_depth: int
    n_classes: int
    grain: float
    """What every weight is a multiple of; see `weights.py`."""
    threshold_charge: float
    """What is taken off a cut's gain for each bit needed to name it."""
    is_binary: bool = False
    """Whether every test has two branches, of which one takes the gaps. Only then do the next
    three apply."""
    criterion: int = ENTROPY
    limits: BinaryLimits = BinaryLimits()
    first_feature: int = ANY_FEATURE
    """The only one that the root may test."""
    prunes_early: bool = False
    """See `grow/early_pruning.py`."""
    thorough: bool = False
    """Find the best threshold even of an attribute that cannot win, for showing it."""

    @classmethod
    def of(cls, options: Options, n_classes: int, grain: float) -> "GrowthSettings":
        algorithm = options.preset
        categories = TWO_GROUPS if algorithm.categories == "two groups" else BRANCH_EACH
        return cls(
            by_gain_ratio=algorithm.choice == "gain ratio",
            categories=ONE_AGAINST_REST if options.binary_splits else categories,
            takes_useless_tests=algorithm.takes_useless_tests,
            scales_least_side=algorithm.scales_least_side,
            min_cases=float(options.min_cases) if options.takes("min_cases") else 2 * EPSILON,
            least_errors=algorithm.least_errors,
            max_depth=NO_LIMIT if options.max_depth is None else min(options.max_depth, NO_LIMIT),
            n_classes=n_classes,
            grain=grain,
            threshold_charge=float(algorithm.charges_thresholds),
            is_binary=algorithm.missing == "one-branch",
        )
