"""`gaintree edit`."""

from dataclasses import fields
from typing import Any

import click

from gaintree.atomic import check_output
from gaintree.cli.flags import flags_for, given_flags
from gaintree.cli.terminal import terminal
from gaintree.errors import TreeOnlyError
from gaintree.files.options import ReadOptions
from gaintree.options import OF_WHOLE_TREE, OPTIONS, Options, Roles

_ACTIONS = ("candidates", "prune_nodes", "split", "grow", "refit")
_GROWING = [each for each in fields(Options) if each.name not in (*OF_WHOLE_TREE, "prune")]


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data", required=False)
@click.option("--candidates", type=int, metavar="NODE", help="List each column's best test there.")
@click.option(
    "--prune",
    "prune_nodes",
    type=int,
    multiple=True,
    metavar="NODE",
    help="Make the node a leaf; this needs no DATA. Repeatable.",
)
@click.option("--split", type=(int, str), metavar="NODE COL", help="Test a column at the node.")
@click.option(
    "--at",
    multiple=True,
    metavar="VALUE",
    help="For --split: a threshold, or a group of categories such as a,b. Repeatable.  "
    "[default: the best test]",
)
@click.option("--grow", type=int, metavar="NODE", help="Grow a new subtree at the node.")
@click.option("--refit", is_flag=True, help="Keep every test, and count DATA's rows.")
@click.option("-o", "--output", metavar="NEW", help="Save the edited tree, or the candidates.")
@click.option("-t", "--target", metavar="COL", help="The labels.  [default: as in training]")
@click.option("--no-prune", "prune", flag_value=False, default=None, help="Grow without pruning.")
@flags_for(_GROWING, Roles, ReadOptions)
def edit(model_path: str, data: str | None, output: str | None, **flags: Any) -> None:
    """Change the tree saved in MODEL, and print it. `gaintree show --ids` numbers its nodes.

    \b
    gaintree edit loans.json loans.csv --candidates 4
    gaintree edit loans.json loans.csv --split 4 income --at 30000 -o edited.json
    gaintree edit loans.json --prune 4 -o edited.json

    Without -o, nothing is saved. The options for growing are for --grow, and default to the tree's.
    """
    given = given_flags(flags)
    action, value = _one_action(given, data)
    with terminal() as shown:
        from gaintree.explain.summary import tree_summary
        from gaintree.loading import load
        from gaintree.tree import Tree

        if output:
            check_output(output, [model_path, data] if data else [model_path])
        tree = load(model_path)
        if not isinstance(tree, Tree):
            raise TreeOnlyError.about("editing")
        if action == "candidates":
            candidates = tree.candidates(value, data, **given)
            shown.clear()
            if output:
                candidates.save(output)
            else:
                click.echo(candidates)
            return
        if action == "prune_nodes":
            for node in sorted(set(value), reverse=True):  # one may lie below another
                tree = tree.prune(node)
        elif action == "split":
            tree = tree.split(value[0], value[1], data, **given)
        elif action == "grow":
            tree = tree.grow(value, data, **given)
        else:
            tree = tree.refit(data, **given)
        if output:
            tree.save(output)
        shown.clear()
        click.echo(f"{tree.to_text(ids=True)}\n\n{tree_summary(tree.model)}")
        shown.say(f"Saved {output}." if output else "Nothing was saved. Give -o to keep this tree.")


def _one_action(given: dict[str, Any], data: str | None) -> tuple[str, Any]:
    """Take the action and its value out of the flags, and refuse flags that do not go with it."""
    actions = [name for name in _ACTIONS if name in given]
    if len(actions) != 1:
        raise click.UsageError("Give one of --candidates, --prune, --split, --grow and --refit.")
    action, value = actions[0], given.pop(actions[0])
    if action == "prune_nodes":
        if data or given:
            raise click.UsageError("--prune reads no table. Leave out DATA and the other options.")
    elif not data:
        raise click.UsageError(f"--{action} needs labelled rows. Give DATA after MODEL.")
    if "at" in given and action != "split":
        raise click.UsageError("--at is only for --split.")
    if action != "grow" and given.keys() & OPTIONS.keys():
        raise click.UsageError("The options for growing are only for --grow. Leave them out.")
    return action, value
