"""The algorithms, each a named set of independent settings. No kernel sees a name."""

from dataclasses import dataclass
from typing import Literal

from gaintree.i18n import marked

AlgorithmName = Literal["id3", "c4.5", "cart", "compact"]

Task = Literal["classification", "regression"]
LossName = Literal["squared", "poisson"]

MissingValues = Literal["shared", "one-branch"]
"""Whether a row of unknown value is shared among all branches, or takes one of them whole."""


@dataclass(frozen=True)
class Algorithm:
    """The settings that an algorithm fixes. The user's `Options` supply the others."""

    title: str
    choice: Literal["gain", "gain ratio"]
    """What picks a node's test. A gain ratio competes only with at least the average gain."""
    categories: Literal["branch each", "two groups"]
    missing: MissingValues
    pruner: Literal["none", "error-based", "cost-complexity", "search"]
    """A search chooses the size together with the tests, in `learn/compact`."""
    takes_useless_tests: bool = False
    """Whether a test that gains nothing is still made, as XOR needs."""
    charges_thresholds: bool = True
    """Whether a cut's gain is reduced by the bits needed to name it (Quinlan 1996)."""
    scales_least_side: bool = False
    """Whether each side of a cut must hold more than `min_cases` in a large node."""
    least_errors: float = 0.0
    """A node with fewer errors is a leaf."""
    few_integers_are_categories: bool = False
    keeps_midpoints: bool = False
    """Whether a threshold stays midway between two values, not lowered to a training value."""


ALGORITHMS: dict[AlgorithmName, Algorithm] = {
    "id3": Algorithm(
        title="ID3",
        choice="gain",
        categories="branch each",
        missing="shared",
        pruner="none",
        takes_useless_tests=True,
        charges_thresholds=False,
        least_errors=1.0,  # fractions of rows would otherwise be split ever finer
        few_integers_are_categories=True,
        keeps_midpoints=True,
    ),
    "c4.5": Algorithm(
        title="C4.5",
        choice="gain ratio",
        categories="branch each",
        missing="shared",
        pruner="error-based",
        scales_least_side=True,
    ),
    "cart": Algorithm(
        title="CART",
        choice="gain",
        categories="two groups",
        missing="one-branch",
        pruner="cost-complexity",
        takes_useless_tests=True,
        charges_thresholds=False,
    ),
    "compact": Algorithm(
        title=marked("Compact"),
        choice="gain",
        categories="two groups",
        missing="one-branch",
        pruner="search",
    ),
}
