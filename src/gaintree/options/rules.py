"""The options of a rule set."""

from collections.abc import Mapping
from dataclasses import fields
from typing import Any

from gaintree.options.checks import one_class, whole_number
from gaintree.options.declare import option, option_group
from gaintree.options.growing import OPTIONS


@option_group
class RuleOptions:
    """For the search for rules. `check_options` checks them."""

    event: str | int | float | None = option(
        None,
        "Find rules for this class alone, however rare. Each predicts it, even below 50%.",
        check=one_class,
        metavar="CLASS",
    )
    max_rules: int | None = option(
        None, "Keep at most this many rules, beside the default.", check=whole_number(least=1)
    )
    max_conditions: int | None = option(
        None, "At most this many conditions in a rule; a range is two.", check=whole_number(least=1)
    )
    costs: Mapping[Any, float] | None = option(None, **OPTIONS["costs"].metadata)
    random_state: int | None = option(0, **OPTIONS["random_state"].metadata)
    n_jobs: int | None = option(
        None, "Threads; by default every core.", check=OPTIONS["n_jobs"].metadata["check"]
    )


RULE_OPTIONS = {declared.name: declared for declared in fields(RuleOptions)}
