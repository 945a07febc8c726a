"""Trees, each with rows that an export must score as `predict` does.

`CASES[name](shared)` returns `(tree, columns)`. The columns are lists, with None for missing, and
hold only what the tree tests; a single leaf gets one column, "unused", so that it has rows. Names
that start with "shared-" need the folder of public data, and skip without it.
"""

import math
import warnings
from datetime import UTC, date, datetime, time, timedelta
from functools import cache, partial

import numpy as np
import pytest

import gaintree
from gaintree.data import temporal
from gaintree.data.schema import Feature
from gaintree.model.classes import ClassTarget
from gaintree.model.model import Model
from gaintree.model.nodes import LEAF, Nodes
from tests.tables import random_options, random_table, repeated

ALGORITHMS = ("id3", "c4.5", "compact")
N_ROWS = 120


def with_new_spellings_unseen(tree, columns):
    """Return rows as an export sees them: it compares text exactly, where `predict` is lenient."""
    columns = dict(columns)
    for feature in tree.model.features:
        if feature.categories:
            columns[feature.name] = [
                "never seen" if isinstance(value, str) and value not in feature.lookup else value
                for value in columns[feature.name]
            ]
    return columns


def expected(tree, columns):
    """Return the labels and probabilities to reproduce. Unseen categories are there on purpose."""
    columns = with_new_spellings_unseen(tree, columns)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not seen in training", gaintree.Notice)
        return tree.predict(columns).tolist(), tree.predict_proba(columns)


def expected_nodes(tree, columns):
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*not seen in training", gaintree.Notice)
        return tree.apply(with_new_spellings_unseen(tree, columns)).tolist()


def strangers(feature):
    """Return unseen categories, among them those that a lenient comparison would let pass."""
    known = feature.categories
    if isinstance(known[0], bool):
        return []
    if not isinstance(known[0], str):
        return [max(known) + 1]
    near = [known[0].swapcase(), known[-1] + " ", known[0].replace("a", "á"), "never seen"]
    return [value for value in near if value not in known]


def around(feature, threshold):
    """Return the values at a threshold and next to it."""
    if feature.kind == "number":
        # Beside zero lie subnormal numbers, which not every database can hold.
        beside = [math.nextafter(threshold, end) for end in (-math.inf, math.inf)]
        return [threshold, *(beside if threshold else [-1e-300, 1e-300])]
    return [temporal.from_number(feature.kind, threshold + step) for step in (-1, 0, 1)]


def rows_to_score(tree, table, seed=0):
    """Return training rows with 10% of cells blanked, and rows that probe each test."""
    rng, model = np.random.default_rng(seed), tree.model
    if not model.features:
        return {"unused": [1.0, 2.0, None]}
    nodes, names = model.nodes, tree.used_features
    known = [dict(zip(names, row, strict=True)) for row in zip(*map(table.get, names), strict=True)]
    sample = [known[index] for index in rng.integers(len(known), size=N_ROWS)]
    rows = [{name: None if rng.random() < 0.1 else row[name] for name in names} for row in sample]
    rows.append(dict.fromkeys(names))
    for index, feature in enumerate(model.features):
        if feature.categories:
            probes = [*feature.categories, *strangers(feature)]
        else:
            cuts = np.unique(nodes.threshold[nodes.feature == index])
            probes = [v for cut in cuts[np.isfinite(cuts)].tolist() for v in around(feature, cut)]
        for value in [*probes, None]:
            rows.append({**known[rng.integers(len(known))], feature.name: value})
            # With everything else unknown, a shared row reaches every test of this feature.
            rows.append({**dict.fromkeys(names), feature.name: value})
    columns = {name: [row[name] for row in rows] for name in names}
    for name in (feature.name for feature in model.features if feature.kind == "number"):
        columns[name] = [None if value is None else float(value) for value in columns[name]]
    return columns


def grown(table, target=None, **options):
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gaintree.Notice)
        tree = gaintree.fit(table, target, **options)
    return tree, rows_to_score(tree, table)


def random_case(seed, options, shared=None):
    table = random_table(seed, 160)
    if options.get("costs"):
        options = {**options, "costs": {min(table["y"]): 4, max(table["y"]): 0.5}}
    return grown(table, "y", features=list(table)[:-2], frequency="n", **options)


def typed_case(table, options, shared=None):
    return grown(table, features=list(table)[:-1], **options)


def shared_case(path, target, options, shared=None):
    if shared is None:
        pytest.skip("the reference data is absent; point GAINTREE_SHARED at it")
    with warnings.catch_warnings():
        warnings.simplefilter("ignore", gaintree.Notice)
        table = gaintree.read_table(shared / "data" / path).to_dict(as_series=False)
    return grown(table, target, **options)


