"""Compressors that improve step by step (Schmidhuber 2008).

A compressor p codes a history h in C_l(p, h) bits: its own description, and h given that description.
C_lτ adds log2 of the steps that decoding takes. Compression progress is C(p_old, h) - C(p_new, h), on
the same h. Every size is that of a prefix code for the histories of one length, so noise saves k bits
with a chance of at most 2^-k.
"""

import functools
import math
from abc import ABC, abstractmethod
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.codes import gamma
from algoprob.core.program import Program
from algoprob.core.workers import Workers
from algoprob.families.bounds import Findings, usual_survivors
from algoprob.families.definitions import load_machine
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.families.programs import NO_SYMBOLS, USUAL_STEPS
from algoprob.models.counting import Markov
from algoprob.models.registry import make_model
from algoprob.search.evidence import Task
from algoprob.sequences import Sequence

MOST_CHAIN_CONTEXTS = 256  # few enough that some thousand symbols teach them all; a choice, not tuned
BITS_A_STEP = 2  # by which a search deepens, for up to four times the work


class Size(NamedTuple):
    description: float  # bits
    data: float  # bits
    steps: int  # machine steps, table look-ups or multiplications


@dataclass(frozen=True)
class Compressor(ABC):
    """A code for histories. A subclass writes `size`, `improved` and `explanation`.

    It never changes, so the old one can be scored beside the new, and in another thread. In each method,
    `history` is an array of places in the alphabet, and `timed` asks for C_lτ in place of C_l.

    Parameters
    ----------
    alphabet
        The symbols that it codes.

    Examples
    --------
    >>> class Spelt(Compressor):
    ...     def size(self, history):
    ...         return Size(description=0, data=self.literal(len(history)), steps=len(history))
    ...     def improved(self, history, timed=False):
    ...         return self
    ...     def explanation(self, history, timed=False):
    ...         return "literal"
    >>> Spelt(("0", "1")).bits(np.zeros(8, np.int32), timed=True)
    11.0
    """

    alphabet: tuple[str, ...]

    @abstractmethod
    def size(self, history: Symbols) -> Size:
        """The bits of its own description, the bits of the history given that, and the steps to decode."""

    @abstractmethod
    def improved(self, history: Symbols, timed: bool = False) -> Self:
        """The compressor after one more step of effort. It codes this history no worse."""

    @abstractmethod
    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        """The model or the program that codes this history."""

    def bits(self, history: Symbols, timed: bool = False) -> float:
        """C_l, or with `timed` C_lτ."""
        description, data, steps = self.size(history)
        return description + data + (math.log2(max(steps, 1)) if timed else 0.0)

    def best_of(self, others: list[Self], history: Symbols, timed: bool) -> Self:
        """Whichever of itself and the `others` codes the history best. On a tie it stays."""
        return min(self, *others, key=lambda one: one.bits(history, timed)) if others else self

    def literal(self, count: int) -> float:
        """The bits that spell out `count` symbols."""
        return count * math.log2(len(self.alphabet))


@dataclass(frozen=True)
class ProgramSearch(Compressor):
    """The shortest `echo` program found so far. Each step allows longer ones.

    One bit says whether there is a program, and another whether it goes wrong. If so, the place follows,
    and the rest is spelt out.
    """

    budget: int = 8  # bits of program so far
    longest: int = 30  # the last budget, since a deeper search would stall an agent
    program: Program | None = None
    hopeless: bytes | None = None  # no program within the last budget prints this start

    def size(self, history: Symbols) -> Size:
        n = len(history)
        if self.program is None:
            return Size(1, self.literal(n), n)
        output, steps = _echo_run(self.program.code, self.alphabet, n)
        # How many symbols it gets right before its first mistake, or before it stops printing.
        right = int(np.append(output != history[: len(output)], True).argmax())
        rest = math.log2(n) + self.literal(n - right) if right < n else 0
        return Size(1 + self.program.bits, 1 + rest, steps + n - right)

    def improved(self, history: Symbols, timed: bool = False) -> Self:
        same = replace(self, budget=min(self.budget + BITS_A_STEP, self.longest))
        options = [replace(same, program=None)]
        # A program that prints all of the history leaves only the bit that says so.
        settled = self.program is not None and self.size(history).data == 1
        hopeless = self.hopeless is not None and history.tobytes().startswith(self.hopeless)
        if not (settled or hopeless) and len(history) and len(self.alphabet) <= MOST_OUTPUT_SYMBOLS:
            task = Task(
                Sequence(history, self.alphabet), NO_SYMBOLS, Workers(1), usual_survivors(len(history))
            )
            found = Findings.of(load_machine("echo", max_length=same.budget).parts(), task)
            if program := found.witnesses().get("kt" if timed else "km"):
                options.append(replace(same, program=program))
            elif same.budget == self.longest:
                return replace(same.best_of(options, history, timed), hopeless=history.tobytes())
        return same.best_of(options, history, timed)

    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        return self.program or "literal"


