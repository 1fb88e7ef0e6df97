"""Following a sequence with sampled programs, past the length budget: a particle filter.

A swarm is a set of states that have printed the input so far. Each holds some number of samples, and all
samples weigh the same. Where the walk forks over every choice, a state deals its samples among the choices,
each getting its share on average. So the weight that prints x is an unbiased estimate of M(x).

The deal is systematic: evenly spaced points from one random offset. A short program so gets its true share,
to within a sample, and is run once however many it holds. Whenever half of the swarm's weight is lost, every
sample is split in two. That takes the place of resampling, and copies no state until it needs a choice.

Weights are whole multiples of a power of 2, so their sums are exact, and a state's random words come from
its own key. So nothing depends on the order of the work, or on how the input is cut into blocks.
"""

import functools
import math
from threading import Event
from typing import Any, NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Cells, Counts, Floats, Symbols
from algoprob.core.compiling import UNBOUND, specialised, unsigned
from algoprob.search.drawing import DRAWING_FUEL, Dice, dice_of, pick
from algoprob.search.engine import Searchable
from algoprob.search.events import (
    CHOOSE,
    IO,
    MATCHED,
    MENU,
    PRINTED,
    REFUTED,
    RESUME,
    SILENT,
    STEPS,
    UNUSED,
    RunFunction,
)
from algoprob.search.random_words import CERTAIN, word
from algoprob.search.tree import CACHED_TREES, ByFields

# All of these are choices, not tuned.
LONGEST_BITS = 512  # of a program, since a state needs room for all of it
SWARM_CELLS = 1 << 26  # 256 MB for the states, which leaves a wide machine fewer samples
FEWEST_SAMPLES = 4
FIRST_MENUS = 16  # the others are built when a sample reaches them, since the last ones take long
FIRST_THINNING = 1024  # symbols. At each doubling from here half of the samples go, so each costs the same,
MOST_THINNINGS = 6  # until one in 64 is left
LONGEST_STRETCH = 1 << 16  # symbols for one call of the kernel, which has a few cells for each
LIGHTEST = 2.0**-1000  # a sample is never split below this, where floats would lose digits

NONE = -1  # as a row: the end of a list
AT_POSITION, SPARE_ROWS = range(2)  # the cells of `_Book.place`

run: RunFunction = UNBOUND  # `specialised` binds this to a family's function


class Course:
    """A machine made ready to be followed, for one alphabet."""

    def __init__(self, machine: Searchable, alphabet_size: int) -> None:
        self.machine, self.alphabet_size = machine, alphabet_size
        self.longest = max(int(LONGEST_BITS / math.log2(machine.radix)), machine.max_length)
        engine = machine.engine(alphabet_size, self.longest)
        self.engine = engine._replace(menu=functools.cache(engine.menu))
        self.dice = dice_of(machine, self.engine, min(FIRST_MENUS, self.engine.menus))

    def __reduce__(self) -> tuple[Any, ...]:
        return course_of, (self.machine, self.alphabet_size)

    def dice_with(self, menu: int) -> Dice:
        """Threads may each build them, but all dice agree on the menus that they have."""
        dice = self.dice
        if menu >= len(dice.guide):
            self.dice = dice = dice_of(self.machine, self.engine, min(2 * menu, self.engine.menus))
        return dice


def course_of(machine: Searchable, alphabet_size: int) -> Course:
    """The course, built once however many swarms take it."""
    return _cached_course(ByFields(machine), alphabet_size)


@functools.lru_cache(maxsize=CACHED_TREES)
def _cached_course(fields: ByFields, alphabet_size: int) -> Course:
    return Course(fields.machine, alphabet_size)


class Particles(NamedTuple):
    """A row for each state. One with no weight is spare."""

    states: Cells
    weights: Floats
    lengths: Counts  # of its program
    keys: Counts
    symbols: Symbols  # the last that it printed

    @classmethod
    def blank(cls, rows: int, width: int) -> Self:
        lengths, keys = np.zeros((2, rows), np.int64)
        return cls(np.zeros((rows, width), np.int32), np.zeros(rows), lengths, keys, np.zeros(rows, np.int32))

    def living(self) -> Self:
        rows = np.flatnonzero(self.weights)
        columns: list[Any] = [column[rows] for column in self]
        return type(self)(*columns)

    def with_rows(self, rows: int) -> Self:
        larger = self.blank(rows, self.states.shape[1])
        for name, old in self._asdict().items():
            getattr(larger, name)[: len(old)] = old
        return larger


class Passage(NamedTuple):
    """The weight that a swarm had and lost along a stretch, with a row for each symbol."""

    before: Floats  # that printed the symbols before it
    lost: Floats  # that did not go on to print it
    refuted: Floats  # the part of that which printed another
    wrong: Floats  # [position, symbol]: the same by symbol; may have no rows


