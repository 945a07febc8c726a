import inspect
import re

import pytest

import gaintree
from gaintree.options import OPTIONS, ROLES

DAYS = {"sky": ["clear", "clear", "rain", "rain"], "walk": ["yes", "yes", "no", "no"]}


@pytest.mark.parametrize("name", OPTIONS | ROLES)
def test_help_on_fit_describes_every_option(name):
    assert re.search(rf"^{name} : .+\n    \w", inspect.getdoc(gaintree.fit), re.MULTILINE)


@pytest.mark.parametrize("name", OPTIONS)
def test_every_option_refuses_nonsense_by_name(name):
    with pytest.raises(gaintree.OptionError, match=f"^{name} must be|no {name} 'nonsense'"):
        gaintree.fit(DAYS, **{name: "nonsense"})


def test_an_option_of_other_algorithms_is_refused():
    with pytest.raises(gaintree.OptionError, match=r"of c4\.5 and compact, not of id3"):
        gaintree.fit(DAYS, algorithm="id3", min_cases=5)
