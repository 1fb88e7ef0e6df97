"""The default mixture: its promise, the budget that follows the evidence, and its stream."""

import math
import random

import naive_machines as naive
import numpy as np
import pytest

import algoprob
from algoprob import Categorical, Mixture, Search, load_machine, make_model
from algoprob.core.finder import Finder
from algoprob.core.predictor import Found, Predictor
from algoprob.core.running_ahead import Guesser, RunningAhead
from algoprob.models import continuing
from algoprob.models.discovering import DiscoveringMixture
from algoprob.models.forecasts import forecasts

QUICK = Search(load_machine("default", max_length=24))
STATED_BITS = {"ctw": 3, "ppm": 4, "ptw": 7, "finite-state-mixture": 7, "uniform": 6}
THUE_MORSE = [n.bit_count() % 2 for n in range(1000)]


def register(rng, length, order):
    """The output of a random shift register."""
    taps = [order, *rng.sample(range(1, order), rng.choice([0, 1, 3]))]
    bits = [1, *rng.choices([0, 1], k=order - 1)]
    while len(bits) < length:
        bits.append(sum(bits[-tap] for tap in taps) % 2)
    return bits


def running_bits(name, symbols):
    return make_model(name, 2, search=QUICK).observe(symbols).losses(2).cumsum()


