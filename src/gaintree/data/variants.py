"""Telling when two texts are variants of one: the same word, typed another way."""

import unicodedata

SPACES = " \t\n\r\v\f\0\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"


def trimmed(text: str) -> str:
    """Return text without surrounding space, and with its accents composed."""
    return unicodedata.normalize("NFC", text.strip(SPACES))


def loose(text: str) -> str:
    """Return text without the differences that typing makes, apart from letter case."""
    return " ".join(unicodedata.normalize("NFKC", text.strip(SPACES)).split())


def folded(text: str) -> str:
    """Return a key shared by texts that differ only in case, spacing, form or a final stop.

    >>> folded("Ｐart  Time.") == folded("part time")
    True
    """
    key = loose(text).casefold()
    return key.rstrip(".。").replace(" ", "") or key
