"""How wide text can be, and how it is broken into lines.

An SVG is shown in whichever font its viewer has, so widths are those of DejaVu Sans, one of
the widest common sans fonts, rounded up.
"""

import re
import unicodedata
from dataclasses import dataclass
from functools import lru_cache

_EMS_BY_GROUP = {
    0.30: "il'",
    0.37: " .,fj",
    0.46: '!"()-/:;I[\\]rt|J',
    0.56: "?csz“”",
    0.62: "FLaekovxy",
    0.67: "$*0123456789EPSTY_`bdghnpqu{}·",
    0.73: "ABCKRVXZ&",
    0.79: "DGHNOQU",
    0.87: "#+<=>M^w~≤≥≠",
    1.00: "@Wm…",
    1.10: "%ЖФШЩЮЉЊжфшщюљњÆæŒœ",
}
_EMS = {character: ems for ems, group in _EMS_BY_GROUP.items() for character in group}
_BOLD_WIDENING = 1.2
# A line may end after a space, a hyphen or an underscore, or any East Asian character.
_PIECE = re.compile(r"[^ _\-\u2e80-\ud7af]*(?:[_\-\u2e80-\ud7af] *| +|$)")


@dataclass(frozen=True)
class Style:
    """One way of setting text. Sizes are in pixels."""

    size: float
    colour: str
    bold: bool = False

    @property
    def line_height(self) -> float:
        return round(self.size * 1.3)

    def width(self, *lines: str) -> float:
        """Return the room that the widest of some lines needs."""
        ems = (sum(_ems(character, self.bold) for character in line) for line in lines)
        return self.size * max(ems, default=0)

    def wrapped(self, text: str, width: float, most_lines: int | None = None) -> list[str]:
        """Return lines that fit a width. Text that needs too many loses its middle.

        >>> Style(10, "black").wrapped("one two three four five six", 50, most_lines=2)
        ['one two', '…five six']
        """
        lines, start = list[str](), 0
        while start + (count := self._fitting(text[start:], width)) < len(text):
            if len(lines) + 1 == most_lines:
                return [*lines, self._ending(text[start:], width, is_whole=not lines)]
            ends = [piece.end() for piece in _PIECE.finditer(text, start, start + count + 1)]
            end = max((end for end in ends if end <= start + count), default=start + count)
            if text[start + count] == " ":
                end = start + count + 1
            lines.append(text[start:end].rstrip(" "))
            start = end
        return [*lines, text[start:]] if text[start:] or not lines else lines

    def shortened(self, text: str, width: float) -> str:
        return self.wrapped(text, width, most_lines=1)[0]

    def _ending(self, text: str, width: float, is_whole: bool) -> str:
        # Long names often differ only at the end, so that is kept.
        head = text[: self._fitting(text, width / 2)] + "…" if is_whole else "…"
        return head + text[-self._fitting(text[::-1], width - self.width(head)) :].lstrip(" ")

    def _fitting(self, text: str, width: float) -> int:
        """Return how many characters fit a width; at least one."""
        for count, character in enumerate(text):
            width -= self.size * _ems(character, self.bold)
            if width < 0:
                return max(count, 1)
        return len(text)


@lru_cache(maxsize=4096)
def _ems(character: str, bold: bool) -> float:
    if unicodedata.combining(character):
        return 0
    is_symbol = unicodedata.category(character) == "So"
    if unicodedata.east_asian_width(character) in "WF" and not is_symbol:
        return 1.02
    unaccented = unicodedata.normalize("NFD", character)[0]
    guess = 1.35 if is_symbol else 0.76 if character.islower() else 1.0
    return _EMS.get(unaccented, guess) * (_BOLD_WIDENING if bold else 1)
