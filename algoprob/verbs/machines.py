"""Looking at machines, and putting them side by side.

The invariance theorem ties two universal machines' complexities together only up to a constant, which can
be longer than a short string. Rank correlation shows how far they agree on which strings are simple.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from itertools import combinations
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import tomli_w

from algoprob.core.arrays import Floats
from algoprob.core.codes import prefix_code
from algoprob.core.errors import InputError
from algoprob.core.workers import Watcher
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, Settings, definition, load_machine, machine_names
from algoprob.families.machine import Machine
from algoprob.families.tree_machine import TreeMachine
from algoprob.families.union import Union
from algoprob.sequences.many import Many, read_many
from algoprob.verbs.bounds_result import Complexity, Interval
from algoprob.verbs.complexity_each import FIGURES, score

COMPARED = ("echo", "relay", "tape", "brainfuck", "turing")


class Code(NamedTuple):
    name: str
    codeword: str
    probability: Fraction  # that a random program makes this choice


@dataclass(frozen=True)
class MachineInfo:
    name: str
    family: str
    description: str
    unit: str = field(repr=False)
    monotone: bool = field(repr=False)
    can_halt: bool = field(repr=False)
    reads_given: bool = field(repr=False)
    codes: dict[str, list[Code]] = field(repr=False)  # of the machine, and of each member of a union
    definition: dict[str, Any] = field(repr=False)  # every field; `load_machine` takes it back

    @property
    def toml(self) -> str:
        return tomli_w.dumps(self.definition)


class Correlation(NamedTuple):
    first: str
    second: str
    spearman: float | None  # None if either machine gives all the strings one value
    strings: int  # how many have a program on both machines; the others are left out
    kind: str  # exact if all their figures are, and else an estimate from the upper bounds


@dataclass(frozen=True)
class MachineComparison:
    figure: str
    strings: list[str]
    bits: dict[str, list[Interval]] = field(repr=False)  # for each machine and string
    kinds: dict[str, list[str]] = field(repr=False)
    correlations: list[Correlation]
    budgets: dict[str, dict[str, dict[str, int]]] = field(repr=False)  # for each machine and member
    units: dict[str, str] = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)


def list_machines() -> list[MachineInfo]:
    """The shipped machines."""
    return [show_machine(name) for name in machine_names()]


def show_machine(machine: MachineLike = "default", *, settings: Settings | None = None) -> MachineInfo:
    """A machine's whole definition, with its code tables."""
    loaded = load_machine(machine, settings)
    fields = _without_none(definition(loaded))
    abilities = loaded.monotone, loaded.can_halt, loaded.reads_given
    codes = _code_tables(loaded.name, loaded)
    return MachineInfo(
        loaded.name, fields["family"], loaded.description, loaded.unit, *abilities, codes, fields
    )


def check_machine(
    machine: MachineLike, *, settings: Settings | None = None, alphabet_size: int = 2
) -> MachineInfo:
    """Load a machine and build it for an alphabet. Raises InputError with the first fault."""
    loaded, size = load_machine(machine, settings), len(output_alphabet(None, alphabet_size))
    for _, member in loaded.parts():
        if isinstance(member, TreeMachine) and member.monotone:
            member.engine(size, member.max_length)
    return show_machine(loaded)


def _without_none(fields: dict[str, Any]) -> dict[str, Any]:
    """TOML has no null, and a field that is left out gets it back."""
    return {
        key: _without_none(value) if isinstance(value, dict) else value
        for key, value in fields.items()
        if value is not None
    }


def _code_tables(name: str, machine: Machine) -> dict[str, list[Code]]:
    below: dict[str, list[Code]] = {}
    if isinstance(machine, Union):
        words = machine.code()
        for key, member in machine.members.items():
            below |= _code_tables(f"{name} {key}", member.machine)
    elif codes := getattr(machine, "codes", None):
        words = prefix_code(codes)
    elif isinstance(machine, TreeMachine) and machine.monotone:
        words = {choice.name: choice.codeword for choice in machine.build(2, machine.max_length).menu(1)}
    else:
        return {}
    lengths = {key: len(word) if machine.unit == "bits" else 1 for key, word in words.items()}
    return {
        name: [Code(key, words[key], Fraction(1, machine.radix ** lengths[key])) for key in words]
    } | below


