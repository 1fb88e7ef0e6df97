"""Hutter's bounds on random classes, weights and losses; and that a broken mixture breaks them."""

import math
import re
from functools import cache

import numpy as np
import pytest

import algoprob
from algoprob import Mixture, make_model, theorems
from algoprob.core.predictor import Predictor, Scores
from algoprob.models.categorical import Categorical
from algoprob.models.finite_state import random_finite_state
from algoprob.verbs.experiments import adversaries, individual, learning

SIZES = [2, 3, 4, 5]
ALL_COUNTS = {2: 60, 3: 12, 4: 7, 5: 5}  # lengths at which exact sums are quick
ALL_SEQUENCES = {2: 7, 3: 5, 4: 4, 5: 3}
LEARNING = ["convergence", "errors", "loss", "time-to-win"]


class Stubborn(Mixture):
    """Never updates its posterior."""

    def _observe(self, symbols, table):
        scores = [member.observe(symbols, table=True) for member in self.members.values()]
        parts = list(zip(*scores, strict=True))[:3]
        return Scores(*(np.tensordot(np.exp2(self.log_prior), own, 1) for own in parts))


class Inflated(Mixture):
    """Is no semimeasure: its probabilities add up to 2."""

    def _observe(self, symbols, table):
        scores = super()._observe(symbols, True)
        return Scores(*(2 * part for part in scores[:3]))


class Cycle(Predictor):
    """Is sure that `pattern` repeats."""

    def __init__(self, size, pattern):
        super().__init__(size)
        self.pattern = list(pattern)

    def conditional(self):
        return np.eye(self.alphabet_size)[self.pattern[0]]

    def update(self, symbol):
        self.pattern.append(self.pattern.pop(0))


def random_class(size, seed, family):
    rng = np.random.default_rng([size, seed])
    make, n = {
        "independent": (lambda: Categorical(size, rng.dirichlet([0.5] * size)), ALL_COUNTS[size]),
        "finite-state": (lambda: random_finite_state(size, 2, int(rng.integers(999))), ALL_SEQUENCES[size]),
        "deterministic": (lambda: Cycle(size, rng.integers(size, size=3)), ALL_SEQUENCES[size]),
    }[family]
    source, *rivals = (make() for _ in range(rng.integers(2, 6)))
    weights = rng.dirichlet([1] * (len(rivals) + 1)) * rng.choice([1, 0.7])
    return {"source": source, "rivals": rivals, "weights": weights, "alphabet_size": size, "n": n}, rng


def run(name, size, seed, family="independent", **changes):
    parameters, rng = random_class(size, seed, family)
    if name == "loss":
        parameters["losses"] = rng.normal(size=(rng.integers(2, 5), size)) * 3 + rng.normal() * 10
    if name == "time-to-win":
        # Guessing right pays 1 and wrong costs less than 1 / (size - 1), so μ can always win.
        parameters["profits"] = np.where(np.eye(size), 1, -rng.uniform(0.9, 0.99, (size, size)) / (size - 1))
    return algoprob.experiment(name, **parameters | changes)


def row(result, name):
    return next(own for own in result.rows if own.measured.name.startswith(name))


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("family", ["independent", "finite-state", "deterministic"])
@pytest.mark.parametrize("name", LEARNING)
def test_bounds_hold_exactly(name, family, size):
    for seed in range(3):
        result = run(name, size, seed, family)
        assert result.holds and result.method.startswith("exact"), result


@pytest.mark.parametrize("size", SIZES)
def test_time_to_win_holds_past_its_bound(size):
    for seed in range(2):
        rng = np.random.default_rng([size, seed])
        favourites = rng.permutation(size)
        source, *rivals = (Categorical(size, 0.1 / size + 0.9 * np.eye(size)[own]) for own in favourites)
        weights, profits = rng.dirichlet([3] * size), 2 * np.eye(size) - 1
        result = algoprob.experiment(
            "time-to-win",
            source=source,
            rivals=rivals,
            weights=weights,
            profits=profits,
            alphabet_size=size,
            n=150,
            samples=30,
        )
        assert result.holds and row(result, "last bet").bound.number < 150


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("name", "quantity"),
    [("convergence", "H_n"), ("errors", "H_n"), ("loss", "H_n"), ("time-to-win", "last bet")],
)
def test_a_mixture_that_never_learns_fails(name, quantity, size, monkeypatch):
    source, rival = (Categorical(size, 0.1 / size + 0.9 * np.eye(size)[own]) for own in (0, 1))
    parameters = {"source": source, "rivals": [rival], "weights": [0.3, 0.7], "n": 200, "samples": 30}
    if name == "time-to-win":
        parameters["profits"] = 2 * np.eye(size) - 1
    assert run(name, size, 0, **parameters).holds
    monkeypatch.setattr(learning, "Mixture", Stubborn)
    assert row(run(name, size, 0, **parameters), quantity).holds is False


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize(
    ("name", "quantity"),
    [
        ("convergence", "squared"),
        ("convergence", "Hellinger"),
        ("errors", "E_ξ - E_μ"),
        ("loss", "L_ξ - L_μ"),
    ],
)
def test_a_mixture_with_too_much_mass_fails(name, quantity, size, monkeypatch):
    """The bounds in terms of H_n hold for any semimeasure, so only this kind of fault can break them."""
    monkeypatch.setattr(learning, "Mixture", Inflated)
    assert any(row(run(name, size, seed), quantity).holds is False for seed in range(10))


