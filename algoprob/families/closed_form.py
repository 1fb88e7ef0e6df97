"""Machines whose prior is a formula, so that nothing need be searched.

Any measure μ is the prior of some machine: its arithmetic decoder. Cut [0, 1) into an interval for each first
symbol, as wide as its probability, and cut each of those in the same way for the second symbol, and so on.
Then x has an interval of width μ(x). Program bits p name the interval [0.p, 0.p + 2^-ℓ(p)), and the machine
prints a symbol, in one step, as soon as that lies within the symbol's interval. The programs that print x
fill x's interval, so M(x) = μ(x) exactly, and the shortest of them has Km(x) < -log2 μ(x) + 2.
"""

import math
import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import count, islice, product
from numbers import Integral
from threading import Event
from typing import NamedTuple

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Workers
from algoprob.families.machine import Machine, Part, data_bits
from algoprob.families.programs import STATUSES, Execution, Reader, RunRequest
from algoprob.families.tabulating import MOST_TABLE_ROWS, USUAL_BITS, Ending, TableRequest, Tabulator
from algoprob.search.draws import Bytes, Drawer, Draws, ascii_of
from algoprob.search.engine import Choice
from algoprob.search.events import MATCHED
from algoprob.search.evidence import LONGEST_COUNTED, Bounds, Evidence, Least, Sum, Task, log_sum
from algoprob.search.random_words import WORD_BITS, words

LISTED_EXTRA_BITS = 64  # programs further than this past the shortest add less to a sum than a float shows


