"""Sampled programs: the estimate of M, and the model `solomonoff`."""

import math
import random
import subprocess
import sys

import numpy as np
import pytest
from closed_forms import COUNTER, CYCLES, counter_bits, cycles_bits

import algoprob
from algoprob.search.swarm import Swarm, course_of
from algoprob.verbs.complexity_result import NO_ERROR, NO_SAMPLE, ROUGH

THUE_MORSE = [number.bit_count() % 2 for number in range(200)]
BRAINPHOQUE = {"machine": "brainphoque", "max_length": 4}


def estimate(x, machine, max_length, **options):
    return algoprob.complexity(x, machine, alphabet="01", max_length=max_length, threads=1, **options)


def sampled(options="", machine="echo", size=2, **searching):
    return algoprob.make_model(f"solomonoff:samples=512{options}", size, machine=machine, **searching)


@pytest.mark.parametrize(("machine", "truth"), [(CYCLES, cycles_bits), (COUNTER, counter_bits)])
def test_error_bars_cover_a_closed_form_as_often_as_they_claim(machine, truth):
    rng, misses = random.Random(0), []
    for seed in range(100):
        x = ("".join(rng.choices("01", k=rng.randint(3, 6))) * 4)[:12]
        result = estimate(x, machine, 7, samples=2048, seed=seed)
        low, high = result.prior_bits
        assert low <= result.prior_estimate_bits <= (high or math.inf)
        misses.append((result.prior_estimate_bits - truth(x)) / result.prior_estimate_error)
    assert 0.55 < np.mean(np.abs(misses) <= 1) < 0.9 and np.mean(np.abs(misses) <= 2) > 0.87
    assert abs(np.mean(misses)) < 0.4


@pytest.mark.parametrize(
    "machine", ["echo", "relay", "tape", "turing", "brainfuck", "brainphoque", "default"]
)
def test_it_estimates_what_a_search_with_no_length_budget_finds(machine):
    """So few steps leave every program short enough to be searched."""
    whole = estimate("01", machine, 60, max_steps=3, samples=0)
    result = estimate("01", machine, 3, max_steps=3, samples=1 << 16)
    assert 0 < result.prior_estimate_error < 0.1
    assert result.prior_estimate_bits == pytest.approx(
        whole.prior_bits.high, abs=4 * result.prior_estimate_error
    )


def test_samples_read_what_is_given():
    alone, helped = (estimate("11", "brainfuck", 3, max_steps=4, given=given) for given in ("00", "11"))
    whole = estimate("11", "brainfuck", 80, max_steps=4, given="11").prior_bits.high
    assert helped.prior_estimate_bits == pytest.approx(whole, abs=4 * helped.prior_estimate_error)
    assert alone.prior_estimate_bits > whole + 4 * alone.prior_estimate_error


def test_even_a_tiny_swarm_is_unbiased_though_it_is_thinned(monkeypatch):
    monkeypatch.setattr("algoprob.search.swarm.FIRST_THINNING", 2)
    course, x, weights = course_of(algoprob.load_machine(CYCLES), 2), "010101", []
    for key in range(600):
        (swarm := Swarm(course, 24, key)).recall(np.array([*map(int, x)], np.int32))
        weights.append(swarm.weight * 2 ** cycles_bits(x))
    assert swarm.samples < 24
    assert np.mean(weights) == pytest.approx(1, abs=4 * np.std(weights) / len(weights) ** 0.5)


def test_the_estimate_depends_on_the_seed_and_not_on_the_threads():
    one, two, other = (
        algoprob.complexity("0110101", max_length=14, threads=threads, seed=seed)
        for threads, seed in [(1, 5), (2, 5), (1, 6)]
    )
    assert one == two and one.prior_estimate_bits != other.prior_estimate_bits


def test_dropped_survivors_are_sampled_too():
    result = estimate("0" * 1100, CYCLES, 20, max_survivors=1, samples=1 << 14)
    truth = cycles_bits("0" * 40)  # longer prefixes add nothing that a float shows
    assert result.prior_bits.high > truth + 0.3
    assert result.prior_estimate_bits == pytest.approx(truth, abs=4 * result.prior_estimate_error)


def test_it_says_when_few_or_no_samples_survive():
    coin = "".join(random.Random(0).choices("01", k=300))  # spelled out, it takes over 512 bits
    nothing = estimate(coin, CYCLES, 8)
    assert (nothing.prior_estimate_bits, nothing.prior_estimate_error) == (None, None)
    assert NO_SAMPLE in str(nothing)

    literal = estimate(coin * 3, "default", 8, samples=64)
    assert (literal.prior_estimate_bits, literal.prior_estimate_error) == (literal.prior_bits.high, None)
    assert NO_ERROR in str(literal)

    found = estimate("0" * 30, CYCLES, 40)
    assert found.prior_estimate_survivors == 0 < found.prior_estimate_error and ROUGH in str(found)
    assert ROUGH not in str(estimate("0110", "echo", 8))


def test_a_formula_is_exact_and_a_finder_has_no_estimate():
    assert estimate("0110", "echo", 8, samples=0).prior_estimate_bits is None
    assert str(estimate("0110", "literal", 8).figures["prior_estimate_bits"]) == "4 (exact)"
    assert algoprob.complexity("1,2,3", "recurrence", settings={"formulas": 50}).prior_estimate_bits is None


