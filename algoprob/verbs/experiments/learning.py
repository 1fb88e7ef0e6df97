"""A mixture ξ learns any source μ in its class, at a cost that depends only on μ's weight.

With H_n = Σ_t E Σ_a μ(a|x_<t) ln(μ(a|x_<t) / ξ(a|x_<t)) ≤ ln(1/w_μ), the summed distances between their
predictions are at most H_n, and ξ's extra errors and losses are of order √(n H_n).
"""

import math
from dataclasses import dataclass
from typing import Annotated

import numpy as np

from algoprob import theorems
from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.core.mixture import Mixture
from algoprob.core.options import option
from algoprob.models.forecasts import fresh_model
from algoprob.models.losses import LossMatrix
from algoprob.models.registry import ModelLike
from algoprob.search.draws import MOST_SEED
from algoprob.verbs.experiments.charts import Chart, curve
from algoprob.verbs.experiments.design import FLOAT_SLACK, Check, Design, Measurements, Quantity
from algoprob.verbs.experiments.expectations import Series, Summands, derived, expected_sums

MOST_FORECAST_CELLS = 1 << 28  # that the members give, over all samples; a choice, not tuned
RIVALS = ("bernoulli:p=0.1", "bernoulli:p=0.3", "bernoulli:p=0.4")
RATIO_DISTANCE = "(√(ξ/μ) - 1)²"
STEPS_LABEL = "Symbols seen, n"

Amount = Annotated[float, option("a loss or a profit, small enough to square", -(10**12), 10**12)]
Matrix = tuple[tuple[Amount, ...], ...]


@dataclass(frozen=True)
class Learning(Design):
    """What these four experiments share: a source, and a class that holds it."""

    source: Annotated[ModelLike, option("the true source μ")] = "bernoulli:p=0.7"
    rivals: Annotated[tuple[ModelLike, ...], option("the rest of the class, with spaces between")] = RIVALS
    weights: Annotated[tuple[float, ...], option("prior weights, the source's first; empty is equal")] = ()
    alphabet_size: Annotated[int, option("symbols in the alphabet", 2, 256)] = 2
    n: Annotated[int, option("length of the sequences", 1, 100_000)] = 300
    samples: Annotated[int, option("sequences to draw, where no exact sum is in reach", 30, 100_000)] = 200
    seed: Annotated[int, option("seed for these draws", 0, MOST_SEED)] = 0

    @property
    def weight(self) -> float:
        """w_μ, the prior weight of the source."""
        return self.weights[0] if self.weights else 1 / (1 + len(self.rivals))

    def expect(self, terms: Summands) -> tuple[dict[str, Series], str]:
        if self.samples * self.n * self.alphabet_size * (1 + len(self.rivals)) > MOST_FORECAST_CELLS:
            raise InputError(f"samples × n × alphabet_size × members must be at most {MOST_FORECAST_CELLS:,}")
        members = [fresh_model(model, self.alphabet_size) for model in (self.source, *self.rivals)]
        xi = Mixture(members, self.weights or None)
        return expected_sums(members[0], xi, terms, self.n, self.samples, self.seed)

    def act(self, losses: LossMatrix) -> tuple[dict[str, Series], str]:
        """The expected losses of acting on μ and on ξ, their difference, and H_n."""

        def terms(mu: Floats, xi: Floats) -> dict[str, Floats]:
            expected, steps = losses.expected(mu), np.arange(len(mu))
            informed, learner = expected[steps, losses.best(mu)], expected[steps, losses.best(xi)]
            entropy = theorems.relative_entropy(mu, xi)
            return {"mu": informed, "xi": learner, "extra": learner - informed, "entropy": entropy}

        return self.expect(terms)

    def actions(self, name: str, rows: Matrix, sign: int = 1) -> LossMatrix:
        """The parameter `name` as losses. Profits have the `sign` -1."""
        if not rows or any(len(row) != self.alphabet_size for row in rows):
            raise InputError(f"{name} needs a row for each action, with {self.alphabet_size} numbers in each")
        return LossMatrix(map(str, range(len(rows))), sign * np.array(rows))

    def entropy_row(self, entropy: Series) -> Check:
        return Check(entropy.last("H_n, nats"), "≤", Quantity("ln(1/w_μ)", math.log(1 / self.weight)))

    def regret(
        self, sums: dict[str, Series], bound: Series, letter: str, unit: str
    ) -> tuple[list[Check], Chart]:
        name, extra = f"{letter}_ξ - {letter}_μ", sums["extra"]
        rows = [
            Check(sums["mu"].last(f"{letter}_μ, {unit} knowing μ")),
            Check(sums["xi"].last(f"{letter}_ξ, {unit} with ξ"), "≥", sums["mu"].last(f"{letter}_μ")),
            Check(extra.last(name), "≤", bound.last("Hutter's bound")),
            self.entropy_row(sums["entropy"]),
        ]
        curves = [extra.curve(name), bound.curve("Hutter's bound", bound=True)]
        return rows, Chart(STEPS_LABEL, f"Expected extra {unit}", curves, log_x=True)


