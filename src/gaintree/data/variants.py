"""Telling when two texts are variants of one: the same word, typed another way."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Sequence
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from gaintree.data.schema import Value

SPACES = " \t\n\r\v\f\0\x1a\xa0\u2002\u2003\u2007\u2009\u200b\u200e\u200f\u202f\u3000\ufeff"
BOOLEANS = {"true": True, "false": False}
_NUMBER_SIGNS = str.maketrans("−–。,", "--..")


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


class NearMatches:
    """Finds the one category that a text is another spelling of."""

    def __init__(self, categories: Sequence["Value"]) -> None:
        self._are_texts = not categories or any(isinstance(each, str) for each in categories)
        self._by_key: dict[Value, list[Value]] = defaultdict(list)
        for category in categories:
            self._by_key[self.key(str(category))].append(category)

    def key(self, text: str) -> "Value":
        """Return what spellings of one value share. Among texts, 1.1 and 1.10 are two values."""
        key = folded(text)
        if whole := re.fullmatch(r"([+-]?[0-9]{1,30})(?:[.,]0{1,2}|\.0+)?", key):
            return int(whole[1])
        if self._are_texts:
            return key
        try:
            return BOOLEANS[key] if key in BOOLEANS else float(key.translate(_NUMBER_SIGNS))
        except ValueError:
            return key

    def find(self, text: str) -> "Value | None":
        near = self._by_key.get(self.key(text), [])
        return near[0] if len(near) == 1 else None
