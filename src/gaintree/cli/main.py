"""The `gaintree` command. Each subcommand imports what it needs, so that `--help` is instant."""

import atexit
import gc
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import click

from gaintree.atomic import check_output
from gaintree.cli.edit import edit
from gaintree.cli.export import export
from gaintree.cli.flags import flags_for, given_flags, target_flag
from gaintree.cli.rules import rules
from gaintree.cli.segments import segments
from gaintree.cli.terminal import terminal
from gaintree.cli.warm import warm
from gaintree.errors import OptionError, TreeOnlyError, holding_notices
from gaintree.files.options import ReadOptions
from gaintree.i18n import LANGUAGES, Language, tr
from gaintree.options import Options, Roles

cluster_flag = click.option(
    "--cluster",
    metavar="WHERE",
    help="For a table larger than memory: 'local', or a Dask scheduler's address. DATA may then "
    "be a folder or a quoted pattern.",
)
max_depth_flag = click.option(
    "--max-depth", type=click.IntRange(0), metavar="N", help="Fold the levels below N."
)

language_flag = click.option(
    "--language", type=click.Choice(LANGUAGES), default="en", help="English or Chinese output."
)
validation_flag = click.option(
    "--validation", metavar="DATA", help="Prune on these other labelled rows (id3, c4.5, cart)."
)
ids_flag = click.option("--ids", is_flag=True, help="Show each node's id.")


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
@cluster_flag
@validation_flag
@language_flag
@flags_for(Options, Roles, ReadOptions)
def fit(
    data: str,
    target: str | None,
    output: str | None,
    cluster: str | None,
    language: Language,
    **flags: Any,
) -> None:
    """Grow a tree from the table DATA, and print it with a summary.

    \b
    gaintree fit loans.csv --target status --max-depth 4 -o loans.json
    """
    with terminal(language) as shown:
        from gaintree.api import fit_and_describe
        from gaintree.explain.summary import fit_summary

        if output:
            check_output(output, [*_inputs(data, cluster, output), *_validation(flags)])
        with _client(cluster) as client:
            tree, overview = fit_and_describe(data, target, client=client, **given_flags(flags))
        if output:
            tree.save(output)
        shown.clear()
        click.echo(fit_summary(overview(), tree.model))
        if output:
            shown.say(tr("Saved {path}.", path=output))


@main.command()
@click.argument("model_path", metavar="MODEL")
@click.option(
    "--rules", is_flag=True, help="Print one rule per leaf; of a rule set, long lists in full."
)
@ids_flag
@max_depth_flag
@language_flag
def show(
    model_path: str, rules: bool, ids: bool, max_depth: int | None, language: Language
) -> None:
    """Print the tree or rule set saved in MODEL."""
    if rules and max_depth is not None:
        raise click.UsageError("Rules are whole paths. Leave out --max-depth or --rules.")
    with terminal(language):
        from gaintree.explain.summary import tree_summary
        from gaintree.loading import load
        from gaintree.rule_set import RuleSet

        tree = load(model_path)
        if isinstance(tree, RuleSet):
            from gaintree.explain.rule_table import rule_set_summary

            if ids or max_depth is not None:
                raise TreeOnlyError.about("--ids" if ids else "--max-depth")
            if language != "en":
                raise TreeOnlyError.about("--language")
            click.echo(f"{tree.to_text(in_full=rules)}\n\n{rule_set_summary(tree.model)}")
        elif rules:
            click.echo(tree.rules(ids=ids))
        else:
            text = tree.to_text(max_depth, ids=ids, language=language)
            click.echo(f"{text}\n\n{tree_summary(tree.model)}")


@main.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data")
@click.option("-o", "--output", metavar="OUT", help="Write a .csv, .tsv, .parquet or .jsonl file.")
@click.option("--keep", multiple=True, metavar="COL", help="Copy these columns. Repeatable.")
@click.option("--node", is_flag=True, help="Add a column with the id of each row's leaf.")
@click.option("--reasons", is_flag=True, help="Add a column that says why.")
@cluster_flag
@flags_for(ReadOptions)
def predict(
    model_path: str,
    data: str,
    output: str | None,
    keep: tuple[str, ...],
    node: bool,
    reasons: bool,
    cluster: str | None,
    **flags: Any,
) -> None:
    """Write MODEL's prediction, and any probabilities of classes, for each row of DATA, in order.

    \b
    gaintree predict loans.json next-month.csv --keep loan_id -o decisions.csv
    """
    with terminal():
        from gaintree.data.matrix import Unseen
        from gaintree.explain.predictions import prediction_frames
        from gaintree.files.write import write_batches
        from gaintree.loading import load
        from gaintree.model.model import Model

        options = ReadOptions(**given_flags(flags))
        inputs = [model_path, *_inputs(data, cluster, output)]
        model, unseen = load(model_path).model, Unseen()
        if not isinstance(model, Model) and (node or cluster):
            raise TreeOnlyError.about("--node" if node else "--cluster")
        with _client(cluster) as client:
            if client is None or not isinstance(model, Model):
                frames = prediction_frames(model, data, options, keep, reasons, unseen, node=node)
            else:
                from gaintree.cluster.predict import frames_on_cluster

                frames = frames_on_cluster(client, data, options, model, keep, reasons, node)
            write_batches(frames, output, inputs)
        unseen.notify()


