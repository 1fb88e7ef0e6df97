"""`progress`: show a sequence to a compressor bit by bit, and add up what its improvements save.

Beauty is shortness under the last compressor, and interestingness the progress for each symbol.
A discovery is an unusually large gain: at least 8 bits, and twice the median of the gains before it.
"""

import statistics
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.predictor import Seed, generator
from algoprob.core.program import Program
from algoprob.core.workers import Watcher
from algoprob.curiosity.compressors import Chains, Compressor, Models, Search, Union
from algoprob.curiosity.estimates import MOST_SEEDS, Estimate, estimate
from algoprob.curiosity.network import Network
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.many import Many, read_many

DISCOVERY_BITS = 8
LONGEST = 1_000_000
COMPRESSORS: dict[str, Callable[[tuple[str, ...], int], Compressor]] = {
    "search": lambda alphabet, seed: Search(alphabet),
    "models": lambda alphabet, seed: Models(alphabet),
    "chains": lambda alphabet, seed: Chains(alphabet),
    "network": Network,
}


@dataclass(frozen=True)
class Round:
    effort: int  # steps of improvement so far
    seen: int
    old_bits: float
    new_bits: float  # on the same symbols
    gain: float
    explanation: str | Program


@dataclass(frozen=True)
class Progress:
    """All sizes are exact for the compressor."""

    progress_bits: float
    bits: float
    bits_per_symbol: float  # the fewer, the more beautiful
    interestingness: float
    discoveries: tuple[Round, ...]
    rounds: tuple[Round, ...] = field(repr=False)
    measure: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)


@dataclass(frozen=True)
class Ranking:
    by_beauty: tuple[int, ...]  # places in `texts`, the best first
    by_interestingness: tuple[int, ...]
    texts: tuple[str, ...] = field(repr=False)
    results: tuple[Progress, ...] = field(repr=False)


@dataclass(frozen=True)
class DrawnProgress:
    progress_bits: float  # the mean
    estimate: Estimate
    largest: float
    discoveries: int
    seeds: int


class Improvement(NamedTuple):
    compressor: Compressor
    old_bits: float
    new_bits: float


def make_compressor(names: str, alphabet: tuple[str, ...], seed: Seed = 0) -> Compressor:
    """One compressor, or the union of several, such as `search,models`."""
    require_type("compressor", names, str, "names with commas between them")
    wanted, number = [name.strip() for name in names.split(",")], int(generator(seed).integers(1 << 62))
    for name in wanted:
        if name not in COMPRESSORS:
            raise InputError(f"no compressor is called {name!r}; there are {', '.join(COMPRESSORS)}")
    members = tuple(COMPRESSORS[name](alphabet, number) for name in wanted)
    return members[0] if len(members) == 1 else Union(alphabet, members)


def improve(old: Compressor, history: Symbols, timed: bool = False) -> Improvement:
    new = old.improved(history, timed)
    return Improvement(new, old.bits(history, timed), new.bits(history, timed))


def progress(
    sequence: SequenceLike,
    compressor: str | Compressor = "search,models",
    *,
    alphabet: AlphabetLike | None = None,
    rounds: int = 32,
    timed: bool = False,
    seed: Seed = 0,
    watcher: Watcher | None = None,
) -> Progress:
    """Each of the `rounds` shows an equal share more of the sequence, and takes one step of improvement."""
    data = read_sequence(sequence, alphabet=alphabet)
    require_range("the length of the sequence", len(data), 1, LONGEST)
    require_type("compressor", compressor, str | Compressor, "a name or a Compressor")
    require_whole("rounds", rounds, 1, 10_000)
    now = make_compressor(compressor, data.alphabet, seed) if isinstance(compressor, str) else compressor
    if len(now.alphabet) != len(data.alphabet):
        raise InputError(f"the compressor is for {len(now.alphabet)} symbols, not {len(data.alphabet)}")
    done: list[Round] = []
    discoveries = []
    for effort in range(1, rounds + 1):
        history = data.symbols[: -(-len(data) * effort // rounds)]
        now, old, new = improve(now, history, timed)
        usual = statistics.median([one.gain for one in done] or [0])
        done.append(Round(effort, len(history), old, new, old - new, now.explanation(history, timed)))
        if old - new >= max(DISCOVERY_BITS, 2 * usual):
            discoveries.append(done[-1])
        if watcher:
            watcher(effort, rounds)
    total, n = sum(one.gain for one in done), len(data)
    measure = "C_lτ" if timed else "C_l"
    return Progress(
        total, new, new / n, total / n, tuple(discoveries), tuple(done), measure, data.alphabet, data.reading
    )


def progress_each(sequences: Many, compressor: str = "search,models", **options: Any) -> Ranking:
    """Rank several sequences. The options are those of `progress` and of `read_sequence`."""
    texts, parts = zip(*read_many(sequences, options), strict=True)
    results = tuple(progress(part, compressor, **options) for part in parts)
    places = range(len(results))
    return Ranking(
        tuple(sorted(places, key=lambda place: results[place].bits_per_symbol)),
        tuple(sorted(places, key=lambda place: -results[place].interestingness)),
        texts,
        results,
    )


def progress_drawn(
    source: ModelLike,
    length: int = 1000,
    seeds: int = 20,
    *,
    seed: int = 0,
    alphabet: AlphabetLike | None = None,
    **options: Any,
) -> DrawnProgress:
    """The progress on sequences drawn from a model, one for each seed from `seed` on."""
    require_whole("length", length, 1, LONGEST)
    require_whole("seeds", seeds, 1, MOST_SEEDS)
    symbols = read_alphabet(alphabet or "01")
    results = [
        progress(
            Sequence(fresh_model(source, len(symbols)).generate(length, one), symbols), seed=one, **options
        )
        for one in range(seed, seed + seeds)
    ]
    totals, discoveries = [one.progress_bits for one in results], sum(len(one.discoveries) for one in results)
    return DrawnProgress(statistics.fmean(totals), estimate(totals), max(totals), discoveries, seeds)