class _Rules(NamedTuple):
    start: int  # the position in the output of the book's first row
    longest: int
    max_steps: int
    samples: int
    lightest: float
    hindsight: bool


class _Book(NamedTuple):
    """Where the kernel stands. The states that wait at one position form a linked list."""

    passage: Passage
    waiting: Counts  # [position]: the first row
    links: Counts  # [row]: the next one
    spare: Counts  # a stack of rows
    place: Counts


class Swarm:
    """Up to `samples` sampled programs that have printed the first `position` symbols.

    No sample is split to weigh less than about `lightest`.

    >>> import algoprob
    >>> course = Course(algoprob.load_machine({"family": "flowchart", "codes": {"print": "1"}}), 2)
    >>> swarm = Swarm(course, samples=64, key=0)
    >>> swarm.recall(np.array([0, 1, 1], np.int32))
    >>> swarm.weight * 4**3
    1.0
    """

    def __init__(
        self, course: Course, samples: int, key: int, given: Symbols | None = None, lightest: float = 0.0
    ) -> None:
        width = len(course.engine.start)
        self.course, self.key, self.position = course, key, 0
        self.samples = max(min(samples, SWARM_CELLS // width), FEWEST_SAMPLES)
        self.particles = Particles.blank(1, width)
        self.particles.states[0], self.particles.weights[0] = course.engine.start, 1
        self.particles.keys[0] = key
        self.weight = 1.0  # an unbiased estimate of M of the symbols so far
        self.sample_weight = 1.0  # of one sample, at the last position where the swarm had any
        self._given = np.zeros(0, np.int32) if given is None else given
        self._lightest = 2.0 ** math.floor(math.log2(max(lightest, LIGHTEST)))
        self._ahead: Floats | None = None  # what `peek` found, while the states are one symbol ahead
        self._samples_to_be = self.samples

    def __getstate__(self) -> dict[str, Any]:
        """A copy leaves out the spare rows."""
        return vars(self) | {"particles": self.particles.living()}

    def stretch_end(self) -> int:
        """How far one `advance` may go."""
        doubled = max(1 << self.position.bit_length(), FIRST_THINNING)
        return min(doubled, (self.position // LONGEST_STRETCH + 1) * LONGEST_STRETCH)

    def recall(self, symbols: Symbols, stop: Event | None = None) -> None:
        """Follow `symbols` to their end, and spend no sample on a state that is going to be refuted.

        It gives up once `stop` is set.
        """
        while self.position < len(symbols) and self.weight and not (stop and stop.is_set()):
            goal = min(self.stretch_end(), len(symbols))
            self._follow(symbols[:goal], 0, by_symbol=False, hindsight=True, stop=stop)
            self._arrive(goal)

    def advance(self, symbols: Symbols, by_symbol: bool) -> Passage:
        """Follow `symbols` to their end. Each row of the passage depends only on the symbols before it."""
        passage = self._follow(symbols, 0, by_symbol, hindsight=False)
        self._arrive(len(symbols))
        return passage

    def peek(self, symbols: Symbols) -> Floats:
        """The weight that prints each symbol next. Only `take` can go on from here.

        `symbols` are those so far and any one more, which gets overwritten.
        """
        if self._ahead is None:
            self._follow(symbols, 1, by_symbol=False, hindsight=False)
            printed, weights = self.particles.symbols, self.particles.weights
            self._ahead = np.bincount(printed, weights, self.course.alphabet_size).astype(float)
        return self._ahead

    @property
    def has_peeked(self) -> bool:
        return self._ahead is not None

    def take(self, symbol: int) -> None:
        """Keep the states that printed `symbol` for `peek`."""
        self.particles.weights[self.particles.symbols != symbol] = 0
        self._ahead = None
        self._arrive(self.position + 1)

    def narrow(self, samples: int) -> None:
        """Have at most so many, once it has next moved on."""
        self._samples_to_be = min(self._samples_to_be, max(samples, FEWEST_SAMPLES))

    def _follow(
        self, output: Symbols, free: int, by_symbol: bool, hindsight: bool, stop: Event | None = None
    ) -> Passage:
        """Run the states to the end of `output`, whose last `free` symbols may be any."""
        course, count = self.course, len(output) - self.position
        if len(self.particles.weights) < self.samples:
            self.particles = self.particles.with_rows(self.samples)
        book = self._book(count, by_symbol)
        io = IO.asking(output, 0, len(course.engine.start))._replace(
            free=len(output) - free,
            given=self._given,
            steps_per_symbol=course.machine.steps_per_symbol,
            deciding=True,
        )
        max_steps = course.machine.max_steps
        rules = _Rules(self.position, course.longest, max_steps, self.samples, self._lightest, hindsight)
        kernel, menu = specialised(_deal, run=course.engine.run), 0
        while book.place[AT_POSITION] < count and not (stop and stop.is_set()):
            dice = course.dice_with(menu)
            menu, self.sample_weight = kernel(course.engine.layout, io, dice, rules, self.particles, book)
        return Passage(*(column[:count] for column in book.passage))

    def _book(self, count: int, by_symbol: bool) -> _Book:
        weights = self.particles.weights
        living, spare = np.flatnonzero(weights), np.flatnonzero(weights == 0)
        before, lost, refuted = np.zeros((3, count + 1))
        wrong = np.zeros((count if by_symbol else 0, self.course.alphabet_size))
        waiting, links, stack = np.full(count + 1, NONE), *np.full((2, len(weights)), NONE)
        if len(living):
            before[0], waiting[0], links[living[:-1]] = weights.sum(), living[0], living[1:]
        stack[: len(spare)] = spare[::-1]  # the low rows first, so that the memory of the others stays unused
        return _Book(Passage(before, lost, refuted, wrong), waiting, links, stack, np.array([0, len(spare)]))

    def _arrive(self, position: int) -> None:
        self.position, self.weight = position, float(self.particles.weights.sum())
        if position.bit_count() == 1 and FIRST_THINNING <= position < FIRST_THINNING << MOST_THINNINGS:
            self.narrow(self.samples // 2)
        if self._samples_to_be < self.samples and self.weight:
            self.samples = self._samples_to_be
            self._thin()

    def _thin(self) -> None:
        """Deal fewer, heavier samples among the states. Each keeps its weight on average."""
        particles = self.particles.living()
        unit = 2.0 ** math.ceil(math.log2(max(self.weight / self.samples, self._lightest)))
        order = np.argsort(particles.keys)  # their rows depend on how the input was cut
        offset = np.random.default_rng([self.key, self.position]).random()
        ends = np.floor(particles.weights[order].cumsum() / unit + offset)
        particles.weights[order] = unit * np.diff(ends, prepend=0)
        self.particles, self.weight = particles.living(), float(particles.weights.sum())


def _deal(
    layout: Any, io: IO, dice: Dice, rules: _Rules, particles: Particles, book: _Book
) -> tuple[int, float]:
    """Run the waiting states, position by position, while the fuel and the menus of `dice` last.

    Returns the menu that is wanted next, and the weight of a sample.
    """
    states, weights, lengths, keys, symbols = particles
    (before, lost, refuted, wrong), waiting, links, spare, place = book
    here, spares, unit, fuel, menu = place[AT_POSITION], place[SPARE_ROWS], 1.0, DRAWING_FUEL, 0
    while here < io.goal - rules.start and fuel > 0:
        while 0 < 2 * before[here] <= rules.samples * unit and unit > rules.lightest:
            unit /= 2
        row = waiting[here]
        if row == NONE:
            before[here + 1], here = before[here] - lost[here], here + 1
            continue
        menu = states[unsigned(row), MENU]
        if menu >= len(dice.guide):
            break
        waiting[here] = links[unsigned(row)]

        key, left, parent_length = keys[unsigned(row)], int(weights[unsigned(row)] / unit), lengths[row]
        parent_printed, parent_steps = states[unsigned(row), PRINTED], states[unsigned(row), STEPS]
        spacing, point = CERTAIN // left, word(key, 0) // left
        while left:
            choice = unsigned(pick(dice, menu, point))
            dealt = min((dice.thresholds[choice] - 1 - point) // spacing + 1, left) if left > 1 else 1
            left, point = left - dealt, point + dealt * spacing
            length, action, weight = parent_length + dice.costs[choice], dice.actions[choice], dealt * unit
            child = spare[spares - 1] if left else row  # the last choice needs no copy
            event, detail, printed, steps = SILENT, 0, int(parent_printed), int(parent_steps)
            if action != UNUSED and length <= rules.longest:
                event, detail, printed, steps = run(
                    layout, io, states, row, child, action, rules.max_steps, CERTAIN
                )
            fuel, there = fuel - (steps - parent_steps + 1), printed - rules.start

            if event == CHOOSE or event == MATCHED:  # noqa: SIM109
                weights[child], lengths[child], symbols[child] = weight, length, io.output[io.goal - 1]
                keys[child] = key if action == RESUME else word(key, 1 + action)
                links[child], waiting[there] = waiting[there], child
                spares -= child != row
                continue
            lost[here if rules.hindsight else there] += weight
            if event == REFUTED:
                refuted[there] += weight
                if len(wrong):
                    wrong[there, detail] += weight
            if child == row:
                weights[row], spare[spares], spares = 0, row, spares + 1
    place[AT_POSITION], place[SPARE_ROWS] = here, spares
    return menu, unit
