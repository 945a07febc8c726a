"""The `gaintree` command. Each subcommand imports what it needs, so that `--help` is instant."""

from typing import Any

import click

from gaintree.atomic import check_output
from gaintree.cli.flags import flags_for, typed
from gaintree.cli.terminal import terminal
from gaintree.data.files.options import ReadOptions
from gaintree.options import Options, Roles

target_flag = click.option(
    "-t", "--target", metavar="COL", help="The column to predict.  [default: the last]"
)


@click.group(context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100})
@click.version_option(package_name="gaintree")
def main() -> None:
    """Turn a table into a decision tree that a person can read, check and deploy.

    \b
    gaintree fit loans.csv --target status -o loans.json
    gaintree predict loans.json next-month.csv --keep loan_id

    Results go to standard output, and notices to standard error. DATA may be - for standard input.
    """


@main.command()
@click.argument("data")
@target_flag
@click.option("-o", "--output", metavar="MODEL", help="Save the tree to this JSON file.")
@flags_for(Options, Roles, ReadOptions)
def fit(data: str, target: str | None, output: str | None, **flags: Any) -> None:
    """Grow a tree from the table DATA, and print it with a summary.

    \b
    gaintree fit loans.csv --target status --max-depth 4 -o loans.json
    """
    with terminal() as shown:
        from gaintree.api import prepare
        from gaintree.explain.summary import table_summary, tree_summary
        from gaintree.learn.learner import Learner
        from gaintree.tree import Tree

        if output:
            check_output(output, [data])
        learner = Learner(*prepare(data, target, **typed(flags)))
        tree = Tree(learner.learn())
        if output:
            tree.save(output)
        shown.clear()
        table = table_summary(learner.examples, learner.dataset)
        click.echo(f"{tree}\n\n{table}\n\n{tree_summary(tree.model)}")
        if output:
            shown.say(f"Saved {output}.")


@main.command()
@click.argument("model")
@click.option("--max-depth", type=click.IntRange(0), metavar="N", help="Show only N levels.")
def show(model: str, max_depth: int | None) -> None:
    """Print the tree saved in MODEL."""
    with terminal():
        from gaintree.api import load
        from gaintree.explain.summary import tree_summary

        tree = load(model)
        click.echo(f"{tree.to_text(max_depth)}\n\n{tree_summary(tree.model)}")


@main.command()
@click.argument("model")
@click.argument("data")
@click.option("-o", "--output", metavar="OUT", help="Write a .csv, .tsv, .parquet or .jsonl file.")
@click.option("--keep", multiple=True, metavar="COL", help="Copy a column across. Repeatable.")
@flags_for(ReadOptions)
def predict(model: str, data: str, output: str | None, keep: tuple[str, ...], **flags: Any) -> None:
    """Write MODEL's prediction and a probability per class for each row of DATA, in order.

    \b
    gaintree predict loans.json next-month.csv --keep loan_id -o decisions.csv
    """
    with terminal():
        from gaintree.api import load
        from gaintree.data.files.write import write_batches
        from gaintree.explain.predictions import prediction_frames

        frames = prediction_frames(load(model).model, data, ReadOptions(**typed(flags)), keep)
        write_batches(frames, output, [model, data])
