"""The gains chart, and the chart of each segment's rate, as SVG."""

import math

import numpy as np

from gaintree.arrays import Array
from gaintree.draw.canvas import INK, LINE, NAME, RULE, SMALL, Canvas, tint
from gaintree.draw.palette import COLOURS
from gaintree.draw.ticks import round_steps
from gaintree.segments.figures import Figures
from gaintree.segments.words import Words

TRAINING, NEW = COLOURS[:2]
_WIDTH, _HEIGHT = 440, 310
_LEFT, _RIGHT, _TOP, _BOTTOM = 62, 420, 42, 262
_MOST_BARS, _MOST_DOTS = 16, 40


def charts(figures: Figures, words: Words) -> list[str]:
    rates = _rates_chart(figures, words)
    return [_gains_chart(figures, words), rates] if figures.gains else [rates]


def _canvas(title: str, axis: str, has_new: bool) -> Canvas:
    canvas = Canvas(_WIDTH, _HEIGHT)
    canvas.text(4, 14, title, NAME)
    canvas.text((_LEFT + _RIGHT) / 2, _BOTTOM + 34, axis, SMALL, "middle")
    if has_new:
        for x, name, colour in ((_RIGHT - 100, "training", TRAINING), (_RIGHT - 32, "new", NEW)):
            canvas.dot(x, 14, 4, colour)
            canvas.text(x + 9, 14, name, SMALL)
    return canvas


def _draw_level(canvas: Canvas, y: float, label: str) -> None:
    canvas.line(["M", _LEFT, y, "H", _RIGHT], RULE)
    canvas.text(_LEFT - 6, y, label, SMALL, "end")


def _gains_chart(figures: Figures, words: Words) -> str:
    title = f"Gains: share of the {words.gain} captured"
    axis = f"Share of the {words.base}, highest {words.measure} first"
    canvas = _canvas(title, axis, figures.later_gains is not None)

    def place(reached: float, captured: float) -> tuple[float, float]:
        return _LEFT + (_RIGHT - _LEFT) * reached, _BOTTOM - (_BOTTOM - _TOP) * captured

    for tick in np.linspace(0, 1, 6).tolist():
        x, y = place(tick, tick)
        _draw_level(canvas, y, f"{tick:.0%}")
        canvas.text(x, _BOTTOM + 14, f"{tick:.0%}", SMALL, "middle")
    canvas.line(["M", *place(0, 0), "L", *place(1, 1)], LINE, dashed=True)
    canvas.text(*place(0.62, 0.55), "chance", SMALL)
    for gains, colour in ((figures.gains, TRAINING), (figures.later_gains, NEW)):
        if gains:
            places = list(map(place, gains.reached, gains.captured))
            canvas.line(["M", *np.ravel(places).tolist()], colour, thickness=2)
            if len(places) <= _MOST_DOTS:
                for x, y in places[1:]:
                    canvas.dot(x, y, 3, colour)
    return canvas.svg(title)


def _largest(figures: Figures) -> Array:
    return np.sort(np.argsort(-figures.training.rows, kind="stable")[:_MOST_BARS])


def _rates_chart(figures: Figures, words: Words) -> str:
    shown, later = _largest(figures), figures.later
    series = [(figures.rates[shown], tint(TRAINING, 0.2))]
    if later and later.is_labelled:
        series.append((later.rates[shown], NEW))
    lows, highs = (bound[shown] for bound in figures.intervals)
    values = np.concatenate([[0], lows, highs, *(rates for rates, _ in series)])
    ticks = round_steps(float(np.nanmin(values)), float(np.nanmax(values)))
    title = f"{words.measure.capitalize()}, with its 95% interval"
    axis = "Node" if len(shown) == len(figures.ids) else f"Node (the {len(shown)} largest segments)"
    canvas = _canvas(title, axis, len(series) > 1)

    def y_of(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0])

    for tick in ticks:
        label = f"{100 * tick:g}%" if figures.model.target.classes else words.rate(tick)
        _draw_level(canvas, y_of(tick), label)
    pitch = (_RIGHT - _LEFT) / len(shown)
    width = min(0.72 * pitch / len(series), 36)
    for at, node in enumerate(figures.ids[shown].tolist()):
        middle = _LEFT + pitch * (at + 0.5)
        left = middle - width * len(series) / 2
        canvas.text(middle, _BOTTOM + 14, str(node), SMALL, "middle")
        for index, (rates, colour) in enumerate(series):
            if not math.isnan(rates[at]):
                top, bottom = sorted((y_of(0), y_of(rates[at])))
                canvas.box((left + index * width, top), (width, bottom - top), colour)
        if not math.isnan(lows[at]):
            x, low, high = left + width / 2, y_of(lows[at]), y_of(highs[at])
            canvas.line(["M", x - 2, low, "h", 4, "M", x - 2, high, "h", 4], INK)
            canvas.line(["M", x, low, "V", high], INK)
    return canvas.svg(title)
