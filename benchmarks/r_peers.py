"""C5.0 and rpart, run through `Rscript` if it is on the path with the C50 and rpart packages."""

import shutil
import subprocess
import tempfile
from pathlib import Path

import numpy as np
import polars as pl

SCRIPT = Path(__file__).with_name("peers.R")


def is_installed():
    check = ["Rscript", "-e", "library(C50); library(rpart)"]
    return (
        bool(shutil.which("Rscript")) and not subprocess.run(check, capture_output=True).returncode
    )


def run(learner, X, y, test, timeout=None):
    """Return the classes, the test rows' probabilities, the leaf count and the seconds to fit."""
    classes, labels = np.unique(y, return_inverse=True)
    # R's learners choke on some names and values, so both are replaced by plain ones.
    plain = pl.concat([X, test]).select(
        (
            pl.col(name)
            if dtype.is_numeric()
            else "v" + pl.col(name).cast(pl.String).rank("dense").cast(pl.String)
        ).alias(f"x{at}")
        for at, (name, dtype) in enumerate(X.schema.items())
    )
    y_column = pl.Series("y", [f"c{label:04}" for label in labels] + [None] * len(test))
    with tempfile.TemporaryDirectory() as folder:
        plain.with_columns(y_column).write_csv(Path(folder, "table.csv"), null_value="NA")
        output = subprocess.check_output(["Rscript", SCRIPT, learner, folder], timeout=timeout)
        probabilities = pl.read_csv(
            Path(folder, "probabilities.csv"), infer_schema_length=None
        ).to_numpy()
    n_leaves, seconds = output.split()[-2:]
    return classes, probabilities, int(n_leaves), float(seconds)