class Span(NamedTuple):
    """The interval [start / scale, (start + width) / scale), in whole numbers so that nothing is rounded."""

    start: int
    width: int
    scale: int

    @property
    def least_bits(self) -> int:
        """ceil(-log2 of its width): no shorter program fits inside."""
        return int((self.scale - 1) // self.width).bit_length()

    def programs(self, longest: int) -> Iterator[str]:
        """The programs of up to `longest` bits that lie inside while their parents do not, shortest first."""
        if not self.width:
            return
        # Of the programs of the longest length, those from `first` up to but not `stop` lie inside.
        first = int(-((-self.start << longest) // self.scale))
        stop = int(((self.start + self.width) << longest) // self.scale)
        # A program that is `cut` bits shorter covers 2^cut of them. Only the first and the last one that lie
        # inside can have a parent that sticks out.
        for cut in range(longest - self.least_bits, -1, -1):
            low, high = -(-first >> cut), stop >> cut
            for program in sorted({low, high - 1}) if low < high else ():
                parent = program >> 1
                if not first <= parent << cut + 1 <= stop - (2 << cut):
                    yield format(program, f"0{longest - cut}b") if longest > cut else ""


class ClosedForm(Machine, frozen=True, kw_only=True):
    """A machine that is made from its prior. It runs, gives bounds, predicts, samples and tabulates.

    A new family is a subclass with a `tag`, any fields of its own, and a method `weights`.

    Examples
    --------
    >>> import algoprob
    >>> class Sticky(ClosedForm, frozen=True, kw_only=True, tag="sticky"):
    ...     def weights(self, past, alphabet_size):
    ...         return [3 if past[-1:] == [symbol] else 1 for symbol in range(alphabet_size)]
    >>> print(algoprob.complexity("000", Sticky(name="sticky")).figures["prior_bits"])  # 1/2 · 3/4 · 3/4
    1.830 (exact)
    """

    most_symbols = math.inf

    def weights(self, past: list[int], alphabet_size: int) -> Sequence[int]:
        """A whole number for each symbol, in proportion to its probability of coming next.

        Parameters
        ----------
        past
            The symbols so far. It must not be changed.
        alphabet_size
            The symbols are the numbers from 0 to this less 1.
        """
        raise self.unable("has no prior: its family must define `weights`")

    def checked_weights(self, past: list[int], alphabet_size: int) -> list[int]:
        """`weights` as Python's integers, which never overflow."""
        weights = list(self.weights(past, alphabet_size))
        whole = all(isinstance(weight, Integral) and weight >= 0 for weight in weights)
        if not whole or len(weights) != alphabet_size or not any(weights):
            raise InputError(
                f"machine {self.name}: `weights` must give {alphabet_size} whole numbers, "
                f"none below 0 and not all 0, unlike {weights[:8]}"
            )
        return [int(weight) for weight in weights]

    def check(self, alphabet_size: int) -> None:
        self.checked_weights([], alphabet_size)

    def span(self, symbols: list[int], alphabet_size: int) -> Span:
        """The interval of these `symbols`."""
        start, width, scale, past = 0, 1, 1, list[int]()
        for symbol in symbols:
            weights = self.checked_weights(past, alphabet_size)
            start = start * sum(weights) + width * sum(weights[:symbol])
            width, scale = width * weights[symbol], scale * sum(weights)
            if not width:
                break
            past.append(symbol)
        return Span(start, width, scale)

    def log_masses(self, symbols: list[int], alphabet_size: int) -> Floats:
        """log2 μ of each prefix of `symbols`, from the empty one on."""
        logs, past = np.full(len(symbols) + 1, -np.inf), list[int]()
        logs[0] = 0
        for place, symbol in enumerate(symbols):
            weights = self.checked_weights(past, alphabet_size)
            if not weights[symbol]:
                break
            # The logarithms come first, since the ratio may be too small for a float.
            logs[place + 1] = logs[place] + math.log2(weights[symbol]) - math.log2(sum(weights))
            past.append(symbol)
        return logs

    def decoded(self, bits: Iterator[str], alphabet_size: int) -> Iterator[int]:
        """The symbols that a program prints. It reads one of its `bits` only when it cannot go on without."""
        # The program's interval is [low / whole, (low + width) / whole) of that of the symbols so far.
        low, width, whole, past = 0, 1, 1, list[int]()
        while True:
            weights = self.checked_weights(past, alphabet_size)
            low, width = low * sum(weights), width * sum(weights)  # now a unit of weight is `whole` wide
            symbol = 0
            while low + width > weights[symbol] * whole:
                if low >= weights[symbol] * whole:  # it lies beyond this symbol
                    low, symbol = low - weights[symbol] * whole, symbol + 1
                elif bit := next(bits, ""):  # it lies across the symbol's end, so a bit must halve it
                    low, whole = 2 * low + int(bit) * width, 2 * whole
                else:
                    return
            whole *= weights[symbol]
            past.append(symbol)
            yield symbol

    def output(self, program: str, alphabet_size: int, most: int) -> list[int]:
        """What the bits of `program` print, up to `most` symbols."""
        return list(islice(self.decoded(iter(program), alphabet_size), most))

    def execute(self, part: Part, reader: Reader, request: RunRequest) -> Execution:
        menu = data_bits(0)
        while reader.choose(menu):
            pass
        program = part.program(reader.choices)
        output = self.output(program.code[part.length :], len(request.alphabet), request.length)
        status = STATUSES[MATCHED] if len(output) == request.length else self.at_end_of_program
        return Execution(output, len(output), status, program, reader.unread)

    def evidence(self, part: Part, task: Task, halting: bool = False) -> Evidence:
        """Every program that prints the n symbols takes n steps."""
        symbols = task.symbols.tolist()
        span = self.span(symbols, task.alphabet_size)
        masses = self.log_masses(symbols, task.alphabet_size) - part.length
        if halting or not span.width:
            return Evidence(Bounds(), {}, None, masses[1:], masses[:-1])
        longest = max(span.least_bits + LISTED_EXTRA_BITS, LONGEST_COUNTED)
        programs = list(span.programs(longest))
        lengths = np.array([part.length + len(program) for program in programs])
        prior, time = float(masses[-1]), math.log2(len(symbols))

        # S gives a program of length ℓ the weight 2^-ℓ 2^(1 - ℓ - ceil(time)). Those not listed are longer
        # than `longest`, and fill less than 2^-longest at each end of the interval.
        speed = log_sum(np.ones(len(lengths)), 1 - 2 * lengths - math.ceil(time))
        filled = sum(1 << longest - len(program) for program in programs)
        all_listed = filled * span.scale == span.width << longest
        unlisted = -math.inf if all_listed else 2.0 - 2 * (part.length + longest) - math.ceil(time)

        witness = part, as_data(programs[0])
        bounds = Bounds(
            prior=Sum(prior),
            speed=Sum(speed, unlisted),
            speed_kt=Sum(prior - time),
            shortest=Least(float(lengths[0]), witness=witness),
            kt=Least(int(lengths[0]) + time, witness=witness),
        )
        return Evidence(bounds, dict(Counter(lengths.tolist())), None, masses[1:], masses[:-1])

    def predictor(self, part: Part, alphabet_size: int, workers: Workers) -> Predictor:
        return ClosedFormPrior(self, alphabet_size)

    def drawer(self, alphabet_size: int, length: int, limited: bool) -> Drawer:
        """As in the search, no budget applies."""

        def draw(keys: Counts, stop: Event | None) -> Draws:
            outputs, programs = np.zeros((len(keys), length), np.uint8), [list[str]() for _ in keys]
            for key, output, program in zip(keys, outputs, programs, strict=True):
                if not (stop and stop.is_set()):
                    output[:] = list(islice(self.decoded(_coin_flips(key, program), alphabet_size), length))
            return full_draws(outputs, ["".join(program) for program in programs])

        return draw

    def tabulator(self, part: Part, request: TableRequest) -> Tabulator:
        size, longest = request.alphabet_size, longest_listed(request) - part.length
        has_rows = request.prefixes or self.least_bits(request.length, size) <= longest
        if has_rows and size**request.length > MOST_TABLE_ROWS // 2:
            raise InputError(
                f"machine {self.name} prints over a million such strings: choose a smaller --length"
            )
        return _Listed(part, request, self)

    def least_bits(self, length: int, alphabet_size: int) -> int:
        """No program that is shorter prints `length` symbols. Knowing this spares a table from trying."""
        return 0


class ClosedFormPrior(Predictor):
    def __init__(self, machine: ClosedForm, alphabet_size: int) -> None:
        super().__init__(alphabet_size)
        self._machine, self._past, self._possible = machine, list[int](), True
        self._next: Floats | None = None

    def conditional(self) -> Floats:
        if not self._possible:
            return np.zeros(self.alphabet_size)
        if self._next is None:
            weights = self._machine.checked_weights(self._past, self.alphabet_size)
            total = sum(weights)
            # What is possible stays so, even if its chance is too small for a float.
            self._next = np.array(
                [max(weight / total, sys.float_info.min) if weight else 0.0 for weight in weights]
            )
        return self._next.copy()

    def update(self, symbol: int) -> None:
        self._possible, self._next = bool(self.conditional()[symbol]), None
        self._past.append(int(symbol))


@dataclass(frozen=True)
class _Listed(Tabulator):
    machine: ClosedForm

    @property
    def budget(self) -> dict[str, int]:
        return {"max_length": longest_listed(self.request)}

    def listed(self) -> Iterator[tuple[bytes, list[str]]]:
        longest = longest_listed(self.request) - self.part.length
        for length in range(1, self.request.length + 1):
            yield from self._strings(length, longest)

    def endings(self, length: int) -> Iterator[Ending]:
        """The programs that print the last symbol on their last bit."""
        for output, programs in self._strings(self.request.length, length):
            for bits in programs:
                if len(bits) == length:
                    yield Ending(as_data(bits), len(output), MATCHED, output, 1)

    def _strings(self, length: int, longest: int) -> Iterator[tuple[bytes, list[str]]]:
        """The strings of one length that have programs of up to `longest` bits."""
        size = self.request.alphabet_size
        if self.machine.least_bits(length, size) <= longest:
            for symbols in product(range(size), repeat=length):
                if programs := list(self.machine.span(list(symbols), size).programs(longest)):
                    yield bytes(symbols), programs


def longest_listed(request: TableRequest) -> int:
    """A closed form has no budget of its own, but a table must stop somewhere."""
    return USUAL_BITS if request.max_length is None else request.max_length


def as_data(bits: str) -> list[Choice]:
    return [Choice(f"data:{bits}", bits, 0)]


def full_draws(outputs: Bytes, programs: list[str]) -> Draws:
    """Samples that all printed as many symbols as were asked for."""
    many, length = outputs.shape
    sizes = np.array([len(program) for program in programs], np.int64)
    lengths, fates = np.full(many, length, np.int32), np.full(many, MATCHED, np.uint8)
    return Draws(outputs, lengths, fates, sizes, sizes, ascii_of("".join(programs)))


def _coin_flips(key: int, used: list[str]) -> Iterator[str]:
    """The bits of a key's words, which are noted in `used` as they are taken."""
    for number in count(1):
        for bit in format(words(np.array([key]), number, 1).item(), f"0{WORD_BITS}b"):
            used.append(bit)
            yield bit
