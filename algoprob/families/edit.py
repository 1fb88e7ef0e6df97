"""The edit machine, whose program says where the output differs from the side information.

A head points at a symbol of the given, at first the first. `copy:k` prints k symbols from there on, `rest`
prints all that are left, and `print:s` prints a symbol that is not the one under the head. After a long copy
that is taken for a changed symbol, and the head steps over it. Otherwise the head has lost its place, and
moves to where the given has what was printed last. So parts, gaps and insertions need no addresses.

No copy may follow a copy. So x is cut into copies and prints in just one way, and its programs differ only
in how far the last copy would have gone on. That gives every sum in closed form, in linear time.
"""

import math
import re
from bisect import bisect_left
from collections import Counter
from collections.abc import Iterator
from functools import cache, cached_property, lru_cache
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.codes import gamma, truncated_binary
from algoprob.core.errors import InputError
from algoprob.core.workers import onlooker
from algoprob.families.machine import Machine, Part
from algoprob.families.programs import STATUSES, Execution, Reader, RunRequest
from algoprob.search.engine import Choice
from algoprob.search.events import HALTED, MATCHED, SILENT
from algoprob.search.evidence import Bounds, Evidence, Least, Sum, Task, log_sum

# These define the machine.
CODES = {"print": "0", "copy": "10", "rest": "110", "halt": "111"}  # a change takes several prints
LONG_COPY = 8  # even over two symbols, chance gives one so long only once in 256 tries
CONTEXT = 32  # symbols by which the head finds its place: enough to tell apart 2^32 places

ROUNDS_A_REPORT = 1 << 14  # about a fifth of a second

REST, HALT = (Choice(name, CODES[name], 0) for name in ("rest", "halt"))
_COPY_BITS = re.compile(CODES["copy"] + "(0*)1")
_COPY_NAME = re.compile(r"copy:([1-9][0-9]{0,17})", re.IGNORECASE)


class Edit(Machine, frozen=True, kw_only=True, tag="edit"):
    needs_given = True

    @property
    def can_halt(self) -> bool:
        return True

    @property
    def reads_given(self) -> bool:
        return True

    def code_tables(self, name: str) -> dict[str, dict[str, str]]:
        return {name: CODES}

    def execute(self, part: Part, reader: Reader, request: RunRequest) -> Execution:
        size, most = len(request.alphabet), request.length
        head, status, trace = Head(self._checked(request.given, size)), self.at_end_of_program, list[str]()
        while True:
            if len(head.output) >= most:  # like any machine, it may still halt before it prints more
                halts = len(head.output) == most and _halts_next(reader) and reader.choose([HALT])
                status = STATUSES[HALTED if halts else MATCHED]
                break
            if (choice := reader.choose(_menu(reader, head.guess, size))) is None:
                break
            if choice == HALT or not head.obey(choice):
                status = STATUSES[HALTED if choice == HALT else SILENT]
                break
            if request.trace:
                trace.append(f"{choice.name}: {len(head.output):,} printed, and the head at {head.place:,}")
        output = list(head.output[:most])
        return Execution(
            output, len(output), status, part.program(reader.choices), reader.unread, (), tuple(trace)
        )

    def evidence(self, part: Part, task: Task, halting: bool = False) -> Evidence:
        """Every program that prints the n symbols takes n steps."""
        size, n = task.alphabet_size, len(task.symbols)
        given = self._checked(task.given, size)
        start, last, reached, offered = _cut(given, task.symbols.astype(np.uint8).tobytes(), size)
        bits, room, copied = part.length + last.bits, last.room, last.copied
        copy = last.copy()

        ending = [*copy, HALT] if halting else [REST] if copied else []
        counts = Counter({bits + sum(len(choice.codeword) for choice in ending): 1})
        if copied and not halting:
            counts.update({bits + length: many for length, many in _copies(copied, room)})
            ending = [min(REST, *copy, key=lambda choice: len(choice.codeword))]
        lengths, many = np.array(list(counts), float), np.array(list(counts.values()), float)
        prior, shortest, time = log_sum(many, -lengths), float(min(counts)), math.log2(max(n, 1))
        bounds = Bounds(
            prior=Sum(prior),
            speed=Sum(log_sum(many, 1 - 2 * lengths - math.ceil(time))),
            speed_kt=Sum(prior - time),
            shortest=Least(shortest, witness=(part, start + ending)),
            kt=Least(shortest + time, witness=(part, start + ending)),
        )
        return Evidence(bounds, dict(counts), None, reached - part.length, offered - part.length)

    def _checked(self, given: Symbols, alphabet_size: int) -> bytes:
        if not len(given):
            raise self.unable("needs side information: give --given")
        if alphabet_size > self.most_symbols:
            raise InputError(f"a machine prints at most {self.most_symbols} symbols, not {alphabet_size:,}")
        return given.astype(np.uint8).tobytes()


