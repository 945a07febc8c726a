"""`gaintree export`."""

from typing import Any

import click

from gaintree.atomic import atomic_write
from gaintree.cli.flags import typed
from gaintree.cli.terminal import terminal
from gaintree.export.sql.names import DIALECTS

_FORMS = ["sql", "python", "onnx", "dot", "mermaid", "dict"]


@click.command()
@click.argument("model")
@click.option("--to", "form", required=True, type=click.Choice(_FORMS, case_sensitive=False))
@click.option("--dialect", metavar="D", help=f"For SQL: {', '.join(DIALECTS)}.  [default: duckdb]")
@click.option("--table", metavar="NAME", help="For SQL: the table to score.  [default: data]")
@click.option(
    "--keep", multiple=True, metavar="COL", help="For SQL: select a column too. Repeatable."
)
@click.option("-o", "--output", metavar="OUT", help="Write a file.  [default: standard output]")
def export(model: str, form: str, output: str | None, **flags: Any) -> None:
    """Write the tree saved in MODEL in another language, to run or show without gaintree.

    \b
    gaintree export loans.json --to sql --dialect postgres --table loans --keep loan_id
    gaintree export loans.json --to python -o loans.py
    """
    given = typed(flags)
    if given and form != "sql":
        raise click.UsageError(f"--{next(iter(given))} is only for --to sql.")
    if form == "onnx" and not output:
        raise click.UsageError("An ONNX model is not text. Name a file for it with -o.")
    with terminal():
        from gaintree.api import load
        from gaintree.model.textbook import dict_text

        tree = load(model)
        made = dict_text(tree.to_dict()) if form == "dict" else getattr(tree, f"to_{form}")(**given)
        content = made if isinstance(made, bytes) else (made.rstrip("\n") + "\n").encode()
        if output and output != "-":
            with atomic_write(output, [model]) as file:
                file.write(content)
        else:
            click.echo(content, nl=False)
