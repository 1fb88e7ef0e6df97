"""Long input: scored in blocks and on threads, with progress, or else refused at once."""

import tracemalloc

import numpy as np
import pytest

import algoprob
from algoprob import InputError, Search, load_machine, make_model
from algoprob.core import memory
from algoprob.core.workers import looked_on_by
from algoprob.formulas import rules
from algoprob.formulas.operators import N
from algoprob.models.universal import recurrence_machine

QUICK = load_machine("default", max_length=16)


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr("algoprob.core.predictor.LONG_INPUT", 100)
    monkeypatch.setattr("algoprob.models.discovering.PIECE", 37)


def noisy(length):
    return np.resize([0, 0, 1], length) ^ (np.random.default_rng(0).random(length) < 0.03)


@pytest.mark.parametrize("threads", [1, 2])
def test_blocks_and_threads_change_no_prediction(threads, request):
    symbols = noisy(1050)
    whole, model = (make_model("universal", 2, machine=QUICK, threads=threads) for _ in range(2))
    bits = whole.observe(symbols).losses(2).sum()
    request.getfixturevalue("short_blocks")
    assert model.code_length(symbols) == pytest.approx(bits, rel=1e-12)
    assert model.posterior() == pytest.approx(whole.posterior())
    assert model.conditional() == pytest.approx(whole.conditional())


def test_each_block_shows_progress(short_blocks):
    shares = []
    with looked_on_by(shares.append):
        make_model("ppm", 2).code_length(noisy(400))
    assert shares == [0.25, 0.5, 0.75, 1]


@pytest.mark.parametrize(
    "model", ["universal", "ctw", "ppm", "ctw-bytes:depth=30", "context-mixing", "markov:order=30"]
)
def test_input_that_would_not_fit_is_refused_before_any_is_scored(model, monkeypatch):
    monkeypatch.setattr(memory, "UNCHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "free_bytes", lambda: 5_000_000)
    with pytest.raises(InputError, match=r"scoring 200,000 symbols would need about [\d.]+ GB"):
        algoprob.predict(noisy(200_000).tolist(), model=model, alphabet=[0, 1], machine=QUICK)


def test_bounds_are_refused_if_they_would_not_fit_and_take_about_what_was_foreseen(monkeypatch):
    symbols = noisy(200_000).astype(int)
    algoprob.complexity(symbols[:2000], QUICK, samples=0)
    tracemalloc.start()
    algoprob.complexity(symbols, QUICK, samples=0)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    monkeypatch.setattr(memory, "UNCHECKED_BYTES", 0)
    monkeypatch.setattr(memory, "free_bytes", lambda: 1.5 * peak)
    assert algoprob.complexity(symbols, QUICK, samples=0).km_bits > 100_000
    with pytest.raises(InputError, match="bounding 200,000 symbols would need"):
        algoprob.complexity(symbols, QUICK, samples=0, history=True)
    monkeypatch.setattr(memory, "free_bytes", lambda: 0.8 * peak)
    with pytest.raises(InputError, match="bounding 200,000 symbols would need"):
        algoprob.complexity(symbols, QUICK, samples=0)


def test_a_container_bounds_the_free_memory(monkeypatch, tmp_path):
    monkeypatch.setattr(memory, "CONTAINER_LIMIT", limit := tmp_path / "memory.max")
    limit.write_text("max\n")
    assert memory.free_bytes() > 1000
    limit.write_text("1000\n")
    assert memory.free_bytes() < 1000


@pytest.mark.parametrize(("name", "size"), [("ctw", 2), ("ctw", 256), ("ppm", 4), ("ppm", 256)])
def test_a_long_repeat_takes_about_the_memory_that_was_foreseen(name, size):
    symbols = np.tile(np.random.default_rng(0).integers(size, size=50_000), 2)
    make_model(name, size).observe(symbols[:9])
    model = make_model(name, size)
    tracemalloc.start()
    model.reserve(len(symbols))
    model.observe(symbols)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 1.6 * model._bytes_for(len(symbols)) < 400 * len(symbols)


@pytest.mark.parametrize("formula", [("back", 3), ("mod", N, ("number", 3)), ("sum", 1, ("back", 2))])
@pytest.mark.parametrize("typos", [[], [5], [40, 150], [199]])
def test_a_formula_that_is_run_in_pieces_gives_the_same_rules(formula, typos, monkeypatch):
    terms, grammar = np.arange(200, dtype=object) % 3, recurrence_machine(QUICK).grammar
    terms[typos] = (terms[typos] + 1) % 3

    def fitted():
        found = rules.fitted(grammar, formula, terms, 3)
        return [(rule, reads.tolist(), rule.literals(terms, 3)) for rule, reads in found]

    whole = fitted()
    monkeypatch.setattr(rules, "FIRST_PIECE", 4)
    monkeypatch.setattr(rules, "LONG_PIECE", 16)
    assert fitted() == whole


def test_a_rule_that_fails_on_settled_input_brings_a_look_at_once(monkeypatch):
    monkeypatch.setattr("algoprob.formulas.predictor.SETTLED_LENGTH", 128)
    model = make_model("universal", 2, search=Search(QUICK))
    finder, looks = model._finders["recurrence"], []
    found = finder._found
    monkeypatch.setattr(
        finder, "_found", lambda symbols, *rest: looks.append(len(symbols)) or found(symbols, *rest)
    )
    model.observe([0, 0, 1] * 200 + [1] * 10)
    assert looks[:-1] == [16, 32, 64, 128]
    assert 600 < looks[-1] <= 610
