import json
import math
import tracemalloc

import numpy as np
import pytest
from naive_models import assert_streams_agree, ctw_bits, ctw_probability, repetitive

from algoprob import make_model
from algoprob.core.errors import InputError
from algoprob.models.ctw import CTW


def both_code_lengths(symbols, size, depth):
    """By sorting, where that applies, and by the tree."""
    return [CTW(size, depth).code_length(symbols), CTW(size, depth).observe(symbols).losses(size).sum()]


def test_reference_values(shared):
    for line in (shared / "data" / "ctw.jsonl").read_text().splitlines():
        case = json.loads(line)
        bits = both_code_lengths(case["sequence"], case["alphabet_size"], case["depth"])
        assert bits == pytest.approx([-case["log2_prob_exact"]] * 2, abs=1e-9, rel=0), case["name"]


@pytest.mark.parametrize("size", [2, 3, 4, 5, 16, 256, 1 << 20])
@pytest.mark.parametrize("depth", [0, 1, 3, 14, 24, 62, 63])
def test_code_length_is_the_definition(size, depth):
    rng = np.random.default_rng([size, depth])
    for length in (0, 1, 2, 70):
        symbols = repetitive(rng, size, length)
        assert both_code_lengths(symbols, size, depth) == pytest.approx([ctw_bits(symbols, size, depth)] * 2)


@pytest.mark.parametrize("size", [2, 3, 7])
def test_conditional_is_a_ratio_of_probabilities(size):
    symbols = repetitive(np.random.default_rng(size), size, 25)
    for t, row in enumerate(CTW(size, 4).observe(symbols, table=True).table):
        before = ctw_probability(symbols[:t], size, 4)
        assert row == pytest.approx(
            [ctw_probability([*symbols[:t], a], size, 4) / before for a in range(size)]
        )


@pytest.mark.parametrize(("size", "depth"), [(2, 0), (2, 24), (4, 5), (5, 24), (256, 3)])
def test_streams_agree(size, depth):
    rng = np.random.default_rng(depth)
    assert_streams_agree(lambda: CTW(size, depth), repetitive(rng, size, 6000), rng)


@pytest.mark.parametrize(("size", "depth", "given"), [(2, 3, 3), (3, 4, 2), (2, 2, 9), (20, 3, 3), (2, 0, 2)])
def test_a_given_past_stands_in_place_of_the_zeros(size, depth, given):
    rng = np.random.default_rng([size, given])
    past, symbols = rng.integers(1, size, given).tolist(), repetitive(rng, size, 60)
    bits = -math.log2(ctw_probability(symbols, size, depth, past))
    assert CTW(size, depth, past).code_length(symbols) == pytest.approx(bits)
    named = make_model(f"ctw:depth={depth},past={'+'.join(map(str, past))}", size)
    assert named.observe(symbols).losses(size).sum() == pytest.approx(bits)


def test_a_sorted_block_is_remembered():
    symbols = repetitive(np.random.default_rng(0), 2, 300)
    whole, model = CTW(2).observe(symbols, table=True), CTW(2)
    assert sum(map(model.code_length, [symbols[:100], symbols[100:]])) == pytest.approx(whole.losses(2).sum())
    model = CTW(2)
    model.code_length(symbols[:-1])
    assert model.conditional() == pytest.approx(whole.table[-1])


@pytest.mark.parametrize(("size", "depth"), [(2, 0), (2, 1), (2, 24), (2, 62), (3, 5), (4, 24), (9, 3)])
@pytest.mark.parametrize("cut", [0, 1, 2, 150, 3000])
def test_a_tree_that_was_built_by_sorting_reads_on_as_any_other(size, depth, cut):
    rng = np.random.default_rng([size, depth, cut])
    symbols, past = repetitive(rng, size, cut + 200), rng.integers(size, size=3).tolist()
    whole, model = CTW(size, depth, past).observe(symbols, table=True), CTW(size, depth, past)
    model.conditional()
    model, log_mass = model.reviewed(symbols[:cut])
    assert log_mass == pytest.approx(whole.logs()[:cut].sum())
    np.testing.assert_allclose(model.observe(symbols[cut:], table=True).table, whole.table[cut:], rtol=1e-9)


def test_a_run_of_hundreds_of_contexts_is_split_where_they_part():
    past, symbols = [1] + [0] * 420, [0] * 6 + [1] + [0] * 5 + [1, 1, 0, 0]
    bits = -math.log2(ctw_probability(symbols, 2, 440, past))
    assert CTW(2, 440, past).code_length(symbols) == pytest.approx(bits, rel=1e-12)


def test_odds_recover_from_beyond_the_range_of_floats():
    symbols = [0, 1] * 1500 + [0] * 1500 + [1] * 1500 + [0, 1] * 1500
    assert both_code_lengths(symbols, 2, 1) == pytest.approx([ctw_bits(symbols, 2, 1)] * 2, abs=1e-8, rel=0)


def test_sorting_agrees_with_the_tree_on_a_long_sequence():
    by_sorting, by_tree = both_code_lengths(np.random.default_rng(0).random(600_000) < 0.2, 2, 12)
    assert by_sorting == pytest.approx(by_tree, rel=1e-11)


def test_memory_does_not_depend_on_the_alphabet():
    symbols = np.random.default_rng(0).integers(1 << 20, size=2000)
    CTW(1 << 20).observe(symbols)
    tracemalloc.start()
    CTW(1 << 20).observe(symbols)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 20e6


def test_bad_input():
    with pytest.raises(InputError, match="depth"):
        CTW(2, depth=-1)
    with pytest.raises(InputError, match="position 2"):
        CTW(2).code_length([0, 2])
