"""Values beside dates are read in the order of time, with a gap among numbers for each absent date."""

import json
from itertools import product

import numpy as np
import pandas as pd
import pytest
from test_cli import invoke

import algoprob
from algoprob import InputError, read_sequence
from algoprob.sequences.probabilities import read_probabilities

VALUES = np.arange(40) + 0.5
ABSENT = [7, 8, 30]


def read_beside(rows, cells):
    text = "\n".join(f"{row},{cell}" for row, cell in zip(rows.split(), cells, strict=True))
    return read_sequence(text, column="x").numbers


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
        ("h", "%m/%d/%y %I:%M %p"),
        ("D", "%d %b %Y"),
        ("D", "%a, %d %B %Y"),
        ("D", "%d-%b-%y"),
        ("W", "%b %d, %Y"),
        ("D", "%d-%m-%Y"),
        ("D", "%Y%m%d"),
        ("MS", "%b %Y"),
        ("MS", "%b-%y"),
        ("MS", "%Y %B"),
        ("MS", "%m/%Y"),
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


@pytest.mark.parametrize(
    "dates",
    [
        "2024,2023,2022",
        "2024Q1,2023Q4,2023Q3",
        "Q1 2024,Q4 2023,Q3 2023",
        "1/1/00,12/31/99,12/30/99",
        "45294,45293,45292",
        "2024-01-01T12:00:01.900,2024-01-01T12:00:01.100,2024-01-01T12:00:00.500",
    ],
)
def test_symbols_and_bins_are_turned_too(dates):
    for cells, options in ("abb", {}), ("abb", {"alphabet": "ab"}), ([1.5, 2.5, 2.5], {"bins": 2}):
        series = pd.Series(list(cells), dates.split(","), name="x")
        for source in series.to_frame(), series.to_csv():
            assert read_sequence(source, column="x", **options).symbols.tolist() == [1, 1, 0]
        assert read_sequence(list(series.items()), column=2, **options).symbols.tolist() == [1, 1, 0]
        assert read_sequence(series[::-1], **options).symbols.tolist() == [1, 1, 0]


@pytest.mark.parametrize(
    "labels",
    [
        "2020-01-03,2020-01-01,2020-01-02",
        "2024,2023,1990",
        "45300,45292,45291",
        "30302,30302,30301",
        "2000,2000,1999",
        "2024.3,2024.2,2024.1",
        "Jan 28,Feb 14,Mar 10",
    ],
)
def test_rows_stay_unless_they_have_dates_in_order(labels):
    assert read_sequence(pd.Series([1, 2, 3], labels.split(","))).numbers == (1, 2, 3)


