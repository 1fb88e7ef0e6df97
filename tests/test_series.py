"""Measurements: how they are read, the model `series`, and its medians and intervals."""

import math

import numpy as np
import pandas as pd
import pytest
from matplotlib.figure import Figure
from scipy import stats

import algoprob
from algoprob import InputError, make_model, predict, read_sequence
from algoprob.models.numbers import scales
from algoprob.models.numbers.banks import Bank, Shape
from algoprob.models.numbers.intervals import intervals_around
from algoprob.models.numbers.periods import found_periods
from algoprob.models.numbers.series import Series
from algoprob.models.scoring import scored_input

FEW_FORMULAS = algoprob.load_machine("recurrence", {"formulas": 500})


def seasonal(count, period, seed=0):
    """A rising series with a season, and the same without its noise."""
    rng = np.random.default_rng(seed)
    clean = 100 + 0.2 * np.arange(count) + np.resize(10 * rng.normal(size=period), count)
    return (clean + rng.normal(size=count)).round(1), clean


@pytest.mark.parametrize(
    "source",
    [
        "13.50, NA, -0.25, 14",
        "13,5; ; -0,25; 14",
        "level\n13.5\nn/a\n−0.25\n14\n",
        "nan 1.35e1 nan -.25 14.000 nan",
        [13.5, None, -0.25, 14],
        np.array([13.5, np.nan, -0.25, 14], np.float32),
        pd.Series([13.5, pd.NA, -0.25, 14], dtype="Float64"),
    ],
)
def test_every_form_gives_the_same_measurements(source):
    read = read_sequence(source)
    assert (read.steps, read.places, read.gaps) == ((1350, -25, 1400), 2, (1,))
    assert "missing value" in read.reading and "steps of 0.01" in read.reading


def test_the_precision_is_that_of_the_digits_and_not_of_floats():
    assert read_sequence(np.arange(1, 5) * 0.1).steps == (1, 2, 3, 4)
    assert read_sequence(np.array([0.1, 0.7], np.float32)).steps == (1, 7)
    assert read_sequence([1e-20, 2.5]).steps == (1, 25 * 10**19)
    assert read_sequence("Wert\n1,1\n1,9\n2\n").steps == (11, 19, 20)
    assert read_sequence(read_sequence("1.5, 9.5, 2.5"), bins=2).symbols.tolist() == [0, 1, 0]


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: algoprob.complexity("1.5, 2.5"), "--bins"),
        (lambda: predict("1.5, 2.5", model="ctw"), "only symbols.*--bins"),
        (lambda: predict("1.5, NA, inf, 2"), "position 3 is not a number"),
        (lambda: predict("1.5, NA, 2, 3, x, 4"), "position 5 is not a number"),
        (lambda: predict("rain, NA, sun"), "missing value"),
        (lambda: predict([math.nan] * 3), "missing value"),
        (lambda: predict("1.5, 2.5", level=90), "level"),
        (lambda: predict("0110", period=2), "period is for numbers"),
    ],
)
def test_refusals_name_the_cause(call, message):
    with pytest.raises(InputError, match=message):
        call()


def textbook_filter(bank, model, values, design):
    """The means, and the variances in units of σ², of one of a bank's filters."""
    own = bank.filters
    move = np.eye(design.shape[1])
    move[0, 1:3], move[1, 1], move[3, 3] = 1, own.damping[model], own.memory[model]
    state, covariance = own.state[:, model].copy(), own.covariance[:, :, model].copy()
    state[0] = values[0]
    for value, z in zip(values, design, strict=True):
        variance = z @ covariance @ z + own.white[model]
        yield z @ state, variance
        if not np.isnan(value):
            gain = covariance @ z / variance
            state, covariance = (
                state + gain * (value - z @ state),
                covariance - np.outer(gain, gain) * variance,
            )
        state, covariance = move @ state, move @ covariance @ move.T + np.diag(own.noise[:, model])


def test_the_kernel_is_the_textbook_filter():
    values = np.array([500.0, 530, 490, 515, np.nan, 545, 505, np.nan, np.nan, np.nan])
    bank, angles = Bank(Shape(((4, 2),)), 0), np.pi / 2 * np.arange(len(values))
    design = np.column_stack(
        [np.tile([1, 0, 0, 1], (10, 1)), np.cos(angles), np.sin(angles), np.cos(2 * angles)]
    )
    means, variances = bank.copy().learn(values, 0)
    for model in np.flatnonzero(bank.scale == scales.PLAIN)[::5]:
        mean, variance = np.array(list(textbook_filter(bank, model, values, design))).T
        np.testing.assert_allclose(means[1:, model], mean[1:], rtol=1e-6)
        np.testing.assert_allclose(
            variances[7:, model] / variances[7, model], variance[7:] / variance[7], rtol=1e-5
        )


