"""Prediction by sampled programs: ν(a | x) is the share of a swarm that prints a next.

A symbol that no sample prints may still be possible, so every symbol gets a small floor. If such a symbol
comes, every state has died. A new swarm then starts from the first symbol, and knows where it has to get to.
If that dies too, the machine has nothing more to say, and `ppm` predicts the rest.
"""

import heapq
import logging
import math
from collections.abc import Callable, Iterator, Mapping
from typing import NamedTuple, Self

import numpy as np

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.mixture import Mixture
from algoprob.core.outlook import Outlook
from algoprob.core.past import Past
from algoprob.core.predictor import BlockPredictor, Found, Predictor, Scores
from algoprob.core.program import Explanation
from algoprob.families.machine import Part
from algoprob.families.search import Search
from algoprob.models.ppm import PPM
from algoprob.search.engine import Searchable
from algoprob.search.random_words import program_keys
from algoprob.search.swarm import Course, Passage, Swarm, course_of

# These are choices, not tuned.
MOST_RESTARTS = 8  # each takes as long as the past did, so that the cost stays linear
MISSED_BITS = 1  # samples that have this much less mass than the search finds have missed a program
FLOOR_HALVED = 256  # symbols
NARROW_SAMPLES = 1024  # enough to follow the likeliest programs


class Death(NamedTuple):
    """No sampled program of a machine printed the symbol at a position, which counts from 1."""

    machine: str
    position: int
    recovered: bool

    def __str__(self) -> str:
        then = "New samples got past it." if self.recovered else "Nor did new samples."
        return f"No sampled program of {self.machine} printed symbol {self.position:,}. {then}"


class SampledPrior(BlockPredictor):
    """An estimate of the prior of one searched machine, whatever its length budget.

    Each swarm has one of the `keys`. When they run out, there is no restart.
    """

    searches = is_estimate = True

    def __init__(self, name: str, course: Course, samples: int, keys: list[int]) -> None:
        super().__init__(course.alphabet_size)
        self.deaths: list[Death] = []
        self.name, self._samples, self._keys = name, samples, keys
        self._swarm = Swarm(course, samples, keys[0])
        self._past = Past(np.zeros(0, np.int32))

    @property
    def log_mass(self) -> float:
        """log2 of the swarm's estimate of M of the symbols so far."""
        return math.log2(self._swarm.weight) if self._swarm.weight else -math.inf

    @property
    def has_forecast(self) -> bool:
        """Whether it has been asked about the next symbol."""
        return self._swarm.has_peeked

    def conditional(self) -> Floats:
        if not self._swarm.weight:
            return np.zeros(self.alphabet_size)
        return self._floored(self._shares(), len(self._past))

    def outlook(self) -> Outlook:
        return Outlook.of_programs(float(self._shares().sum()) if self._swarm.weight else 0.0)

    def _shares(self) -> Floats:
        """Of the swarm, that print each symbol next."""
        return self._swarm.peek(self._past.followed_by(0)) / self._swarm.weight

    def _narrowed(self) -> Predictor:
        self._swarm.narrow(NARROW_SAMPLES)
        return self

    def _floored(self, shares: Floats, positions: int | Floats, symbols: int = 1) -> Floats:
        """The floor is one sample's share at first. Later it falls, so that a long run pays little for it."""
        floor = 1 / (self._samples * (1 + positions / FLOOR_HALVED))
        return np.asarray((1 - floor) * shares + floor * symbols / self.alphabet_size)

    def _observe(self, symbols: Symbols, table: bool) -> Scores:
        first, count = len(self._past), len(symbols)
        scores = Scores(
            np.zeros(count), np.zeros(count), np.zeros((count, self.alphabet_size)) if table else None
        )
        while (done := len(self._past) - first) < count and self._swarm.weight:
            if self.has_forecast:
                self._take(int(symbols[done]), scores.part(slice(done, done + 1)))
            else:
                stretch = slice(done, self._swarm.stretch_end() - first)
                self._advance(symbols[stretch], scores.part(stretch))
            if not self._swarm.weight:
                self._restart()
        return scores

    def _take(self, symbol: int, out: Scores) -> None:
        row = self.conditional()
        out.seen[0], out.total[0] = row[symbol], row.sum()
        if out.table is not None:
            out.table[0] = row
        self._swarm.take(symbol)
        self._past.extend([symbol])

    def _advance(self, symbols: Symbols, out: Scores) -> None:
        """Take in the symbols, but none after one that kills the last state."""
        start = len(self._past)
        self._past.extend(symbols)
        passage = self._swarm.advance(self._past.symbols, out.table is not None)
        count = int(np.count_nonzero(passage.before))
        self._past.cut(start + count)
        before, lost, refuted, wrong = Passage(*(column[:count] for column in passage))
        positions = np.arange(start, start + count, dtype=float)
        out.seen[:count] = self._floored((before - lost) / before, positions)
        out.total[:count] = self._floored((before - lost + refuted) / before, positions, self.alphabet_size)
        if out.table is not None:
            wrong[np.arange(count), symbols[:count]] = before - lost
            out.table[:count] = self._floored(wrong / before[:, np.newaxis], positions[:, np.newaxis])

    def _restart(self) -> None:
        if (number := len(self.deaths) + 1) < len(self._keys):
            self._swarm = Swarm(self._swarm.course, self._samples, self._keys[number])
            self._swarm.recall(self._past.symbols)
        self.deaths.append(Death(self.name, len(self._past), self._swarm.weight > 0))


