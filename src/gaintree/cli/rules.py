"""`gaintree rules`."""

from dataclasses import fields
from typing import Any

import click

from gaintree.atomic import check_output
from gaintree.cli.flags import flags_for, given_flags, target_flag
from gaintree.cli.terminal import terminal
from gaintree.files.options import ReadOptions
from gaintree.options import Roles
from gaintree.options.rules import RuleOptions

_ROLES_FOR_CLASSES = [declared for declared in fields(Roles) if declared.name != "exposure"]


@click.command()
@click.argument("data")
@target_flag
@click.option("-o", "--output", metavar="MODEL", help="Save the rule set to this JSON file.")
@click.option("--task", metavar="classification", help="Take each number in the target as a class.")
@click.option("--folds", type=int, metavar="N", help="Also cross-validate the search, in N folds.")
@flags_for(RuleOptions, _ROLES_FOR_CLASSES, ReadOptions)
def rules(
    data: str, target: str | None, output: str | None, folds: int | None, **flags: Any
) -> None:
    """Find a short, ordered list of rules in the table DATA, and print it with a summary.

    \b
    gaintree rules loans.csv --target status -o loans.json
    gaintree rules payments.csv --event fraud --max-rules 6 --max-conditions 3
    """
    with terminal() as shown:
        from gaintree.data.dataset import Overview
        from gaintree.evaluation.rule_cross_validation import cross_validated_rules
        from gaintree.explain.rule_table import rules_fit_summary
        from gaintree.files.inputs import source_paths
        from gaintree.rule_set import RuleSet
        from gaintree.rules_api import rule_learner

        if output:
            check_output(output, [data])
        learner = rule_learner(data, target, **given_flags(flags))
        report = None if folds is None else cross_validated_rules(learner, folds)
        found = RuleSet(learner.rules(), source_paths(data))
        if output:
            found.save(output)
        shown.clear()
        click.echo(rules_fit_summary(Overview.of(learner.examples, learner.dataset), found.model))
        if report is not None:
            click.echo(f"\n{report}")
        if output:
            shown.say(f"Saved {output}.")
