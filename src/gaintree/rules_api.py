"""`fit_rules`, the function that users call to find a rule set."""

from collections.abc import Mapping
from typing import Any, Unpack

from gaintree.api import prepare, report_doubtful_gaps
from gaintree.errors import (
    DataError,
    OptionError,
    holding_notices,
    notify,
    suggestion,
)
from gaintree.explain.advice import as_keyword
from gaintree.explain.rule_table import rules_advice
from gaintree.files.inputs import READ_OPTIONS, source_paths
from gaintree.keywords import RuleKeywords, spelled_out
from gaintree.learn.rule_list.counting import RuleLearner
from gaintree.learn.rule_list.learner import Limits
from gaintree.options import OPTIONS, ROLES
from gaintree.options.docstrings import add_section, parameter_entry
from gaintree.options.rules import RULE_OPTIONS
from gaintree.rule_set import RuleSet

_ONLY_CLASSES = "A rule set predicts classes, not a quantity"


@spelled_out
def fit_rules(data: Any, target: Any = None, **options: Unpack[RuleKeywords]) -> RuleSet:
    """Find a short, ordered list of rules that predicts a class.

    Parameters
    ----------
    data, target, columns
        As for `fit`, which also describes the options that choose columns and weights.
    **options
        `ordered`; `task="classification"`, if numbers are classes; for a file, those of
        `read_table`.

    Examples
    --------
    >>> days = {"sky": ["clear"] * 6 + ["rain"] * 4, "walk": ["yes"] * 6 + ["no"] * 4}
    >>> fit_rules(days, target="walk").predict({"sky": ["rain", "clear"]}).tolist()
    ['no', 'yes']
    """
    learner = rule_learner(data, target, **options)
    model = learner.rules()
    if tips := rules_advice(model, as_keyword):
        notify(" ".join(tips))
    return RuleSet(model, source_paths(data))


add_section(
    fit_rules,
    "Other Parameters",
    [parameter_entry(declared, declared.metadata["help"]) for declared in RULE_OPTIONS.values()],
    before="Examples",
)


def rule_learner(data: Any, target: Any, **given: Any) -> RuleLearner:
    """Return the learner that `fit_rules`'s arguments describe."""
    _refuse_others(given)
    limits = Limits.checked(given.pop("max_rules", None), given.pop("max_conditions", None))
    # A notice that the target is taken as a quantity would contradict its refusal.
    with holding_notices() as notices:
        examples, options = prepare(data, target, algorithm="compact", **given)
    if options.task == "regression":
        raise DataError(
            f"{_ONLY_CLASSES} such as {examples.labels.name!r}. Fit a tree or, if each number is a "
            "class, give --task classification, or task='classification' in Python."
        )
    for message in notices:
        notify(message)
    report_doubtful_gaps(data, examples, given)
    return RuleLearner(examples, options, limits)


def _refuse_others(given: Mapping[str, Any]) -> None:
    if given.get("task") == "regression" or "loss" in given or given.get("exposure") is not None:
        raise OptionError(f"{_ONLY_CLASSES}. Fit a tree, which can.")
    if "client" in given:
        raise OptionError("A rule set is not fitted on a cluster. Give a sample of the rows.")
    known = [*RULE_OPTIONS, *ROLES, *READ_OPTIONS, "task", "columns"]
    for name in given:
        if name in OPTIONS and name not in known:
            raise OptionError(
                f"{name} is an option of trees. Leave it out: max_rules and max_conditions set "
                "the size of a rule set."
            )
        if name not in known:
            raise OptionError(f"There is no option {name!r}. {suggestion(name, known, 'options')}")
