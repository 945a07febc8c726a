import inspect
import re

import pytest

import gaintree
from gaintree.options import OPTIONS, ROLES, Options

DAYS = {"sky": ["clear", "clear", "rain", "rain"], "walk": ["yes", "yes", "no", "no"]}


@pytest.mark.parametrize("name", OPTIONS | ROLES)
def test_help_on_fit_describes_every_option(name):
    assert re.search(rf"^{name} : .+\n    \w", inspect.getdoc(gaintree.fit), re.MULTILINE)


@pytest.mark.parametrize("name", OPTIONS)
def test_every_option_refuses_nonsense_by_name(name):
    steered = {"algorithm": "compact"} if name == "first_split" else {}
    with pytest.raises(
        gaintree.OptionError, match=f"^{name} must be|(no {name}|{name} names) 'nonsense'"
    ):
        gaintree.fit(DAYS, **steered | {name: "nonsense"})


def test_an_option_of_other_algorithms_is_refused():
    with pytest.raises(gaintree.OptionError, match=r"of c4\.5 and compact, not of id3"):
        gaintree.fit(DAYS, algorithm="id3", min_cases=5)


@pytest.mark.parametrize(
    ("given", "least"),
    [
        ({}, 2),
        ({"min_cases": 7}, 7),
        ({"min_leaf": 1}, 1),
        ({"min_leaf": "30"}, 30),
        ({"min_leaf": 0.02}, 10),
        ({"min_leaf": "2%"}, 10),
        ({"min_leaf": "0.5 %"}, 2.5),
    ],
)
def test_the_least_leaf_is_rows_or_a_share(given, least):
    assert Options.of(algorithm="compact", **given).least_leaf_weight(500) == pytest.approx(least)


@pytest.mark.parametrize(
    ("given", "message"),
    [
        ({"min_leaf": "100%"}, "min_leaf must be"),
        ({"min_leaf": 0}, "min_leaf must be"),
        ({"min_cases": 0.02}, "use min_leaf"),
        ({"min_cases": 2, "min_leaf": 5}, "Give only min_leaf"),
    ],
)
def test_an_unclear_least_leaf_is_refused(given, message):
    with pytest.raises(gaintree.OptionError, match=message):
        gaintree.fit(DAYS, algorithm="compact", **given)
    with pytest.raises(gaintree.OptionError, match=message):
        gaintree.CompactTreeClassifier(**given).fit({"sky": DAYS["sky"]}, DAYS["walk"])
