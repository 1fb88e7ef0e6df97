"""The member of the default machine that copies the side information."""

import math
import random
from collections import Counter
from fractions import Fraction
from functools import cache

import pytest

import algoprob
from algoprob.families.definitions import definition

EDIT = {"family": "edit", "name": "edit"}


def naive_programs(given, size, target):
    """Each minimal program that prints `target`, as (names, bits, whether it printed no more)."""

    def agreement(place, output):
        pairs = zip(given[:place][::-1][:32], output[::-1], strict=False)
        return len(list(iter(lambda: next((a == b for a, b in pairs), False), False)))

    def grow(names, bits, output, place, copied):
        if len(output) >= len(target):
            yield names, bits, len(output) == len(target)
            return
        wanted, left = target[len(output) :], len(given) - place
        for k in range(1, left + 1) if not copied else ():
            if given[place : place + k][: len(wanted)] == wanted[:k]:
                name, cost = ("rest", 3) if k == left else (f"copy:{k}", 1 + 2 * k.bit_length())
                yield from grow([*names, name], bits + cost, output + given[place : place + k], place + k, k)
        others = [symbol for symbol in range(size) if [symbol] != given[place : place + 1]]
        if wanted[0] in others:
            width, more = int(math.log2(len(others))), output + wanted[:1]
            cost = 1 + width + (others.index(wanted[0]) >= 2 ** (width + 1) - len(others))
            best = min(range(len(given)), key=lambda at: (-agreement(at, more), given[:at][::-1][:32]))
            moved = place + 1 if copied >= 8 and left > 1 else best
            yield from grow([*names, f"print:{wanted[0]}"], bits + cost, more, moved, 0)

    return list(grow([], 0, [], 0, 0))


def changed(rng, symbols, size):
    symbols = symbols[rng.choice([0, 0, 3]) :] + symbols[: rng.choice([0, 0, 4])]
    for _ in range(rng.randrange(3)):
        at = rng.randrange(len(symbols) + 1)
        symbols[at : at + rng.randrange(3)] = [rng.randrange(size) for _ in range(rng.randrange(3))]
    return symbols[: rng.choice([5, 99, 99])] or [0]


@pytest.mark.parametrize("seed", range(40))
def test_figures_are_those_of_a_plain_listing(seed):
    rng, size = random.Random(seed), [2, 2, 3, 6][seed % 4]
    given = [rng.randrange(size) for _ in range(rng.choice([1, 6, 20, 45]))]
    target, alphabet = changed(rng, given, size), list(map(str, range(size)))
    result = algoprob.complexity(target, EDIT, given=given, alphabet=alphabet)

    @cache
    def mass(*symbols):
        return sum(Fraction(1, 2**bits) for _, bits, _ in naive_programs(given, size, list(symbols)))

    programs = naive_programs(given, size, target)
    assert Counter(dict(enumerate(result.programs_by_length))) == Counter(bits for _, bits, _ in programs)
    assert result.km_bits == min(bits for _, bits, _ in programs) == result.witnesses["km"].bits
    assert [result.k_bits] == [bits + 3 for _, bits, whole in programs if whole]
    assert result.prior_bits.high == pytest.approx(-math.log2(mass(*target)))
    offered = [sum(mass(*target[:t], symbol) for symbol in range(size)) for t in range(len(target))]
    assert all(total <= mass(*target[:t]) for t, total in enumerate(offered))  # Kraft's inequality
    normalised = sum(math.log2(total / mass(*target[: t + 1])) for t, total in enumerate(offered))
    assert result.normalised_prior_bits == pytest.approx(normalised)

    for name, witness in result.witnesses.items():
        for form in (witness.text, witness.code):
            run = algoprob.run(form, EDIT, given=given, alphabet=alphabet, length=len(target))
            assert (run.output, run.program) == (list(map(str, target)), witness)
            assert run.status == ("halted" if name == "k" else "output_limit")


@pytest.mark.parametrize("size", [2, 4, 26, 256])
def test_the_default_machine_makes_cheap_use_of_the_given(size):
    rng, alphabet = random.Random(size), list(map(str, range(size)))
    given = [rng.randrange(size) for _ in range(500)]

    def measured(symbols):
        return algoprob.complexity(symbols, given=given, alphabet=alphabet, max_length=8)

    same = measured(given)
    assert (same.km_bits, same.k_bits, same.witnesses["k"].text) == (7, 10, "edit rest halt")
    assert algoprob.run("1110110", given=given, alphabet=alphabet, length=500).output == list(map(str, given))
    other = [*given[:200], (given[200] + 1) % size, *given[201:]]
    for symbols in (given[150:400], other, given[:200] + given[210:], given[250:] + given[:250]):
        assert measured(symbols).km_bits < 90


@pytest.mark.parametrize(
    ("program", "output", "status"),
    [
        ("copy:2 rest", "01", "silent"),
        ("copy:4", "", "silent"),
        ("copy:2 halt", "01", "halted"),
        ("10 01", "", "needs_more_program"),
        ("rest print:0 rest", "01100110", "needs_more_program"),
    ],
)
def test_runs(program, output, status):
    run = algoprob.run(program, EDIT, given="0110")
    assert ("".join(run.output), run.status) == (output, status)


def test_nothing_changes_without_a_given():
    former = definition(algoprob.load_machine("default"))
    del former["members"]["edit"]
    for verb in (
        lambda machine: algoprob.complexity("0110", machine, max_length=12),
        lambda machine: algoprob.omega(machine, max_length=12),
        lambda machine: algoprob.enumerate(machine, length=3, max_length=9),
        lambda machine: algoprob.sample(200, 4, machine=machine).whole().programs,
    ):
        assert verb("default") == verb(former)


def test_it_asks_for_a_given():
    with pytest.raises(algoprob.InputError, match="needs side information"):
        algoprob.run("edit rest")
    with pytest.raises(algoprob.InputError, match="without side information"):
        algoprob.load_machine({"family": "union", "members": {"edit": {"code": "0", "machine": EDIT}}})
