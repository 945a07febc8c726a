"""Command-line flags made from the dataclasses that declare each option."""

from collections.abc import Callable, Mapping
from dataclasses import Field, fields
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import click
from click.core import ParameterSource

from gaintree.options.docstrings import help_for_any_algorithm

F = TypeVar("F", bound=Callable[..., Any])

target_flag = click.option(
    "-t", "--target", metavar="COL", help="The column to predict.  [default: the last]"
)


def flags_for(*declarations: type | list[Field[Any]]) -> Callable[[F], F]:
    """Give a command a flag for each field of the dataclasses or lists. See also `given_flags`."""

    def decorate(command: F) -> F:
        declared_fields = [
            declared
            for group in declarations
            for declared in (group if isinstance(group, list) else fields(group))
        ]
        for declared in reversed(declared_fields):  # Click lists the last one added first.
            command = _flag(declared)(command)
        return command

    return decorate


def given_flags(values: dict[str, Any]) -> dict[str, Any]:
    """Return the flags that the user gave, leaving the defaults to their declarations."""
    source_of = click.get_current_context().get_parameter_source
    return {
        name: value for name, value in values.items() if source_of(name) != ParameterSource.DEFAULT
    }


def _flag(declared: Field[Any]) -> Callable[[F], F]:
    dashed = declared.name.replace("_", "-")
    spelling, annotation = f"--{dashed}", declared.type
    if get_origin(annotation) in (UnionType, Union):
        annotation = next(kind for kind in get_args(annotation) if kind is not NoneType)
    settings = {"help": help_for_any_algorithm(declared), "metavar": declared.metadata["metavar"]}
    if annotation is bool:
        spelling = f"--{dashed}/--no-{dashed}"
    elif get_origin(annotation) is Literal:
        settings["type"] = click.Choice(get_args(annotation), case_sensitive=False)
    elif get_origin(annotation) in (tuple, Mapping):
        settings |= {"multiple": True, "help": settings["help"] + " Repeatable."}
    else:
        settings["type"] = annotation
    if declared.default not in (None, ()):
        settings |= {"default": declared.default, "show_default": True}
    return click.option(spelling, declared.name, **settings)
