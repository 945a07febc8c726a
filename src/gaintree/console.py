"""Text that `print` can show, whatever the encoding of standard output."""

import sys

_IN_ASCII = {
    "≤": "<=", "≥": ">=", "≠": "!=", "→": "->", "↓": "v", "±": "+/-", "×": "x", "−": "-", "–": "-",
    "“": '"', "”": '"', "…": "...", "₂": "2", "₁": "1", "₀": "0", "α": "alpha", "²": "^2",
    "─": "-", "│": "|", "├": "|", "└": "`", "█": "#",
}  # fmt: skip


def legible(text: str) -> str:
    """Return text in which any character that standard output lacks is spelled in ASCII."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    for symbol, spelling in _IN_ASCII.items():
        if not symbol.encode(encoding, "ignore"):
            text = text.replace(symbol, spelling)
    return text.encode(encoding, "backslashreplace").decode(encoding)
