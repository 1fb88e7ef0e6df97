"""What every machine must do: each ability either works and agrees with the others, or raises InputError."""

import functools
import importlib.util
import itertools
import math
import pickle
import re
import sys
from fractions import Fraction
from pathlib import Path

import manual
import numpy as np
import pytest

import algoprob
from algoprob import InputError, Machine
from algoprob.extending import ClosedForm
from algoprob.families import definitions
from algoprob.families.literal import Literal

EXAMPLES = {"urn": "class Urn", "periodic": "class Periodic"}  # the families of docs/extending.md
STRINGS = ["0", "11", "010", "0110"]
BITS = 16  # a budget that every machine searches at once
ON_FORMULAS = "recurrence", "general", "learned"

# What each machine refuses. All the rest it must do.
REFUSED = {
    "rado": {"bounds", "predict", "sample", "prefixes"},
    **{name: {"sample", "prefixes", "programs"} for name in ON_FORMULAS},
    "bare": {"run", "bounds", "predict", "sample", "prefixes", "programs"},
}


class Bare(Machine, frozen=True, kw_only=True):
    """A family that defines nothing."""


class Plain(ClosedForm, frozen=True, kw_only=True):
    """The literal machine, without its shortcuts."""

    def weights(self, past, alphabet_size):
        return [1] * alphabet_size


class NeverTwice(ClosedForm, frozen=True, kw_only=True):
    """Rules some strings out: no 1 follows a 1."""

    def weights(self, past, alphabet_size):
        return np.array([2, past[-1:] != [1]])


OWN = {"bare": Bare(name="bare"), "never-twice": NeverTwice(name="never-twice")}


@pytest.fixture(scope="module", params=[*definitions.machine_names(), *EXAMPLES, *OWN])
def machine(request, tmp_path_factory):
    name = request.param
    if name in OWN:
        return OWN[name]
    if name not in EXAMPLES:
        return algoprob.load_machine(name, {"formulas": 300, "indexed": 0} if name in ON_FORMULAS else None)
    scripts = manual.examples(manual.ROOT / "docs" / "extending.md")
    path = tmp_path_factory.mktemp(name) / f"example_{name}.py"
    path.write_text(
        next(text for text in scripts if isinstance(text, str) and EXAMPLES[name] in text), "utf-8"
    )
    patch = pytest.MonkeyPatch()
    request.addfinalizer(patch.undo)
    patch.setattr(definitions, "_families", dict(definitions._families))
    spec = importlib.util.spec_from_file_location(path.stem, path)
    patch.setitem(sys.modules, path.stem, module := importlib.util.module_from_spec(spec))
    spec.loader.exec_module(module)
    return algoprob.load_machine({"family": name, "name": name})


def ability(name):
    """The test must pass, unless the machine is known to lack the ability. Then it must say so."""

    def decorate(test):
        @functools.wraps(test)
        def checked(machine):
            if name not in REFUSED.get(machine.name, ()):
                test(machine)
                return
            with pytest.raises(InputError, match=f"machine {machine.name} "):
                test(machine)

        return checked

    return decorate


def budget(machine):
    return {"max_length": int(BITS / machine.bits(1))}


def output_of(program, machine, length):
    return "".join(algoprob.run(program, machine, length=length, alphabet="01").output)


def bounds(text, machine):
    return algoprob.complexity(text, machine, alphabet="01", **budget(machine))


def found_mass(text, machine):
    high = bounds(text, machine).prior_bits.high
    return 0 if high is None else 2**-high


def test_it_pickles_and_its_definition_loads_again(machine):
    assert pickle.loads(pickle.dumps(machine)) == machine
    if machine.name not in OWN:
        assert algoprob.load_machine(algoprob.check_machine(machine).definition) == machine


def test_its_codes_keep_krafts_inequality(machine):
    for codes in algoprob.show_machine(machine).codes.values():
        assert 0 < sum(code.probability for code in codes) <= 1


@ability("bounds")
def test_witnesses_rerun(machine):
    results = {text: bounds(text, machine) for text in STRINGS}
    assert any(result.witnesses for result in results.values())
    for text, result in results.items():
        for name, witness in result.witnesses.items():
            assert (
                output_of(witness.text, machine, len(text))
                == output_of(witness.code, machine, len(text))
                == text
            )
            assert name != "k" or algoprob.run(witness.text, machine, length=len(text)).status == "halted"
        if result.witnesses:
            assert (
                result.prior_bits.high - 1e-9 <= result.km_bits == pytest.approx(result.witnesses["km"].bits)
            )


@ability("predict")
def test_the_predictors_mass_is_the_lower_bound_on_m(machine):
    for text in STRINGS:
        model = algoprob.make_model(
            "solomonoff:samples=0", 2, search=algoprob.Search.of(machine, **budget(machine))
        )
        mass = model.observe(list(map(int, text))).seen.prod()
        if machine.exhaustive:
            assert mass == pytest.approx(found_mass(text, machine))
        else:  # finders may propose other programs for the two
            assert 0 < mass <= 2 ** -bounds(text, machine).prior_bits.low


@ability("sample")
def test_samples_rerun_and_come_as_often_as_m_says(machine):
    count = 4000
    samples = algoprob.sample(count, length=3, machine=machine, **budget(machine))
    rows = pickle.loads(pickle.dumps(samples)).columns()
    for program, output in set(zip(rows["program"], rows["output"], strict=True)):
        assert not output or output_of(program, machine, len(output)) == output
    for text in STRINGS[:3]:
        expected, seen = (
            count * found_mass(text, machine),
            sum(one.startswith(text) for one in rows["output"]),
        )
        assert abs(seen - expected) <= 5 * math.sqrt(expected)


