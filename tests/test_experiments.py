import json
import math
import shlex
from itertools import product

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError, Mixture
from algoprob.cli.main import main
from algoprob.models.categorical import Categorical
from algoprob.models.counting import Markov
from algoprob.theorems import relative_entropy
from algoprob.verbs.experiments import expectations

QUICK = {"n": 12, "bits": 3, "blocks": 3, "sequences": "10101010"}


def command(*words):
    return CliRunner().invoke(main, ["experiment", *map(str, words)])


def naive_entropy(chances, weights, n):
    """E ln(μ(x) / ξ(x)) from its definition, with μ the first row of `chances`."""
    total = 0
    for x in product(range(len(chances[0])), repeat=n):
        each = [math.prod(own[symbol] for symbol in x) for own in chances]
        if each[0]:
            total += each[0] * math.log(each[0] / np.dot(weights, each))
    return total


def entropy(mu, xi, n):
    terms = lambda mu, xi: {"H": relative_entropy(mu, xi)}  # noqa: E731
    sums, method = expectations.expected_sums(mu, xi, terms, n, 400, 1)
    return sums["H"].last("H"), method


@pytest.mark.parametrize(("size", "n"), [(2, 1), (2, 8), (3, 5), (4, 4), (5, 3)])
@pytest.mark.parametrize("method", ["counts", "all sequences", "Monte Carlo"])
def test_each_method_finds_the_expectation(method, size, n, monkeypatch):
    rng = np.random.default_rng(size)
    chances, weights = rng.dirichlet([1] * size, 3), rng.dirichlet([1] * 3)
    if size > 3:
        chances[0] = [0, *rng.dirichlet([1] * (size - 1))]
    if method == "all sequences":
        monkeypatch.setattr(expectations, "_ignores_order", lambda _: False)
    if method == "Monte Carlo":
        monkeypatch.setattr(expectations, "MOST_EXACT_WALKS", 0)
    members = [Categorical(size, own) for own in chances]
    found, used = entropy(members[0], Mixture(members, weights), n)
    assert method in used and (found.kind == "estimate") == (method == "Monte Carlo")
    assert found.number == pytest.approx(
        naive_entropy(chances, weights, n), abs=4 * (found.error or 0) + 1e-9
    )
    assert (found.error or 0) < 0.05


@pytest.mark.parametrize("model", ["laplace", "kt", "uniform", "bernoulli-dense:denominator=4"])
def test_counts_suffice_for_the_models_that_use_them(model, monkeypatch):
    mu, xi = algoprob.make_model(model, 3), algoprob.make_model("categorical:p=0.2+0.3+0.5", 3)
    by_counts, method = entropy(mu, xi, 5)
    monkeypatch.setattr(expectations, "_ignores_order", lambda _: False)
    assert "counts" in method and by_counts.number == pytest.approx(entropy(mu, xi, 5)[0].number)


def test_sampling_is_seeded_and_leaves_the_models_fresh():
    source = Markov(2)
    first, again, other = (
        algoprob.experiment("errors", source=source, n=30, samples=30, seed=seed).rows for seed in (1, 1, 2)
    )
    assert first == again != other
    assert first[2].measured.error > 0 and first[2].bound.kind == "estimate"


@pytest.mark.parametrize("name", algoprob.list_experiments())
def test_the_command_prints_and_plots_what_python_returns(name, tmp_path):
    parameters = {key: QUICK[key] for key in algoprob.list_experiments()[name].defaults if key in QUICK}
    settings = [f"--set={key}={value}" for key, value in parameters.items()]
    result = algoprob.experiment(name, **parameters)
    printed = json.loads(command(name, *settings, "--json", "--plot", tmp_path / "plot.svg").stdout)
    assert result.holds and printed["holds"]
    assert [row["measured"]["number"] for row in printed["rows"]] == [r.measured.number for r in result.rows]
    assert "<svg" in (tmp_path / "plot.svg").read_text()
    assert result.grid or all(any(curve.is_bound for curve in panel.curves) for panel in result.panels)
    assert all(row.measured.name in command(name, *settings).stdout for row in result.rows[:1])
    assert result.claim in command().stdout


def test_the_printed_parameters_repeat_the_run():
    shown = command("loss", "--set=n=9", "--set=weights=1/8+1/8+1/4+1/2", "--set=losses=-1,2;0,0").stdout
    pairs = shlex.split(shown.splitlines()[1])[1:]
    assert command("loss", *(f"--set={pair}" for pair in pairs)).stdout == shown


@pytest.mark.parametrize(
    ("name", "parameters", "cause"),
    [
        ("nothing", {}, "there are convergence"),
        ("dominance", {"name": 3}, "no option 'name'"),
        ("errors", {"n": "many"}, "whole number"),
        ("errors", {"n": 10**9}, "between 1 and"),
        ("errors", {"n": 10**5, "samples": 10**5}, "at most"),
        ("errors", {"weights": "1/2,1/2"}, "4 weights"),
        ("errors", {"weights": "1/0"}, "must be a number"),
        ("errors", {"weights": "nan"}, "must be a number"),
        ("errors", {"source": Mixture([Categorical(2)], [0.5])}, "must be a measure"),
        ("loss", {"losses": "0,1;1"}, "2 numbers in each"),
        ("time-to-win", {"profits": "-1,-1", "n": 5}, "cannot be won"),
        ("gap", {"low": 0.5, "high": 0.25}, "below high"),
        ("gap", {"low": 0.123}, "larger denominator"),
        ("km", {"sequences": ""}, "between 1 and 6"),
        ("adversary", {"model": "oracle"}, "no model"),
    ],
)
def test_bad_parameters_are_named(name, parameters, cause):
    with pytest.raises(InputError, match=cause):
        algoprob.experiment(name, **parameters)


@pytest.mark.parametrize("words", [["--set=n=3"], ["gap", "--set=n"], ["gap", "--plot=gap.gif"]])
def test_bad_commands_get_a_message(words):
    result = command(*words)
    assert result.exit_code and "Error:" in result.stderr
