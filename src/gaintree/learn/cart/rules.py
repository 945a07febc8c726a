"""What scikit-learn's parameters can ask of CART, beyond the options."""

from collections.abc import Mapping
from typing import Any, NamedTuple

_PARAMETERS = {
    "rows_per_leaf": "min_samples_leaf",
    "rows_to_split": "min_samples_split",
    "weight_share": "min_weight_fraction_leaf",
    "least_gain": "min_impurity_decrease",
    "best_first": "max_leaf_nodes",
}


class Rules(NamedTuple):
    """Unlike `min_leaf`, a limit in rows takes no account of their weights."""

    by_entropy: bool = False
    rows_per_leaf: int | None = None
    rows_to_split: int = 2
    weight_share: float = 0.0
    """Of the whole table's weight, the least in a leaf."""
    least_gain: float = 0.0
    """Of a test, in the unit of `ccp_alpha`."""
    best_first: int | None = None
    """The number of leaves at which to stop, always splitting the one that gains most."""

    @classmethod
    def of(cls, options: Mapping[str, Any]) -> "Rules":
        """Return the rules that a model's options record."""
        limits = {field: options[name] for field, name in _PARAMETERS.items() if name in options}
        return cls(options.get("criterion") == "entropy", **limits)

    def as_options(self) -> dict[str, Any]:
        """Return those that are in force, under scikit-learn's names."""
        options: dict[str, Any] = {"criterion": "entropy"} if self.by_entropy else {}
        for field, name in _PARAMETERS.items():
            if getattr(self, field) != self._field_defaults[field]:
                options[name] = getattr(self, field)
        return options