@ability("prefixes")
def test_its_table_of_prefixes_agrees_with_the_bounds(machine):
    table = algoprob.enumerate(machine, prefixes=True, length=3, **budget(machine))
    assert len(table) and pickle.loads(pickle.dumps(table)) == table
    for row in table:
        result = bounds(row.output, machine)
        counts = result.programs_by_length
        assert row.count == sum(counts) and output_of(row.program, machine, len(row.output)) == row.output
        assert row.probability == pytest.approx(
            sum(many * machine.radix**-n for n, many in enumerate(counts))
        )


@ability("programs")
def test_listed_programs_rerun_to_their_fate(machine):
    table = algoprob.enumerate(machine, by="program", length=2, **budget(machine))
    rows = [row for row in table if row.fate in ("halted", "output_limit")]
    assert rows
    for row in rows[:: 1 + len(rows) // 40]:
        again = algoprob.run(row.program, machine, length=2)
        assert "".join(again.output) + "…" * again.truncated == row.output
        assert again.status == row.fate or (again.status, machine.monotone) == ("halted", True)


@ability("run")
def test_a_run_stops_when_its_program_does(machine):
    program = "1RZ1RZ" if machine.in_any_order else "+" if machine.unit != "bits" else "0"
    assert algoprob.run(program, machine).status in ("needs_more_program", "halted", "silent")


def test_omega_is_at_least_the_mass_of_its_table_of_halting_outputs(machine):
    if not (machine.can_halt and machine.monotone):
        with pytest.raises(InputError, match="no Ω"):
            algoprob.omega(machine)
        return
    table = algoprob.enumerate(machine, prefixes=False, length=31, **budget(machine))
    assert float(algoprob.omega(machine, **budget(machine)).low) == pytest.approx(table.probabilities.sum())


def test_a_turing_machine_that_leaves_a_long_tape_is_listed_as_halted():
    short, whole = (list(algoprob.enumerate("rado", by="program", length=length)) for length in (2, 30))
    assert [row.fate for row in short] == [row.fate for row in whole]
    assert {(cut.output, row.output) for cut, row in zip(short, whole, strict=True)} >= {
        ("11…", "1111"),
        ("11", "11"),
    }


@pytest.mark.parametrize("size", [2, 3, 5])
def test_the_literal_machines_shortcuts_change_nothing(size):
    quick, plain = Literal(name="one"), Plain(name="one")
    alphabet = list(map(str, range(size)))
    for text in ("0", "1101", "10" * 40):
        one, other = (algoprob.complexity(text, own, alphabet=alphabet) for own in (quick, plain))
        assert (one.witnesses, one.programs_by_length, one.kinds) == (
            other.witnesses,
            other.programs_by_length,
            other.kinds,
        )
        assert one.prior_bits == pytest.approx(other.prior_bits)
    for bits in map("".join, itertools.product("01", repeat=8)):
        assert quick.output(bits, size, 9) == plain.output(bits, size, 9)


def test_a_closed_forms_programs_are_those_that_a_brute_force_finds():
    machine, longest = OWN["never-twice"], 10
    programs = ["".join(bits) for n in range(longest + 1) for bits in itertools.product("01", repeat=n)]
    for symbols in ([0], [1], [1, 0], [0, 1, 0, 0], [1, 1]):
        printing = {bits for bits in programs if machine.output(bits, 2, len(symbols)) == symbols}
        minimal = [bits for bits in programs if bits in printing and bits[:-1] not in printing]
        assert list(machine.span(symbols, 2).programs(longest)) == minimal
    span = machine.span([0, 1, 0, 0], 2)
    assert Fraction(span.width, span.scale) == Fraction(2, 3) * Fraction(1, 3) * Fraction(2, 3)
    assert "no program (exact)" in str(algoprob.complexity("011", machine))


@pytest.mark.parametrize("weights", [[0.5, 0.5], [0, 0], [1], [2, -1]])
def test_a_closed_form_with_bad_weights_is_refused(weights, monkeypatch):
    monkeypatch.setattr(Plain, "weights", lambda *_: weights)
    with pytest.raises(InputError, match="whole numbers"):
        algoprob.complexity("01", Plain())


def test_no_code_asks_what_kind_a_machine_is():
    def below(kind):
        return [name for one in kind.__subclasses__() for name in (one.__name__, *below(one))]

    kinds, tags = "|".join(below(Machine)), "|".join(definitions._families)
    question = re.compile(
        rf"(isinstance|issubclass)\([^\n]*\b({kinds})\b|case ({kinds})\(|type\([\w.]*machine\)"
        rf"|family\W* (==|!=|in) \(?\"({tags})\"|\.is_(tree|literal|rado|union|recurrence)"
    )
    assert question.search("if isinstance(part.machine, Rado):") and question.search(
        'about["family"] == "rado"'
    )
    sources = [*Path(algoprob.__file__).parent.rglob("*.py"), *(manual.ROOT / "cli").rglob("*.py")]
    lines = [(path.name, line) for path in sources for line in path.read_text("utf-8").splitlines()]
    # The cache of trees keeps two families apart by their classes, whichever they are.
    assert [name for name, line in lines if question.search(line) and "self.key =" not in line] == []


def test_a_closed_form_keeps_a_chance_too_small_for_a_float():
    class Lopsided(ClosedForm, frozen=True, kw_only=True, tag="lopsided"):
        def weights(self, past, alphabet_size):
            return [2**1200 - 1, 1]

    machine = Lopsided(name="lopsided")
    assert algoprob.complexity("01", machine).prior_bits == (pytest.approx(1200), pytest.approx(1200))
    assert algoprob.predict("01", model="solomonoff", machine=machine).bits > 1000


def test_a_tree_of_the_default_search_is_echo():
    assert algoprob.tree("01", search=algoprob.Search(budget=algoprob.Budget(6))).machine == "echo"