@pytest.mark.parametrize("size", SIZES)
def test_errors_on_a_deterministic_source_are_finite_only_with_learning(size, monkeypatch):
    sources = {"source": Cycle(size, [0]), "rivals": [Cycle(size, [1])], "weights": [0.49, 0.51]}
    last = run("errors", size, 0, "deterministic", **sources).rows[-1]
    assert (last.measured.number, last.holds) == (1, True)
    assert last.bound.number == pytest.approx(2 * math.log(1 / 0.49))
    monkeypatch.setattr(learning, "Mixture", Stubborn)
    assert run("errors", size, 0, "deterministic", **sources).rows[-1].holds is False


def test_some_classes_force_log2_errors():
    forced = algoprob.experiment("worst-case", bits=6).panels[0].curves[0]
    assert forced.y.tolist() == np.log2(forced.x).tolist() == [1, 2, 3, 4, 5, 6]


@pytest.mark.parametrize("size", SIZES)
def test_km_bounds_the_squared_misses_only_of_a_true_prior(size, monkeypatch):
    pattern = "".join(map(str, np.random.default_rng(size).permutation(size)))
    machine = algoprob.load_machine("echo", max_length=26)
    assert algoprob.experiment("km", sequences=pattern * 30, machine=machine).holds
    broken = Stubborn([Cycle(size, map(int, pattern)), Categorical(size)], [0.01, 0.99])
    monkeypatch.setattr(individual, "make_model", lambda *_, **__: broken)
    assert not algoprob.experiment("km", sequences=pattern * 30, machine=machine).holds


def test_off_the_sequence_the_ratio_grows_like_t():
    result = algoprob.experiment("off-sequence")
    for own, published in zip(result.rows, (0.45094, 0.35819), strict=False):
        assert round(own.measured.number, 5) == round(own.bound.number, 5) == published
    for own in result.rows:
        assert own.holds or own.measured.number == pytest.approx(own.bound.number, rel=1e-4)


@cache
def gap(high):
    return algoprob.experiment("gap", low="1/4", high=high, n=2000)


def test_a_gap_keeps_the_mixture_wavering():
    assert gap("3/4").holds and gap("1/2").holds
    assert [row(gap("3/4"), "gap: ξ of the last symbol but one").measured.number] == pytest.approx([1 / 2])
    assert gap("3/4").rows[4].measured.number == pytest.approx(3 / 8)
    seen = make_model("bernoulli-class:p=1/4+3/4", 2).observe([0, 1] * 50).seen
    assert seen == pytest.approx([1 / 2, 3 / 8] * 50)
    frequency = row(gap("1/2"), "gap: frequency")
    assert round(frequency.bound.number, 5) == 0.36907
    assert abs(frequency.measured.number - frequency.bound.number) < 1 / 2000


def test_a_dense_class_converges_on_a_random_sequence_and_rejects_the_gaps():
    result = gap("1/2")
    assert row(result, "dense: ξ(1)").measured.number == pytest.approx(1 / 4, abs=0.005)
    assert row(result, "dense: largest deficiency").measured.number < 1
    assert row(result, "dense: deficiency of that").measured.number > 50


@pytest.mark.parametrize("name", ["gap", "off-sequence"])
def test_single_sequence_bounds_fail_with_a_broken_mixture(name, monkeypatch):
    lopsided = lambda members, weights=None: Inflated(members, [0.999, 0.001])  # noqa: E731
    monkeypatch.setattr(individual, "Mixture", lopsided)
    assert not algoprob.experiment(name, n=200).holds


@pytest.mark.parametrize("size", SIZES)
@pytest.mark.parametrize("model", ["ctw", "ppm", "kt", "markov:order=2", "uniform"])
def test_the_adversary_costs_any_predictor_a_full_symbol(model, size):
    result = algoprob.experiment("adversary", model=model, alphabet_size=size, n=40)
    symbols, _ = adversaries.oppose(make_model(model, size), 40)
    bits = make_model(model, size).code_length(symbols)
    assert result.holds and result.rows[0].measured.number == pytest.approx(bits)
    assert bits >= 40 * math.log2(size) - 1e-9


def test_the_papers_arg_max_would_defeat_nobody():
    assert make_model("kt", 2).code_length(make_model("kt", 2).extend(40)) < 40


@pytest.mark.parametrize("seed", range(3))
def test_the_discrete_adversary_picks_the_least_likely_integer(seed):
    p = np.random.default_rng(seed).uniform(0.1, 0.9)
    result = algoprob.experiment("discrete-adversary", model=Categorical(2, [1 - p, p]), blocks=7)
    assert result.holds and result.rows[-1].measured.number == pytest.approx(1 - 1 / 8)
    for n, own in enumerate(result.rows[:-1], 1):
        least = (1 - p) ** (n - 1) * p * min(p, 1 - p) ** (n - 1)
        assert own.measured.number == pytest.approx(least * n * (n + 1))
        assert own.bound.number == pytest.approx(n * (n + 1) / 2 ** (n - 1))


def test_all_49_cells_match_the_paper(shared):
    paper = (shared / "papers/hutter-2005-universal-priors.tex").read_text()
    table = paper.partition(r"\begin{tabular}")[2].partition(r"\end{tabular}")[0]
    cells = [f"{answer} ({case})" for answer, case in re.findall(r"(yes|no)}?\$\^{(?:\\bf )?(\w+)}", table)]
    assert len(cells) == 49
    assert sum(algoprob.experiment("dominance").grid.cells(), []) == cells


def test_an_infinite_entropy_bounds_nothing():
    assert theorems.error_bound([0, 3], math.inf).tolist() == [math.inf, math.inf]
