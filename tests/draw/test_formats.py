"""PNG and PDF, and the fonts that they need."""

import shutil
import struct
import subprocess
import sys

import pytest

from gaintree import Notice, Tree
from gaintree.draw import fonts
from gaintree.draw.picture import render
from gaintree.errors import GaintreeError
from tests.draw.geometry import rectangles


def model_of(name):
    return Tree.from_dict({name: {"≤ 1": "yes", "> 1": "no"}}).model


@pytest.fixture
def only_fonts(monkeypatch, tmp_path):
    """Return a function that leaves only the named font files installed."""
    folders = list(fonts.font_folders())
    monkeypatch.setattr(fonts, "font_folders", lambda: [tmp_path])

    def install(*names):
        for name in names:
            path = next((path for folder in folders for path in folder.rglob(name)), None)
            if path is None:
                pytest.skip(f"the font {name} is not installed")
            shutil.copy(path, tmp_path)

    return install


def test_a_png_is_three_times_as_fine_as_the_svg():
    png, svg = (render(model_of("x"), suffix) for suffix in (".png", ".svg"))
    page, _ = next(rectangles(svg))
    assert png.startswith(b"\x89PNG")
    assert struct.unpack(">II", png[16:24]) == (3 * page.right, 3 * page.bottom)


def test_the_cjk_extra_alone_draws_chinese(monkeypatch):
    extra = pytest.importorskip("noto_cjk_sans_otc")
    monkeypatch.setattr(fonts, "font_folders", lambda: [extra.FONT_PATH.parent])
    # Missing glyphs would all look alike.
    assert render(model_of("纹理"), ".png") != render(model_of("色泽"), ".png")


def test_a_pdf_holds_its_words_as_text(only_fonts):
    pytest.importorskip("svg2pdf_py")
    if not shutil.which("pdftotext"):
        pytest.skip("pdftotext is not installed")
    only_fonts("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc")
    pdf = render(model_of("纹理 texture"), ".pdf")
    words = subprocess.run(["pdftotext", "-", "-"], input=pdf, capture_output=True, check=True)
    assert set("纹理texture≤yes") <= set(words.stdout.decode())


def test_missing_glyphs_get_a_notice_that_says_what_to_install(only_fonts, tmp_path):
    only_fonts("DejaVuSans.ttf")
    (tmp_path / "arial.ttf").write_bytes(b"damaged")
    with pytest.warns(Notice, match=r"'理', '纹'.*gaintree\[cjk\]"):
        render(model_of("纹理"), ".png")


def test_without_fonts_only_svg_is_drawn(only_fonts):
    assert render(model_of("x"), ".svg")
    with pytest.raises(GaintreeError, match="No font is installed"):
        render(model_of("x"), ".png")


def test_a_pdf_without_its_extra_names_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "svg2pdf_py", None)
    with pytest.raises(GaintreeError, match=r"gaintree\[pdf\]"):
        render(model_of("x"), ".pdf")


def test_one_line_can_need_two_fonts(only_fonts):
    only_fonts("DejaVuSans.ttf", "NotoSansCJK-Regular.ttc")
    assert render(model_of("שלום fi 纹"), ".png") != render(model_of("שלום fi 色"), ".png")
