"""`draw` and `save` give a file object what they give a path."""

import io

import pytest

import gaintree


@pytest.fixture(scope="module")
def tree():
    return gaintree.fit({"纹理": ["清晰", "模糊"] * 4, "y": ["a", "b"] * 4})


def assert_same(write, suffix, folder, **options):
    write(path := folder / f"out.{suffix}")
    write(binary := io.BytesIO(), **options)
    assert binary.getvalue() == path.read_bytes()
    with (folder / f"text.{suffix}").open("w", encoding="latin-1") as file:
        write(file)
    assert (folder / f"text.{suffix}").read_bytes() == path.read_bytes()


@pytest.mark.filterwarnings("ignore:No installed font:gaintree.Notice")
@pytest.mark.parametrize("format", ["svg", "png", "html"])
def test_pictures(tree, tmp_path, format):
    assert_same(tree.draw, format, tmp_path, format=format)


@pytest.mark.parametrize("format", ["txt", "html", "csv", "parquet"])
def test_documents(tree, tmp_path, format):
    assert_same(tree.rules().save, format, tmp_path, format=format)


def test_the_model(tree, tmp_path):
    assert_same(tree.save, "json", tmp_path)


def test_a_nameless_text_file_gets_svg_and_stays_open(tree):
    tree.draw(file := io.StringIO())
    assert file.getvalue().startswith("<svg")
    assert "清晰" in file.getvalue()


def test_what_cannot_be_written_is_refused(tree):
    with pytest.raises(gaintree.GaintreeError, match="Give a binary file"):
        tree.rules().save(io.StringIO(), format="parquet")
    with pytest.raises(gaintree.GaintreeError, match="format must be"):
        tree.draw(io.BytesIO(), format="gif")
    with pytest.raises(gaintree.GaintreeError, match="a path or an open file"):
        tree.save(None)
