"""What ξ does on one sequence, where the other theorems speak of averages."""

import math
from collections.abc import Callable
from dataclasses import dataclass
from fractions import Fraction
from typing import Annotated

import numpy as np
from flint import arb

from algoprob.core.arrays import Floats, Symbols
from algoprob.core.errors import InputError
from algoprob.core.figure import Kind
from algoprob.core.mixture import Mixture
from algoprob.core.options import option
from algoprob.core.predictor import Predictor
from algoprob.core.report import shortened
from algoprob.families.definitions import MachineLike
from algoprob.models.registry import make_model
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.verbs.complexity import complexity
from algoprob.verbs.deficiency import deficiency
from algoprob.verbs.experiments.charts import Chart, curve
from algoprob.verbs.experiments.design import Check, Design, Measurements, Quantity
from algoprob.verbs.experiments.expectations import predictions
from algoprob.verbs.experiments.scheduled import Scheduled

GOLDEN = (1 + math.sqrt(5)) / 2
COMPUTABLE: dict[str, Callable[[int], int]] = {
    "fibonacci": lambda t: 2 + int((t + 1) * GOLDEN) - int((t + 2) * GOLDEN),
    "squares": lambda t: int(math.isqrt(t) ** 2 == t),
    "thue-morse": lambda t: t.bit_count() % 2,
}
POSITION_LABEL = "Position t, symbols"
MOST_PANELS = 6  # one for each sequence; more would make the plot too tall to read
LONGEST_LEGEND_NAME = 16  # characters of a sequence that stand for it; a choice, not tuned
ZETA_TERMS = 60  # the k-th is about 2^-k / k, so later ones are lost in a float


@dataclass(frozen=True)
class Km(Design):
    """On a computable sequence, Σ_t (1 - M(x_t|x_<t))² ≤ (ln 2 / 2) Km(x)."""

    sequences: Annotated[
        tuple[SequenceLike, ...], option("these names or your own strings, with spaces between")
    ] = tuple(COMPUTABLE)
    n: Annotated[int, option("length of the named sequences", 1, 100_000)] = 256
    machine: Annotated[MachineLike, option("the machine that defines M and Km")] = "echo"

    def run(self) -> Measurements:
        if not 1 <= len(self.sequences) <= MOST_PANELS:
            raise InputError(f"give between 1 and {MOST_PANELS} sequences")
        rows, panels = zip(*map(self._measure, self.sequences), strict=True)
        return Measurements("M is the mass of the programs within the machine's budgets", [*rows], [*panels])

    def _measure(self, given: SequenceLike) -> tuple[Check, Chart]:
        name = given if isinstance(given, str) else "the sequence"
        rule, name = COMPUTABLE.get(name), shortened(name, LONGEST_LEGEND_NAME)
        data = read_sequence("".join(str(rule(t)) for t in range(self.n)) if rule else given)
        found = complexity(data, self.machine, samples=0)
        if not len(data) or found.km_bits is None:
            raise InputError(
                f"the search found no program for {name!r}: try machine=default, or {', '.join(COMPUTABLE)}"
            )
        prior = make_model("solomonoff:samples=0", len(data.alphabet), machine=self.machine)
        sums = ((1 - prior.observe(data.symbols).seen) ** 2).cumsum()
        steps, bound = np.arange(1, len(data) + 1), math.log(2) / 2 * found.km_bits
        kind: Kind = "exact" if found.kinds["km_bounds"] == "exact" else "upper bound"
        limit = Quantity(f"(ln 2 / 2) × {found.km_bits:g} bits", bound, kind)
        curves = [curve(name, steps, sums), curve(f"bound {limit.name}", steps, bound, bound=True)]
        return (
            Check(Quantity(f"Σ (1 - M)² on {name}", sums[-1], "estimate"), "≤", limit),
            Chart(POSITION_LABEL, "Σ (1 - M(x_t|x_<t))², squared probability", curves, log_x=True),
        )


@dataclass(frozen=True)
class OffSequence(Design):
    """On 000…, with μ1(1) = 1/(2t³) and μ2(1) = 1/(2t²), the ratio ξ(1)/μ1(1) grows like t."""

    weight: Annotated[float, option("prior weight of μ1; μ2 has the rest", 0.001, 0.999)] = 1 / 2
    n: Annotated[int, option("how many zeros", 2, 1_000_000)] = 100_000

    def run(self) -> Measurements:
        t, zeros, rest = np.arange(1.0, self.n + 1), np.zeros(self.n, np.int32), 1 - self.weight
        sources = [Scheduled(1 / (2 * t**power)) for power in (3, 2)]
        first, second = (predictions(source, zeros) for source in sources)
        on, off = (predictions(Mixture(sources, [self.weight, rest]), zeros) / first).T
        c1, c2 = _never_a_one(3), _never_a_one(2)
        slope = rest * c2 / (self.weight * c1 + rest * c2)
        rows = [
            Check(Quantity("μ1(0…0)", first[:, 0].prod()), "→", Quantity("c1", c1)),
            Check(Quantity("μ2(0…0)", second[:, 0].prod()), "→", Quantity("c2", c2)),
            Check(Quantity("ξ(0)/μ1(0), on the sequence", on[-1]), "→", Quantity("no difference", 1)),
            Check(Quantity("ξ(1)/μ1(1), off it", off[-1]), "≥", Quantity("w2 c2 n", rest * c2 * self.n)),
            Check(
                Quantity("that, over n", off[-1] / self.n), "→", Quantity("w2 c2 / (w1 c1 + w2 c2)", slope)
            ),
        ]
        curves = [
            curve("ξ(1)/μ1(1), off the sequence", t, off),
            curve("ξ(0)/μ1(0), on it", t, on),
            curve("lower bound w2 c2 t", t, rest * c2 * t, bound=True),
        ]
        return Measurements(
            "exact", rows, [Chart(POSITION_LABEL, "Ratio of probabilities", curves, log_x=True, log_y=True)]
        )


