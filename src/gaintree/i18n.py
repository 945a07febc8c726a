"""Saying things in the reader's language. Each language but English is one file in `locale/`."""

import gettext
import io
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from pathlib import Path
from typing import Literal, get_args

from gaintree.errors import OptionError, listed

Language = Literal["en", "zh"]
LANGUAGES: tuple[Language, ...] = get_args(Language)
LOCALE = Path(__file__).with_name("locale")

_ENGLISH = gettext.NullTranslations()
_spoken: ContextVar[gettext.NullTranslations] = ContextVar("spoken", default=_ENGLISH)


@cache
def _catalogue(language: Language) -> gettext.NullTranslations:
    if language == "en":
        return _ENGLISH
    import polib

    compiled = polib.pofile(str(LOCALE / f"{language}.po"), encoding="utf-8").to_binary()
    return gettext.GNUTranslations(io.BytesIO(compiled))


@contextmanager
def speaking(language: Language) -> Iterator[None]:
    """Word the block's messages in a language. Other threads are not affected."""
    if language not in LANGUAGES:
        raise OptionError(f"language must be one of {listed(LANGUAGES)}, not {language!r}.")
    token = _spoken.set(_catalogue(language))
    try:
        yield
    finally:
        _spoken.reset(token)


def tr(message: str, /, **values: object) -> str:
    """Return a message translated, with the values in its braces.

    >>> with speaking("zh"):
    ...     tr("Gain ratio")
    '增益率'
    """
    translated = _spoken.get().gettext(message)
    return translated.format_map(values) if values else translated


def tr_count(one: str, several: str, count: int, /, **values: object) -> str:
    """Return the form of a message that suits a count, which it calls `{n}`."""
    return _spoken.get().ngettext(one, several, int(count)).format(n=f"{count:,}", **values)


def marked(message: str) -> str:
    """Return a message as it is, marking it as one that `tr` will be given later."""
    return message