def built(is_test, thresholds, algorithm, n_features=3, n_classes=2):
    """Return a tree of threshold tests, given which nodes are tests in breadth-first order."""
    rng, is_test = np.random.default_rng(0), np.array(is_test)
    size, feature = len(is_test), np.full(len(is_test), LEAF)
    feature[is_test] = np.arange(is_test.sum()) % n_features
    threshold = np.full(size, np.nan)
    threshold[is_test] = thresholds
    left = rng.random(size // 2)
    left = left.round() if algorithm == "compact" else left
    share = np.concatenate([[1], np.column_stack([left, 1 - left]).ravel()])
    counts = rng.integers(1, 9, (size, n_classes)).astype(float)
    nodes = Nodes.new(
        feature=feature,
        threshold=threshold,
        n_children=2 * is_test,
        share=share,
        n_codes=np.zeros(size, int),
        codes=np.zeros(0, int),
        weight=counts.sum(axis=1),
        stats=counts,
    )
    names = tuple(f"x{index}" for index in range(n_features))
    features = tuple(Feature(name, "number") for name in names)
    target = ClassTarget("y", tuple(range(n_classes)))
    missing = "one-branch" if algorithm == "compact" else "shared"
    return gaintree.Tree(
        Model(nodes, features, target, names, names, missing=missing, algorithm=algorithm)
    )


def banded(values):
    """Return a table whose class changes twice along some ascending values."""
    labels = ["early", "early", "middle", "middle", "late", "late"]
    return repeated("x y", *((6, row) for row in zip(values, labels, strict=True)))


NOON = datetime(2024, 2, 28, 12, 0, 0, 250_001)
LEVELS = ["tiny", "small", "medium", "large", "huge", "vast"]
AWKWARD = ["big, red", "it's", "a\\b", "</script>", "$5-$9", "50% ?", "two\nlines", "end\\"]
TABLES = {
    "threshold": repeated("dose y", (6, (0.1, "low")), (6, (0.7, "high"))),
    "tiny-numbers": repeated("dose y", (6, (2e-9, "low")), (6, (6e-9, "high"))),
    "wide-numbers": banded([-1e300, -1 / 3, 1e-30, 0.1 + 0.2, 2.0**60, 1e300]),
    "one-class": repeated("x y", (4, (1.5, "same")), (4, (2.5, "same"))),
    "missing-lane": repeated("lane y", (6, ("a", "go")), (6, ("b", "go")), (8, ("c", "stop"))),
    "awkward-text": {
        'pipe 3" & <up>': AWKWARD * 6,
        "y": ["it's", "a\\b", 'say "no"', "</script>"] * 12,
    },
    "tie": repeated("side y", (6, ("left", "b")), (6, ("right", "a"))),
    "near-spellings": repeated(
        "word y", (6, ("a", "p")), (6, ("A", "q")), (6, ("a ", "r")), (6, ("á", "s"))
    ),
    "chinese": repeated("路况 出行", (6, ("拥堵", "地铁")), (8, ("畅通", "开车"))),
    "booleans": repeated("member y", (6, (True, False)), (8, (False, True))),
    "is-known": repeated("x y", (20, (1.5, "seen")), (20, (2.5, "seen")), (20, (None, "gone"))),
    "dates": banded([date(1969, 12, 20) + timedelta(days=5 * step) for step in range(6)]),
    "datetimes": banded([NOON + timedelta(hours=7 * step) for step in range(6)]),
    "instants": banded([NOON.replace(tzinfo=UTC) + timedelta(hours=step) for step in range(6)]),
    "times": banded([time(3 * step + 1, 30, 0, 500 * step) for step in range(6)]),
    "durations": banded([timedelta(hours=20 * step - 30, microseconds=7) for step in range(6)]),
}
TYPED = {name: (table, {}) for name, table in TABLES.items()} | {
    "ordered": (banded(LEVELS), {"ordered": {"x": LEVELS}}),
    "integer-categories": (
        repeated("shift y", (6, (-1, 3)), (6, (20, 7)), (7, (300, 11))),
        {"categorical": ["shift"]},
    ),
    "single-precision-categories": (
        repeated("gauge y", *((6, (float(np.float32(x)), y)) for x, y in [(0.1, "p"), (0.7, "q")])),
        {"categorical": ["gauge"]},
    ),
    "float-categories": (
        repeated("gauge y", (6, (0.1, "p")), (6, (1 / 3, "q")), (7, (2.5, "r"))),
        {"categorical": ["gauge"]},
    ),
}
VARIANTS = {
    "id3": {"algorithm": "id3"},
    "laplace": {"laplace": True, "prune": False},
    "binary": {"binary_splits": True, "prune": False},
    "costs": {"costs": True},
    "compact": {"algorithm": "compact"},
    "compact-costs": {"algorithm": "compact", "costs": True},
}
PUBLIC = {
    "titanic": ("csv/titanic.csv", "Survived"),
    "watermelon": ("csv/watermelon-3.0.csv", None),
    "credit-g": ("uci/credit-g.arff", None),
    "soybean": ("uci/soybean.arff", None),
}

_BUILDERS = {
    **{f"random-{seed}": partial(random_case, seed, random_options(seed)) for seed in range(8)},
    **{
        f"random-{name}-{seed}": partial(random_case, seed, options)
        for name, options in VARIANTS.items()
        for seed in (11, 12, 13)
    },
    **{
        f"{name}-{algorithm}": partial(typed_case, table, {**options, "algorithm": algorithm})
        for name, (table, options) in TYPED.items()
        for algorithm in ALGORITHMS
    },
    **{
        f"shared-{name}-{algorithm}": partial(shared_case, path, target, {"algorithm": algorithm})
        for name, (path, target) in PUBLIC.items()
        for algorithm in ("c4.5", "compact")
    },
}
CASES = {name: cache(build) for name, build in _BUILDERS.items()}
