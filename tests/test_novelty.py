"""Symbols that have not come yet."""

import random

import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli.main import main


@pytest.mark.parametrize(
    ("source", "options", "is_open"),
    [
        ("A,B,C", {}, True),
        ("aaa", {}, True),
        ([3, 5, 9], {}, True),
        ("ABC", {"alphabet": "ABCD"}, False),
        ("01", {}, False),
        ([1, 1], {}, False),
        (b"abc", {}, False),
        (">one\nACGT\n", {}, False),
        (">one\nACGTN\n", {}, False),
        ([0.5, 1.5, 2.5], {"bins": 3}, False),
    ],
)
def test_only_an_inferred_alphabet_is_open(source, options, is_open):
    assert algoprob.read_sequence(source, **options).open_alphabet == is_open


@pytest.mark.parametrize("model", ["universal", "kt"])
@pytest.mark.parametrize(
    ("text", "chance"), [("ABCDEFG", 3 / 4), ("AABBCCDDEE", 2 / 6), ("ab" * 9 + "cb", 1 / 11)]
)
def test_other_gets_the_rate_of_new_symbols_and_the_model_the_rest(text, chance, model):
    result = algoprob.predict(text, 0, model, max_length=14)
    closed = algoprob.predict(text, 0, model, max_length=14, alphabet=result.alphabet)
    rest = {symbol: own * (1 - chance) for symbol, own in closed.probabilities.items()}
    assert result.probabilities == pytest.approx(rest | {"other": chance})
    assert (result.other, closed.other, result.bits) == ("other", None, closed.bits)


@pytest.mark.parametrize("text", ["0001", "HTTHHTHT", "rain sun sun rain sun", "x" + "ab" * 9, "abcabc"])
def test_symbols_that_have_stopped_arriving_leave_the_prediction_alone(text):
    result = algoprob.predict(text, model="ppm")
    closed = algoprob.predict(text, model="ppm", alphabet=result.alphabet)
    assert (result.probabilities, result.continuation) == (closed.probabilities, closed.continuation)
    assert (result.other, result.stopped) == (None, "")


@pytest.mark.parametrize("rate", [0.05, 0.5])
def test_a_steady_rate_is_recovered(rate):
    rng = random.Random(0)
    words = [f"w{n}" if rng.random() < rate else "old" for n in range(4000)]
    assert algoprob.predict(words, 0, "kt").probabilities["other"] == pytest.approx(rate, rel=0.2)


@pytest.mark.parametrize(
    ("text", "key"), [("other,a,b,c", "another"), ("other,another,b,c", "yet another"), ("other", "another")]
)
def test_a_symbol_called_other_keeps_its_own_probability(text, key):
    result = algoprob.predict(text.split(","), model="kt")
    assert result.other == key
    assert result.probabilities["other"] > 0 < result.probabilities[key]
    assert sum(result.probabilities.values()) == pytest.approx(1)


def test_the_continuation_ends_where_a_new_symbol_is_likeliest():
    result = algoprob.predict("ABCDEFG", max_length=14)
    assert result.continuation == ["other"]
    assert "a new symbol is likeliest" in result.stopped
    assert algoprob.predict([3, 1, 4, 5], model="ppm").continuation == ["other"]


def test_losses_close_the_alphabet():
    result = algoprob.predict("aab", model="kt", loss={"act": {"a": 0, "b": 1}})
    assert result.probabilities == {"a": 2.5 / 4, "b": 1.5 / 4}


def test_the_command_shows_other_among_many_symbols():
    def lines(text):
        return CliRunner().invoke(main, ["predict", text, "--model", "kt"]).stdout.splitlines()

    assert lines("abcdefghijklmn")[1] == "Next          other  0.8750  (a symbol not seen yet)"
    assert lines("abcdefghijklm" * 3 + "z")[12].split()[:2] == ["other", f"{1 / 21:.4f}"]
