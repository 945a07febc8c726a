"""The colour of each class, the same in every picture."""

import numpy as np

from gaintree.model.model import Model

# Okabe and Ito's colours, which stay distinct under every common form of colour blindness.
COLOURS = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#F0E442", "#332288")
OTHER = "#999999"
COOL, WARM = COLOURS[0], COLOURS[5]


def class_colours(model: Model) -> list[str]:
    """Return a colour per class. Beyond the palette, the rarest classes share grey."""
    if not model.target.classes:
        return []
    if len(model.target.classes) == 2 and (event := model.class_values.shown_event) is not None:
        return [WARM if index == event else COOL for index in range(2)]
    weights = model.nodes.stats[0] if model.target.is_counted else model.nodes.stats.sum(axis=0)
    commonest = np.sort(np.argsort(-weights, kind="stable")[: len(COLOURS)]).tolist()
    colour_of = dict(zip(commonest, COLOURS, strict=False))
    return [colour_of.get(index, OTHER) for index in range(len(model.target.classes))]