def test_the_errors_follow_students_t():
    points, student = np.array([-1e6, -3, -0.1, 0, 2, 50]), stats.t(4)
    np.testing.assert_allclose(scales.tail(points), student.sf(abs(points)))
    np.testing.assert_allclose(scales.density(points), student.pdf(points))
    np.testing.assert_allclose(scales.between(points[:-1], points[1:]), np.diff(student.cdf(points)))
    np.testing.assert_allclose(scales.quantile(student.cdf(points[1:])), points[1:], atol=1e-5)


@pytest.mark.parametrize(
    "terms", [[40, 44, 41, 47, 45, 52], [0, 3, 0, 0, 1, 7, 0, 2], [5, -3, 8, 0, -6, 2, 4]]
)
def test_chances_add_up_to_1_and_give_the_quantiles(terms):
    series = Series().reviewed(terms * 3).predictor
    numbers, forecast = np.arange(-150, 250), series.forecast()
    reached = np.cumsum([forecast.probability(number) for number in numbers.tolist()])
    assert 0.995 < reached[-1] <= 1
    levels = np.array([0.1, 0.5, 0.9])
    assert np.abs(series.quantiles(levels[np.newaxis]) - numbers[reached.searchsorted(levels)]).max() <= 1


def test_blocks_and_single_terms_agree_across_gaps_long_seasons_and_thinning():
    terms = (10 * seasonal(530, 30)[0]).astype(int).tolist()
    whole, single = Series(30, (3, 3, 100, 520)), Series(30, (3, 3, 100, 520))
    logs, done = whole.observe(terms).logs(), 0
    for place in (2, 3, 26, 29, 31, 100, 508, 509, 520):
        single.observe(terms[done:place])
        assert single.forecast().log_probability(terms[place]) == pytest.approx(logs[place])
        done = place


def test_a_review_pays_for_the_period_that_it_finds():
    terms = (10 * seasonal(40, 9)[0]).astype(int).tolist()
    assert Series().reviewed(terms).log_mass < Series(9).reviewed(terms).log_mass - math.log2(9 * 8)


def test_round_numbers_are_expected_to_stay_round():
    terms = seasonal(40, 1)[0].astype(int)
    plain, round_ = (Series(1).reviewed(own.tolist()) for own in (terms, 1000 * terms))
    assert round_.log_mass > plain.log_mass - 50  # three more digits in each would take 400 bits
    forecast = round_.predictor.forecast()
    assert 0.99 < sum(map(forecast.probability, range(50_000, 150_000, 1000))) <= 1
    assert forecast.probability(forecast.likeliest() + 1) > 0


@pytest.mark.parametrize("period", [4, 9, 12, 52])
def test_it_finds_the_period_and_keeps_time_across_missing_values(period):
    values, clean = seasonal(6 * period + 32, period)
    values[[5, -14, -13]] = np.nan
    result = predict(values[:-8], model="series")
    assert result.period == period and "3 missing values skipped" in result.reading
    assert np.abs(result.continuation - clean[-8:]).max() < 3.5