@pytest.mark.parametrize("seed", range(12))
def test_universal_keeps_its_stated_bits_when_a_pattern_breaks_as_it_is_found(seed):
    rng = random.Random(seed)
    look = rng.choice([32, 64, 128, 256])
    symbols = register(rng, look + rng.randrange(3) + 1, rng.randrange(5, look // 4))
    symbols[-1] ^= 1
    symbols += rng.choice([rng.choices([0, 1], k=look), symbols * 2, [0] * look])
    own = running_bits("universal", symbols)
    for name, bits in STATED_BITS.items():
        assert (own <= running_bits(name, symbols) + bits).all(), name


class Oracle(Finder):
    """Claims at each look to have foreseen the past, and then expects only zeros."""

    def look(self, look):
        return Found(Categorical(2, [1, 0]), 0.0)


def test_failed_discoveries_cost_one_bit_in_all_and_leave_room_for_the_next():
    model = DiscoveringMixture(2, {"fair": (Categorical(2), 1), "oracle": (Oracle(), 20)})
    bits = model.observe([1] * 256).losses(2).cumsum()
    behind = bits - np.arange(1, 257)
    assert 1 < behind.max() <= 2
    assert model.code_length([0] * 200) < 20


def test_a_leader_that_fails_after_a_long_run_leaves_a_finite_code():
    symbols = [1] * 3000 + [0]
    for members in ([Categorical(2, [0, 1]), Categorical(2)], [Categorical(2, [0, 1]), Steady()]):
        model = Mixture(members)
        assert model.copy().code_length(symbols) == pytest.approx(3002)
        assert sum(model.code_length([symbol]) for symbol in symbols) == pytest.approx(3002)


@pytest.mark.parametrize(
    "make",
    [
        lambda: Mixture([Mixture([Categorical(2, [0, 1]), Categorical(2)]), Categorical(2, [0.9, 0.1])]),
        lambda: make_model("solomonoff", 2, machine="recurrence"),
    ],
)
def test_a_stream_keeps_a_member_whose_chance_was_too_small_for_a_float(make):
    batch, stream = make(), make()
    for model in (batch, stream):
        model.observe([1] * 1500)
    ending = [1, 0, 1, 1]
    assert sum(stream.code_length([symbol]) for symbol in ending) == pytest.approx(batch.code_length(ending))
    assert stream.posterior() == pytest.approx(batch.posterior())


def test_a_review_of_short_input_has_the_true_masses_and_no_boost():
    oracle = Oracle()
    oracle.due_bits = 8
    model = DiscoveringMixture(2, {"fair": (Categorical(2), 1), "oracle": (oracle, 1)})
    review = model.reviewed([1] * 8).predictor
    assert 2**review.log_mass == pytest.approx(2**-9 + 1 / 2)


class Steady(Predictor):
    def __init__(self):
        super().__init__(2)

    def conditional(self):
        return np.full(2, 0.5)

    def update(self, symbol):
        pass


def budgets(symbols):
    return {name: own.get("max_length") for name, own in algoprob.predict(symbols, 0).budgets.items()}


def test_the_budget_follows_the_cost_of_the_past_and_not_its_length():
    simple, costly = budgets("0" * 200), budgets("".join(map(str, THUE_MORSE[:40])))
    assert simple == budgets("0" * 900)
    assert all(simple[name] < costly[name] for name in ("echo", "relay", "tape"))


@pytest.mark.parametrize("text", ["", "0", "0101"])
def test_a_search_with_no_deadline_leaves_short_input_little_room_to_read_on(text, monkeypatch):
    monkeypatch.setattr("algoprob.formulas.finders.LARGEST_TIMED_BANK", 0)
    review = make_model("universal", 2, machine="echo").reviewed(list(map(int, text))).predictor
    while review.deepen():
        assert review.budgets()["echo"]["max_length"] < 40
    assert review.budgets()["echo"]["max_length"] >= 24


@pytest.mark.parametrize("text", ["0101", "00101101", "001001001001", "0" * 32, "0110100110010110" * 2])
def test_programs_enter_at_the_posterior_that_they_would_have_had_from_the_start(text):
    symbols, search = list(map(int, text)), Search(load_machine("echo", max_length=28))
    review = make_model("universal", 2, search=search).reviewed(symbols).predictor
    part = load_machine("echo", max_length=review.budgets()["echo"]["max_length"])
    programs = part.predictor(part.parts()[0], 2, search.workers).observe(symbols).seen.prod() / 2
    ctw = 2 ** -make_model("ctw", 2).code_length(symbols) / 4
    shares = review.posterior()
    assert shares["echo"] / shares["ctw"] == pytest.approx(programs / ctw)


@pytest.mark.parametrize("seed", range(4))
def test_a_stream_is_the_batch_past_looks_and_broken_guesses(seed):
    rng = random.Random(seed)
    symbols = [THUE_MORSE, register(rng, 300, 11), [0, 0, 1] * 100, [0] * 300][seed][:300]
    for place in rng.sample(range(70, 300), 3):
        symbols[place] ^= 1
    whole, model = running_bits("universal", symbols), make_model("universal", 2, search=QUICK)
    bits = []
    for symbol in symbols:
        bits.append(-math.log2(model.distribution()[symbol]))
        model.update(symbol)
    assert np.cumsum(bits) == pytest.approx(whole)


class Counter(Guesser):
    """Its conditional tells what it has read, and it guesses zeros."""

    def __init__(self):
        super().__init__(2)
        self.read = []

    def conditional(self):
        return np.array([1, 1 + hash(tuple(self.read)) % 1000]) / 1001

    def guess(self, count):
        return [0] * (count if len(self.read) % 5 else 0)

    def _observe(self, symbols, table):
        return Predictor._observe(self, symbols, table)

    def update(self, symbol):
        self.read.append(symbol)


@pytest.mark.parametrize("seed", range(5))
def test_running_ahead_changes_no_prediction_of_a_model_or_its_copies(seed):
    rng, pairs = random.Random(seed), [(RunningAhead(Counter()), Counter())]
    for _ in range(1500):
        quick, plain = rng.choice(pairs)
        symbols = rng.choices([0, 1], [30, 1], k=rng.choices([1, 3], [30, 1])[0])
        if rng.random() < 0.02:
            pairs = [*pairs[-2:], (quick.copy(), plain.copy())]
        elif rng.random() < 0.05:
            quick.explanation()
        assert quick.observe(symbols, True).table.tolist() == plain.observe(symbols, True).table.tolist()


def test_a_delay_sums_over_the_unseen_symbol_with_the_programs_known_before_it():
    symbols = np.array([0, 0, 1] * 9, np.int32)
    model = make_model("universal", 2, search=QUICK)
    (row,) = next(forecasts(model.copy(), symbols, np.array([27]), delay=1))
    model.observe(symbols[:26])
    plain = Mixture.of_found(
        {name: Found(model.members[name], math.log2(own)) for name, own in model.posterior().items() if own}
    )[0]
    after = [plain.copy().observe([unseen, 0], True).table[1] for unseen in (0, 1)]
    assert row == pytest.approx(plain.distribution() @ [own / own.sum() for own in after])


@pytest.mark.parametrize("model", ["universal", "ppm", "markov:order=2"])
@pytest.mark.parametrize("symbols", [THUE_MORSE[:70], register(random.Random(1), 70, 9), [0, 2, 1, 1] * 3])
def test_leaps_give_the_continuation_that_steps_give(model, symbols, monkeypatch):
    text, results = "".join(map(str, symbols)), []
    for first_leap in (4, 1000):
        monkeypatch.setattr(continuing, "FIRST_LEAP", first_leap)
        results.append(algoprob.predict(text, 150, model, search=QUICK))
    assert results[0].continuation == results[1].continuation
    assert results[0].chances == pytest.approx(results[1].chances, abs=1e-5)


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(12)])
def test_giving_up_short_programs_early_loses_none_that_prints_the_past(name):
    rng = random.Random(name)
    fields = naive.shipped(name) if isinstance(name, str) else naive.random_variant(rng)
    machine, target = load_machine(fields, max_length=13), naive.likely_output(rng, fields, 2, 12, 13)
    prior = machine.predictor(machine.parts()[0], 2, QUICK.workers)
    expected = naive.mass(naive.printing(fields, 2, target, 13))
    assert 2 ** prior.skim(target) == pytest.approx(float(expected))
    with pytest.raises(algoprob.InputError, match="outside the alphabet"):
        prior.skim([-1])


@pytest.mark.parametrize("name", ["echo", "relay", "tape"])
def test_nor_one_that_has_yet_to_print_some_symbol(name):
    rng, machine = random.Random(name), load_machine(name, max_length=19)
    for _ in range(20):
        start, cycle = (rng.choices(range(3), k=rng.randint(least, 2)) for least in (0, 1))
        target = np.array(start + cycle * 10, np.int32)
        quick, whole = (machine.predictor(machine.parts()[0], 3, QUICK.workers) for _ in range(2))
        assert quick.skim(target) == pytest.approx(whole.observe(target).logs().sum())
