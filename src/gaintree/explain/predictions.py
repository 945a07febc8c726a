"""The table that `gaintree predict` writes."""

from collections.abc import Iterator, Sequence

import polars as pl

from gaintree import progress
from gaintree.atomic import StrPath
from gaintree.data.matrix import Unseen, encode
from gaintree.data.table import Table
from gaintree.errors import OptionError
from gaintree.explain.reason_column import ReasonWriter
from gaintree.files.batches import read_batches
from gaintree.files.options import ReadOptions
from gaintree.files.source import Span
from gaintree.model.match import AnyModel, predictor_for
from gaintree.model.predict import Predictor
from gaintree.options.checks import separated


def label_series(model: AnyModel) -> pl.Series:
    is_mixed = len(set(map(type, model.target.classes))) > 1
    return pl.Series(
        "prediction", list(map(str, model.target.classes)) if is_mixed else model.target.classes
    )


def prediction_frames(
    model: AnyModel,
    path: StrPath,
    options: ReadOptions,
    keep: Sequence[str],
    reasons: bool,
    unseen: Unseen,
    span: Span | None = None,
    node: bool = False,
) -> Iterator[pl.DataFrame]:
    """Yield, batch by batch, the `keep` columns, `prediction`, `p_<class>`s, `node`, `reason`."""
    p_names = model.target.output_names
    asked = [name for name, is_asked in (("node", node), ("reason", reasons)) if is_asked]
    own_names = ["prediction", *p_names, *asked]
    for name in set(own_names).intersection(separated(keep, model.header)):
        raise OptionError(f"The output has its own column {name!r}. Rename the one to keep.")
    labels, predictor = label_series(model), predictor_for(model)
    writer = ReasonWriter(predictor) if reasons else None
    for batch in read_batches(
        path,
        model.features,
        options,
        keep=keep,
        columns=model.header,
        target=model.target.name,
        span=span,
    ):
        table = Table(batch.frame.columns, batch.n_rows, batch.frame.to_series)
        matrix = encode(table, model.features, unseen)
        stops = predictor.stops(matrix)
        if model.target.classes:
            predictions = labels.gather(predictor.decisions(matrix, stops))
        else:
            predictions = pl.Series("prediction", predictor.predictions(matrix, stops))
        columns = [*batch.kept, predictions]
        if p_names:
            columns += map(pl.Series, p_names, predictor.outputs(matrix, stops).T)
        if node and isinstance(predictor, Predictor):
            columns.append(pl.Series("node", predictor.leaf_ids(matrix, stops)))
        if writer:
            columns.append(writer.reasons(matrix, stops))
        yield pl.DataFrame(columns)
        progress.report("Predicting", batch.progress)
