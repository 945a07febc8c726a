"""Installed fonts that hold a picture's characters.

The converters to PNG and PDF draw blanks without a word where glyphs are lacking, and fall back
on any font at all, so they are given only fonts chosen here.
"""

import os
import re
import unicodedata
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import groupby
from pathlib import Path

from fontTools.ttLib import TTCollection, TTFont

from gaintree.errors import GaintreeError, listed, notify

# Starts of file names, in lower case and without punctuation: Latin fonts, then East Asian ones.
_PREFERRED = (
    *("arial", "liberationsans", "helvetica", "notosansregular", "dejavusans"),
    *("notosanscjk", "sourcehansans", "pingfang", "hiraginosansgb", "msyh", "wqy", "notosans"),
)
_VARIANT = re.compile("bold|italic|oblique|light|thin|black|medium|narrow|condensed|mono|serif")
_BOLD = re.compile("(bold|bd)$")
_ADVICE = (
    "For Chinese, Japanese or Korean, run: pip install 'gaintree[cjk]'. For other scripts, install "
    "a font such as Noto Sans (on Debian, fonts-noto-core). An .svg uses its viewer's fonts."
)


@dataclass(frozen=True)
class _Font:
    path: Path
    family: str
    characters: frozenset[int]


class Fonts:
    """The few fonts that some texts need, the main one first."""

    def __init__(self, texts: Iterable[str]) -> None:
        lacking, paths = _visible("".join(texts)), _installed()
        self._fonts: list[_Font] = []
        for font in filter(None, map(_read, paths)):
            if lacking & font.characters:
                self._fonts.append(font)
                lacking -= font.characters
            if not lacking:
                break
        if not self._fonts:
            raise GaintreeError(f"No font is installed to draw text with. {_ADVICE}")
        if lacking:
            characters = listed(map(chr, sorted(lacking)), most=5)
            notify(f"No installed font has {characters}, so the picture has gaps. {_ADVICE}")
        regular = [font.path for font in self._fonts]
        bold_names = {_name(path).removesuffix("regular") for path in regular}
        bold = [path for path in paths if _BOLD.sub("", _name(path)) in bold_names]
        self.files = [str(path) for path in dict.fromkeys(regular + bold)]

    def runs(self, text: str) -> list[tuple[str, str]]:
        """Return families and their pieces of a text: one piece, if any font holds it all."""
        wanted = _visible(text)
        fonts = sorted(self._fonts, key=lambda font: -len(wanted & font.characters))

        def family(character: str) -> str:
            return next((f for f in fonts if ord(character) in f.characters), fonts[0]).family

        return [(name, "".join(run)) for name, run in groupby(text, family)]


def _visible(text: str) -> set[int]:
    # Joiners and variation selectors steer the shaping of text and need no glyph.
    shown = (c for c in set(text) if unicodedata.category(c) != "Cf")
    return {ord(c) for c in shown if not "\ufe00" <= c <= "\ufe0f"}


def font_folders() -> Iterator[Path]:
    """Yield where Linux, macOS, Windows and the `cjk` extra keep fonts."""
    data_home = os.environ.get("XDG_DATA_HOME", "~/.local/share")
    shared = os.environ.get("XDG_DATA_DIRS", "").split(os.pathsep)
    folders = [f"{data}/fonts" for data in (data_home, *shared, "/usr/share", "/usr/local/share")]
    folders += ["~/.fonts", "~/Library/Fonts", "/Library/Fonts", "/System/Library/Fonts"]
    for variable, below in (("WINDIR", "Fonts"), ("LOCALAPPDATA", "Microsoft/Windows/Fonts")):
        folders += [f"{os.environ[variable]}/{below}"] if variable in os.environ else []
    if extra := find_spec("noto_cjk_sans_otc"):
        folders += extra.submodule_search_locations or []
    # Unlike Path's, this expanduser works for a user without a home.
    yield from map(Path, map(os.path.expanduser, dict.fromkeys(folders)))


def _installed() -> list[Path]:
    """Return every font file, plain sans fonts first."""
    files = (path for folder in font_folders() for path in folder.rglob("*"))
    return sorted((p for p in files if p.suffix.lower() in (".ttf", ".otf", ".ttc")), key=_rank)


def _name(path: Path) -> str:
    return re.sub(r"[\W_]", "", path.stem.lower())


def _rank(path: Path) -> tuple[bool, int, int, Path]:
    name = _name(path)
    places = (place for place, start in enumerate(_PREFERRED) if name.startswith(start))
    return bool(_VARIANT.search(name)), next(places, len(_PREFERRED)), len(name), path


@cache
def _read(path: Path) -> _Font | None:
    try:
        with path.open("rb") as file:
            is_collection = path.suffix.lower() == ".ttc"
            faces = (
                TTCollection(file, lazy=True).fonts if is_collection else [TTFont(file, lazy=True)]
            )
            families = [str(face["name"].getBestFamilyName()) for face in faces]
            # A collection's faces differ in regional forms; take the Simplified Chinese ones.
            index = next((i for i, family in enumerate(families) if family.endswith(" SC")), 0)
            face = faces[index]
            # Naming the glyphs of a large font takes far longer than listing its characters.
            face.setGlyphOrder(list(map(str, range(face["maxp"].numGlyphs))))
            font = _Font(path, families[index], frozenset(face.getBestCmap() or ()))
    except Exception:  # A damaged font can fail in any way, and is only one candidate of many.
        return None
    # macOS has a font that claims every character and draws a box for each.
    return None if "lastresort" in _name(path) else font
