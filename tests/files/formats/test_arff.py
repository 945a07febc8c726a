import re
from datetime import date

from gaintree.data.declared import declared_order
from gaintree.files.read import read_table


def test_arff_follows_its_declarations(saved):
    text = """% a comment
        @RELATION r
        @ATTRIBUTE 'the legs' INTEGER [0,9]
        @attribute grade {2, 1, '?', 'a, b', 'it\\'s'}  % another
        @attribute day date "dd/MM/yyyy"
        @data
        04, '?', 03/02/2026
        ?, 'a, b', ?  % why
        % and here

        {1 'it\\'s', 2 ?}
        2,1,?
    """
    frame = read_table(saved(text, "t.arff"))
    assert frame.rows() == [
        (4, "?", date(2026, 2, 3)),
        (None, "a, b", None),
        (0, "it's", None),
        (2, "1", None),
    ]
    assert declared_order(frame["grade"].dtype) == ["2", "1", "?", "a, b", "it's"]


def test_public_arff_files_have_their_listed_sizes(shared):
    listing = (shared / "data" / "README.md").read_text("utf-8")
    sizes = re.findall(r"\| ([\w-]+) \| ([\d,]+) x (\d+) \| [RW] \|", listing)
    assert len(sizes) > 30
    for name, rows, columns in sizes:
        frame = read_table(shared / "data" / "uci" / f"{name}.arff")
        assert frame.shape == (int(rows.replace(",", "")), int(columns)), name
