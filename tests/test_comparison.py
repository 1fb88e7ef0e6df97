import math

import numpy as np
import pytest
from test_cli import THUE_MORSE, as_json, invoke, output

import algoprob
from algoprob import InputError, Mixture, Predictor, compare, deficiency, make_model, theorems
from algoprob.models.registry import named_models


class Sticky(Predictor):
    """Expects the last symbol again."""

    last = 0

    def conditional(self):
        row = np.ones(self.alphabet_size)
        row[self.last] = 3
        return row / row.sum()

    def update(self, symbol):
        self.last = symbol


def stepwise(model, symbols, size):
    predictor, rows = make_model(model, size), []
    for symbol in symbols:
        rows.append(predictor.distribution())
        predictor.update(int(symbol))
    return np.array(rows)


@pytest.fixture
def short_blocks(monkeypatch):
    monkeypatch.setattr("algoprob.models.forecasts.CELLS", 1)


@pytest.mark.parametrize("model", ["kt", "markov:order=2", "ctw:depth=3", "bernoulli-class", Sticky])
def test_scores_and_curves_match_one_symbol_at_a_time(model, short_blocks):
    symbols = np.random.default_rng(0).choice(3, 300, p=[0.2, 0.7, 0.1])
    rows = stepwise(model, symbols, 3)
    bits = np.append(0, -np.log2(rows[np.arange(300), symbols])).cumsum()
    result = compare(symbols, {"own": model, "flat": "uniform"}, history=True)
    score, history = result.models["own"], result.history
    assert (score.bits, score.bits_per_symbol) == pytest.approx((bits[-1], bits[-1] / 300))
    assert score.errors == (rows.round(11).argmax(axis=1) != symbols).sum()
    assert history.bits["own"] == pytest.approx(bits[history.positions])
    own, flat = 2 ** -bits[history.positions], 3.0**-history.positions
    assert history.posterior["own"] == pytest.approx(own / (own + flat))


def test_the_posterior_within_a_mixture():
    history = compare("1111", "bernoulli-class:p=1/4+3/4", history=True).history
    (members,) = history.members.values()
    assert members["p=3/4"] == pytest.approx([3**n / (3**n + 1) for n in range(5)])


def test_a_users_instance_is_left_as_it_was():
    mine = Sticky(2)
    first, second = compare("0111", [mine, Sticky]).models.values()
    assert (first.bits, mine.last) == (second.bits, 0)


def test_options_may_hold_commas():
    text = "markov:order=2, finite-state:states=3,seed=1,kt"
    assert list(named_models(text)) == ["markov:order=2", "finite-state:states=3,seed=1", "kt"]


def test_regret_is_near_its_exact_expectation_and_within_the_bounds():
    n, model = 12, "bernoulli-class:p=1/4+1/2+3/4"
    mu = np.array([0.25**k * 0.75 ** (n - k) for k in range(n + 1)])
    xi = (mu + 0.5**n + mu[::-1]) / 3
    expected = sum(math.comb(n, k) * mu[k] * math.log2(mu[k] / xi[k]) for k in range(n + 1))
    result = compare(models=[model, "kt"], source="bernoulli:p=1/4", length=n, runs=300, seed=1)
    regret = result.models[model].regret
    assert abs(regret.bits.mean - expected) < 4 * regret.bits.error < 0.5
    assert (regret.weight, regret.bits_bound) == pytest.approx((1 / 3, math.log2(3)))
    assert 0 < regret.squared_distance.mean < regret.squared_distance_bound
    assert regret.errors.mean < regret.errors_bound
    assert result.models["kt"].regret.bits_bound is None


@pytest.mark.parametrize(
    ("source", "weight"),
    [("markov:order=1", 0.125), ("markov:order=2", None), ("uniform", 0.25), (Sticky, 0.125), ("kt", None)],
)
def test_the_sources_weight_is_found_at_any_depth(source, weight):
    inner = Mixture([make_model("markov:order=1", 2), Sticky(2)])
    outer = Mixture([inner, make_model("bernoulli:p=1/2", 2)], weights=[0.25, 0.25])
    (score,) = compare(models=outer, source=source, length=5).models.values()
    assert score.regret.weight == pytest.approx(weight)


ROWS = ["0.5,0.5", "0.25,0.75", "0.6,0.4"]


