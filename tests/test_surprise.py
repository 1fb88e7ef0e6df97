import copy
import csv
import itertools
import json
import math
from fractions import Fraction

import numpy as np
import pytest
from click.testing import CliRunner
from naive_models import assert_streams_agree

import algoprob
from algoprob.cli.main import main
from algoprob.models import changes
from algoprob.models.cycles import Cycles
from algoprob.models.entropy import number_entropy
from algoprob.models.numbers.regimes import Regime, standardised


def spelled(symbols):
    return "".join(map(str, symbols))


def coins(seed, *pieces):
    rng = np.random.default_rng(seed)
    return np.concatenate([rng.random(length) < p for length, p in pieces]).astype(np.int32)


def blank_kt():
    return changes.coder_of(algoprob.KT(2))


def invoked(*words):
    return CliRunner().invoke(main, ["surprise", *map(str, words)], catch_exceptions=False)


def test_surprise_and_entropy_are_those_of_the_stream():
    symbols, model = np.random.default_rng(0).integers(3, size=50).tolist(), algoprob.CTW(3)
    result = algoprob.surprise(spelled(symbols), "ctw")
    for symbol, bits, entropy in zip(symbols, result.surprise, result.entropy, strict=True):
        chances = model.distribution()
        assert bits == pytest.approx(-math.log2(chances[symbol]))
        assert entropy == pytest.approx(-sum(p * math.log2(p) for p in chances))
        model.update(symbol)
    assert result.bits == pytest.approx(algoprob.CTW(3).code_length(symbols))
    assert [result.surprise[place] for place in result.top] == sorted(result.surprise, reverse=True)[:5]


def test_a_symbol_that_is_ruled_out_has_no_code_length():
    result = algoprob.surprise("1101", "bernoulli:p=1")
    assert (result.bits, result.top[0], result.entropy.tolist()) == (None, 2, [0, 0, 0, 0])
    assert json.loads(result.to_json())["surprise"] == [0, 0, None, 0] and "unbounded" in str(result)


def test_a_corpus_is_read_first_and_costs_nothing():
    corpus, text = "abcabdabcabd", "abce"
    result, whole = algoprob.surprise(text, "ppm", after=corpus), algoprob.surprise(corpus + text, "ppm")
    assert result.surprise == pytest.approx(whole.surprise[len(corpus) :])
    assert result.entropy == pytest.approx(whole.entropy[len(corpus) :])
    assert (result.symbols, result.top[0], result.after) == (list(text), 3, "12 characters")


def test_one_wrong_symbol_is_the_top_surprise_and_no_change():
    result = algoprob.surprise("0010" * 12 + "0110" + "0010" * 12, "ppm")
    assert (result.top[0], result.changes) == (49, [])


@pytest.mark.parametrize("seed", range(3))
def test_planted_changes_are_found_and_no_others(seed):
    assert algoprob.surprise(spelled(coins(seed, (600, 0.3))), "kt").changes == []
    found = algoprob.surprise(spelled(coins(seed, (500, 0.05), (50, 0.95), (450, 0.05))), "kt").changes
    assert found == pytest.approx([500, 550], abs=10)


def test_a_change_of_vocabulary_is_found_in_a_large_alphabet():
    rng = np.random.default_rng(0)
    words = ["".join(rng.choice(list("abcdefghijklmnopqrstuvwxyz"), 5)) for _ in range(40)]
    text = "".join([*rng.choice(words[:20], 300), *rng.choice(words[20:], 300)])
    assert algoprob.surprise(text, "kt").changes == pytest.approx([1500], abs=10)
    assert algoprob.surprise(text, "kt", changes=False).changes is None


def test_the_likeliest_cuts_are_those_of_a_search_through_all():
    symbols = coins(1, (30, 0.05), (25, 0.9), (30, 0.1))
    breadths = {12: 2.0, 28: 4.5, 30: 1.0, 55: 0.5, 56: 0.0, 70: 6.0}

    def bits(cuts):
        pieces = np.split(symbols, cuts)
        return sum(algoprob.KT(2).code_length(piece) for piece in pieces) + sum(8 - breadths[c] for c in cuts)

    every = [cuts for count in range(7) for cuts in itertools.combinations(breadths, count)]
    best = changes._likeliest_cuts(symbols, breadths, 8, blank_kt)
    assert best.cuts == min(every, key=bits) != () and best.bits == pytest.approx(bits(best.cuts))


def test_one_cut_is_the_sum_over_its_places():
    symbols = coins(2, (25, 0.2), (20, 0.8))

    def chance(piece):
        return 2 ** -algoprob.KT(2).code_length(piece)

    terms = np.array([chance(symbols[:place]) * chance(symbols[place:]) for place in range(1, 45)])
    cut = changes._best_cut(np.append(1, symbols), 1, 46, blank_kt)
    assert cut.saving == pytest.approx(math.log2(terms.sum() / chance(symbols)))
    assert terms[: cut.position - 2].sum() < terms.sum() / 2 <= terms[: cut.position - 1].sum()
    assert terms[cut.low - 2 : cut.high - 1].sum() >= 0.9 * terms.sum()