def _never_a_one(power: int) -> float:
    """Π_t (1 - 1/(2 t^power)), from the series of its logarithm.

    ln(1 - y) = -Σ_k y^k / k, and summing y^k = 1 / (2^k t^(power k)) over t gives ζ(power k) / 2^k.
    """
    return math.exp(-sum(float(arb(power * k).zeta()) / (k * 2**k) for k in range(1, ZETA_TERMS)))


@dataclass(frozen=True)
class Gap(Design):
    """A dense Bernoulli class converges on every μ/ξ-random sequence; one with a gap need not."""

    low: Annotated[float, option("the gap's lower end, which is μ's chance of a 1", 0.01, 0.99)] = 1 / 4
    high: Annotated[float, option("its upper end", 0.01, 0.99)] = 1 / 2
    denominator: Annotated[
        int, option("the dense class has the fractions up to this denominator", 2, 100)
    ] = 24
    n: Annotated[int, option("length of the sequences", 4, 10_000)] = 300

    def run(self) -> Measurements:
        low, high, t = self.low, self.high, np.arange(1, self.n + 1)
        if low >= high:
            raise InputError("low must be below high")
        if not math.isclose(Fraction(low).limit_denominator(self.denominator), low):
            raise InputError(f"the dense class must hold μ, but {low:g} needs a larger denominator")
        ends = [make_model(f"bernoulli:p={p}", 2) for p in (low, high)]
        gappy = Mixture(ends)
        dense = make_model(f"bernoulli-dense:denominator={self.denominator}", 2)
        # At this frequency both ends are equally likely. A count within 1 of it moves their odds by `odds`.
        odds = high * (1 - low) / (low * (1 - high))
        balance = math.log((1 - low) / (1 - high)) / math.log(odds)
        between, typical = _held_at(balance, self.n), _held_at(low, self.n)

        wavering, settling = predictions(gappy, between), predictions(dense, typical)[:, 1]
        nearest = np.minimum(abs(wavering[:, 1] - low), abs(wavering[:, 1] - high))
        # So neither end's posterior falls below 1 / (1 + odds), which gives both bounds.
        closest, deepest = (high - low) / (1 + odds), math.log2((1 + odds) / 2)
        bounded = np.maximum(*(_deficiency(gappy, end, between) for end in ends))
        growing, level = _deficiency(dense, ends[0], between), _deficiency(dense, ends[0], typical)
        given = wavering[t - 1, between]
        rows = [
            Check(
                Quantity("gap: frequency of ones", between.mean()), "→", Quantity("equal likelihood", balance)
            ),
            Check(
                Quantity("gap: largest deficiency, bits", bounded.max()),
                "≤",
                Quantity("log2((1 + r)/2)", deepest),
            ),
            Check(
                Quantity("gap: ξ's least distance to an end", nearest.min()),
                "≥",
                Quantity("gap/(1 + r)", closest),
            ),
            Check(Quantity("gap: ξ of the last symbol but one", given[-2])),
            Check(Quantity("gap: ξ of the last symbol", given[-1])),
            Check(Quantity("dense: deficiency of that sequence, bits", growing[-1])),
            Check(Quantity("dense: largest deficiency at μ's frequency, bits", level.max())),
            Check(Quantity("dense: ξ(1) there", settling[-1]), "→", Quantity("μ(1)", low)),
        ]
        distances = [
            curve("gap: to the nearer end", t, nearest),
            curve("dense: to μ, at μ's frequency", t, abs(settling - low)),
            curve("lower bound with a gap", t, closest, bound=True),
        ]
        deficiencies = [
            curve("gap: against either end", t, bounded),
            curve("dense: at μ's frequency", t, level),
            curve("dense: on the gap's sequence", t, growing),
            curve("upper bound with a gap", t, deepest, bound=True),
        ]
        panels = [
            Chart(POSITION_LABEL, "Distance of ξ(1|x_<t), probability", distances, log_x=True),
            Chart(POSITION_LABEL, "Deficiency log2(ξ/μ), bits", deficiencies, log_x=True),
        ]
        return Measurements(f"exact; the ends have the odds ratio r = {odds:g}", rows, panels)


def _held_at(frequency: float, n: int) -> Symbols:
    """The sequence whose first t symbols hold ⌊t × frequency⌋ ones."""
    nudge = 1e-10  # so that a whole product is not rounded down to the number below
    return np.diff(np.floor(np.arange(n + 1) * frequency + nudge)).astype(np.int32)


def _deficiency(xi: Predictor, mu: Predictor, symbols: Symbols) -> Floats:
    return deficiency(symbols, mu, xi, alphabet="01").curve[1:]
