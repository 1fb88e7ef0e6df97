"""Logistic mixing of many contexts, for text and bytes. The idea is that of Mahoney's PAQ.

A symbol is predicted one binary digit at a time, highest first. Each context i has a history of the digits
that followed it, and the match has a length and an expected digit. Each picks a cell, which has learnt how
often a 1 came in such cases, p_i, and a bias b_i. With logit p = ln(p / (1 - p)),

    logit P(1) = Σ_i (w_i logit p_i + b_i).

The weights w are the sum of three rows, which the digits so far, the last symbol and the match's length pick.
Weights and biases follow the gradient of the code length. Nothing is learnt until a symbol is whole, so that
all symbols are judged by the same weights and their chances add up to 1.

The numbers here and in `histories` were tuned on the texts that docs/models.md names.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats, Symbols
from algoprob.core.compiling import floor_log2, inline, kernel, unsigned, wide
from algoprob.core.past import Past
from algoprob.core.predictor import require_alphabet
from algoprob.models.batched import BatchedMeasure
from algoprob.models.mixing import contexts, histories
from algoprob.models.mixing.contexts import CONTEXTS, ORDER_3, ORDER_6, REACH, Text
from algoprob.models.mixing.histories import HISTORIES, MOST_VISITS, SLOT_DIGITS, SUCCESSORS, Slots
from algoprob.models.prefetching import prefetch

Singles = NDArray[np.float32]
single = np.float32

MATCH, INPUTS = CONTEXTS, CONTEXTS + 1
CHOICES = 256  # cells for each input, and rows of weights for each way to pick one
BY_DIGITS, BY_SYMBOL, BY_MATCH = range(3)
PICKS = 3
EXACT_LENGTHS, LONGEST_CLASS = 16, 24  # longer matches have one class for each doubling

PSEUDOCOUNT = 0.15  # in a cell's first p
FIRST_COUNT, MOST_COUNT = 48, 1000  # p moves by 1 / count of its error
FIRST_WEIGHT = 0.2
STEPS = (0.02, 0.02, 0.005)  # for each pick, over the root of 1 + the row's squared errors, as in AdaGrad
LEAST_STEP = 0.0003  # is added, so that learning never stops
BIAS_STEP = 0.002
SMALL_ERROR = 2.0**-10  # most digits of a text have less, and it would hardly move a weight
LARGEST_LOGIT = 16.0  # so no digit costs over 24 bits

LEVELS = 4096  # of p, in the table of logits
LOGITS = np.log((np.arange(LEVELS + 1) + 0.5) / (np.arange(LEVELS, -1, -1) + 0.5)).astype(single)

CELL = np.dtype([("chance", "f4"), ("count", "f4"), ("bias", "f4")])


class Mixer(NamedTuple):
    cells: NDArray[np.void]
    weights: Singles  # [row, input]
    squares: Singles  # each row's sum of squared errors


class Digits(NamedTuple):
    """What went into the prediction of each digit of one symbol."""

    keys: Counts  # [group of digits, context]
    slots: Counts  # likewise
    cells: Counts  # [digit, input]
    logits: Singles  # likewise
    rows: Counts  # [digit, pick]
    chances: Floats  # of a 1


def first_cells() -> NDArray[np.void]:
    cells = np.zeros((INPUTS, CHOICES), CELL)
    cells["chance"], cells["count"] = 0.5, FIRST_COUNT
    zeros, ones, _ = HISTORIES.T
    cells["chance"][:CONTEXTS, : len(ones)] = (ones + PSEUDOCOUNT) / (zeros + ones + 2 * PSEUDOCOUNT)
    wrong = 1 / (np.arange(1, LONGEST_CLASS + 1) + 2)
    cells["chance"][MATCH, 2 : 2 * LONGEST_CLASS + 2] = np.column_stack([wrong, 1 - wrong]).ravel()
    return cells.ravel()


class ContextMixer(BatchedMeasure):
    """Mixes orders 0 to 6, words and the longest match."""

    def __init__(self, alphabet_size: int) -> None:
        require_alphabet(alphabet_size)
        self._text = contexts.empty_text(alphabet_size)
        width, groups = self._text.width, -(-self._text.width // SLOT_DIGITS)
        super().__init__(alphabet_size, groups * CONTEXTS)
        weights = np.full((PICKS * CHOICES, INPUTS), FIRST_WEIGHT / PICKS, single)
        self._mixer = Mixer(first_cells(), weights, np.ones(len(weights), single))
        self._digits = Digits(
            keys=np.zeros((groups, CONTEXTS), np.int64),
            slots=np.zeros((groups, CONTEXTS), np.int64),
            cells=np.zeros((width, INPUTS), np.int64),
            logits=np.zeros((width, INPUTS), single),
            rows=np.zeros((width, PICKS), np.int64),
            chances=np.zeros(width),
        )
        self._slots, self._load = np.zeros(histories.FEWEST_SLOTS, histories.SLOT), 0
        self._past = Past(np.zeros(REACH, np.int32))

    def _bytes_for(self, count: int) -> int:
        return 4 * count + histories.SLOT.itemsize * min(count * self._contexts, histories.MOST_SLOTS)

    def _run(self, symbols: Symbols, seen: Floats, rows: Floats) -> None:
        start, done = len(self._past), 0
        self._past.extend(symbols[: len(seen)])
        while done < len(symbols):
            while (room := int(histories.FULL * len(self._slots)) - self._load) <= 0:
                self._slots, self._load = histories.with_more_room(self._slots)
            state = self._text, self._slots, self._mixer, self._digits
            count, claimed = _read(*state, self._past.symbols, start + done, room, seen[done:], rows[done:])
            done, self._load = done + count, self._load + claimed


@kernel
def _read(
    text: Text,
    slots: Slots,
    mixer: Mixer,
    digits: Digits,
    past: Symbols,
    start: int,
    room: int,
    seen: Floats,
    rows: Floats,
) -> tuple[int, int]:
    """Go on until `room` new slots are used up. Returns the numbers of symbols read and of slots claimed."""
    count, claimed = 0, 0
    while count < max(len(seen), len(rows)) and claimed < room:
        now = start + count
        contexts.hash_contexts(text, past, now)
        # Each symbol of the alphabet is tried for its row, and then the one that came, to learn from.
        tries = len(text.letters) if len(rows) else 0
        for attempt in range(tries + (len(seen) > 0)):
            came = attempt == tries
            symbol = wide(past[now]) if came else attempt
            # The digits before the first that differs from the last try's are predicted already.
            first = 0 if came or symbol == 0 else text.width - floor_log2(symbol & -symbol)
            claimed += _look_up(text, slots, digits, symbol, first, came)
            if attempt == 0:
                contexts.offer_match(text, past, now, _candidate(slots, digits))
            for place in range(first, text.width):
                _predict(text, slots, mixer, digits, past, now, symbol, place)
            if came:
                seen[count] = _learn(text, slots, mixer, digits, now, symbol)
                contexts.advance(text, past, now)
            else:
                rows[count, symbol] = _chance(text, digits, symbol)
        count += 1
    return count, claimed


@inline
def _prefix(text: Text, symbol: int, place: int) -> int:
    """A 1, and then the digits before `place`."""
    return (symbol | 1 << text.width) >> (text.width - place)


@inline
def _node(text: Text, symbol: int, place: int) -> int:
    """The place in a slot of the history for this digit."""
    level = 1 << place % SLOT_DIGITS
    return level - 1 + (_prefix(text, symbol, place) & level - 1)


@inline
def _look_up(text: Text, slots: Slots, digits: Digits, symbol: int, first: int, claim: bool) -> int:
    """Find the slots that start at the digit `first` or later. Returns how many were newly claimed."""
    first_group, claimed = (first + SLOT_DIGITS - 1) // SLOT_DIGITS, 0
    for group in range(first_group, len(digits.keys)):
        prefix = _prefix(text, symbol, group * SLOT_DIGITS)
        for context in range(CONTEXTS):
            mixed = contexts.hashed(contexts.hashed(text.hashes[context], prefix * CONTEXTS + context), 0)
            key = digits.keys[group, context] = mixed & 0xFFFF_FFFF | 1
            prefetch(slots, histories.home(slots, key))
    for group in range(first_group, len(digits.keys)):
        for context in range(CONTEXTS):
            key = digits.keys[group, context]
            digits.slots[group, context] = place = histories.find(slots, key)
            if claim:
                slot = slots[unsigned(place)]
                claimed += slot["key"] == 0
                slot["key"], slot["visits"] = key, min(wide(slot["visits"]) + 1, MOST_VISITS)
    return claimed


@inline
def _candidate(slots: Slots, digits: Digits) -> int:
    """Where the longest of the orders 3, 4 and 6 came last, or 0."""
    position = 0
    for context in range(ORDER_3, ORDER_6 + 1):
        position = wide(slots[digits.slots[0, context]]["last"]) or position
    return position


@inline
def _length_class(length: int) -> int:
    """From 1 to `LONGEST_CLASS`."""
    if length < EXACT_LENGTHS:
        return length + 1
    return min(EXACT_LENGTHS + 1 + floor_log2(length // EXACT_LENGTHS), LONGEST_CLASS)


@inline
def _predict(
    text: Text, slots: Slots, mixer: Mixer, digits: Digits, past: Symbols, now: int, symbol: int, place: int
) -> None:
    at, cursor, prefix = unsigned(place), text.cursor[0], _prefix(text, symbol, place)
    expected = _prefix(text, wide(past[cursor["match"]]), place + 1)
    length = _length_class(cursor["match_length"]) if cursor["match"] and expected >> 1 == prefix else 0
    by_digits = digits.rows[at, BY_DIGITS] = BY_DIGITS * CHOICES + (prefix if prefix < CHOICES else 0)
    by_symbol = digits.rows[at, BY_SYMBOL] = BY_SYMBOL * CHOICES + wide(past[now - 1]) % CHOICES
    by_match = digits.rows[at, BY_MATCH] = BY_MATCH * CHOICES + length
    group, node = unsigned(place // SLOT_DIGITS), unsigned(_node(text, symbol, place))
    total, weights = single(0), mixer.weights
    for source in range(INPUTS):
        if source == MATCH:
            choice = 2 * length + (expected & 1) if length else 0
        else:
            choice = wide(slots[unsigned(digits.slots[group, source])]["histories"][node])
        number = digits.cells[at, source] = source * CHOICES + choice
        cell = mixer.cells[unsigned(number)]
        logit = digits.logits[at, source] = LOGITS[unsigned(wide(cell["chance"] * single(LEVELS)))]
        weight = weights[unsigned(by_digits), source] + weights[unsigned(by_symbol), source]
        total += (weight + weights[unsigned(by_match), source]) * logit + cell["bias"]
    # A 1 here would leave the alphabet, unless the first symbol that starts so is in it.
    rest = text.width - 1 - place
    is_free = (symbol >> rest | 1) << rest < len(text.letters)
    digits.chances[at] = is_free / (1 + math.exp(-min(max(float(total), -LARGEST_LOGIT), LARGEST_LOGIT)))


@inline
def _chance(text: Text, digits: Digits, symbol: int) -> float:
    chance = 1.0
    for place in range(text.width):
        chance *= abs(1 - (_prefix(text, symbol, place + 1) & 1) - digits.chances[place])
    return chance


@inline
def _learn(text: Text, slots: Slots, mixer: Mixer, digits: Digits, now: int, symbol: int) -> float:
    """Adjust everything to the symbol, and return the probability that it had."""
    for place in range(text.width):
        at, digit = unsigned(place), _prefix(text, symbol, place + 1) & 1
        if digits.chances[at] == 0:  # the digit was forced
            continue
        error = single(digit - digits.chances[at])
        group, node = unsigned(place // SLOT_DIGITS), unsigned(_node(text, symbol, place))
        for context in range(CONTEXTS):
            held = slots[unsigned(digits.slots[group, context])]["histories"]
            held[node] = SUCCESSORS[held[node], digit]
        for source in range(INPUTS):
            cell = mixer.cells[unsigned(digits.cells[at, source])]
            cell["chance"] += (single(digit) - cell["chance"]) / cell["count"]
            cell["count"] = min(cell["count"] + single(1), single(MOST_COUNT))
            cell["bias"] += single(BIAS_STEP) * error
        if abs(error) > SMALL_ERROR:
            for pick in range(PICKS):
                row = unsigned(digits.rows[at, pick])
                mixer.squares[row] += error * error
                step = single(error * (STEPS[pick] / math.sqrt(mixer.squares[row]) + LEAST_STEP))
                for source in range(INPUTS):
                    mixer.weights[row, source] += step * digits.logits[at, source]
    for context in range(ORDER_3, ORDER_6 + 1):
        slots[digits.slots[0, context]]["last"] = now
    return _chance(text, digits, symbol)