@pytest.mark.parametrize("repeated", [0, 20, 39])
@pytest.mark.parametrize("order", [1, -1])
def test_a_repeated_date_keeps_the_order_of_time(repeated, order):
    times = pd.date_range("2020-01-01", periods=42, freq="s").delete([7, 8])
    rows = pd.Series(np.arange(41), times.insert(repeated, times[repeated]))[::order]
    assert read_sequence(rows + 0.5) == read_sequence(np.arange(41) + 0.5)
    assert read_sequence(rows // 7).symbols.tolist() == [place // 7 for place in range(41)]


def test_months_beside_days_leave_the_gaps_to_the_days():
    days = pd.date_range("2020-01-20", periods=43).delete(ABSENT)
    frame = pd.DataFrame({"month": days.strftime("%Y-%m"), "day": days, "x": VALUES})
    assert "3 absent dates" in read_sequence(frame, column="x").reading


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("form", ["iso", "epoch"])
def test_the_keys_of_json_may_be_dates(tmp_path, form):
    rows = pd.Series(VALUES, pd.date_range("2020-01-01", periods=43).delete(ABSENT), name="x")
    for source, orient in (rows, "index"), *product([rows.to_frame()], ["columns", "index", "split"]):
        source[::-1].to_json(path := tmp_path / "dated.json", orient=orient, date_format=form)
        assert read_sequence(path) == read_sequence(rows) != read_sequence(VALUES)


def test_ids_give_way_to_dates():
    days = ["2024-01-05", "2024-01-04", "2024-01-02"]
    for first, order in product((2001, 40001), (1, -1)):
        frame = pd.DataFrame({"id": range(first, first + 3), "day": days, "x": [3, 2, 1]})[::order]
        assert read_sequence(frame.to_csv(index=False), column="x").numbers == (1, 2, 3)


@pytest.mark.parametrize("is_rising", [[True, True], [False, False], [False, True]])
@pytest.mark.parametrize(
    ("step", "forms"),
    [
        ("MS", {"Year": "%Y", "Month": "%m"}),
        ("MS", {"year": "%Y", "month": "%b"}),
        ("4W", {"year": "%Y", "month": "%m", "day": "%d"}),
        ("h", {"date": "%Y-%m-%d", "time": "%H:%M"}),
        ("h", {"date": "%Y-%m-%d 00:00:00", "time": "%I:%M %p"}),
        ("h", {"day": "%d.%m.%Y", "hour": "%H"}),
    ],
)
def test_a_date_may_lie_in_several_columns(step, forms, is_rising):
    times = pd.date_range("2020-01-01", periods=43, freq=step).delete(ABSENT)
    frame = pd.DataFrame({name: times.strftime(form) for name, form in forms.items()} | {"x": VALUES})
    frame = frame.assign(symbol=np.arange(40) // 5).sort_values([next(iter(forms)), "x"], ascending=is_rising)
    for source in frame, frame.to_csv(index=False), frame.set_index(list(forms)):
        assert read_sequence(source, column="x") == read_sequence(pd.Series(VALUES, times))
        assert read_sequence(source, column="symbol").numbers == tuple(np.arange(40) // 5)


@pytest.mark.parametrize(
    "rows",
    [
        "id 2003 2002 2001",
        "candidate_id 2003 2002 2001",
        "annotator 2003 2002 2001",
        "lifetime_views 900000000 800000000 700000000",
        "order_id 45003 45002 45001",
        "birth_year 1992 1991 1990",
        "version 1.2.12 1.2.11 1.2.10",
        "time 45000 41000 39000",
        "n,score 1,2000 2,2000 3,1999",
        "born,left 1990,3 1990,2 1990,1",
        "date,finish 2024-01-02,3:45 2024-01-02,3:30 2024-01-02,3:10",
        "due,date 2025-03-01,2024-01-01 2025-02-01,2024-01-02 2025-01-01,2024-01-05",
    ],
)
def test_rows_stay_where_what_falls_is_not_their_time(rows):
    assert read_beside(rows, "x123") == (1, 2, 3)


@pytest.mark.parametrize(
    "rows",
    [
        "Year 2023 2021 2020",
        "fiscal_year 2023 2021 2020",
        "year,month 2024.0,2.0 2024.0,1.0 2023.0,12.0",
        "year,quarter 2024,2 2024,1 2023,4",
        "year,quarter 2024,Q3 2024,Q2 2024,Q1",
        "date 45300 45292 45292",
        "timestamp 1704240000 1704153600 1704067200",
        "date,time 2024-01-02,12:00 2024-01-02,11:00 2024-01-02,9:00",
    ],
)
def test_a_name_shows_that_numbers_are_dates(rows):
    assert read_beside(rows, "x321") == (1, 2, 3)


@pytest.mark.parametrize("step", ["30min", "h", "D"])
@pytest.mark.parametrize("start", ["2024-03-30 20:00", "2024-10-26 20:00"])
def test_a_change_of_the_clocks_is_no_gap(start, step):
    times = pd.date_range(start, periods=43, freq=step, tz="Europe/Berlin").delete(ABSENT)
    expected = read_sequence(np.insert(VALUES, np.subtract(ABSENT, [0, 1, 2]), np.nan))
    assert read_sequence(pd.Series(VALUES, times)[::-1]) == expected


@pytest.mark.filterwarnings("ignore:.*epoch")
@pytest.mark.parametrize("orient", ["columns", "index", "records", "split", "table"])
def test_every_layout_of_pandas_reads_alike(tmp_path, orient):
    rows = pd.Series(VALUES, pd.date_range("2020-01-01", periods=43, name="date").delete(ABSENT), name="x")
    rows[::-1].reset_index().to_json(path := tmp_path / "dated.json", orient=orient)
    assert read_sequence(path, column="x") == read_sequence(rows) != read_sequence(VALUES)


def test_an_absent_date_is_named_where_gaps_are_refused():
    counts = pd.Series(np.arange(40), pd.date_range("2020-01-01", periods=43).delete(ABSENT))
    with pytest.raises(InputError, match="the date at position 8 is absent"):
        algoprob.complexity(counts)


def test_rows_of_json_keep_their_numbers_order_when_keys_are_sorted(tmp_path):
    rows = {str(number): number for number in range(12)}
    for content in rows, {"x": rows}:
        (path := tmp_path / "rows.json").write_text(json.dumps(content, sort_keys=True))
        assert read_sequence(path).numbers == tuple(range(12))


def test_a_record_that_is_no_object_is_named(tmp_path):
    (path := tmp_path / "rows.json").write_text('[{"x": 1}, null, {"x": 2}]')
    with pytest.raises(InputError, match="record 2 is not an object"):
        read_sequence(path)


def test_a_huge_number_beside_the_values_is_no_date():
    assert read_sequence({"a": [10**5000, 1], "x": [1, 2]}, column="x").numbers == (1, 2)


def test_a_column_is_not_turned_by_itself():
    assert read_sequence("year,x\n2024,1\n2023,2", column="year").numbers == (2024, 2023)


def test_each_participant_is_put_in_time(tmp_path):
    days = [f"{day} Jan 2024" for day in (3, 2, 1, 1, 2, 3)]
    frame = pd.DataFrame({"id": list("pppqqq"), "day": days, "choice": list("abbbba")})
    frame.to_csv(path := tmp_path / "trials.csv", index=False)
    assert (
        "oldest first in 1 of"
        in invoke(f"surprise --file {path} --group-by id --column choice --model kt").stderr
    )
    asked = {"group_by": "id", "column": "choice", "model": "kt", "long": True}
    dated = frame.set_index(pd.to_datetime(days) + pd.to_timedelta([0, 0, 0, 1, 1, 1], "h"))
    dated[["id", "choice"]].to_json(keyed := tmp_path / "trials.json", date_format="iso")
    for source in path, keyed, frame, frame.set_index("day"):
        assert "".join(algoprob.study("surprise", source, **asked).symbol) == "bbabba"
    assert list(algoprob.study("surprise", path, keep="day", **asked).day) == days[3:] * 2


def test_dated_probabilities_are_turned_with_their_sequence(tmp_path):
    (path := tmp_path / "net.csv").write_text("day,x,p0,p1\n2024-01-02,0,1,0\n2024-01-01,1,0,1\n")
    data = read_sequence(path, column="x")
    assert read_probabilities(path, data)[0].argmax(axis=1).tolist() == data.symbols.tolist() == [1, 0]


def test_prices_with_thousands_are_not_taken_for_words():
    with pytest.raises(InputError, match="with a unit"):
        read_sequence(["$1,982.60", "$2,001.15"])
