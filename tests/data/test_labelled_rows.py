import random

import numpy as np
import pytest

from gaintree.data.labelled_rows import LabelledRows, RowCounts
from gaintree.data.table import as_table


def random_rows(seed):
    rng = random.Random(seed)
    cells = ["a", "b", "c", " ", None], [0, 0.5, 3], [0, 1, 4]
    return [("a", 1, 2)] + [tuple(map(rng.choice, cells)) for _ in range(30)]


def labelled(rows):
    return LabelledRows.of(as_table(rows, ["y", "w", "f"]), "y", "w", "f")


@pytest.mark.parametrize("seed", range(10))
def test_usable_rows_have_a_label_and_weights_that_add_up_to_their_frequencies(seed):
    rows = random_rows(seed)
    usable = [(w, f) for y, w, f in rows if y in ("a", "b", "c") and w and f]
    scale = sum(f for _, f in usable) / sum(w * f for w, f in usable)

    found = labelled(rows)

    assert found.weights()[found.usable] == pytest.approx([w * f * scale for w, f in usable])
    assert found.counts == RowCounts(
        n_rows=len(rows),
        n_labelled=sum(y in ("a", "b", "c") for y, _, _ in rows),
        n_usable=len(usable),
        n_zero_weight=sum(w == 0 for _, w, _ in rows),
        n_zero_frequency=sum(f == 0 for _, _, f in rows),
    )


@pytest.mark.parametrize("seed", range(10))
def test_batches_come_to_the_same_as_the_whole_table(seed):
    rows = random_rows(seed)
    whole, first, second = labelled(rows), labelled(rows[: seed + 1]), labelled(rows[seed + 1 :])

    joined = LabelledRows.joined([first, second])

    assert first.counts + second.counts == joined.counts == whole.counts
    assert np.array_equal(joined.weights(), whole.weights())
    labels = [[*joined.labels.categories, None][code] for code in joined.labels.values]
    assert labels == [None if y == " " else y for y, _, _ in rows]