def test_a_week_is_found_behind_a_day():
    hours = np.arange(168 * 5)
    values = (5 + np.sin(2 * np.pi * hours / 24)) * (1 + (hours // 24 % 7 > 4))
    values += np.random.default_rng(0).normal(0, 0.1, len(hours))
    assert found_periods(values, 0)[:2] == found_periods(values, 24)[:2] == (24, 168)
    assert np.abs(predict(values[:-60].round(2), 60, "series").continuation - values[-60:]).max() < 0.8


def test_a_cycle_needs_no_whole_period():
    wave = 10 * np.sin(0.37 * np.arange(130))
    assert np.abs(predict(wave[:100].round(2), 30, "series").continuation - wave[100:]).max() < 0.2


def test_intervals_widen_as_a_random_walk_does_and_hold_it():
    walks = np.random.default_rng(0).normal(size=(40, 56)).cumsum(axis=1).round(2)
    ends = np.array([predict(walk[:40], 16, "series", level=0.8, period=1).intervals for walk in walks])
    held = (ends[..., 0] <= walks[:, 40:]) & (walks[:, 40:] <= ends[..., 1])
    widths = np.diff(ends).mean(axis=0)
    assert 0.7 < held.mean() < 0.92 and 3 < widths[-1] / widths[0] < 5.5


def test_counts_stay_whole_and_never_go_negative():
    result = predict([90, 82, 69, 61, 48, 41, 33, 19, 12, 4], 12, "series")
    assert {type(own) for own in [*result.continuation, *sum(result.intervals, [])]} == {int}
    assert np.min(result.intervals) == 0
    assert predict([40, 32, 19, 11, -2, -9, -17, -31], 4, "series").continuation[-1] < -50
    rare = predict([0, 0, 9, 0, 0, 0, 7, 0, 12, 0, 0, 0, 0, 8, 0, 0, 0, 0, 0, 10] * 2, 1, "series", period=1)
    assert rare.continuation == [0] and 7 <= rare.intervals[0][1] <= 15


def test_a_formula_wins_where_there_is_one_and_series_where_there_is_none():
    exact = predict(np.arange(12) ** 2 / 4, 2, machine=FEW_FORMULAS)
    assert exact.continuation == [36, 42.25] and exact.intervals == [[36, 36], [42.25, 42.25]]
    values = seasonal(48, 12)[0]
    result = predict(values, 3, machine=FEW_FORMULAS)
    assert result.posterior["series"] > 0.99
    assert result.intervals == predict(values, 3, "series").intervals
    assert result.to_pandas()["median"].tolist() == result.continuation


def test_the_chance_of_each_median_is_given_those_before_it():
    terms = [50, 53, 49, 52, 48, 51, 50, 54]
    result, series = predict(terms, 4, "series"), Series().reviewed(terms).predictor
    for median, chance in zip(result.continuation, result.chances, strict=True):
        assert series.forecast().probability(median) == pytest.approx(chance)
        series.update(median)


def test_an_unsure_continuation_gets_the_intervals_of_series():
    series = Series().reviewed([50, 53, 49, 52, 48, 51, 50, 54]).predictor
    sure, unsure = intervals_around(series, [70, 70], [0.99, 0.01], 0.9)
    assert sure == [70, 70] and 35 < unsure[0] < 50 and unsure[1] == 70


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize(
    "terms", [[3**n + 2**n for n in range(40)], [(-7) ** n for n in range(60)], [0] * 30 + [10**90, 1]]
)
def test_numbers_that_explode_leave_it_sound(terms):
    series, log_mass = Series().reviewed(terms)
    assert math.isfinite(log_mass) and np.all(
        np.diff(series.quantiles(np.tile([0.1, 0.5, 0.9], (200, 1)))) >= 0
    )


def test_numbers_past_the_reach_of_the_filters_are_continued_by_the_last():
    terms = [10**120 + n * n % 7 for n in range(12)]
    assert algoprob.predict(terms, 2, "series").continuation == terms[-1:] * 2


def test_the_fan_chart_leaves_a_gap_for_a_missing_value():
    axes = predict("1.5, NA, 2.5, 2.1", 2, "series").plot(Figure().subplots())
    np.testing.assert_array_equal(axes.lines[0].get_xydata(), [[1, 1.5], [2, np.nan], [3, 2.5], [4, 2.1]])
    assert axes.lines[1].get_xdata().tolist() == [4, 5, 6] and len(axes.collections) == 2


def test_past_the_reach_of_formulas_universal_has_no_formulas():
    values = np.random.default_rng(0).normal(size=20_001).cumsum().round(1)
    data = scored_input(read_sequence(values), ["universal"], search := algoprob.Search.of())
    assert list(data.fresh("universal", search).members) == ["symbols", "series"]


def test_decimals_are_scored_as_whole_numbers_of_their_last_digit(tmp_path):
    (path := tmp_path / "flow.csv").write_text("day,flow\n1,1.25\n2,1.5\n3,\n4,1.31\n")
    result = algoprob.compare(read_sequence(path, column="flow"), ["series"])
    assert result.models["series"].bits == pytest.approx(
        make_model("series:gaps=2", "numbers").code_length([125, 150, 131])
    )


@pytest.mark.parametrize(("start", "gaps"), [(0, ()), (-9, (2,)), (10**18, ())])
def test_a_rise_is_seen_across_a_gap_and_in_the_last_digit(start, gaps):
    series = Series(gaps=gaps)
    series.observe([start + step for step in (0, 1, 3, 4)])
    assert series.has_risen(4) and not series.has_risen(5)
    series.observe([start + 4, start + 9])
    assert not series.has_risen(4)
