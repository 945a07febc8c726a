"""Command-line flags made from the dataclasses that declare each option."""

from collections.abc import Callable, Mapping
from dataclasses import fields
from types import NoneType, UnionType
from typing import Any, Literal, TypeVar, Union, get_args, get_origin

import click
from click.core import ParameterSource

F = TypeVar("F", bound=Callable[..., Any])


def flags_for(*declarations: type) -> Callable[[F], F]:
    """Give a command a flag for each field of the dataclasses. Only those typed are passed on."""

    def decorate(command: F) -> F:
        for field in reversed([field for cls in declarations for field in fields(cls)]):
            command = _flag(field.name, field.type, field.default, field.metadata)(command)
        return command

    return decorate


def typed(values: dict[str, Any]) -> dict[str, Any]:
    """Return the flags that the user gave, leaving the defaults to their declarations."""
    source_of = click.get_current_context().get_parameter_source
    return {name: v for name, v in values.items() if source_of(name) != ParameterSource.DEFAULT}


def _flag(name: str, annotation: Any, default: Any, metadata: Any) -> Callable[[F], F]:
    flag = "--" + name.replace("_", "-")
    if get_origin(annotation) in (UnionType, Union):
        annotation = next(kind for kind in get_args(annotation) if kind is not NoneType)
    settings: dict[str, Any] = {"help": metadata["help"], "metavar": metadata.get("metavar")}
    if only := metadata.get("only"):
        settings["help"] += f" For {' and '.join(only)}."
    if annotation is bool:
        flag += f"/--no-{flag[2:]}"
    elif get_origin(annotation) is Literal:
        settings["type"] = click.Choice(get_args(annotation), case_sensitive=False)
    elif get_origin(annotation) in (tuple, Mapping):
        settings |= {"multiple": True, "help": settings["help"] + " Repeatable."}
    else:
        settings["type"] = annotation
    if default not in (None, ()):
        settings |= {"default": default, "show_default": True}
    return click.option(flag, name, **settings)
