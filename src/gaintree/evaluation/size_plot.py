"""A plot of one measure against the number of leaves."""

import math
from collections.abc import Sequence

_WIDTH, _HEIGHT = 640, 360
_LEFT, _RIGHT, _TOP, _BOTTOM = 60, 610, 52, 304
_INK, _FAINT, _LINE = "#1f2937", "#6b7280", "#0072B2"


def _round_steps(low: float, high: float) -> list[float]:
    """Return a few round, evenly spaced numbers that span a range."""
    rough = max(high - low, abs(high) / 100, 1e-9) / 5
    unit = 10.0 ** math.floor(math.log10(rough))
    step = next(unit * factor for factor in (1, 2, 5, 10) if unit * factor >= rough)
    return [at * step for at in range(math.floor(low / step), math.floor(high / step) + 2)]


def _text(x: float, y: float, text: str, anchor: str = "middle", colour: str = _FAINT) -> str:
    return f'<text x="{x:.1f}" y="{y:.1f}" text-anchor="{anchor}" fill="{colour}">{text}</text>'


def _rule(y: float, style: str) -> str:
    return f'<path d="M{_LEFT} {y:.1f}H{_RIGHT}" {style}/>'


def size_plot(points: Sequence[tuple[float, float]], measure: str, baseline: float) -> str:
    """Return an SVG of (leaves, value) points, with leaves on a logarithmic axis."""
    values = [baseline, *(value for _, value in points)]
    ticks = _round_steps(min(values), max(values))
    doublings = max(math.ceil(math.log2(max(leaves for leaves, _ in points))), 1)

    def x_of(leaves: float) -> float:
        return _LEFT + 16 + (_RIGHT - _LEFT - 32) * math.log2(leaves) / doublings

    def y_of(value: float) -> float:
        return _BOTTOM - (_BOTTOM - _TOP) * (value - ticks[0]) / (ticks[-1] - ticks[0])

    parts = [
        _text(
            20, 28, f'<tspan font-weight="bold">{measure}</tspan>, cross-validated', "start", _INK
        )
    ]
    for tick in ticks:
        parts += [
            _rule(y_of(tick), 'stroke="#e5e7eb"'),
            _text(_LEFT - 8, y_of(tick) + 4, f"{tick:g}", "end"),
        ]
    powers = range(0, doublings + 1, 1 + doublings // 12)
    parts += [_text(x_of(2**power), _BOTTOM + 20, f"{2**power:,}") for power in powers]
    parts.append(_text((_LEFT + _RIGHT) / 2, _BOTTOM + 42, "Leaves"))
    parts.append(_rule(y_of(baseline), f'stroke="{_FAINT}" stroke-dasharray="5 4"'))
    parts.append(_text(_RIGHT, 28, "– – always one class", "end"))
    places = [(f"{x_of(leaves):.1f}", f"{y_of(value):.1f}") for leaves, value in sorted(points)]
    line = " ".join(map(",".join, places))
    parts.append(f'<polyline points="{line}" fill="none" stroke="{_LINE}" stroke-width="2"/>')
    parts += [f'<circle cx="{x}" cy="{y}" r="4" fill="{_LINE}"/>' for x, y in places]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{_WIDTH}" height="{_HEIGHT}" '
        f'viewBox="0 0 {_WIDTH} {_HEIGHT}" font-family="Helvetica, Arial, sans-serif" '
        f'font-size="13"><rect width="100%" height="100%" fill="#fff"/>{"".join(parts)}</svg>'
    )