@pytest.mark.parametrize("option", [{"samples": -1}, {"samples": 0.5}, {"seed": -1}, {"seed": 1 << 63}])
def test_bad_options_are_named(option):
    [(name, value)] = option.items()
    with pytest.raises(algoprob.InputError, match=name):
        estimate("01", "echo", 4, **option)
    with pytest.raises(algoprob.InputError, match=name):
        algoprob.make_model(f"solomonoff:{name}={value}", 2)


def test_the_model_predicts_past_the_length_budget():
    x = "0110101101011010110"
    model = algoprob.make_model("solomonoff", 2, machine=CYCLES, max_length=4)
    assert -model.observe([*map(int, x)]).logs().sum() == pytest.approx(cycles_bits(x), abs=0.2)
    assert model.extend(5) == [1, 0, 1, 1, 0]


@pytest.mark.parametrize("machine", ["echo", "tape", "brainphoque"])
def test_any_cut_gives_the_same_through_deaths_and_thinnings(machine, monkeypatch):
    monkeypatch.setattr("algoprob.search.swarm.FIRST_THINNING", 32)
    symbols = np.array([0] * 25 + [1] + [0] * 14 + THUE_MORSE[:40])
    whole, stream, rows = sampled(machine=machine), sampled(machine=machine), []
    expected = whole.observe(symbols, table=True).table
    assert any(death.recovered for death in whole.members[machine].deaths)
    for symbol in symbols:
        rows.append(stream.conditional())
        stream.update(symbol)
    np.testing.assert_allclose(rows, expected, rtol=1e-12)

    rng = np.random.default_rng(0)
    for _ in range(3):
        model, tables = sampled(machine=machine), []
        for block in np.split(symbols, np.sort(rng.integers(0, len(symbols), 6))):
            tables.append(model.observe(block, table=True).table)
            model = model.copy()
            if rng.random() < 0.5:
                model.conditional()
        np.testing.assert_allclose(np.concatenate(tables), expected, rtol=1e-12)
    assert not np.allclose(sampled(",seed=1", machine).observe(symbols, table=True).table, expected)


def test_a_death_is_told_and_costs_finitely_many_bits(caplog):
    model = sampled(machine=CYCLES)
    assert model.code_length(([0] * 30 + [1]) * 3) < 100 and model.extend(31) == [0] * 30 + [1]
    assert "symbol 31. New samples got past it" in caplog.messages[0]

    caplog.clear()
    mute = {"family": "brainfuck", "instructions": ".>"}  # it prints only zeros
    result = algoprob.predict("00100", model="solomonoff", machine=mute, max_length=6)
    assert math.isfinite(result.bits) and not result.continuation
    assert len(caplog.messages) == 1 and "symbol 3. Nor did new samples" in caplog.messages[0]

    caplog.clear()
    assert algoprob.distributions(["000", "001"], model="solomonoff", machine=mute).all()
    assert len(caplog.messages) == 1 and "except at [1, 2]" in caplog.messages[0]

    caplog.clear()
    algoprob.decide("0000", model="solomonoff", machine=mute, delay=2)  # it tries ones, which never come
    assert not caplog.messages


def test_ppm_takes_over_when_no_program_is_left():
    mute, symbols = {"family": "brainfuck", "instructions": ".>"}, [0, 0, 1, 0, 1, 0, 1]
    expected = algoprob.make_model("ppm", 2).observe(symbols, table=True).table
    whole, stream = sampled(machine=mute), sampled(machine=mute)
    assert whole.observe(symbols, table=True).table[3:] == pytest.approx(expected[3:])
    for position, symbol in enumerate(symbols):
        assert (stream.distribution() == pytest.approx(expected[position])) == (position >= 3)
        stream.update(symbol)


def test_the_last_look_finds_the_program_that_the_samples_missed():
    options = {"alphabet": "01", "machine": "echo", "max_length": 26}
    result = algoprob.predict(THUE_MORSE[:64], 64, "solomonoff:samples=8", **options)
    assert result.bits > 50 and result.explanation.bits == 24
    assert result.continuation == [*map(str, THUE_MORSE[64:128])]


def test_it_beats_ppm_on_the_machines_own_samples_on_any_threads():
    batch = algoprob.sample(40, length=256, seed=3, machine="brainphoque", alphabet_size=17).whole()
    one, two, ppm = (
        algoprob.distributions(batch, model=model, threads=threads, **BRAINPHOQUE)
        for model, threads in [("solomonoff:samples=4096", 1), ("solomonoff:samples=4096", 2), ("ppm", 1)]
    )
    ours, theirs = (
        -np.log2(np.take_along_axis(table, batch.outputs[..., None], 2)[batch.mask]).sum()
        for table in (one, ppm)
    )
    assert (one == two).all() and ours < 0.75 * theirs


def test_universal_loads_no_samples():
    script = "import sys, algoprob; algoprob.make_model('universal', 2); print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True).stdout.split()
    assert "algoprob.models.universal" in modules and "algoprob.search.swarm" not in modules


def test_a_mixture_that_holds_samples_tests_randomness_with_an_estimate():
    def kind(model):
        own = algoprob.make_model(model, 2, machine="echo", max_length=12)
        return algoprob.deficiency("01" * 8, model=algoprob.Mixture([own, algoprob.KT(2)])).kind

    assert (kind("solomonoff:samples=64"), kind("solomonoff:samples=0")) == ("estimate", "lower bound")
