"""Rooms, each of which shows a stream of symbols. An action is a look into one room, whose stream moves on.

A pattern counts as learned after n looks, if an examiner that has seen the room's first n symbols codes the
next 256 within a tenth of their raw size of what the source needs. It is CTW, or the shortest program if
the search has found one. It knows nothing of the agent, so the test is the same for all.
"""

import math
import os
from pathlib import Path
from typing import Annotated, Literal

import msgspec
import numpy as np
from msgspec import Meta

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.errors import InputError, require_range
from algoprob.core.options import built
from algoprob.curiosity.compressors import ProgramSearch, highest_order
from algoprob.curiosity.worlds import Info, Transition, World
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import load_machine
from algoprob.models.ctw import CTW
from algoprob.sequences import read_toml

DEFAULT_ROOMS = Path(__file__).with_name("rooms.toml")

# The examiner's numbers are choices, not tuned.
LESSON = 16  # looks between two exams
EXAM = 256  # symbols that it must code
PASS_MARGIN = 0.1  # of their raw size, by which it may do worse than the source
LONGEST_STUDY = 1 << 17  # looks, after which it gives up

FIRST_LOOKS = 1024  # symbols of a stream that are made at once; later, its length doubles
STEPS_A_LOOK = 100  # that a room's program may take, on average
MOST_RULE_CONTEXTS = 1 << 16  # a rule's function is a table with a cell for each


class Room(msgspec.Struct, tag_field="kind", forbid_unknown_fields=True, frozen=True, kw_only=True):
    reward: Annotated[float, Meta(ge=-1e9, le=1e9)] = 0.0  # external, for each look

    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        """The first symbols, and the bits that each costs someone who knows the source."""
        raise NotImplementedError


class Dark(Room, tag="dark", frozen=True):
    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        return np.zeros(count, np.int32), np.zeros(count)


class Noise(Room, tag="noise", frozen=True):
    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        symbols = (np.random.default_rng(seed).random(count) * size).astype(np.int32)
        return symbols, np.full(count, math.log2(size))


class Repeat(Room, tag="repeat", frozen=True):
    word: Annotated[str, Meta(pattern=r"\A[0-9]+\Z")]

    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        require_range("a digit of `word`", int(max(self.word)), 0, size - 1)
        return np.resize(np.array(list(self.word), np.int32), count), np.zeros(count)


class SlippingRule(Room, tag="rule", frozen=True):
    """The next symbol is the one `order` places back, shifted by a random function of those in between.

    Such a rule favours no context, so a shorter memory does not help. With the chance `slip` it errs.
    """

    order: Annotated[int, Meta(ge=1, le=12)]
    slip: Annotated[float, Meta(ge=0, lt=1)] = 0.05

    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        require_range("the number of contexts, symbols^order,", size**self.order, 1, MOST_RULE_CONTEXTS)
        random, inner = np.random.default_rng(seed), size ** (self.order - 1)
        shifts, draws = random.integers(size, size=inner).tolist(), random.random((count, 2))
        # A slip adds one of 1 to size - 1 to the symbol, so it is always wrong.
        errors = (draws[:, 0] < self.slip) * (1 + draws[:, 1] * (size - 1)).astype(int)
        symbols, context = [], 0  # the context's digits are the last `order` symbols
        for error in errors.tolist():
            oldest, rest = divmod(context, inner)
            symbols.append((oldest + shifts[rest] + error) % size)
            context = rest * size + symbols[-1]
        return np.array(symbols, np.int32), -np.log2(np.where(errors, self.slip / (size - 1), 1 - self.slip))


class Programmed(Room, tag="program", frozen=True):
    program: str
    machine: str = "echo"

    def stream(self, count: int, size: int, seed: int) -> tuple[Symbols, Floats]:
        machine = load_machine(self.machine, max_steps=STEPS_A_LOOK * count)
        output = machine.run(self.program, output_alphabet(None, size), count).output
        if len(output) < count:
            raise InputError(f"its program stops printing after {len(output):,} symbols")
        return np.array(output, np.int32), np.zeros(count)


AnyRoom = Dark | Noise | Repeat | SlippingRule | Programmed


class RoomsFile(msgspec.Struct, forbid_unknown_fields=True):
    rooms: Annotated[dict[str, object], Meta(min_length=1, max_length=64)]
    symbols: Annotated[int, Meta(ge=2, le=16)] = 2
    format: Literal[1] = 1


class Rooms(World):
    restartable = False  # a new episode has new rules

    def __init__(self, path: str | os.PathLike[str] = DEFAULT_ROOMS) -> None:
        self.rooms: dict[str, Room] = {}
        plan = built(str(path), RoomsFile, read_toml(Path(path)))
        for name, fields in plan.rooms.items():
            place = f"{path}, room {name}"
            self.rooms[name] = built(place, AnyRoom, fields)
            try:
                self.rooms[name].stream(FIRST_LOOKS, plan.symbols, 0)  # so that a fault shows now
            except InputError as error:
                raise InputError(f"{place}: {error}") from None
        self.names, self.observations, self.actions = list(self.rooms), plan.symbols, len(self.rooms)
        self.patterns = [name for name, room in self.rooms.items() if not isinstance(room, Dark | Noise)]
        self.reward_values = tuple(sorted({room.reward for room in self.rooms.values()}))

    def start(self) -> tuple[int, Info]:
        self._seeds = {name: int(self.random.integers(1 << 62)) for name in self.names}
        self._looks = dict.fromkeys(self.names, 0)
        self._streams = dict.fromkeys(self.names, np.zeros(0, np.int32))
        return 0, {"room": self.names[0]}

    def step(self, action: int) -> Transition:
        require_range("the action", action, 0, self.actions - 1)
        name = self.names[action]
        room, looks = self.rooms[name], self._looks[name]
        if looks == len(self._streams[name]):  # the same seed gives the same stream again, and more of it
            count = max(2 * looks, FIRST_LOOKS)
            self._streams[name] = room.stream(count, self.observations, self._seeds[name])[0]
        self._looks[name] += 1
        return int(self._streams[name][looks]), room.reward, False, False, {"room": name}

    def channels(self) -> Counts:
        return np.tile(np.arange(self.actions), (self.observations, 1))

    def looks_needed(self, name: str, most: int) -> int | None:
        """The looks after which this episode's pattern counts as learned, if `most` are enough."""
        size, most = self.observations, min(most, LONGEST_STUDY)
        symbols, ideal = self.rooms[name].stream(most + EXAM, size, self._seeds[name])
        # The bits by which CTW does worse than the source, at each symbol.
        excess = CTW(size, highest_order(size)).observe(symbols).losses(size) - ideal
        search = ProgramSearch(tuple(map(str, range(size))), budget=ProgramSearch.longest)
        for seen in range(LESSON, most + 1, LESSON):
            search = search.improved(symbols[:seen])
            by_program = search.bits(symbols[: seen + EXAM]) - search.bits(symbols[:seen])
            by_program -= ideal[seen : seen + EXAM].sum()
            if min(excess[seen : seen + EXAM].sum(), by_program) <= PASS_MARGIN * EXAM * math.log2(size):
                return seen
        return None


def other_rooms() -> Rooms:
    return Rooms(DEFAULT_ROOMS.with_name("other_rooms.toml"))