@dataclass(frozen=True)
class Convergence(Learning):
    """The summed distances between the predictions of ξ and μ stay under ln(1/w_μ)."""

    def run(self) -> Measurements:
        sums, method = self.expect(_distances)
        last = {name: series.last(name) for name, series in sums.items()}
        entropy = sums["relative entropy"]
        ceiling = self.entropy_row(entropy)
        rows = [
            Check(last["squared distance"], "≤", entropy.last("H_n")),
            Check(last[RATIO_DISTANCE], "≤", last["Hellinger distance"]),
            Check(last["Hellinger distance"], "≤", entropy.last("H_n")),
            ceiling,
        ]
        # The ratio's curve would hide the Hellinger distance, which it equals unless μ rules a symbol out.
        curves = [series.curve(name) for name, series in sums.items() if name != RATIO_DISTANCE]
        curves.append(curve("bound ln(1/w_μ)", [1, self.n], math.log(1 / self.weight), bound=True))
        return Measurements(
            method, rows, [Chart(STEPS_LABEL, "Expected sum over t ≤ n, nats", curves, log_x=True)]
        )


@dataclass(frozen=True)
class Errors(Learning):
    """Guessing with ξ makes at most H + √(4 E_μ H + H²) more errors than guessing with μ."""

    def run(self) -> Measurements:
        size = self.alphabet_size
        sums, method = self.act(LossMatrix(map(str, range(size)), 1 - np.eye(size)))
        bound = derived(theorems.error_bound, sums["mu"], sums["entropy"])
        rows, panel = self.regret(sums, bound, "E", "errors")
        if sums["mu"].values[-1] == 0:
            limit = Quantity("2 ln(1/w_μ), as μ is deterministic", 2 * math.log(1 / self.weight))
            rows.append(Check(sums["xi"].last("E_ξ"), "≤", limit))
        return Measurements(method, rows, [panel])


@dataclass(frozen=True)
class Loss(Learning):
    """Acting on ξ loses at most l H + √(4 (L_μ - n l_min) l H + l² H²) more, for losses in a range l."""

    losses: Annotated[Matrix, option("a row for each action, a column for each symbol")] = (
        (0, 1),
        (0.3, 0.3),
        (0.8, 0),
    )

    def run(self) -> Measurements:
        losses, steps = self.actions("losses", self.losses), np.arange(1, self.n + 1)
        sums, method = self.act(losses)
        bound = derived(
            lambda informed, entropy: theorems.loss_bound(
                informed, entropy, steps, losses.least, losses.spread
            ),
            sums["mu"],
            sums["entropy"],
        )
        rows, panel = self.regret(sums, bound, "L", "loss units")
        return Measurements(method, rows, [panel])


@dataclass(frozen=True)
class TimeToWin(Learning):
    """Where μ earns p̄ a bet, ξ's expected profit is positive after (2 p_Δ / p̄)² ln(1/w_μ) bets."""

    profits: Annotated[Matrix, option("a row for each bet, a column for each symbol")] = ((1, -1), (-1, 1))

    def run(self) -> Measurements:
        losses, bets = self.actions("profits", self.profits, -1), np.arange(1, self.n + 1)
        sums, method = self.act(losses)
        informed, learner = (Series(-sums[name].values, sums[name].errors) for name in ("mu", "xi"))
        average = informed.values / bets
        winnable = average > FLOAT_SLACK * losses.spread
        if not winnable[-1]:
            raise InputError(f"this game cannot be won: knowing μ, a bet earns {average[-1]:.3g} on average")
        # p̄ may change with n, so the guarantee starts once n stays above its own threshold.
        needed = np.full(self.n, np.inf)
        needed[winnable] = theorems.bets_to_win(losses.spread, average[winnable], self.weight)
        unsure = int(bets[bets <= needed].max(initial=0))
        bound = max(unsure, needed[min(unsure, self.n - 1)])

        def last_without_profit(margin: Floats | float) -> int:
            return int(bets[learner.values + margin <= 0].max(initial=0))

        name, formula = "last bet without profit", "(2 p_Δ / p̄)² ln(1/w_μ)"
        if learner.errors is None:
            measured = Quantity(name, last_without_profit(0), "exact" if unsure < self.n else "lower bound")
        else:
            error = (last_without_profit(-learner.errors) - last_without_profit(learner.errors)) / 2
            measured = Quantity(name, last_without_profit(0), "estimate", error)
        rows = [
            Check(informed.last("profit knowing μ")),
            Check(learner.last("profit with ξ"), "≤", informed.last("profit knowing μ")),
            Check(measured, "≤", Quantity(formula, bound, "exact" if learner.errors is None else "estimate")),
        ]
        means = [
            Series(own.values / bets, None if own.errors is None else own.errors / bets).curve(label)
            for label, own in (("knowing μ", informed), ("with ξ", learner))
        ]
        heights = np.array([0, *(own.y.min() for own in means), *(own.y.max() for own in means)])
        lines = [
            curve("break-even", [1, max(self.n, bound)], 0, bound=True),
            curve("bound on the time to win", bound, [heights.min(), heights.max()], bound=True),
        ]
        return Measurements(
            method, rows, [Chart("Bets, n", "Expected profit, units a bet", means + lines, log_x=True)]
        )


def _distances(mu: Floats, xi: Floats) -> dict[str, Floats]:
    return {
        "relative entropy": theorems.relative_entropy(mu, xi),
        "squared distance": theorems.squared_distance(mu, xi),
        "Hellinger distance": theorems.hellinger_distance(mu, xi),
        # Its mean over x_t is the Hellinger distance on the symbols that μ allows.
        RATIO_DISTANCE: theorems.hellinger_distance(mu, xi * (mu > 0)),
    }
