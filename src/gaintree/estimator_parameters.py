"""The parameters of the scikit-learn estimators, in the groups that they inherit."""

from collections.abc import Mapping, Sequence
from dataclasses import fields
from typing import Any, Literal, TypeVar, cast

from gaintree.options import ROLES, option
from gaintree.options.declare import option_group
from gaintree.options.docstrings import add_section, parameter_entry
from gaintree.options.growing import (
    C45Options,
    ClassificationOptions,
    CommonOptions,
    CompactOptions,
    RegressionOptions,
)
from gaintree.options.rules import RuleOptions

T = TypeVar("T")


@option_group
class _ColumnParameters:
    # Unlike the flag that Roles declares, this is typed to take positions too.
    categorical: Sequence[str | int] = option((), **ROLES["categorical"].metadata)


@option_group
class _ClassWeightParameter:
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = option(
        None, "What missing each class costs. It acts as costs does, so probabilities stay true."
    )


@option_group
class TreeParameters(_ColumnParameters, CommonOptions):
    pass


@option_group
class RuleParameters(_ClassWeightParameter, _ColumnParameters, RuleOptions):
    pass


@option_group
class ClassifierParameters(_ClassWeightParameter, ClassificationOptions, TreeParameters):
    pass


@option_group
class RowWeightParameters(ClassifierParameters):
    class_weight: Mapping[Any, float] | Literal["balanced"] | None = option(
        None, "Multiplies each class's rows, in the leaves' counts too. costs keeps those true."
    )


# The estimators inherit their constructors from these. Were an estimator a dataclass itself, its
# untyped bases from scikit-learn would make mypy accept any keyword.
@option_group
class C45Parameters(C45Options, ClassifierParameters):
    pass


@option_group
class _CompactParameters(CompactOptions):
    # An estimator holds every parameter, so only None can tell that this one was left out.
    min_cases: float | None = option(  # type: ignore[assignment]
        None, "The same limit as min_leaf, in rows. Give only one of them."
    )


@option_group
class CompactClassifierParameters(_CompactParameters, ClassifierParameters):
    pass


@option_group
class CompactRegressorParameters(_CompactParameters, RegressionOptions, TreeParameters):
    pass


def describe_parameters(estimator: type[T]) -> type[T]:
    """Add a Parameters section to an estimator's docstring."""
    parameters = fields(cast(Any, estimator))
    entries = [parameter_entry(declared, declared.metadata["help"]) for declared in parameters]
    add_section(estimator, "Parameters", entries, before="Attributes")
    return estimator