class Head:
    """The machine's state. Running a program and finding one both move it."""

    def __init__(self, given: bytes) -> None:
        self.given, self.output = given, bytearray()
        self.place, self._copied = 0, 0  # the symbols that were copied since the last print

    @property
    def room(self) -> int:
        return len(self.given) - self.place

    @property
    def guess(self) -> int | None:
        return self.given[self.place] if self.room else None

    def agreeing(self, symbols: bytes) -> int:
        """How far a copy would go on to print these `symbols`, which start with the output."""
        given, place, printed = self.given, self.place, len(self.output)
        most = min(self.room, len(symbols) - printed)
        return next((k for k in range(most) if given[place + k] != symbols[printed + k]), most)

    def obey(self, choice: Choice) -> bool:
        """False for a copy that follows another, or does not stop before the end of the given."""
        if choice.name.startswith("print"):
            self.print(choice.action)
        elif self._copied or choice.action >= self.room:
            return False
        else:
            self.copy(self.room if choice == REST else choice.action)
        return True

    def copy(self, count: int) -> None:
        self.output += self.given[self.place : self.place + count]
        self.place, self._copied = self.place + count, count

    def print(self, symbol: int) -> None:
        self.output.append(symbol)
        in_step = self._copied >= LONG_COPY and self.room > 1
        self.place, self._copied = self.place + 1 if in_step else self._likest_place(), 0

    def _likest_place(self) -> int:
        """Where most of the last symbols printed come just before. Ties go by the order of `_contexts`."""
        contexts, places = self._contexts
        recent = bytes(self.output[: -CONTEXT - 1 : -1])
        near = bisect_left(contexts, recent)  # the best match is on one side or the other
        shared = max(_shared(recent, other) for other in contexts[max(near - 1, 0) : near + 1])
        return places[bisect_left(contexts, recent[:shared], hi=near)]

    @cached_property
    def _contexts(self) -> tuple[list[bytes], list[int]]:
        """What comes before each place, read backwards, in dictionary order; and those places."""
        backwards, end = self.given[::-1], len(self.given)
        before = [backwards[end - place : end - place + CONTEXT] for place in range(end)]
        places = sorted(range(end), key=before.__getitem__)
        return [before[place] for place in places], places


def _shared(one: bytes, other: bytes) -> int:
    """How many symbols both start with."""
    size = min(len(one), len(other))
    return size - ((int.from_bytes(one[:size]) ^ int.from_bytes(other[:size])).bit_length() + 7) // 8


@cache
def _print(symbol: int, guess: int | None, alphabet_size: int) -> Choice:
    others = [one for one in range(alphabet_size) if one != guess]
    return Choice(
        f"print:{symbol}", CODES["print"] + truncated_binary(others.index(symbol), len(others)), symbol
    )


def _copy(count: int) -> Choice:
    return Choice(f"copy:{count}", CODES["copy"] + gamma(count), count)