def test_cycles_is_its_definition():
    symbols = [0, 1, 1, 0, 1, 2, 0, 0, 2, 0, 1, 2, 1, 1, 2, 1, 1, 2, 1, 1, 2, 1, 1]

    def expected(column):
        leader, lead = None, 0
        for symbol in column:
            lead += 1 if symbol == leader else -1
            if lead < 0:
                leader, lead = symbol, 1
        return [leader] if lead else [leader, column[-1]]

    def chance(period):
        product, wrong = Fraction(1, 3**period), 0
        for t in range(period, len(symbols)):
            rate = (wrong + Fraction(1, 4)) / (t - period + Fraction(33, 4))
            guesses = expected(symbols[t % period : t : period])
            product *= sum(1 - rate if guess == symbols[t] else rate / 2 for guess in guesses) / len(guesses)
            wrong += symbols[t] not in guesses
        return product

    total = sum(chance(period) * Fraction(6, 5 * period * (period + 1)) for period in range(1, 6))
    assert Cycles(3, 5).code_length(symbols) == pytest.approx(-math.log2(total))
    assert_streams_agree(lambda: Cycles(3, 5), np.array(symbols * 9), np.random.default_rng(0))


def test_a_step_in_measurements_is_found_under_a_season_and_past_missing_values():
    rng = np.random.default_rng(0)
    values = (rng.normal(size=120) + np.resize([0, 8, 3, -6, 9, -4, 1], 120)).round(2)
    values[30], values[::11] = 25, np.nan
    assert algoprob.surprise(values, "literal").changes == []
    values[80:] += 4
    result = algoprob.surprise(values := values.round(2), "literal")
    assert result.changes == [80] and result.symbols[:2] == [None, values[1]]
    assert np.flatnonzero(np.isnan(result.surprise)).tolist() == list(range(0, 120, 11))


def test_the_first_numbers_are_not_the_top_surprise():
    result = algoprob.surprise([10**12 + n + 50 * (n == 19) for n in range(20)], "statistics")
    assert result.surprise.argmax() < 3 and result.top[0] == 19


def test_no_change_is_reported_where_the_model_does_better_without():
    numbers = np.array([5, 6, 5, 4] * 10 + [50, 52, 49, 50] * 10, object)
    assert [len(changes.changes_in_numbers(numbers, np.arange(80), bits)) for bits in (400, 80)] == [1, 0]


def test_a_corpus_of_measurements_shares_its_precision():
    result, whole = (
        algoprob.surprise("2, 9", "statistics", after="1.25, 1.5"),
        algoprob.surprise("1.25, 1.5, 2, 9", "statistics"),
    )
    assert result.symbols == [2, 9] and result.surprise.tolist() == whole.surprise[2:].tolist()


def test_a_regime_gives_a_density_in_any_blocks():
    walk = np.random.default_rng(0).integers(100, size=30).cumsum()
    whole = standardised(walk.astype(object), np.arange(30))
    regime, grid = Regime(whole), np.arange(-400, 400, 0.8)
    bits = np.concatenate([regime(part) for part in np.split(whole.values, [1, 7])])
    assert bits == pytest.approx(Regime(whole)(whole.values))
    densities = [2 ** -copy.deepcopy(regime)(whole.values[-1:] + step)[0] for step in grid]
    assert sum(densities) * 0.8 == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize("deviation", [0.7, 3, 40, 3000])
@pytest.mark.parametrize("spike", [0, 0.6, 0.999])
def test_the_entropy_of_numbers_is_near_the_whole_sum(deviation, spike):
    numbers = np.arange(-30_000, 30_001)
    logs = -((numbers / deviation) ** 2) / 2 / math.log(2)
    logs -= np.logaddexp2.reduce(logs)
    forecast = algoprob.Forecast(
        {0: spike}, 1 - spike, lambda number: logs[np.clip(number + 30_000, 0, 60_000)]
    )
    chances = (1 - spike) * np.exp2(logs) + spike * (numbers == 0)
    exact = -sum(chance * math.log2(chance) for chance in chances[chances > 0])
    assert number_entropy(forecast) == pytest.approx(exact, abs=0.15)


def test_the_csv_has_a_row_a_position_and_replaces_nothing_unasked(tmp_path):
    out, words = tmp_path / "rows.csv", ["=a"] * 30 + ["b", "c"] * 15
    assert invoked(*words, "--model", "kt", "--out", out).exit_code == 0
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert rows[0] == rows[0] | {"position": "0", "symbol": "'=a", "piece": "0"}
    assert [row["piece"] for row in rows] == ["0"] * 30 + ["1"] * 30
    assert [float(row["surprise"]) for row in rows] == algoprob.surprise(words, "kt").surprise.tolist()
    assert "--overwrite" in invoked("01", "--model", "kt", "--out", out).output
    assert invoked(*words, "--model", "kt", "--out", "-").stdout == out.read_text()


@pytest.mark.parametrize(
    ("text", "corpus", "symbols"),
    [("C4", "C4 D4 E4 C4", ["C4"]), ("CD", "C D E C", ["C", "D"]), ("60", "60 62 60 62 60 62", ["60"])],
)
def test_a_lone_word_is_read_as_the_corpus_is(text, corpus, symbols):
    assert algoprob.surprise(text, "kt", after=corpus, changes=False).symbols == symbols


def test_bytes_are_shown_as_text():
    shown = str(algoprob.surprise(b"the the the thy", "ppm", changes=False))
    assert "121 'y'" in shown and "the the th" in shown
