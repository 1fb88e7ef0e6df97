"""Numbers beside dates are read in the order of time, with a gap for each absent date."""

import numpy as np
import pandas as pd
import pytest

from algoprob import InputError, read_sequence

VALUES = np.arange(40) + 0.5
ABSENT = [7, 8, 30]


def table(series, form):
    return "value;date\n" + "".join(f"{value};{date:{form}}\n" for date, value in series.items())


@pytest.mark.parametrize("order", [1, -1])
@pytest.mark.parametrize(
    ("step", "form"),
    [
        ("MS", "%Y-%m"),
        ("ME", "%Y-%m-%d"),
        ("MS", "%d/%m/%Y"),
        ("MS", "%m/%d/%Y"),
        ("QS", "%d.%m.%Y"),
        ("QS", "%d/%m/%Y"),
        ("D", "%Y/%m/%d"),
        ("W", "%m/%d/%Y"),
        ("h", "%Y-%m-%dT%H:%M:%SZ"),
    ],
)
def test_rows_are_put_in_time(step, form, order):
    whole = pd.Series(VALUES, pd.date_range("2020-01-01", periods=40, freq=step), name="value")
    rows = whole.drop(whole.index[ABSENT])[::order]
    expected = read_sequence([None if place in ABSENT else value for place, value in enumerate(VALUES)])
    assert read_sequence(rows) == expected
    for source in table(rows, form), rows.reset_index(), rows.to_frame():
        assert (found := read_sequence(source, column="value")) == expected
        assert "3 absent dates" in found.reading and ("oldest first" in found.reading) == (order < 0)


def test_weekends_are_no_gaps():
    prices = pd.Series(VALUES, pd.bdate_range("2020-01-01", periods=40))
    assert read_sequence(prices[::-1]) == read_sequence(VALUES)


def test_symbols_bins_and_dates_out_of_order_stay_as_they_are():
    dates = pd.date_range("2020-01-01", periods=3)[::-1]
    assert read_sequence(pd.Series(["a", "b", "b"], dates)).symbols.tolist() == [0, 1, 1]
    assert read_sequence(pd.Series([1.5, 2.5, 2.5], dates), bins=2).symbols.tolist() == [0, 1, 1]
    assert read_sequence(pd.Series([1, 2, 3], dates[[0, 2, 1]])).numbers == (1, 2, 3)


def test_prices_with_thousands_are_not_taken_for_words():
    with pytest.raises(InputError, match="with a unit"):
        read_sequence(["$1,982.60", "$2,001.15"])
