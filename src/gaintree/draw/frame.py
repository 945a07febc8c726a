"""What surrounds a drawn tree: its heading, the legend, and notes on how to read it."""

from gaintree.arrays import EPSILON
from gaintree.draw.canvas import BODY, HEADING, SMALL, Canvas
from gaintree.draw.folding import left_out
from gaintree.draw.palette import OTHER
from gaintree.draw.scene import MISSING_SIGN, Scene
from gaintree.draw.shading import MeanShading, RateShading
from gaintree.i18n import tr, tr_count
from gaintree.wording import leaves_text, printable, rows_text, value_text

_MARGIN, _NARROWEST, _SPACE = 28, 320, 18
_DOT, _KEY_WIDTH, _KEY_HEIGHT = 15, 240, 21


def framed(scene: Scene, tree: Canvas, is_sideways: bool) -> Canvas:
    model, width = scene.model, max(tree.width, _NARROWEST)
    canvas = Canvas(width + 2 * _MARGIN)
    heading = printable(model.target.name)
    if isinstance(scene.shading, RateShading):
        heading = tr("Rate of {target} = {event}", target=heading, event=scene.shading.label)
    heading = HEADING.shortened(heading, width)
    size = leaves_text(model.n_leaves)
    if model.target.is_counted:
        size = f"{rows_text(model.nodes.weight[0])} · {size}"
    canvas.text(_MARGIN, _MARGIN + 8, heading, HEADING)
    canvas.text(_MARGIN, _MARGIN + 29, size, SMALL)

    legend = _legend(scene, width)
    if max(HEADING.width(heading), SMALL.width(size)) + 2 * _SPACE + legend.width <= width:
        canvas.place(legend, _MARGIN + width - legend.width, _MARGIN - 1)
        y = _MARGIN + 36.0
    else:
        canvas.place(legend, _MARGIN, _MARGIN + 44)
        y = _MARGIN + 44 + legend.height
    canvas.place(tree, _MARGIN + (width - tree.width) / 2, y + _SPACE)
    y += _SPACE + tree.height

    if lines := [
        line for note in _notes(scene, is_sideways) for line in SMALL.wrapped(note, width)
    ]:
        for line in lines:
            canvas.text(_MARGIN, y + _SPACE + 10, line, SMALL)
            y += SMALL.line_height + 3
        y += _SPACE
    canvas.height = y + _MARGIN
    return canvas


def _legend(scene: Scene, width: float) -> Canvas:
    keys = [
        (colour, BODY.shortened(value_text(label), _KEY_WIDTH))
        for label, colour in zip(scene.model.target.classes, scene.colours, strict=True)
        if colour != OTHER
    ]
    if scene.shading:
        keys = scene.shading.legend()
    elif n_others := len(scene.colours) - len(keys):
        keys.append((OTHER, tr_count("{n} other class", "{n} other classes", n_others)))
    legend, x = Canvas(0, _KEY_HEIGHT), 0.0
    for colour, text in keys:
        room = _DOT + BODY.width(text)
        if x + room > width:
            x, legend.height = 0, legend.height + _KEY_HEIGHT
        legend.dot(x + 5, legend.height - _KEY_HEIGHT / 2, 5, colour)
        legend.text(x + _DOT, legend.height - _KEY_HEIGHT / 2, text, BODY)
        legend.width = max(legend.width, x + room)
        x += room + 14
    return legend


def _notes(scene: Scene, is_sideways: bool) -> list[str]:
    model, notes = scene.model, []
    leaves = [item for item in scene.ends if item.kind == "leaf"]
    filled = [leaf.node for leaf in leaves if not scene.is_empty(leaf)]
    if any(item.kind not in ("test", "leaf") for item in scene.items):
        total = leaves_text(model.n_leaves)
        notes.append(
            tr(
                "Folded to show {n:,} of {leaves}. The .html page lists them all.",
                n=len(filled),
                leaves=total,
            )
        )
    if scene.reach:
        notes.append(tr("Dark branches mark the path of the highlighted row."))
    elif any(map(scene.aside, scene.items)):
        notes.append(
            tr("{sign} marks a branch's share of a row whose value is missing.", sign=MISSING_SIGN)
        )
    if len(filled) < len(leaves):
        notes.append(tr("No training row took a dashed branch; it predicts as its parent would."))
    undrawn = left_out(model)
    undrawn[[leaf.node for leaf in leaves]] = False
    if n_undrawn := int(undrawn.sum()):
        notes.append(
            tr_count(
                "Not drawn: {n} branch that no training row took.",
                "Not drawn: {n} branches that no training row took.",
                n_undrawn,
            )
        )
    if (
        scene.has_scores
        and model.shares_missing
        and any(each.had_missing for each in model.features)
    ):
        notes.append(
            tr("A column with missing values shows no gain here; the worked steps give it.")
        )
    if isinstance(scene.shading, RateShading):
        notes.append(
            tr(
                "A box gives its rate and its share of the rows. A tick marks the overall rate, "
                "and lift is a rate divided by that."
            )
            if is_sideways
            else tr("A box gives its rate, its share of the rows, and its test or its prediction.")
        )
    if isinstance(scene.shading, MeanShading):
        if is_sideways:
            notes.append(tr("A box gives its mean and its share of the rows."))
        return [
            *notes,
            tr("A bar marks the mean, and a standard deviation on each side."),
            *model.quantity_values.notes(),
        ]
    rates = model.class_values.rates[filled]
    if (model.class_values.confidence[filled] < rates.max(axis=1) - EPSILON).any():
        notes.append(
            model.target.decision_note()
            or tr("A leaf's prediction need not be its commonest class.")
        )
    return notes
