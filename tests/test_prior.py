"""The plain page of search/prior.py: against the oracle, as the kernel's reference, and as a picture."""

import json
import math
import os
import pickle
import shlex
import subprocess
import sys
from collections import Counter
from fractions import Fraction

import naive_machines as naive
import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure
from test_families import variant
from test_search import ask, case, plain_ledger, tree_of

import algoprob
from algoprob.cli.main import main
from algoprob.search.events import FATES
from algoprob.search.ledger import exact_mass
from algoprob.search.prior import leaves, prior
from algoprob.search.process import Process


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(8)])
def test_the_page_finds_the_oracles_programs(name):
    fields, size, target, _ = case(name)
    expected = naive.leaves(fields, size, target, 11)
    low, high = prior(algoprob.load_machine(fields, max_length=11), target, size)
    assert low == naive.mass(leaf for leaf in expected if leaf.fate == "matched")
    # The oracle has no deciders, so it leaves more programs undecided.
    too_long = naive.mass(leaf for leaf in expected if leaf.fate == "too_long")
    assert too_long <= high - low <= naive.mass(leaf for leaf in expected if leaf.fate in naive.UNDECIDED)


def assert_the_kernel_is_the_page(fields, size, target, max_length):
    tree, masses = tree_of(fields, size, max_length), Counter()
    for leaf in leaves(Process.start(tree.machine, size, target)):
        masses[leaf.process.printed, leaf.fate] += leaf.mass
    counts = plain_ledger(tree, ask(target)).counts
    for position, by_fate in enumerate(counts):
        for fate, by_length in enumerate(by_fate):
            assert exact_mass(by_length, tree.machine.radix) == masses[position, fate], FATES[fate]

    low, high = prior(tree.machine, target, size)
    found = algoprob.complexity(target, tree.machine, alphabet=list(range(size))).prior_bits
    assert found.low == (pytest.approx(-math.log2(high)) if high else None)
    assert found.high == (pytest.approx(-math.log2(low)) if low else None)


@pytest.mark.parametrize("name", ["echo", "relay", "tape", *range(12)])
def test_the_kernel_is_the_page_on_flowcharts(name):
    fields, size, target, _ = case(name)
    assert_the_kernel_is_the_page(fields, size, target, 13)


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize(("name", "max_length"), [("brainphoque", 4), ("brainfuck", 11), ("turing", 12)])
def test_the_kernel_is_the_page_on_other_families(name, max_length, seed):
    fields, size, _ = variant(name, seed)
    assert_the_kernel_is_the_page(fields, size, [0, 1, 1][seed:], max_length)


@pytest.mark.parametrize("machine", ["echo", "default"])
@pytest.mark.parametrize(
    "line",
    [
        "predict 001001001001 --max-length 14",
        "complexity 01010101 --max-length 14",
        "run 01010110001 --length 12",
    ],
)
def test_a_small_search_runs_without_compiling(line, machine):
    arguments = [*shlex.split(line), "--machine", machine, "--json"]
    if line.startswith("run") and machine == "echo":
        arguments[1] = arguments[1][1:]  # without the bit that picks echo from the default machine
    script = "from algoprob.cli.main import main; main()"
    plain = subprocess.check_output(
        [sys.executable, "-c", script, *arguments], env=os.environ | {"NUMBA_DISABLE_JIT": "1"}
    )

    def rounded(text):
        return json.loads(text, parse_float=lambda number: round(float(number), 9))

    assert rounded(plain) == rounded(CliRunner().invoke(main, arguments).stdout)


def test_the_tree_lists_the_oracles_leaves():
    result = algoprob.tree("011", max_length=10)
    expected = naive.leaves(naive.shipped("echo"), 2, [0, 1, 1], 10)
    assert {(leaf.code, leaf.fate, leaf.mass) for leaf in result.leaves if leaf.fate != "too_long"} == {
        (leaf.program, leaf.fate, leaf.mass) for leaf in expected if leaf.fate != "too_long"
    }
    assert result.figures["prior"].kind == "bounds"
    assert pickle.loads(pickle.dumps(result)) == result
    assert result.to_pandas()["mass"].sum() == 1


def test_a_tree_that_ends_gives_m_exactly():
    result = algoprob.tree("00")
    assert (result.max_length, result.figures["prior"]) == (7, algoprob.Figure.exact(19 / 128))


@pytest.mark.parametrize("machine", ["echo", "tape", "brainphoque", "brainfuck", "turing"])
def test_the_usual_tree_fills_a_page_and_has_all_the_mass(machine):
    result = algoprob.tree(machine=machine, alphabet="ab")
    assert (
        1
        < len(result.leaves)
        <= 40
        < len(algoprob.tree(None, machine, max_length=result.max_length + 1).leaves)
    )
    assert sum(Fraction(leaf.exact_mass) for leaf in result.leaves) == 1
    texts = Counter(text.get_text() for text in result.plot(Figure().subplots()).texts)
    assert Counter(leaf.fate for leaf in result.leaves) <= texts


def test_the_refusal_names_the_greatest_length_that_fits():
    with pytest.raises(algoprob.InputError, match="too many to draw: lower --max-length to 9"):
        algoprob.tree(max_length=40)
    with pytest.raises(algoprob.InputError, match="too many to draw"):
        algoprob.tree(max_length=10)
    assert len(algoprob.tree(max_length=9).leaves) <= 200


@pytest.mark.parametrize("machine", ["default", "literal", "rado", "recurrence"])
def test_only_one_monotone_tree_is_drawn(machine):
    with pytest.raises(algoprob.InputError, match="such as echo"):
        algoprob.tree("01", machine)
