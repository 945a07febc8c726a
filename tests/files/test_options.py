import pytest

from gaintree.errors import OptionError
from gaintree.files.options import ReadOptions


@pytest.mark.parametrize(
    "options",
    [{"encoding": "klingon"}, {"separator": ";;"}, {"decimal": ";"}, {"skip_rows": -1}],
    ids=str,
)
def test_a_senseless_option_is_refused(options):
    with pytest.raises(OptionError, match=next(iter(options))):
        ReadOptions(**options)
