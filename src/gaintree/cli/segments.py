"""`gaintree segments`."""

from typing import Any

import click

from gaintree.atomic import check_output, suffix_of
from gaintree.cli.flags import flags_for, given_flags
from gaintree.cli.terminal import terminal
from gaintree.errors import notify
from gaintree.files.options import ReadOptions


@click.command()
@click.argument("model_path", metavar="MODEL")
@click.argument("data", required=False)
@click.option(
    "-o", "--output", metavar="OUT", help="Write a .csv, .md or .txt file, or a pack: .xlsx, .html."
)
@click.option("--event", metavar="CLASS", help="The class to rank by.  [default: the tree's]")
@click.option("-t", "--target", metavar="COL", help="DATA's outcomes.  [default: as in training]")
@click.option("--weight", metavar="COL", help="DATA's relative weights.  [default: as in training]")
@click.option("--frequency", metavar="COL", help="DATA's row counts.  [default: as in training]")
@click.option("--dialect", metavar="D", help="For the pack's SQL.  [default: duckdb]")
@click.option("--table", metavar="NAME", help="The table that it scores.  [default: data]")
@flags_for(ReadOptions)
def segments(model_path: str, data: str | None, output: str | None, **flags: Any) -> None:
    """List MODEL's leaves from the highest rate down, and check them on the later rows in DATA.

    \b
    gaintree segments accounts.json
    gaintree segments accounts.json accounts-next.csv -o pack.xlsx
    """
    with terminal() as shown:
        from gaintree.loading import load

        if output:
            check_output(output, [model_path, data] if data else [model_path])
        is_pack = output and suffix_of(output, None, "") in (".html", ".xlsx")
        if (flags["dialect"] or flags["table"]) and not is_pack:
            notify("--dialect and --table are for the SQL in a pack: -o pack.html or -o pack.xlsx.")
        found = load(model_path).segments(data, **given_flags(flags))
        shown.clear()
        if output:
            found.save(output)
        else:
            click.echo(found)
