import math
import random

import naive_machines as naive
import numpy as np
import pytest

import algoprob
from algoprob.verbs.predict import NO_FORMULA, NO_PROGRAM

THUE_MORSE = [number.bit_count() % 2 for number in range(140)]
SEQUENCES = {
    "thue-morse": THUE_MORSE,
    "constant": [0] * 140,
    "late change": [0, 1] * 35 + [1] * 70,
    "coin": random.Random(0).choices([0, 1], k=140),
    "ternary": [0, 2, 1] * 47,
}


def model(name, symbols, machine="default", max_length=25):
    search = algoprob.Search(algoprob.load_machine(machine, max_length=max_length))
    return algoprob.make_model(name, max(2, max(symbols) + 1), search=search)


def stream(predictor, symbols):
    rows = []
    for symbol in symbols:
        rows.append(predictor.conditional())
        predictor.update(symbol)
    return np.array(rows)


def assert_batch_is_stream(make, symbols, cuts):
    rows = stream(make(), symbols)
    seen = rows[np.arange(len(symbols)), symbols]
    for table in (False, True):
        for blocks in ([symbols], np.split(np.array(symbols), cuts)):
            predictor = make()
            scores = [predictor.observe(block, table) for block in blocks]
            assert np.concatenate([one.seen for one in scores]) == pytest.approx(seen, rel=1e-9, abs=0)
            assert np.concatenate([one.total for one in scores]) == pytest.approx(rows.sum(axis=1), rel=1e-9)
            if table:
                assert np.concatenate([one.table for one in scores]) == pytest.approx(rows, rel=1e-9, abs=0)


@pytest.mark.parametrize("name", SEQUENCES)
def test_batch_is_stream(name):
    symbols = SEQUENCES[name]
    assert_batch_is_stream(
        lambda: model("universal", symbols, max_length=25 if name == "thue-morse" else 19),
        symbols,
        [0, 1, 63, 64, 65, 129],
    )


@pytest.mark.parametrize("name", ["constant", "late change"])
def test_batch_is_stream_when_survivors_are_dropped(name, monkeypatch):
    monkeypatch.setattr("algoprob.search.predictor.most_survivors", lambda position: 400 // position)
    symbols = SEQUENCES[name]
    assert_batch_is_stream(lambda: model("solomonoff:samples=0", symbols, "echo", 20), symbols, [30, 64, 100])


def test_batch_is_stream_for_the_speed_prior():
    symbols = [0, 1] * 35
    assert_batch_is_stream(lambda: model("speed:phases=18", symbols, "echo", 12), symbols, [5, 64])


@pytest.mark.parametrize("name", SEQUENCES)
def test_prediction_ignores_later_symbols(name):
    symbols = SEQUENCES[name]
    whole = model("universal", symbols).observe(symbols, True).table
    for cut in (0, 9, 63, 64, 127, 128):
        changed = symbols[:cut] + [int(not symbol) for symbol in symbols[cut:]]
        table = model("universal", symbols).observe(changed, True).table
        assert table[: cut + 1] == pytest.approx(whole[: cut + 1], rel=1e-9, abs=0)


@pytest.mark.parametrize("name", ["universal", "solomonoff", "ctw", "ppm"])
def test_bits_are_the_sum_of_the_predictions(name):
    text = "0010010011"
    results = [algoprob.predict(text[:end], 0, name, alphabet="01", max_length=20) for end in range(11)]
    losses = [-math.log2(result.probabilities[symbol]) for result, symbol in zip(results, text, strict=False)]
    assert [result.bits for result in results] == pytest.approx(np.cumsum([0, *losses]))


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(8)])
def test_solomonoff_normalises_the_oracles_masses(name):
    rng = random.Random(name)
    fields = naive.shipped(name) if isinstance(name, str) else naive.random_variant(rng)
    *target, _ = naive.likely_output(rng, fields, 3, 4, 12)
    masses = [naive.mass(naive.printing(fields, 3, [*target, symbol], 12)) for symbol in range(3)]
    result = algoprob.predict(
        target, 1, "solomonoff:samples=0", alphabet="012", machine=fields, max_length=12
    )
    assert list(result.probabilities.values()) == pytest.approx([mass / sum(masses) for mass in masses])


def test_solomonoff_bits_are_the_normalised_prior():
    prior = algoprob.complexity("011010", max_length=24).normalised_prior_bits
    assert algoprob.predict("011010", 0, "solomonoff:samples=0", max_length=24).bits == pytest.approx(prior)


@pytest.mark.parametrize("name", SEQUENCES)
def test_universal_is_at_most_three_bits_behind_ctw(name):
    symbols = SEQUENCES[name]
    universal, ctw = (model(one, symbols).observe(symbols).losses(3).cumsum() for one in ("universal", "ctw"))
    assert (universal <= ctw + 3).all()


def test_threads_change_nothing():
    one, two = (algoprob.predict(THUE_MORSE[:70], 2, machine="echo", threads=threads) for threads in (1, 2))
    assert one == two


def test_continuation_is_greedy_and_the_explanation_reruns(recurrence_formulas):
    result = algoprob.predict(THUE_MORSE[:64], 40, alphabet="01", max_length=28)
    assert result.continuation == list(map(str, THUE_MORSE[64:104]))
    assert max(result.posterior, key=result.posterior.get) == "echo"
    for form in (result.explanation.text, result.explanation.code):
        assert algoprob.run(form, length=140).output == list(map(str, THUE_MORSE))


def test_long_sequence(recurrence_formulas):
    symbols = [number.bit_count() % 2 for number in range(2200)]
    result = algoprob.predict(symbols[:2100], 100, alphabet="01", max_length=28)
    assert result.continuation == list(map(str, symbols[2100:]))
    assert result.bits <= 1 + result.explanation.bits


@pytest.mark.parametrize(("alphabet", "note"), [(None, NO_FORMULA), ("01", NO_PROGRAM)])
def test_coin_flips_have_no_explanation(alphabet, note):
    result = algoprob.predict(SEQUENCES["coin"], alphabet=alphabet, max_length=25)
    assert (result.explanation, result.note, result.shorter_than_data) == (None, note, False)
    assert result.probabilities["0"] == pytest.approx(0.5, abs=0.1)


def test_solomonoff_says_when_no_program_fits():
    result = algoprob.predict(SEQUENCES["coin"], 3, "solomonoff:samples=0", machine="echo", max_length=20)
    assert "No program" in result.note
    assert result.probabilities == {"0": 0.5, "1": 0.5}
    assert (result.continuation, result.explanation, result.posterior) == ([], None, {"echo": 0})
    assert result.stopped.startswith("Stopped after 0 of 3")
    assert result.bits is None or math.isfinite(result.bits)


def test_empty_sequence_gives_the_prior():
    result = algoprob.predict("", 2, max_length=20)
    assert (result.bits, result.explanation, result.note) == (0, None, "")
    assert result.probabilities == pytest.approx({"0": 0.5, "1": 0.5})


def test_classics_are_continued(shared):
    bits = 0
    for line in (shared / "data" / "classics.txt").read_text().splitlines():
        name, symbols = line.split()
        result = algoprob.predict(symbols[:256], 64)
        assert "".join(result.continuation) == symbols[256:320], name
        bits += result.bits
    assert bits <= 330
