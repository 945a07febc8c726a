"""What a reader must know of the method before checking the steps by hand."""

from typing import TYPE_CHECKING

from gaintree.explain.arithmetic import Unit
from gaintree.explain.document import Block
from gaintree.i18n import tr
from gaintree.learn.trace import Trace
from gaintree.wording import (
    count_text,
    series,
    value_text,
)

if TYPE_CHECKING:
    pass


def method_notes(trace: Trace, unit: Unit, lists_cuts: bool) -> list[Block]:
    notes = list[Block]()
    if trace.algorithm.pruner == "search":
        notes.append(
            tr(
                "A compact tree is found by a search over whole trees, so a test need not have "
                "the highest gain at its node. Each table shows what every attribute could "
                "gain there at best, on the training rows."
            )
        )
    if trace.candidates["penalty"].any():
        notes.append(
            tr(
                "C4.5 takes a charge of {log}(cuts)/rows off a threshold's gain. Gain is "
                "shown after that, so add the charge back to compare it with a textbook's.",
                log=unit.log,
            )
        )
    if (
        lists_cuts
        and trace.settings.by_gain_ratio
        and any(each.kind != "category" for each in trace.grown.features)
    ):
        notes.append(
            tr(
                "Every midpoint is listed, but C4.5 takes only one that leaves enough rows on "
                "both sides, and then lowers it to a value from the table."
            )
        )
    if trace.class_weights is not None:
        pairs = zip(trace.grown.target.classes, trace.class_weights.tolist(), strict=True)
        notes.append(
            tr(
                "Because of the costs, a row counts here as: {weights}. "
                "The tree at the end has the true counts.",
                weights=series(f"{value_text(label)} {count_text(each)}" for label, each in pairs),
            )
        )
    return notes