@functools.lru_cache(maxsize=8)  # a round scores one program up to four times
def _echo_run(code: str, alphabet: tuple[str, ...], length: int) -> tuple[Symbols, int]:
    """Up to `length` symbols of a program's output, and the steps that they take."""
    ran = load_machine("echo", max_steps=USUAL_STEPS).run(code, alphabet, max(length, 1))
    return np.array(ran.output[:length], np.int32), ran.steps


@dataclass(frozen=True)
class BestModel(Compressor):
    """The best of the library's adaptive models. Each step admits one more; a gamma code names it."""

    names: tuple[str, ...] = ("uniform", "kt", "markov", "ctw:depth=8", "ppm", "lz78", "ctw")
    admitted: int = 1
    chosen: int = 0

    def size(self, history: Symbols) -> Size:
        model = make_model(self.names[self.chosen], len(self.alphabet))
        look_ups = getattr(model, "depth", 0) + 1
        return Size(len(gamma(self.chosen + 1)), model.code_length(history), len(history) * look_ups)

    def improved(self, history: Symbols, timed: bool = False) -> Self:
        same = replace(self, admitted=min(self.admitted + 1, len(self.names)))
        others = [replace(same, chosen=place) for place in range(same.admitted) if place != self.chosen]
        return same.best_of(others, history, timed)

    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        return self.names[self.chosen]


@dataclass(frozen=True)
class Chains(Compressor):
    """A mixture of the uniform model and Markov chains, which learn from the first `taught` symbols only.

    The description is the number `taught`. The chains' counts are paid for by coding those symbols
    adaptively; after them the counts are frozen. A step of improvement teaches the whole history.
    """

    taught: int = 0

    def size(self, history: Symbols) -> Size:
        lengths = self._lengths(history)
        # -log2 of the mean of the members' probabilities.
        data = math.log2(len(lengths)) - np.logaddexp2.reduce(-lengths)
        return Size(math.log2(len(history) + 1), float(data), len(history) * len(lengths))

    def improved(self, history: Symbols, timed: bool = False) -> Self:
        return self.best_of([replace(self, taught=len(history))], history, timed)

    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        best = int(self._lengths(history).argmin())
        return f"markov:order={best - 1}, taught {self.taught:,} symbols" if best else "uniform"

    def _lengths(self, history: Symbols) -> Floats:
        return _chain_lengths(history.astype(np.int32).tobytes(), len(self.alphabet), self.taught)


def highest_order(alphabet_size: int) -> int:
    """The longest memory that a chain may have."""
    return int(math.log2(MOST_CHAIN_CONTEXTS) / math.log2(alphabet_size))


@functools.lru_cache(maxsize=8)  # a round scores each compressor twice: to choose, and to pay
def _chain_lengths(data: bytes, size: int, taught: int) -> Floats:
    """The code lengths under the uniform model, and under the chain of each order."""
    history = np.frombuffer(data, np.int32)
    lengths, contexts = [len(history) * math.log2(size)], np.zeros(len(history), np.int64)
    for order in range(highest_order(size) + 1):
        if order:  # a context is the number whose digits are the last `order` symbols
            contexts[order:] += history[:-order] * size ** (order - 1)
        # A cell is a context and the symbol after it. From `frozen` on, nothing more is counted.
        cells, frozen = contexts * size + history, max(taught, order)
        counts = np.bincount(cells[order:taught], minlength=size ** (order + 1)).reshape(-1, size) + 1 / size
        chances = (counts / counts.sum(axis=1, keepdims=True)).ravel()[cells[frozen:]]
        lengths.append(Markov(size, order, 1 / size).code_length(history[:frozen]) - np.log2(chances).sum())
    return np.array(lengths)


@dataclass(frozen=True)
class Portfolio(Compressor):
    """Improves all its members, and codes with the best. log2 of their number says which."""

    members: tuple[Compressor, ...]

    def size(self, history: Symbols) -> Size:
        size = self._leader(history, timed=False).size(history)
        return size._replace(description=size.description + math.log2(len(self.members)))

    def bits(self, history: Symbols, timed: bool = False) -> float:
        return min(member.bits(history, timed) for member in self.members) + math.log2(len(self.members))

    def improved(self, history: Symbols, timed: bool = False) -> Self:
        return replace(self, members=tuple(member.improved(history, timed) for member in self.members))

    def explanation(self, history: Symbols, timed: bool = False) -> str | Program:
        return self._leader(history, timed).explanation(history, timed)

    def _leader(self, history: Symbols, timed: bool) -> Compressor:
        return min(self.members, key=lambda member: member.bits(history, timed))