@main.command()
@click.argument("data")
@target_flag
@click.option("--folds", type=int, metavar="N", help="Cross-validation folds.  [default: 10]")
@click.option("--seed", type=int, metavar="N", help="Shuffles the folds.  [default: 0]")
@click.option("--sizes", is_flag=True, help="Also compare trees of 2, 4, 8 and more leaves.")
@click.option(
    "--model", "model_path", metavar="MODEL", help="Test this saved model on DATA instead."
)
@click.option("--json", "as_json", is_flag=True, help="Print the figures as JSON.")
@click.option(
    "-o", "--output", metavar="OUT", help="Write a .txt, .md, .html, .json or (--sizes) .svg file."
)
@flags_for(Options, Roles, ReadOptions)
def evaluate(
    data: str, model_path: str | None, as_json: bool, output: str | None, **flags: Any
) -> None:
    """Measure how well a tree does on rows that it was not grown on.

    \b
    gaintree evaluate loans.csv --target status
    gaintree evaluate next-month.csv --model loans.json
    """
    given = given_flags(flags)
    with terminal() as shown:
        from gaintree import api
        from gaintree.files.inputs import READ_OPTIONS
        from gaintree.loading import load

        if output:
            check_output(output, [data, model_path] if model_path else [data])
        if not model_path:
            report = api.evaluate(data, **given)
        elif unused := sorted(given.keys() - {"target", "weight", "frequency", *READ_OPTIONS}):
            flag = unused[0].replace("_", "-")
            raise OptionError(
                f"--{flag} is for growing trees, and --model is already fitted. Give only one."
            )
        else:
            report = load(model_path).evaluate(data, **given)
        shown.clear()
        if output:
            report.save(output)
        if as_json:
            click.echo(report.to_json(), nl=False)
        elif not output:
            click.echo(report)


@main.command()
@click.argument("data")
@target_flag
@click.option("--depth", type=int, metavar="N", help="Show N levels below the root.")
@click.option(
    "--detail/--no-detail",
    help="List the rows and cuts, and work out every attribute.  [default: up to 30 rows]",
)
@click.option("--base", type=float, metavar="N", help="The base of logarithms.  [default: 2]")
@validation_flag
@language_flag
@click.option("-o", "--output", metavar="OUT", help="Write a .txt, .md, .html or .csv file.")
@flags_for(Options, Roles, ReadOptions)
def steps(data: str, output: str | None, **flags: Any) -> None:
    """Show the arithmetic that grows and prunes the tree for DATA, node by node.

    \b
    gaintree steps tennis.csv --algorithm id3
    """
    with terminal() as shown:
        from gaintree import api

        if output:
            check_output(output, [data, *_validation(flags)])
        worked = api.steps(data, **given_flags(flags))
        shown.clear()
        if output:
            worked.save(output)
        else:
            click.echo(worked)


@main.command()
@click.argument("model_path", metavar="MODEL")
@click.option("-o", "--output", required=True, metavar="PICTURE", help=".svg, .png, .pdf or .html")
@ids_flag
@max_depth_flag
@click.option("--scores", is_flag=True, help="Show each node's entropy and gain, or Gini index.")
@language_flag
def draw(model_path: str, output: str, **flags: Any) -> None:
    """Draw the tree saved in MODEL as a picture, or as an interactive page.

    \b
    gaintree draw loans.json -o loans.svg
    """
    with terminal():
        from gaintree.loading import load

        check_output(output, [model_path])
        load(model_path).draw(output, **flags)


main.add_command(edit)
main.add_command(export)
main.add_command(rules)
main.add_command(segments)
main.add_command(warm)


def _inputs(data: str, cluster: str | None, output: str | None) -> list[Any]:
    """Return the files that DATA stands for. A cluster's output is checked before it starts."""
    if cluster is None:
        return [data]
    from gaintree.cluster.listing import check_outside, table_files

    with holding_notices():
        files = table_files(data)
    if output and output != "-":
        check_output(output, files)
        check_outside(output, data)
    return files


def _validation(flags: dict[str, Any]) -> list[str]:
    return [flags["validation"]] if flags["validation"] else []


def _client(cluster: str | None) -> AbstractContextManager[Any]:
    if cluster is None:
        return nullcontext()
    from gaintree.cluster.connection import connect

    return connect(cluster)


def run() -> None:
    """Run the command line as a program."""
    # Collecting garbage while the libraries load, and again at exit, is a fifth of a short run.
    gc.set_threshold(500_000)
    atexit.register(gc.freeze)
    main(prog_name="gaintree")
