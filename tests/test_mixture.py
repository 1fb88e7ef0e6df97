import math

import numpy as np
import pytest

from algoprob import InputError, Mixture, Predictor, make_model


class Fixed(Predictor):
    """The same chances at every step. They may add up to less than 1."""

    def __init__(self, *chances):
        super().__init__(len(chances))
        self.chances = np.array(chances, float)

    def conditional(self):
        return self.chances

    def update(self, symbol):
        pass


CHANCES = np.array([[0.5, 0.25, 0.25], [0.1, 0.2, 0.3], [0.6, 0.3, 0.0]])
WEIGHTS = [0.125, 0.25, 0.5]
SYMBOLS = [0, 1, 0, 0, 2, 1, 2, 0, 1]


@pytest.mark.parametrize("block", [2, 1000])
@pytest.mark.parametrize("prior", [{"weights": WEIGHTS}, {"lengths": [3, 2, 1]}])
def test_mixture_adds_its_members_unnormalised(block, prior, monkeypatch):
    monkeypatch.setattr("algoprob.core.mixture.BLOCK", block)
    joint = np.array([WEIGHTS * CHANCES[:, SYMBOLS[:end]].prod(axis=1) for end in range(len(SYMBOLS) + 1)])
    shares = joint / joint.sum(axis=1, keepdims=True)
    rows = shares @ CHANCES
    mixture = Mixture([Fixed(*row) for row in CHANCES], **prior)
    scores = mixture.observe(SYMBOLS, table=True)
    # Before the first symbol the weights are not normalised, so the row is smaller by their sum.
    rows[0] *= sum(WEIGHTS)
    assert scores.table == pytest.approx(rows[:-1])
    assert scores.total == pytest.approx(rows[:-1].sum(axis=1))
    assert scores.seen.prod() == pytest.approx(joint[-1].sum())
    assert list(mixture.posterior().values()) == pytest.approx(shares[-1])
    assert mixture.distribution() == pytest.approx(rows[-1] / rows[-1].sum())


def test_nested_mixture_is_the_flat_one():
    inner = Mixture([Fixed(*CHANCES[0]), Fixed(*CHANCES[1])], [0.25, 0.5])
    nested = Mixture([inner, Fixed(*CHANCES[2])], [0.5, 0.5])
    flat = Mixture([Fixed(*row) for row in CHANCES], WEIGHTS)
    assert nested.observe(SYMBOLS, True).table == pytest.approx(flat.observe(SYMBOLS, True).table)


def test_a_member_comes_back_from_far_behind():
    mixture = Mixture({"zeros": Fixed(0.99, 0.01), "ones": Fixed(0.01, 0.99)})
    bits = mixture.code_length([0] * 5000) + mixture.code_length([1] * 5001)
    assert mixture.posterior()["ones"] == pytest.approx(0.99)
    assert bits == pytest.approx(1 - 5000 * math.log2(0.99 * 0.01))


def test_no_member_left():
    mixture = Mixture({"zeros": Fixed(1, 0)})
    assert mixture.observe([0, 1, 1]).losses(2).tolist() == [0, math.inf, 1]
    assert mixture.observe([0, 1], table=True).table.tolist() == [[0, 0]] * 2
    assert (mixture.distribution().tolist(), mixture.posterior()) == ([0.5, 0.5], {"zeros": 0})


@pytest.mark.parametrize(
    ("prior", "message"),
    [
        ({"weights": [0.75, 0.5]}, "at most 1"),
        ({"lengths": [0, 1]}, "at most 1"),
        ({"weights": [0.5, 0]}, "above 0"),
        ({"weights": [0.5, -0.1]}, "above 0"),
        ({"weights": [0.5]}, "needs 2 weights"),
        ({"weights": [0.5, 0.5], "lengths": [1, 1]}, "not both"),
    ],
)
def test_bad_weights(prior, message):
    with pytest.raises(InputError, match=message):
        Mixture([Fixed(1, 0), Fixed(0, 1)], **prior)


@pytest.mark.parametrize("members", [[], [Fixed(1, 0), Fixed(1, 0, 0)], [Fixed(1, 0)] * 2])
def test_bad_members(members):
    with pytest.raises(InputError, match="member"):
        Mixture(members)


def test_models_by_name_instance_and_factory():
    # At depth 0, CTW is the Krichevsky-Trofimov estimator.
    assert make_model(" CTW: depth = 0", 2).code_length([0, 0, 1]) == pytest.approx(4)
    own = Fixed(1, 0)
    assert make_model(own, 2) is make_model(lambda size: own, 2) is own


@pytest.mark.parametrize(
    ("model", "message"),
    [
        ("cwt", "'cwt'.*ctw"),
        ("ctw:deep=3", "'deep'.*depth"),
        ("ctw:depth=1.5", "depth must be a whole number"),
        ("ctw:depth", "depth must be a whole number"),
        ("universal:setting=1", "'setting'"),
        ("speed:phases=0", "phases"),
        (Fixed(1, 0, 0), "3 symbols"),
        (lambda size: Fixed(1, 0, 0), "3 symbols"),
        (lambda size: None, "Predictor"),
        (None, "Predictor"),
    ],
)
def test_bad_models(model, message):
    with pytest.raises(InputError, match=message):
        make_model(model, 2)
