import math
import random
from fractions import Fraction
from itertools import pairwise, product

import naive_machines as naive
import pytest

import algoprob

CASES = [*naive.SHIPPED, "nested", *range(21)]
PRINTING = ("prior_bits", "km_bounds", "kt_bounds", "speed_prior_bits", "speed_kt_bits")
INTERVALS = (*PRINTING, "k_bounds", "halting_prior_bits")


def case(name):
    """A machine's fields, an alphabet size, a target and side information."""
    rng = random.Random(name)
    if name == "nested":
        fields = naive.shipped("tape")
        for _ in range(2):
            members = {
                "a": {"code": 1, "machine": fields},
                "b": {"code": 2, "machine": naive.shipped("echo")},
            }
            fields = {"family": "union", "members": members}
        return fields, 2, [1], [0]
    fields = naive.shipped(name) if isinstance(name, str) else naive.random_variant(rng)
    size = 3 if name in ("literal", "default") else rng.randint(2, 5)
    given = rng.choices(range(size), k=2) if "given" in fields.get("codes", ()) else []
    return fields, size, naive.likely_output(rng, fields, size, rng.randint(1, 5), 12, given), given


def measure(fields, size, target, given=(), **options):
    return algoprob.complexity(
        target, fields, alphabet="01234"[:size], given=list(given), samples=0, **options
    )


def bits(mass):
    return pytest.approx(-math.log2(mass), abs=1e-9) if mass else None


def ends(interval):
    return [math.inf if end is None else end for end in interval]


def assert_within(inner, outer, names=INTERVALS):
    for name in names:
        if getattr(outer, name) is not None:
            (low, high), (wide_low, wide_high) = ends(getattr(inner, name)), ends(getattr(outer, name))
            assert wide_low - 1e-9 <= low <= high <= wide_high + 1e-9, name


def speed_prior(programs, phases=40):
    """Phase i runs each p for 2^(i - ℓ(p)) steps. The phases after the last add what it found."""

    def found(phase):
        return naive.mass(one for one in programs if one.steps <= Fraction(2) ** (phase - one.read))

    return sum(found(phase) / 2**phase for phase in range(1, phases + 1)) + found(phases) / 2**phases


@pytest.mark.parametrize("name", CASES)
def test_figures_are_the_oracles(name):
    fields, size, target, given = case(name)
    result = measure(fields, size, target, given, max_length=12)
    programs = naive.printing(fields, size, target, 12, given)
    assert result.programs_by_length == naive.by_length(programs, 12)
    assert result.km_bits == min((one.read for one in programs), default=None)
    kt = min((one.read + math.log2(one.steps) for one in programs), default=None)
    assert result.kt_bits == pytest.approx(kt)
    halting = naive.halting(fields, size, target, 12, given) if "halt" in str(fields) else []
    assert result.k_bits == min((one.read for one in halting), default=None)
    assert (result.halting_prior_bits or [None])[-1] == bits(naive.mass(halting))
    if name in ("literal", "default"):  # the closed form has no length budget
        return
    assert result.prior_bits.high == bits(naive.mass(programs))
    assert result.speed_prior_bits.high == bits(speed_prior(programs))
    assert result.speed_kt_bits.high == bits(sum(one.mass / one.steps for one in programs))
    shares = (
        naive.mass(naive.printing(fields, size, target[: at + 1], 12, given))
        / naive.mass(naive.printing(fields, size, [*target[:at], None], 12, given))
        for at in range(len(target))
    )
    assert result.normalised_prior_bits == (bits(math.prod(shares)) if programs else None)


@pytest.mark.parametrize("name", ["echo", "relay"])
def test_upper_bound_adds_the_undecided_mass(name):
    fields, size, target, _ = case(name)
    leaves = naive.leaves(fields, size, target, 12)
    possible = naive.mass(leaf for leaf in leaves if leaf.fate in ("matched", *naive.UNDECIDED))
    assert measure(fields, size, target, max_length=12).prior_bits.low == bits(possible)


@pytest.mark.parametrize("name", CASES)
def test_prior_is_a_semimeasure_above_its_shortest_program(name):
    fields, size, target, given = case(name)
    for prefix in ([], target):
        result = measure(fields, size, prefix, given, max_length=18)
        longer = [measure(fields, size, [*prefix, symbol], given, max_length=18) for symbol in range(size)]
        total = sum(2 ** -ends(one.prior_bits)[1] for one in longer)
        assert total <= 2**-result.prior_bits.high * (1 + 1e-12)
        assert result.prior_bits.high <= result.km_bits + 1e-12


@pytest.mark.parametrize("name", CASES)
def test_bounds_only_tighten(name):
    lengths, steps = (0, 2, 7, 12, 13, 20), (1, 2, 4, 7, 40, 300)
    question = case(name)
    results = {
        (length, step): measure(*question, max_length=length, max_steps=step)
        for length, step in product(lengths, steps)
    }
    for (less, more), step in product(pairwise(lengths), steps):
        assert_within(results[more, step], results[less, step])
    for length, (less, more) in product(lengths, pairwise(steps)):
        assert_within(results[length, more], results[length, less])


@pytest.mark.parametrize("name", CASES)
def test_witnesses_rerun(name):
    fields, size, target, given = case(name)
    result = measure(fields, size, target, given, max_length=20)
    assert result.witnesses["km"].length == result.km_bits
    for figure, program in result.witnesses.items():
        length, halts = len(target) + (figure == "k"), figure == "k"
        process = naive.execute(fields, program.code, size, [None] * length, given)
        assert (process.output, process.read) == (target, program.length)
        for form in (program.text, program.code):
            run = algoprob.run(form, fields, length=length, alphabet_size=size, given=given)
            assert (run.output, run.steps, run.unread) == (list(map(str, target)), process.steps, 0)
            assert run.status == ("halted" if halts else "output_limit")
            assert (run.program.text, run.program.code) == (program.text, program.code)
        if figure == "kt":
            assert result.kt_bits == pytest.approx(process.read + math.log2(process.steps))