def _menu(reader: Reader, guess: int | None, alphabet_size: int) -> list[Choice]:
    """Of the endless copies, it has the one that the program names next."""
    count = 1
    if reader.bits is None:
        if reader.unread and (name := _COPY_NAME.fullmatch(reader.names[reader.place])):
            count = int(name[1])
    elif start := _COPY_BITS.match(reader.bits, reader.place):
        count = int(reader.bits[start.end() - 1 : start.end() + len(start[1])], 2)
    prints = [_print(symbol, guess, alphabet_size) for symbol in range(alphabet_size) if symbol != guess]
    return [_copy(count), REST, HALT, *prints]


def _halts_next(reader: Reader) -> bool:
    if reader.bits is None:
        return reader.unread > 0 and reader.names[reader.place].lower() == HALT.name
    return reader.bits.startswith(HALT.codeword, reader.place)


def _copies(least: int, stop: int) -> Iterator[tuple[int, int]]:
    """The lengths of the codewords from `copy:least` up to but not `copy:stop`, and how many have each."""
    while least < stop:
        longer = min(1 << least.bit_length(), stop)
        yield len(_copy(least).codeword), longer - least
        least = longer


class _Round(NamedTuple):
    """A copy, perhaps of nothing, and then a print. The last round of x has no print."""

    bits: int  # of the program before it
    room: int
    copied: int

    def copy(self) -> list[Choice]:
        return [REST if self.copied == self.room else _copy(self.copied)] if self.copied else []


@lru_cache(maxsize=1)  # it is asked again for K, and at each length of a search that deepens
def _cut(given: bytes, symbols: bytes, alphabet_size: int) -> tuple[list[Choice], _Round, Floats, Floats]:
    """The program for `symbols` up to its last round; that round; and `_by_position` of all rounds."""
    head, start, rounds, bits = Head(given), list[Choice](), list[_Round](), 0
    while True:
        rounds.append(last := _Round(bits, head.room, head.agreeing(symbols)))
        head.copy(last.copied)
        if (printed := len(head.output)) == len(symbols):
            return start, last, *_by_position(rounds, len(symbols), alphabet_size)
        for choice in (*last.copy(), _print(symbols[printed], head.guess, alphabet_size)):
            start.append(choice)
            bits += len(choice.codeword)
        head.print(symbols[printed])
        if len(rounds) % ROUNDS_A_REPORT == 0:
            onlooker.get()(printed / len(symbols))


def _by_position(rounds: list[_Round], n: int, alphabet_size: int) -> tuple[Floats, Floats]:
    """`reached` and `offered` of `Evidence`."""
    bits, room, copied = np.array(rounds, np.int64).T
    own = np.repeat(np.arange(len(rounds)), copied + 1)[:n]  # the round of each symbol
    before = np.arange(n) - (np.cumsum(copied + 1) - copied - 1)[own]  # those that it copied before this one
    room, rest = room[own], 2.0 ** -len(REST.codeword)
    copying = np.where(before < room, rest + _copy_mass(before + 1) - _copy_mass(room), 0)
    just_those = _copy_mass(before.clip(min=1)) - _copy_mass(before + 1)
    stopping = np.select([before == 0, before == room], [1, rest], just_those)
    printing = stopping * 2.0 ** -len(CODES["print"]) * ((alphabet_size > 1) | (before == room))
    with np.errstate(divide="ignore"):
        reached, offered = np.log2([copying, copying + printing]) - bits[own]
    reached[before == copied[own]] = -bits[1:]
    return reached, offered


def _copy_mass(least: Counts) -> Floats:
    """Σ 2^-ℓ(copy:k) over all k ≥ least. Those of w binary digits have 2w - 1 bits each, and 2^-w in all."""
    digits = np.frexp(least)[1].astype(float)
    return np.asarray(((2**digits - least) * 2 ** (1 - 2 * digits) + 2**-digits) / 2 ** len(CODES["copy"]))
