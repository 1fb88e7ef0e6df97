"""Wake and sleep in turn, and all that one round hands to the next."""

import random
import time
from collections.abc import Callable, Sequence
from contextlib import closing
from typing import NamedTuple

import msgspec

from algoprob.core.arrays import Counts
from algoprob.core.processes import spread
from algoprob.formulas.grammar import ANYWHERE, Definition, Grammar
from algoprob.formulas.learning.fitting import fitted
from algoprob.formulas.learning.sleep import Solved, with_subprograms
from algoprob.formulas.learning.wake import Solution, Task, Waking, listing_bits
from algoprob.formulas.operators import LITERAL, OPERATORS, Formula
from algoprob.formulas.rules import Rule
from algoprob.formulas.words import formula_of, text_of

# The first round takes so many sequences, and each later one more, so that poor machines waste little time.
FIRST_SEQUENCES, GROWTH = 2000, 3
MOST_SUBPROGRAMS = 48_000  # which keeps a machine's file under 2 MB
HEAVIEST_SAMPLE = 20  # sequences that one of the sample may stand for; more would make the codes noisy


class Settings(NamedTuple):
    indexed: int  # formulas in the atlas of a wake
    sample: int  # sequences that get every finder in each round
    seed: int


class Round(NamedTuple):
    """What one round ended with."""

    sequences: int  # that have had a wake so far
    solved: int
    subprograms: int
    library_bits: int
    bits: int  # of the library, and of a program for each sequence; an unsolved one is all literals
    seconds: float


class Kept(NamedTuple):
    solution: Solution
    is_settled: bool  # whether a wake has failed to shorten it, after which it is left alone
    is_sampled: bool


class Progress(msgspec.Struct):
    definition: Definition
    kept: dict[int, Kept] = {}  # by the place of the sequence
    sampled: list[int] = []
    rounds: list[Round] = []


def order_of(count: int, seed: int) -> list[int]:
    """In which the sequences are taken up."""
    return random.Random(seed).sample(range(count), count)


def sequences_in_round(number: int) -> int:
    """Rounds count from 1."""
    return int(FIRST_SEQUENCES * GROWTH ** (number - 1))


def first_progress(corpus: Sequence[Counts], grammar: Grammar) -> Progress:
    return Progress(grammar.definition, rounds=[_round(corpus, grammar, {}, 0, 0.0)])


def next_round(
    corpus: Sequence[Counts],
    before: Progress,
    settings: Settings,
    cores: int | None,
    tick: Callable[[float], None],
) -> Progress:
    """`tick` is told the share of the round that is done."""
    start, grammar = time.monotonic(), _grammar(before.definition)
    kept, sampled = before.kept, list(before.sampled)
    bits = _program_bits(corpus, grammar, kept)
    seen = order_of(len(corpus), settings.seed)[: sequences_in_round(len(before.rounds))]
    tick(0)

    def solutions(
        job: Callable[[Task], Solution | None], places: list[int], done: float
    ) -> dict[int, Solution]:
        """This is half of the round, of which the share `done` has gone before."""
        tasks, found = [Task(corpus[place], bits[place]) for place in places], {}
        with closing(spread(job, lambda _: job, tasks, cores)) as answers:
            for count, (place, solution) in enumerate(zip(places, answers, strict=True)):
                tick(done + count / len(places) / 2)
                if solution:
                    found[place] = solution
        return found

    with Waking.on(grammar, settings.indexed) as waking:
        unsettled = [place for place in seen if place not in kept or not kept[place].is_settled]
        kept = {place: own._replace(is_settled=True) for place, own in kept.items()}  # unless shortened now
        for place, solution in solutions(waking.looked_up, unsettled, 0).items():
            kept[place] = Kept(solution, is_settled=False, is_sampled=False)
        untried = sorted(set(unsettled) - kept.keys() - set(sampled))
        drawing = random.Random(settings.seed + len(before.rounds))
        sample = drawing.sample(untried, min(settings.sample, len(untried)))
        sampled += sample
        for place, solution in solutions(waking.searched, sample, 1 / 2).items():
            kept[place] = Kept(solution, is_settled=False, is_sampled=True)

    weight = min(len(untried) / max(len(sampled), 1), HEAVIEST_SAMPLE)
    grammar, kept = _slept(grammar, kept, max(weight, 1))
    report = _round(corpus, grammar, kept, len(seen), time.monotonic() - start)
    return Progress(grammar.definition, kept, sampled, [*before.rounds, report])


def _round(
    corpus: Sequence[Counts], grammar: Grammar, kept: dict[int, Kept], seen: int, seconds: float
) -> Round:
    bodies = [grammar.library.call(name)[2] for name in grammar.library.places]
    library_bits = sum(grammar.length_of(body, ANYWHERE) for body in bodies)
    bits = library_bits + sum(_program_bits(corpus, grammar, kept))
    return Round(seen, len(kept), len(bodies), library_bits, bits, round(seconds, 1))


def _grammar(definition: Definition) -> Grammar:
    return Grammar(definition.codes, "learning", *definition[1:])


def _formula(grammar: Grammar, kept: Kept) -> Formula:
    return formula_of(kept.solution.text, grammar.library.call)


def _program_bits(corpus: Sequence[Counts], grammar: Grammar, kept: dict[int, Kept]) -> list[int]:
    listing = Rule(grammar, LITERAL).length
    return [
        grammar.length_of(_formula(grammar, kept[place])) + kept[place].solution.extra_bits
        if place in kept
        else listing + listing_bits(terms.tolist())
        for place, terms in enumerate(corpus)
    ]


def _slept(grammar: Grammar, kept: dict[int, Kept], sample_weight: float) -> tuple[Grammar, dict[int, Kept]]:
    """The new machine, and the solutions in its words."""
    solved = [Solved(_formula(grammar, own), own.is_settled) for own in kept.values()]
    formulas, calls = with_subprograms(solved, grammar, MOST_SUBPROGRAMS)
    weights = [sample_weight if own.is_sampled else 1 for own in kept.values()]
    operators = [name for name in grammar.codewords if name in OPERATORS]
    definition = fitted(list(zip(formulas, weights, strict=True)), calls, operators)
    rewritten = {
        place: own._replace(solution=own.solution._replace(text=text_of(formula)))
        for (place, own), formula in zip(kept.items(), formulas, strict=True)
    }
    return _grammar(definition), rewritten