def compare_machines(
    sequences: Many,
    machines: str | Iterable[MachineLike] = COMPARED,
    *,
    figure: str = "km",
    settings: Settings | None = None,
    watcher: Watcher | None = None,
    **options: Any,
) -> MachineComparison:
    """One `figure` of each sequence on each machine, and the rank correlation of each pair of machines.

    `sequences` and `options` are as for `complexity_each`.
    """
    if figure not in FIGURES:
        raise InputError(f"the figure must be one of {', '.join(FIGURES)}, not {figure!r}")
    name, sources = FIGURES[figure], _sources(machines)
    for machine in (load_machine(source, settings) for source in sources):
        if figure in ("k", "halting_prior") and not machine.can_halt:
            raise _no_halt(machine.name, figure)
    lines, bits = read_many(sequences, options), dict[str, list[Interval]]()
    kinds, budgets, units = {}, {}, {}

    def report(done: int, total: int) -> None:
        if watcher:
            watcher(len(bits) * total + done, len(sources) * total)

    for number, source in enumerate(sources, 1):
        results = []
        for _, _, result in score(lines, source, settings, report, options):
            if name not in result.kinds:
                raise _no_halt(result.machine, figure)
            results.append(result)
        # The label names what was searched: for whole numbers, the default is `recurrence`.
        label = "/".join(sorted({result.machine for result in results}))
        label += f" ({number})" if label in bits else ""
        bits[label] = [getattr(result, name) for result in results]
        kinds[label] = [result.kinds[name] for result in results]
        budgets[label], units[label] = _least_budgets(results), results[0].unit
    correlations = [_correlation(*pair, bits, kinds) for pair in combinations(bits, 2)]
    texts, alphabet = [text for text, _ in lines], lines[0][1].alphabet
    return MachineComparison(figure, texts, bits, kinds, correlations, budgets, units, alphabet)


def _sources(machines: str | Iterable[MachineLike]) -> list[MachineLike]:
    if isinstance(machines, str | Path):
        machines = [name.strip() for name in str(machines).split(",") if name.strip()]
    sources = list(machines)
    if len(sources) < 2:
        raise InputError("name at least two machines to compare, as in echo,tape")
    return sources


def _no_halt(machine: str, figure: str) -> InputError:
    return InputError(f"machine {machine} has no halt, so it has no {figure}")


def _least_budgets(results: list[Complexity]) -> dict[str, dict[str, int]]:
    """For each member, the budget of the search that went least far."""
    least: dict[str, dict[str, int]] = {}
    for result in results:
        for member, own in result.budgets.items():
            least[member] = min(least.get(member, own), own, key=lambda budget: budget["max_length"])
    return least


def _correlation(
    first: str, second: str, bits: dict[str, list[Interval]], kinds: dict[str, list[str]]
) -> Correlation:
    highs = np.array([[bounds.high for bounds in bits[name]] for name in (first, second)], float)
    found = ~np.isnan(highs).any(axis=0)
    exact = (np.array([kinds[first], kinds[second]])[:, found] == "exact").all()
    spearman = rank_correlation(highs[0, found], highs[1, found])
    return Correlation(first, second, spearman, int(found.sum()), "exact" if exact else "estimate")


def rank_correlation(first: Sequence[float] | Floats, second: Sequence[float] | Floats) -> float | None:
    """Spearman's coefficient. Values that tie, up to rounding error, share the mean of their ranks."""
    ranks = []
    for values in (first, second):
        _, group, sizes = np.unique(np.round(values, 9), return_inverse=True, return_counts=True)
        if len(sizes) < 2:
            return None
        ranks.append((sizes.cumsum() - (sizes - 1) / 2)[group])
    return float(np.corrcoef(ranks)[0, 1])
