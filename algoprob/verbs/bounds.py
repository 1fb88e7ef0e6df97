"""`complexity`: search a machine, and turn the evidence into bounds."""

import math
import time as clock
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from algoprob.core.budget import LARGEST_STEP_BUDGET, LONGEST_SEARCH
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.program import Program
from algoprob.core.workers import Watcher, Workers
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.families.machine import Machine, Part
from algoprob.families.recurrence import Recurrence
from algoprob.families.speed_prior import relative_error, sum_of, tightened
from algoprob.families.tree_machine import TreeMachine
from algoprob.formulas.evidence import formula_evidence
from algoprob.search.evidence import LONGEST_COUNTED, Bounds, Evidence, Least, Sum, Task, total
from algoprob.search.frontier import STRIDE
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.many import read_with_given
from algoprob.verbs.bounds_result import Complexity, Interval, Stage, kind

SPEED_EXTRA_BITS = 8  # how far the phases may go past a length budget that the user did not name


class _OutOfTime(Exception):
    pass


@dataclass(frozen=True)
class _Round:
    """One search of every member."""

    parts: list[Part]
    printing: list[Evidence]
    halting: list[Evidence]


def complexity(
    sequence: SequenceLike,
    machine: MachineLike = "default",
    *,
    alphabet: AlphabetLike | None = None,
    given: SequenceLike | None = None,
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
    max_survivors: int | None = None,
    speed_error: float | None = None,
    time: float | None = None,
    history: bool = False,
    threads: int | None = None,
    scheduler: str | None = None,
    watcher: Watcher | None = None,
    on_stage: Callable[[Stage], None] | None = None,
) -> Complexity:
    """Bounds on M, m, Km, K, Kt and the speed priors of a sequence, with witnesses.

    On the default machine, whole numbers that are not from a small set go to the `recurrence` machine.
    `given` is side information for programs to read.
    `speed_error` runs more phases until the speed prior has that relative error.
    `time` raises the budgets for that many seconds, up to `max_length` if that is named.
    `history` also searches with smaller budgets, to show the bounds closing in.
    """
    require_type("on_stage", on_stage, Callable | None, "a function")
    if given is None:
        data, side = read_sequence(sequence, alphabet=alphabet), read_sequence()
    else:
        data, side = read_with_given(sequence, given, alphabet=alphabet)
    loaded = load_machine(machine, settings, max_length, max_steps)
    if machine == "default" and data.numbers and not data.from_small_set and not len(side):
        loaded = load_machine("recurrence", settings)
    _check(loaded, side, time, speed_error)
    # Past the first stretch, the default keeps the work below about a billion steps.
    max_survivors = max((1 << 27) // max(len(data), 1), 64) if max_survivors is None else max_survivors
    require_whole("max_survivors", max_survivors, 1, 1 << 40)
    task = Task(data, side.symbols, Workers(threads, watcher, scheduler), max_survivors)
    # Of a time limit, the speed prior's phases get the second half.
    deadlines = [clock.monotonic() + (time or math.inf) * share for share in (0.5 if speed_error else 1, 1)]

    stages: list[Stage] = []
    with suppress(_OutOfTime):
        for parts in _budgets(
            loaded, history or time is not None, time is not None and max_length is None, max_steps
        ):
            last = _search(parts, data, _until(task, deadlines[0]) if stages else task)
            bounds = _printing(last)
            stages.append(
                Stage(_longest(parts) or 0, Interval.of(bounds.prior), Interval.of(bounds.shortest))
            )
            if on_stage:
                on_stage(stages[-1])

    speeds = [evidence.bounds.speed for evidence in last.printing]
    if speed_error and len(data):
        extra = 0 if max_length is not None else SPEED_EXTRA_BITS if time is None else None
        with suppress(_OutOfTime):
            for speeds in tightened(loaded.parts(), speeds, _until(task, deadlines[1]), speed_error, extra):  # noqa: B007, B020
                pass
    result = _result(loaded, data, task, last, sum_of(speeds) if len(data) else bounds.speed, max_length)
    return replace(result, history=tuple(stages) if history or time else ())


def _check(machine: Machine, side: Sequence, time: float | None, speed_error: float | None) -> None:
    if not machine.monotone:
        raise InputError(
            f"machine {machine.name} is not monotone: make its table, and use --method ctm or bdm"
        )
    if len(side) and not machine.reads_given:
        raise InputError(
            f"programs of machine {machine.name} cannot read side information; those of `tape` can"
        )
    if time is not None:
        require_range("time", time, 0.001, 1e9)
    if speed_error is not None:
        require_range("speed_error", speed_error, 1e-12, 1e6)


def _until(task: Task, deadline: float) -> Task:
    def watcher(done: int, count: int) -> None:
        if clock.monotonic() > deadline:
            raise _OutOfTime
        task.workers.report(done, count)

    watcher(0, 1)
    return replace(task, workers=replace(task.workers, watcher=watcher))


def _budgets(machine: Machine, deepening: bool, endless: bool, max_steps: int | None) -> Iterator[list[Part]]:
    """The members with their budgets, or with a length that climbs to these, and past them if `endless`."""
    parts = machine.parts()
    longest = max((one.max_length for _, one in parts if isinstance(one, TreeMachine)), default=0)

    def shifted(member: Machine, shift: int) -> Machine:
        if not isinstance(member, TreeMachine):
            return member
        doublings = 0 if max_steps else max(int(member.bits(shift)) // 3, 0)
        fields = {
            "max_length": min(max(member.max_length + shift, 0), LONGEST_SEARCH),
            "max_steps": min(member.max_steps << doublings, LARGEST_STEP_BUDGET),
        }
        return load_machine(member, fields)

    for shift in range(
        -longest if deepening else 0, LONGEST_SEARCH - longest + 1 if endless and longest else 1
    ):
        yield [Part(prefix, shifted(member, shift)) for prefix, member in parts] if shift else parts


def _search(parts: list[Part], data: Sequence, task: Task) -> _Round:
    if isinstance(parts[0].machine, Recurrence) and len(data):
        return _Round(parts, [formula_evidence(parts[0].machine, data)], [])
    printing = [part.machine.evidence(part, task) for part in parts if len(task.symbols)]
    return _Round(
        parts, printing, [part.machine.evidence(part, task, True) for part in parts if part.machine.can_halt]
    )


def _printing(searched: _Round) -> Bounds:
    if not searched.printing:  # the empty program prints the empty sequence at once
        return Bounds(Sum(0), Sum(0), Sum(0), Least(0), Least(0))
    return total([evidence.bounds for evidence in searched.printing])


def _longest(parts: list[Part]) -> int | None:
    lengths = [
        part.length + part.machine.max_length for part in parts if isinstance(part.machine, TreeMachine)
    ]
    return max(lengths, default=None)


def _result(
    machine: Machine, data: Sequence, task: Task, searched: _Round, speed: Sum, max_length: int | None
) -> Complexity:
    bounds, halting = _printing(searched), total([evidence.bounds for evidence in searched.halting])
    figures: dict[str, Sum | Least] = {
        "prior_bits": bounds.prior,
        "km_bounds": bounds.shortest,
        "kt_bounds": bounds.kt,
        "speed_prior_bits": speed,
        "speed_kt_bits": bounds.speed_kt,
    }
    if machine.can_halt:
        figures |= {"k_bounds": halting.shortest, "halting_prior_bits": halting.prior}
    intervals = {name: Interval.of(figure) for name, figure in figures.items()}
    witnesses = {
        name: _witness(least, data, task, name == "k")
        for name, least in (("km", bounds.shortest), ("kt", bounds.kt), ("k", halting.shortest))
        if least.witness
    }
    budgets, on_formulas = _named_budgets(searched, task), isinstance(machine, Recurrence)
    return Complexity(
        km_bits=intervals["km_bounds"].high,
        km_bounds=intervals["km_bounds"],
        prior_bits=intervals["prior_bits"],
        normalised_prior_bits=_normalised(searched.printing),
        kt_bits=intervals["kt_bounds"].high,
        kt_bounds=intervals["kt_bounds"],
        k_bits=Interval.of(halting.shortest).high,
        k_bounds=intervals.get("k_bounds"),
        halting_prior_bits=intervals.get("halting_prior_bits"),
        speed_prior_bits=intervals["speed_prior_bits"],
        speed_error=relative_error(speed) if speed.found > -math.inf else None,
        speed_kt_bits=intervals["speed_kt_bits"],
        witnesses=witnesses,
        programs_by_length=_counts(searched, max_length),
        kinds={name: kind(figure) for name, figure in figures.items()}
        | {
            "normalised_prior_bits": "estimate",
            "programs_by_length": "lower bound" if on_formulas else "exact",
        },
        budgets=budgets,
        machine=machine.name,
        unit=machine.unit,
        alphabet=() if on_formulas and data.numbers else data.alphabet,
        reading=data.reading,
    )


def _witness(least: Least, data: Sequence, task: Task, halts: bool) -> Program:
    assert least.witness
    if isinstance(least.witness, Program):
        return least.witness
    part: Part = least.witness[0]
    choices = least.witness[1]
    if not isinstance(part.machine, TreeMachine):
        return part.program(choices)
    return part.machine.witness(part, choices, data.alphabet, len(data) + halts, task.given)


def _normalised(printing: list[Evidence]) -> float | None:
    if not printing:
        return 0.0
    reached = np.logaddexp2.reduce([evidence.reached for evidence in printing])
    offered = np.logaddexp2.reduce([evidence.offered for evidence in printing])
    return float((offered - reached).sum()) if reached[-1] > -np.inf else None


def _counts(searched: _Round, max_length: int | None) -> list[int]:
    longest = _longest(searched.parts)
    longest = min(length for length in (longest, max_length, LONGEST_COUNTED) if length is not None)
    counts = [int(not searched.printing)] + [0] * longest
    for evidence in searched.printing:
        for length, count in evidence.counts.items():
            if length <= min(longest, longest if evidence.complete_to is None else evidence.complete_to):
                counts[length] += count
    return counts


def _named_budgets(searched: _Round, task: Task) -> dict[str, dict[str, int]]:
    """`max_length` is as far as every program was followed, which the cap on survivors may have lowered."""
    budgets = {}
    for number, part in enumerate(searched.parts):
        if isinstance(part.machine, TreeMachine):
            complete_to = searched.printing[number].complete_to if searched.printing else None
            budgets[part.name] = {
                "max_length": part.length + part.machine.max_length if complete_to is None else complete_to,
                "max_steps": part.machine.max_steps,
                "steps_per_symbol": part.machine.steps_per_symbol,
            } | ({"max_survivors": task.max_survivors} if len(task.symbols) > STRIDE else {})
    return budgets
