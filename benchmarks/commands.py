"""The time of each command, from start to exit, as its table grows."""

import tempfile
from functools import partial
from pathlib import Path

import polars as pl
from clock import GAINTREE, command_time, duration, markdown
from tables import make_table

_SIZES = (5_000, 50_000, 500_000)
_COMMANDS = (
    "fit data.csv -o c45.json",
    "fit data.csv --algorithm cart",
    "fit data.csv --algorithm compact --max-leaves 12 -o small.json",
    "fit data.csv --validation data.csv",
    "rules data.csv -o rules.json",
    "evaluate data.csv",
    "evaluate data.csv --model c45.json",
    "steps data.csv --depth 2",
    "predict c45.json data.csv -o out.csv",
    "predict c45.json data.csv --reasons -o out.csv",
    "predict small.json data.csv --reasons -o out.csv",
    "predict rules.json data.csv --reasons -o out.csv",
    "show c45.json --rules",
    "draw c45.json -o tree.html",
    "export c45.json --to sql",
    "export small.json --to onnx -o tree.onnx",
    "segments small.json data.csv -o pack.xlsx",
    "edit small.json data.csv --candidates 0",
    "edit small.json data.csv --refit",
)


def measure(seed):
    """Return a table of each command's time, on CSV files that differ tenfold in rows."""
    command_time(*GAINTREE, "warm", seconds=0)  # so that no time below includes compiling
    columns = []
    for n_rows in _SIZES:
        X, y, _ = make_table("mixed", n_rows, 20, seed)
        with tempfile.TemporaryDirectory() as folder:
            pl.from_pandas(X.assign(y=y)).write_csv(Path(folder, "data.csv"), float_precision=4)
            time_of = partial(command_time, *GAINTREE, seconds=1, folder=folder)
            columns.append([duration(time_of(*command.split())) for command in _COMMANDS])
        print(f"{n_rows:,} rows done", flush=True)
    rows = [[f"`{command}`", *times] for command, *times in zip(_COMMANDS, *columns, strict=True)]
    return markdown(["`gaintree`", *(f"{n_rows:,} × 20" for n_rows in _SIZES)], rows)