def scored(tmp_path, lines):
    (path := tmp_path / "net.csv").write_text("\n".join(lines))
    return compare("011", [], probabilities=path).models["net.csv"]


@pytest.mark.parametrize(
    ("lines", "errors"),
    [
        (ROWS, 1),
        (["0,1", *ROWS], 1),
        (["P(1);P(0)", "0,5;0,5", "0,75;0,25", "0,4;0,6"], 1),
        ([",0,1", *(f"{number},{row}" for number, row in enumerate(ROWS))], 1),
        (["p0,p1", "50%,50%", "1/4,3/4", "60%,40%"], 1),
        (["50 50", "25 75", "60 40"], 1),
        (["p1", "0.5", "0.75", "0.4"], 1),
        (["0.5", "0.75", "0.4"], None),
        (["step,probability", "1,0.5", "2,0.75", "3,0.4"], None),
    ],
)
def test_files_of_probabilities(tmp_path, lines, errors):
    score = scored(tmp_path, lines)
    assert (score.bits, score.errors) == (pytest.approx(-math.log2(0.5 * 0.75 * 0.4)), errors)


@pytest.mark.parametrize(
    ("lines", "cause"),
    [
        (ROWS[:2], "2 rows of probabilities for 3 symbols"),
        (["0,1", *ROWS[:2]], "may be a header"),
        (["0.5,0.4", *ROWS[1:]], "position 1 sum to 0.9"),
        (["50", "75", "40"], "not a probability"),
        (["p0,p1", "0.5,", "0.25,", "0.6,"], "row 1, column 2 is empty"),
        (["a,b", *ROWS], "must name each of the symbols"),
        ([*ROWS[:2], "0.5,x"], "row 3, column 2"),
    ],
)
def test_bad_files_of_probabilities(tmp_path, lines, cause):
    with pytest.raises(InputError, match=cause):
        scored(tmp_path, lines)


def test_deficiency_of_a_run_of_ones(short_blocks):
    result = deficiency("1" * 40 + "0" * 5, "bernoulli:p=1/2", "laplace")
    assert result.curve[:41] == pytest.approx([n - math.log2(n + 1) for n in range(41)])
    assert (result.max_position, result.p_value, result.kind) == (40, pytest.approx(41 / 2**40), "exact")


def test_deficiency_under_m_is_not_normalised():
    budgets = {"machine": "echo", "max_length": 26}
    result = deficiency(THUE_MORSE, model="M", **budgets)
    assert result.bits == pytest.approx(32 - algoprob.complexity(THUE_MORSE, **budgets).prior_bits[1])
    assert result.kind == "lower bound"


def test_deficiency_where_a_symbol_is_ruled_out():
    by_source, by_model = deficiency("110", "bernoulli:p=1", "kt"), deficiency("110", model="bernoulli:p=1")
    assert (by_source.max_bits, by_source.max_position, by_source.p_value) == (None, 3, 0)
    assert (by_model.bits, by_model.max_bits) == (None, 2)


def test_the_distances_are_in_order_and_the_error_bound_is_tight_without_noise():
    mu, xi = np.random.default_rng(0).dirichlet(np.ones(4), (2, 100))
    entropy = theorems.relative_entropy(mu, xi)
    assert (theorems.squared_distance(mu, xi) <= entropy).all()
    assert theorems.hellinger_distance(mu, xi) == pytest.approx(2 - 2 * np.sqrt(mu * xi).sum(axis=1))
    assert theorems.error_bound(0, entropy) == pytest.approx(2 * entropy)


def test_commands(tmp_path):
    models = as_json("compare 0110 --models uniform,bernoulli:p=0")["models"]
    assert [(own["bits"], own["errors"]) for own in models.values()] == [(4, 2), (None, 2)]
    line = (
        "compare --source categorical:p=0.2+0.3+0.5 --models kt,markov-mixture:order=1 --length 50 --runs 2"
    )
    assert "expectations" in output(f"{line} --plot {tmp_path}/a.png")
    assert "(exact)" in output(f"deficiency 0001 --model kt --plot {tmp_path}/b.png")
    assert len(list(tmp_path.iterdir())) == 2
    for bad in ("01 --source kt", "01 --runs 3", "--source kt --length 0", "01 --models nothing"):
        assert "Error" in invoke(f"compare {bad}").stderr
