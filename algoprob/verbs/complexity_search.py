"""The method `search` of `complexity`: how far and how long to search. families/bounds.py adds up members."""

import math
import time as clock
from collections.abc import Callable
from contextlib import suppress
from dataclasses import replace
from typing import Unpack

from algoprob.core.errors import require_range, require_type, require_whole
from algoprob.families.bounds import Findings, deepening, longest_program, require_room, usual_survivors
from algoprob.families.definitions import MachineLike
from algoprob.families.estimate import estimated_prior
from algoprob.families.search import Search, SearchOptions
from algoprob.families.speed_prior import relative_error, sum_of, tightened
from algoprob.search.draws import MOST_SAMPLES, MOST_SEED
from algoprob.search.estimate import PriorEstimate
from algoprob.search.evidence import Least, Sum, Task
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.many import read_with_given
from algoprob.verbs.complexity_rerun import rerun_command
from algoprob.verbs.complexity_result import Complexity, Interval, Stage, kind_of

SPEED_EXTRA_BITS = 8  # how far phases may go past a length budget that was not named; a choice, not tuned
SECONDS_RANGE, SPEED_ERROR_RANGE = (0.001, 1e9), (1e-12, 1e6)  # wide enough for any use, and finite
MOST_SURVIVORS = 1 << 40  # more than any memory holds


class _OutOfTime(Exception):
    pass


def search_complexity(
    sequence: SequenceLike,
    machine: MachineLike = "default",
    *,
    alphabet: AlphabetLike | None = None,
    given: SequenceLike | None = None,
    max_survivors: int | None = None,
    samples: int | None = None,
    seed: int = 0,
    speed_error: float | None = None,
    time: float | None = None,
    history: bool = False,
    on_stage: Callable[[Stage], None] | None = None,
    **searching: Unpack[SearchOptions],
) -> Complexity:
    """`complexity` describes the parameters."""
    require_type("on_stage", on_stage, Callable | None, "a function")
    if time is not None:
        require_range("time", time, *SECONDS_RANGE)
    if speed_error is not None:
        require_range("speed_error", speed_error, *SPEED_ERROR_RANGE)
    if samples is not None:
        samples = require_whole("samples", samples, 0, MOST_SAMPLES)
    seed = require_whole("seed", seed, 0, MOST_SEED)
    if given is None:
        data, side = read_sequence(sequence, alphabet=alphabet), read_sequence()
    else:
        data, side = read_with_given(sequence, given, alphabet=alphabet)
    search = Search.of(machine, **searching)
    if search.is_default and data.numbers and not data.from_small_set and not len(side):
        search = search.with_machine("recurrence")
    if len(side) and not search.machine.reads_given:
        raise search.machine.unable("cannot read side information; the programs of `tape` can")
    max_survivors = usual_survivors(len(data)) if max_survivors is None else max_survivors
    require_whole("max_survivors", max_survivors, 1, MOST_SURVIVORS)
    task = Task(data, side.symbols, search.workers, max_survivors)

    # A setting of max_length only changes the machine's own budget, which time and phases may go past.
    is_capped = search.budget.max_length is not None
    start, seconds = clock.monotonic(), time or math.inf
    deadline = start + (seconds / 2 if speed_error else seconds)  # the phases get the second half
    members = search.machine.parts(given=len(side) > 0)
    rounds = iter([members])
    if history or time:
        require_room(members, len(data), copies=2)  # a round's findings are kept until the next has ended
        endless = bool(time) and not is_capped
        rounds = deepening(members, endless, more_steps=search.budget.max_steps is None)
    stages: list[Stage] = []
    with suppress(_OutOfTime):
        for parts in rounds:
            found = Findings.of(parts, _until(task, deadline) if stages else task)  # the first always ends
            bounds = found.bounds
            stages.append(
                Stage(longest_program(parts) or 0, Interval.of(bounds.prior), Interval.of(bounds.shortest))
            )
            if on_stage:
                on_stage(stages[-1])

    speed = bounds.speed
    if speed_error and len(data):
        extra_bits = 0 if is_capped else None if time else SPEED_EXTRA_BITS
        known = [evidence.bounds.speed for evidence in found.printing]
        with suppress(_OutOfTime):
            timed = _until(task, start + seconds)
            for speeds in tightened(members, known, timed, speed_error, extra_bits):
                speed = sum_of(speeds)
    estimate = estimated_prior(replace(found, task=task), samples, seed)  # with no deadline
    return _result(
        search, found, estimate, side, speed, speed_error, tuple(stages) if history or time else ()
    )


def _until(task: Task, deadline: float) -> Task:
    """The same task, which raises once the deadline has passed."""

    def watcher(done: int, count: int) -> None:
        if clock.monotonic() > deadline:
            raise _OutOfTime
        task.workers.report(done, count)

    watcher(0, 1)
    return replace(task, workers=replace(task.workers, watcher=watcher))


def _result(
    search: Search,
    found: Findings,
    estimate: PriorEstimate,
    side: Sequence,
    speed: Sum,
    wanted_error: float | None,
    history: tuple[Stage, ...],
) -> Complexity:
    machine, data, bounds, halting = search.machine, found.task.data, found.bounds, found.halting_bounds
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
    kinds = {name: kind_of(figure) for name, figure in figures.items()}
    kinds["prior_estimate_bits"] = "exact" if kinds["prior_bits"] == "exact" else "estimate"
    kinds["normalised_prior_bits"] = "estimate"
    kinds["programs_by_length"] = "exact" if machine.exhaustive else "lower bound"
    witnesses, budgets = found.witnesses(), found.budgets()
    alphabet = () if data.numbers and machine.for_numbers() else data.alphabet
    return Complexity(
        km_bits=intervals["km_bounds"].high,
        km_bounds=intervals["km_bounds"],
        prior_bits=intervals["prior_bits"],
        prior_estimate_bits=estimate.bits,
        prior_estimate_error=estimate.error,
        prior_estimate_survivors=estimate.survivors,
        normalised_prior_bits=found.normalised_bits(),
        kt_bits=intervals["kt_bounds"].high,
        kt_bounds=intervals["kt_bounds"],
        k_bits=Interval.of(halting.shortest).high,
        k_bounds=intervals.get("k_bounds"),
        halting_prior_bits=intervals.get("halting_prior_bits"),
        speed_prior_bits=intervals["speed_prior_bits"],
        speed_error=relative_error(speed) if speed.found > -math.inf else None,
        speed_kt_bits=intervals["speed_kt_bits"],
        witnesses=witnesses,
        programs_by_length=found.counts(search.budget.max_length),
        kinds=kinds,
        budgets=budgets,
        machine=machine.name,
        unit=machine.unit,
        alphabet=alphabet,
        reading=data.reading,
        history=history,
        rerun=rerun_command(witnesses.get("km"), search, alphabet, len(data), side, budgets),
        wanted_speed_error=wanted_error,
    )
