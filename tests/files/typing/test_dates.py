import random
from datetime import date, datetime, timedelta

import polars as pl
import pytest

from gaintree.errors import Notice

JAN_31, FEB_3 = date(2026, 1, 31), date(2026, 2, 3)


def test_an_impossible_date_is_counted(typed):
    with pytest.warns(Notice, match="'2026-02-30' in row 4"):
        assert typed(["2026-01-31", "2026-02-03", "2026-02-30"]).to_list() == [JAN_31, FEB_3, None]


@pytest.mark.parametrize(
    "day", ["%Y-%m-%d", "%d/%m/%Y", "%m/%d/%y", "%d.%m.%Y", "%d %b %Y", "%B %d, %Y", "%Y年%m月%d日"]
)
@pytest.mark.parametrize("clock", [" %H:%M:%S", " %I:%M:%S %p", "T%H:%M:%S.%f"])
def test_formatted_datetimes_come_back_exactly(typed, day, clock):
    rng = random.Random(day + clock)
    stamps = [datetime(1970, 1, 1) + timedelta(seconds=rng.randrange(2**31)) for _ in range(60)]
    column = typed(stamp.strftime(day + clock) for stamp in stamps)
    assert column.dtype == pl.Datetime("us")
    assert column.to_list() == stamps
