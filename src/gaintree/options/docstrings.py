"""Options described in docstrings, so that `help()` says what `--help` does."""

import inspect
import re
import textwrap
from collections.abc import Iterable
from dataclasses import Field
from typing import Any

from gaintree.options.growing import OPTIONS, restricted_to

_QUALIFIER = re.compile(r"\b(collections\.abc|typing)\.")
_WIDTH, _INDENT = 88, "    "


def help_for_any_algorithm(declared: Field[Any]) -> str:
    """Return an option's help, naming the algorithms that take it unless all of them do."""
    text: str = declared.metadata["help"]
    is_of_trees = OPTIONS.get(declared.name) is declared
    if is_of_trees and (algorithms := restricted_to(declared.name)):
        return f"{text} For {' and '.join(algorithms)}."
    return text


def parameter_entry(declared: Field[Any], help: str) -> str:
    """Return an option as an entry in NumPy's docstring style."""
    annotation = _QUALIFIER.sub("", inspect.formatannotation(declared.type))
    description = textwrap.fill(f"{help} {declared.metadata['python_help']}", _WIDTH)
    heading = f"{declared.name} : {annotation}, default={declared.default!r}"
    return f"{heading}\n{textwrap.indent(description, _INDENT)}"


def add_section(documented: Any, title: str, entries: Iterable[str], *, before: str) -> None:
    """Add a section to the docstring of a function or class, above the one titled `before`."""
    section = "\n".join([title, "-" * len(title), *entries])
    above, next_title, below = inspect.cleandoc(documented.__doc__ or "").partition(f"{before}\n-")
    documented.__doc__ = f"{above.rstrip()}\n\n{section}\n\n{next_title}{below}"