@pytest.mark.parametrize("name", CASES)
def test_run_agrees_with_the_interpreter(name):
    fields, size, _, given = case(name)
    rng, statuses = random.Random(name), {"matched": "output_limit", "too_long": "needs_more_program"}
    for _ in range(25):
        code = {"default": "0", "nested": "00"}.get(name, "") + format(rng.getrandbits(60), "b")[1:]
        process = naive.execute(fields, code, size, [None] * 12, given)
        if process.fate != "timeout":
            run = algoprob.run(code, fields, length=12, alphabet_size=size, given=given)
            assert (run.output, run.steps) == (list(map(str, process.output)), process.steps)
            assert run.status == statuses.get(process.fate, process.fate)


def test_results_do_not_depend_on_threads():
    one, two = (algoprob.complexity("011010011001", max_length=29, threads=threads) for threads in (1, 2))
    assert one == two


@pytest.mark.parametrize("name", ["echo", "relay", "tape", "default"])
@pytest.mark.parametrize("error", [0.5, 0.01])
def test_speed_error_is_met(name, error):
    members = [f"members.{member}." for member in ("echo", "relay", "tape")] if name == "default" else [""]
    options = {"settings": {member + "max_length": 14 for member in members}}
    result = algoprob.complexity("0101", name, speed_error=error, **options)
    low, high = result.speed_prior_bits
    assert result.speed_error == pytest.approx(2 ** (high - low) - 1, abs=1e-12)
    assert result.speed_error <= error
    assert_within(result, algoprob.complexity("0101", name, **options))
    deep_low, deep_high = algoprob.complexity("0101", name, max_length=24).speed_prior_bits
    assert max(low, deep_low) <= min(high, deep_high) + 1e-9


@pytest.mark.parametrize("name", CASES)
def test_phases_only_tighten_and_report_their_error(name):
    before, after = (measure(*case(name), max_length=14, speed_error=error) for error in (None, 1e-12))
    assert_within(after, before)
    low, high = after.speed_prior_bits
    assert after.speed_error == pytest.approx(2 ** (high - low) - 1, rel=1e-9, abs=1e-12)
    deep_low, deep_high = measure(*case(name), max_length=20, max_steps=500).speed_prior_bits
    assert max(low, deep_low) <= min(high, deep_high) + 1e-9


@pytest.mark.parametrize("length", [1024, 1025, 2100])
@pytest.mark.parametrize("name", ["echo", "tape"])
def test_long_sequences(name, length):
    target = [0, 1] * (length // 2) + [0] * (length % 2)
    expected = naive.by_length(naive.printing(naive.shipped(name), 2, target, 15), 15)
    whole = algoprob.complexity(target, name, max_length=15)
    assert whole.programs_by_length == expected
    capped = algoprob.complexity(target, name, max_length=15, max_survivors=3)
    followed = capped.budgets[name]["max_length"]
    assert (followed < 15) == (length > 1024)
    assert capped.programs_by_length[: followed + 1] == expected[: followed + 1]
    assert_within(whole, capped)
    assert algoprob.run(capped.witnesses["km"].text, name, length=length).output == list(map(str, target))


def test_a_late_change_leaves_only_a_lower_bound():
    result = algoprob.complexity("01" * 1100 + "1", "echo", max_length=15)
    assert (result.km_bounds, result.kinds["km_bounds"], result.witnesses) == ((16, None), "lower bound", {})
    assert result.normalised_prior_bits is None


def test_empty_sequence():
    result = algoprob.complexity("", max_length=14, speed_error=0.1)
    assert [getattr(result, name) for name in PRINTING] == [(0, 0)] * len(PRINTING)
    assert result.programs_by_length == [1] + [0] * 14
    halting = naive.halting(naive.shipped("default"), 2, [], 14)
    assert result.halting_prior_bits.high == bits(naive.mass(halting))
    assert algoprob.run(result.witnesses["k"].text).status == "halted"


@pytest.mark.parametrize("size", [2, 3, 5])
def test_literal_machine(size):
    rng, fields = random.Random(size), naive.shipped("literal")
    targets = [rng.choices(range(size), k=length) for length in (1, 3, 7, 70)]
    for target in [*targets, [0] * 4, [size - 1] * 4, [size // 2] * 4]:
        result, ideal = measure(fields, size, target), len(target) * math.log2(size)
        assert ideal <= result.km_bits < ideal + 2
        assert result.prior_bits == pytest.approx((ideal, ideal))
        assert naive.execute(fields, result.witnesses["km"].code, size, target).fate == "matched"
        if len(target) > 7:
            continue
        longest = int(ideal) + (70 if len(target) == 1 else 18)
        programs = naive.printing(fields, size, target, longest)
        assert result.programs_by_length[: longest + 1] == naive.by_length(programs, longest)
        assert result.witnesses["km"].code in [one.program for one in programs]
        assert result.speed_prior_bits.high == bits(speed_prior(programs, longest + 8))


def test_history_closes_in_on_the_result():
    result = algoprob.complexity("0110", max_length=16, history=True)
    for wider, narrower in pairwise(result.history):
        assert_within(narrower, wider, ("prior_bits", "km_bounds"))
    assert result.history[-1] == (16, result.prior_bits, result.km_bounds)
