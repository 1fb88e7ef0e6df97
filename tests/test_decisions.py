import math
from collections import Counter
from itertools import product

import numpy as np
import pytest
from test_cli import as_json, output

from algoprob import InputError, LossMatrix, bet, classify, decide, make_model, predict
from algoprob.models.loss_files import read_losses

WEATHER = ("rain", "sun")


def joint(model, symbols):
    return 2 ** -make_model(model, 3).code_length(list(symbols))


@pytest.mark.parametrize(("delay", "every"), [(0, 1), (0, 3), (1, 1), (2, 2)])
def test_actions_minimise_the_loss_summed_over_unseen_symbols(delay, every, monkeypatch):
    monkeypatch.setattr("algoprob.models.forecasts.CELLS", 1)
    rng, model = np.random.default_rng(delay), "markov:order=1"
    symbols, losses = [0, 1, 2] * 5 + rng.integers(3, size=9).tolist(), rng.random((4, 3))
    losses[:3] -= np.eye(3)

    def expected(place):
        known = symbols[: max(place - delay, 0)]
        gaps = list(product(range(3), repeat=place - len(known)))
        chances = [sum(joint(model, [*known, *gap, symbol]) for gap in gaps) for symbol in range(3)]
        return losses @ chances / sum(chances)

    result = decide(symbols, LossMatrix("abcd", losses), model, delay=delay, every=every)
    places = range(every - 1, len(symbols), every)
    assert result.actions.tolist() == [expected(place).argmin() for place in places]
    assert result.loss == pytest.approx(sum(losses[expected(t).argmin(), symbols[t]] for t in places))
    assert list(result.next.expected_losses.values()) == pytest.approx(expected(len(symbols)))
    assert result.best_fixed_loss == pytest.approx(losses[:, symbols[every - 1 :: every]].sum(axis=1).min())


def test_only_the_named_positions_count():
    assert decide("0101", model="uniform", positions=[4, 1]).losses.tolist() == [0, 1]
    for options in ({"positions": [5]}, {"delay": 16}, {"every": 0}):
        with pytest.raises(InputError):
            decide("0101", model="uniform", **options)


def test_ties_go_to_the_first_action_despite_rounding():
    assert LossMatrix("ab", [[0.1 + 0.2, 0], [0.3, 0]]).best([1, 0]) == 0


def test_bets():
    result = bet("0011111", {"1": 2, "0": 3}, "bernoulli:p=3/4")
    assert (result.profit, result.ahead_from, result.taken["bet on 1"]) == (3, 5, 7)
    assert result.doublings == pytest.approx(math.log2((3 / 4) ** 2 * (2 * 3 / 4) ** 5))
    assert bet("0011111", 1.9, "uniform").taken["pass"] == 7
    with pytest.raises(InputError, match="include the stake"):
        bet("01", 0.5, "kt")


@pytest.mark.parametrize(
    "text",
    [
        "action,rain,sun\ntake,1,1.5\nleave,10,-2",
        "Costs\n\n;SUN;Rain\ntake;1,5;1\nleave;−2;10\n",
        "rain sun\ntake 1 3/2\nleave 10 -2",
        "action,loss(sun),rain,notes\ntake,1.5,1,heavy\nleave,-2,10,",
        "rain,sun,action\n1,1.5,take\n10,-2,leave",
        ",action,rain,sun\n0,take,1,1.5\n1,leave,10,-2",
    ],
)
def test_loss_files(tmp_path, text):
    (path := tmp_path / "loss.csv").write_text(text, encoding="utf-8")
    matrix = read_losses(path, WEATHER)
    assert (matrix.actions, matrix.losses.tolist()) == (("take", "leave"), [[1, 1.5], [10, -2]])


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("take,1,1\nleave,10,0", "first row must name the symbols"),
        ("action,rain,sun,snow\ntake,1,1,1", "'snow' is not in the alphabet"),
        ("action,rain\ntake,1\nleave,2", "'sun' is not among"),
        ("rain,sun\n1,1\n10,0", "no names"),
        ("action,rain,sun\ntake,1,1\ntake,1,0", "more than one action"),
        ('action,rain,sun\ntake,"1,000",1', "may be thousands"),
        ("action;rain;sun\ntake;1.000;1,5", "may be thousands"),
        ("action,rain,sun\ntake,1,1\nleave,,1", "data row 2, column 2 is empty"),
    ],
)
def test_bad_loss_files(tmp_path, text, cause):
    (path := tmp_path / "loss.csv").write_text(text)
    with pytest.raises(InputError, match=cause):
        read_losses(path, WEATHER)


def test_predict_takes_an_umbrella_although_sun_is_likelier():
    loss = {"leave": {"sun": 0, "rain": 10}, "take": [1, 1]}
    result = predict("sun rain sun sun", model="laplace", loss=loss)
    assert (result.continuation[0], result.decision.action) == ("sun", "take")
    assert result.decision.expected_losses == pytest.approx({"leave": 10 / 3, "take": 1})


def test_classification_is_the_mixture_over_sets_of_features(monkeypatch):
    monkeypatch.setattr("algoprob.models.forecasts.CELLS", 1)
    a, b, c = np.random.default_rng(0).integers(2, size=(3, 60)).tolist()
    labels = [x ^ y for x, y in zip(a, b, strict=True)]

    def mixed(labels):
        total = 0
        for used in ([], [a], [b], [c], [a, b], [a, c], [b, c]):
            chance, counts = 1 / (3 * math.comb(3, len(used))), Counter()
            for label, *key in zip(labels, *used, strict=False):
                chance *= (counts[*key, label] + 0.5) / (counts[*key, 0] + counts[*key, 1] + 1)
                counts[*key, label] += 1
            total += chance
        return total

    result = classify({"a": a, "b": b, "c": c, "y": [*labels[:-1], None]}, "y")
    assert result.bits == pytest.approx(-math.log2(mixed(labels[:-1])))
    (last,) = result.predictions
    assert last.probabilities[str(labels[-1])] == pytest.approx(mixed(labels) / mixed(labels[:-1]))
    assert (last.row, next(iter(result.posterior))) == (60, "{a, b}")


def test_commands(tmp_path):
    (loss := tmp_path / "loss.csv").write_text("action,0,1\nwait,0,9\nact,1,1\n")
    (table := tmp_path / "days.csv").write_text("sky,walk\nclear,yes\ngrey,no\nClear,yes\ngrey,no\ngrey,?\n")
    assert as_json(f"predict 0001 --model kt --loss {loss}")["decision"]["action"] == "act"
    assert "(chosen)" in output(f"predict 0001 --model kt --loss {loss}")
    assert "act × 4" in output(f"decide 0001 --model kt --loss {loss} --plot {tmp_path}/a.svg")
    assert "profit 6," in output(f"bet 1111 --model kt --odds 1=2.5,0=1 --plot {tmp_path}/b.svg")
    assert output(f"classify {table} --label walk").split()[-3:-1] == ["5", "no"]


def test_classify_takes_one_feature_by_its_name_and_no_name_twice():
    table = {"x": list("aabb"), "y": list("abab"), "xy": list("abba"), "z": list("uvv?")}
    assert classify(table, "z", "xy") == classify(table, "z", ["xy"])
    twice = pytest.importorskip("pandas").DataFrame([list("aab")], columns=list("xxy"))
    with pytest.raises(InputError, match="more than one column is named"):
        classify(twice, "y")
