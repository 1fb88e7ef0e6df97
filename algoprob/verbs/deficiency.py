"""Randomness deficiency: d(x) = log2(ξ(x) / μ(x)), the bits that ξ saves over the supposed source μ.

A sequence is μ/ξ-random if d stays bounded along it; with ξ = M that is Martin-Löf's notion. ξ is never
normalised here, so a search gives a lower bound on M's deficiency. For any semimeasure ξ, the chance under μ
that d ever reaches k is at most 2^-k (Ville's inequality), which makes the maximum a test of μ.
A μ that searches is normalised, and so a ratio of lower bounds, which makes d an estimate.
"""

import math
from dataclasses import dataclass, field

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Watcher, Workers
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.formulas.predictor import RulePrior
from algoprob.models.forecasts import blocks, fresh_model
from algoprob.models.noise import NoisyPrograms
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.universal import Setting
from algoprob.search.predictor import ProgramPrior
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike


@dataclass(frozen=True)
class Deficiency:
    bits: float | None  # of the whole sequence; None if either model rules it out
    max_bits: float | None  # over all prefixes, the empty one included; None if it is unbounded
    max_position: int  # the length of the first prefix that has it
    p_value: float  # 2^-max_bits: μ gives at most this chance to a maximum so high
    kind: str  # "exact"; "lower bound" where ξ searches for programs; "estimate" where μ does
    source: str
    model: str
    note: str = field(repr=False)
    curve: Floats = field(repr=False)  # for each length of prefix, from 0
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)


def deficiency(
    sequence: SequenceLike,
    source: ModelLike = "uniform",
    model: ModelLike = "universal",
    *,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    settings: Settings | None = None,
    max_length: int | None = None,
    max_steps: int | None = None,
    threads: int | None = None,
    watcher: Watcher | None = None,
) -> Deficiency:
    """The deficiency against μ = `source` under ξ = `model`, for which "M" is the machine's prior."""
    data = read_sequence(sequence, alphabet=alphabet)
    size = len(data.alphabet)
    setting = Setting(load_machine(machine, settings, max_length, max_steps), Workers(threads))
    mu = fresh_model(source, size, setting)
    xi = fresh_model("solomonoff" if model in ("M", "m") else model, size, setting)
    curve = np.zeros(len(data) + 1)
    with np.errstate(divide="ignore", invalid="ignore"):
        for block in blocks(len(data), size):
            symbols = data.symbols[block]
            curve[1:][block] = np.log2(xi.observe(symbols).seen) + mu.observe(symbols).losses(size)
            if watcher:
                watcher(block.stop, len(data))
        steps, curve = curve, curve.cumsum()

    note = ""
    if len(ruled_out := np.flatnonzero(~np.isfinite(steps))):
        first = ruled_out[0]
        # What μ rules out is not random for μ, whatever ξ says of it.
        curve[first:] = -math.inf if steps[first] < 0 else math.inf
        note = f"The {'model' if steps[first] < 0 else 'source'} rules out the symbol at position {first:,}."
    place = int(curve.argmax())
    last, highest = float(curve[-1]), float(curve[place])
    return Deficiency(
        last if math.isfinite(last) else None,
        highest if math.isfinite(highest) else None,
        place,
        max(2.0**-highest, math.ulp(0)) if math.isfinite(highest) else 0.0,
        "estimate" if _searches(mu) else "lower bound" if _searches(xi) else "exact",
        model_name(source),
        model_name(model),
        note,
        curve,
        data.alphabet,
        data.reading,
    )


def _searches(predictor: Predictor) -> bool:
    if isinstance(predictor, Mixture):
        return any(map(_searches, predictor.members.values()))
    return isinstance(predictor, ProgramPrior | RulePrior | NoisyPrograms)
