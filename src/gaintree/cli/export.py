"""`gaintree export`."""

import click

from gaintree.atomic import atomic_write
from gaintree.cli.terminal import terminal

_FORMS = ["dot", "mermaid", "dict"]


@click.command()
@click.argument("model")
@click.option("--to", "form", required=True, type=click.Choice(_FORMS, case_sensitive=False))
@click.option("-o", "--output", metavar="OUT", help="Write a file.  [default: standard output]")
def export(model: str, form: str, output: str | None) -> None:
    """Write the tree saved in MODEL in another language.

    \b
    gaintree export loans.json --to mermaid
    """
    with terminal():
        from gaintree.api import load
        from gaintree.model.textbook import dict_text

        tree = load(model)
        text = dict_text(tree.to_dict()) if form == "dict" else getattr(tree, f"to_{form}")()
        content = (text.rstrip("\n") + "\n").encode()
        if output and output != "-":
            with atomic_write(output, [model]) as file:
                file.write(content)
        else:
            click.echo(content, nl=False)