def warn(death: Death) -> None:
    heir = "" if death.recovered else " Once no program is left, ppm scores the rest."
    logging.getLogger("algoprob").warning(f"{death}{heir}")


class SampledMixture(Mixture):
    """A machine's members, of which the `trees` are sampled.

    The search within the budgets takes far longer. It runs only to explain the past, and for a last look.
    """

    def __init__(
        self, alphabet_size: int, search: Search, trees: Mapping[str, Searchable], samples: int, seed: int
    ) -> None:
        self.alphabet_size, self._search, parts = alphabet_size, search, search.machine.parts()
        keys = program_keys(seed, 0, len(parts) * (1 + MOST_RESTARTS)).reshape(len(parts), -1).tolist()
        members = {
            part.name: SampledPrior(part.name, course_of(trees[part.name], alphabet_size), samples, own_keys)
            if part.name in trees
            else self._unsampled(part)
            for part, own_keys in zip(parts, keys, strict=True)
        }
        super().__init__(members, lengths=[part.length for part in parts])
        # Beside a member such as `literal`, which needs no samples, the death of the others is no news.
        self.on_death: Callable[[Death], None] | None = warn if len(trees) == len(parts) else None
        self._past = Past(np.zeros(0, np.int32))
        self._heir: Predictor | None = None  # it predicts once no program is left
        self._searched: dict[str, Found] = {}  # for the past as it is now

    def copy(self) -> Self:
        """A copy made on the way tries out symbols that may never come, so it tells of no death."""
        twin = super().copy()
        if len(self._past) or any(prior.has_forecast for prior in self._priors()):
            twin.on_death = None
        return twin

    def conditional(self) -> Floats:
        return self._heir.conditional() if self._heir else super().conditional()

    def explanations(self) -> Iterator[Explanation]:
        found = [own.predictor.explanations() for own in self._search_past().values()]
        return heapq.merge(*found, key=lambda explanation: explanation.bits)

    def _can_step(self, symbol: int) -> bool:
        """Every symbol must pass through `_mix`, which notes the past and the deaths."""
        return False

    def _mix(self, symbols: Symbols, table: bool, shares: Floats | None) -> Scores:
        start, scores = len(self._past), super()._mix(symbols, table, shares)
        if len(symbols):
            self._past.extend(symbols)
            self._searched = {}
        for death in (death for prior in self._priors() for death in prior.deaths if death.position > start):
            if self.on_death:
                self.on_death(death)
        ends = [prior.deaths[-1].position for prior in self._priors() if prior.log_mass == -math.inf]
        if len(ends) == len(self.members):
            self._inherit(max(start, *ends), scores, start)
        return scores

    def _inherit(self, position: int, scores: Scores, start: int) -> None:
        """Let the heir score the past from `position` on. `scores` are those from `start` on."""
        if self._heir is None:
            self._heir = PPM(self.alphabet_size)
            self._heir.observe(self._past.symbols[:position])
        own = self._heir.observe(self._past.symbols[position:], scores.table is not None)
        for column, new in zip(scores, own._replace(log_seen=own.logs()), strict=True):
            if column is not None:
                column[position - start :] = new

    def _reviewed(self, symbols: Symbols) -> Found:
        """Where the samples have missed a program that the search finds, the search takes over."""
        log_mass = -self.code_length(symbols) if len(symbols) else 0.0
        searched = self._search_past() if len(self._past) else {}
        best = {
            name: Found(own, own.log_mass)
            if isinstance(own := self.members[name], SampledPrior)
            and own.log_mass + MISSED_BITS >= found.log_mass
            else found
            for name, found in searched.items()
        }
        if any(best[prior.name].predictor is not prior for prior in self._priors() if best):
            self.members = {name: own.predictor for name, own in best.items()}
            self._set_masses(self.log_prior + [own.log_mass for own in best.values()], has_read=True)
        self._heir = None  # a continuation is to come from programs, or not at all
        return Found(self, log_mass)

    def _priors(self) -> list[SampledPrior]:
        return [member for member in self.members.values() if isinstance(member, SampledPrior)]

    def _search_past(self) -> dict[str, Found]:
        if not self._searched:
            priors = {part.name: self._unsampled(part) for part in self._search.machine.parts()}
            self._searched = {
                name: Found(prior, prior.skim(self._past.symbols)) for name, prior in priors.items()
            }
        return self._searched

    def _unsampled(self, part: Part) -> Predictor:
        prior = part.machine.predictor(part, self.alphabet_size, self._search.workers)
        assert isinstance(prior, Predictor)  # a machine with a finder is in no union
        return prior
