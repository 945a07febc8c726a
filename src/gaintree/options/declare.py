"""Declaring an option: a dataclass field that also holds its help and its check."""

from collections.abc import Callable
from dataclasses import dataclass, field, fields
from types import NoneType
from typing import Any, TypeVar, dataclass_transform, get_args

T = TypeVar("T")

Check = Callable[[str, Any], Any]
"""Takes an option's name and value. Returns the value in its usual form, or raises OptionError."""


def option(
    default: T,
    help: str,
    *,
    check: Check | None = None,
    metavar: str | None = None,
    python_help: str = "",
) -> T:
    """Declare a dataclass field that the command line offers as a flag of the same name.

    The flag's type comes from the annotation, and `metavar` names its value in `--help`.
    Docstrings show `help` and then `python_help`.
    """
    metadata = {"help": help, "check": check, "metavar": metavar, "python_help": python_help}
    return field(default=default, metadata=metadata)


@dataclass_transform(kw_only_default=True, eq_default=False)
def option_group(cls: type[T]) -> type[T]:
    """Make a dataclass that an estimator can inherit its parameters from.

    Its constructor only stores keywords, and `==` and `repr` are left to scikit-learn. Defaults
    are class attributes, so an estimator that was pickled before an option existed still has it.
    """
    return dataclass(kw_only=True, eq=False, repr=False)(cls)


def check_options(options: Any) -> None:
    """Put each field of a dataclass through its check. None passes if the annotation allows it."""
    for declared in fields(options):
        check, value = declared.metadata["check"], getattr(options, declared.name)
        is_left_out = value is None and NoneType in get_args(declared.type)
        if check is not None and not is_left_out:
            # Unlike setattr, this also works on a frozen dataclass.
            object.__setattr__(options, declared.name, check(declared.name, value))
