"""What the user demands of a tree's tests, matched to a table's features."""

from collections.abc import Sequence
from typing import Any, NamedTuple

from gaintree.data.schema import Feature
from gaintree.data.variants import folded
from gaintree.errors import OptionError, suggestion
from gaintree.options import Options


class Constraints(NamedTuple):
    first_feature: int | None
    """The one that the root must test."""
    directions: dict[int, int]
    """By feature: 1 if the event's rate, or the quantity, may only rise with it, and -1 if fall."""

    @classmethod
    def of(cls, options: Options, features: Sequence[Feature], n_classes: int) -> "Constraints":
        first = None
        if options.first_split is not None:
            first = _position("first_split", options.first_split, features)
            if options.max_depth == 0 or options.max_leaves == 1:
                raise OptionError("first_split needs a tree of two leaves. Allow it that many.")
        directions = {}
        for name, direction in (options.monotone or {}).items():
            index = _position("monotone", name, features)
            if direction and features[index].kind == "category":
                raise OptionError(
                    f"monotone names {name!r}, whose categories have no order. "
                    "Give its levels with ordered, or leave it out."
                )
            if direction:
                directions[index] = direction
        if directions and n_classes > 2:
            raise OptionError(
                f"monotone needs two classes or a quantity, and the target has {n_classes:,} "
                "classes. Merge them into the event and the rest."
            )
        return cls(first, directions)

    def as_options(self, features: Sequence[Feature]) -> dict[str, Any]:
        """Return those that were given as the model records them, under the table's own names."""
        options: dict[str, Any] = {}
        if self.first_feature is not None:
            options["first_split"] = features[self.first_feature].name
        if self.directions:
            options["monotone"] = {features[at].name: way for at, way in self.directions.items()}
        return options


def _position(option: str, name: str, features: Sequence[Feature]) -> int:
    names = [feature.name for feature in features]
    alike = [name] if name in names else [each for each in names if folded(each) == folded(name)]
    if len(alike) != 1:
        raise OptionError(
            f"{option} names {name!r}, which is not a column that the tree can test. "
            f"{suggestion(name, names)}"
        )
    return names.index(alike[0])


def refuse_first_split(feature: Feature, is_monotone: bool) -> OptionError:
    """Return the error for a column that has no test which the root could make."""
    fault = "leaves enough rows on both sides"
    if is_monotone:
        fault += " and goes in the direction that monotone gives"
    return OptionError(
        f"first_split cannot be met: no test of {feature.name!r} {fault}. "
        "Choose another column, or relax min_leaf and the constraints."
    )
