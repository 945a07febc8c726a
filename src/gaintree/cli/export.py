"""`gaintree export`."""

from typing import Any

import click

from gaintree.atomic import atomic_write
from gaintree.cli.flags import given_flags
from gaintree.cli.terminal import terminal
from gaintree.errors import TreeOnlyError
from gaintree.export.sql.names import DIALECTS

_FORMS = ["sql", "python", "onnx", "dot", "mermaid", "dict"]


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.option("--to", "form", required=True, type=click.Choice(_FORMS, case_sensitive=False))
@click.option("--dialect", metavar="D", help=f"For SQL: {', '.join(DIALECTS)}.  [default: duckdb]")
@click.option("--table", metavar="NAME", help="For SQL: the table to score.  [default: data]")
@click.option(
    "--keep", multiple=True, metavar="COL", help="For SQL: select a column too. Repeatable."
)
@click.option("--node", is_flag=True, help="For SQL: select the id of each row's leaf too.")
@click.option("--ids", is_flag=True, help="For DOT and Mermaid: show each node's id.")
@click.option("-o", "--output", metavar="OUT", help="Write a file.  [default: standard output]")
def export(model_path: str, form: str, output: str | None, **flags: Any) -> None:
    """Write MODEL, a tree or rule set, in another language, to run or show without gaintree.

    \b
    gaintree export loans.json --to sql --dialect postgres --table loans --keep loan_id
    gaintree export loans.json --to python -o loans.py
    """
    given = given_flags(flags)
    for flag in given:
        if form not in (forms := ["dot", "mermaid"] if flag == "ids" else ["sql"]):
            raise click.UsageError(f"--{flag} is only for --to {' or '.join(forms)}.")
    if form == "onnx" and not output:
        raise click.UsageError("An ONNX model is not text. Name a file for it with -o.")
    with terminal():
        from gaintree.loading import load
        from gaintree.model.textbook import dict_text
        from gaintree.rule_set import RuleSet

        tree = load(model_path)
        if isinstance(tree, RuleSet) and (form not in ("sql", "python") or "node" in given):
            raise TreeOnlyError.about("--node" if form == "sql" else f"--to {form}")
        if form == "dict":
            exported = dict_text(tree.to_dict())
        else:
            exported = getattr(tree, f"to_{form}")(**given)
        content = exported if isinstance(exported, bytes) else _text_file(exported)
        if output and output != "-":
            with atomic_write(output, [model_path]) as file:
                file.write(content)
        else:
            click.echo(content, nl=False)


def _text_file(text: str) -> bytes:
    return (text.rstrip("\n") + "\n").encode()
