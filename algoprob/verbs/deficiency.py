"""Randomness deficiency: d(x) = log2(ξ(x) / μ(x)), the bits that ξ saves over the supposed source μ.

A sequence is μ/ξ-random if d stays bounded along it; with ξ = M that is Martin-Löf's notion. ξ is never
normalised here, so a search gives a lower bound on M's deficiency. For any semimeasure ξ, the chance under μ
that d ever reaches k is at most 2^-k (Ville's inequality), which makes the maximum a test of μ.
A μ that searches is normalised, and so a ratio of lower bounds, which makes d an estimate.
"""

import math
from dataclasses import field
from typing import TYPE_CHECKING, Any, Unpack

import numpy as np

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.core.figure import Figure, Kind
from algoprob.core.report import Report, printable, read_field
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.formulas.fits import MOST_TERMS
from algoprob.models.forecasts import blocks
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.scoring import scored_input
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

UNLIKELY_BITS = 10  # from here on, a chance reads better as a power of 2


class Deficiency(Tabular, Plotted):
    """What `deficiency` returns. It has a row for each prefix of the sequence.

    Examples
    --------
    >>> deficiency("111", model="bernoulli:p=1").curve.tolist()
    [0.0, 1.0, 2.0, 3.0]
    """

    bits: float | None  # of the whole sequence; None if either model rules it out
    max_bits: float | None  # over all prefixes, the empty one included; None if it is unbounded
    max_position: int  # the length of the first prefix that has it
    p_value: float  # 2^-max_bits: μ gives at most this chance to a maximum so high
    kind: Kind  # "exact"; "lower bound" where ξ searches for programs; "estimate" where μ does, or ξ samples
    source: str
    model: str
    note: str = field(repr=False)
    curve: Floats = field(repr=False)  # for each length of prefix, from 0
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        return {
            "bits": self._figure(self.curve[-1]),
            "max_bits": self._figure(self.curve[self.max_position]),
            "p_value": Figure.between(None, self.p_value),
        }

    def _figure(self, bits: float) -> Figure:
        return Figure.of(None if bits == -math.inf else float(bits), self.kind)

    def report(self) -> Report:
        figures, highest = self.figures, self.curve[self.max_position]
        chance = (
            f"2^-{math.floor(highest):,}"
            if UNLIKELY_BITS <= highest < math.inf
            else math.ceil(self.p_value * 1e4) / 1e4
        )
        return [
            [
                read_field(self.reading, self.alphabet),
                ("Test", f"of the source {self.source}, by the model {self.model}"),
                ("Deficiency", figures["bits"].shown(2, "bits")),
                ("Maximum", f"{figures['max_bits'].shown(2, 'bits')}, after {self.max_position:,} symbols"),
                ("Chance", f"at most {chance} that the source gives a maximum so high (bound)"),
                ("Note", self.note),
            ]
        ]

    def columns(self) -> dict[str, Any]:
        return {"symbols_seen": np.arange(len(self.curve)), "bits": self.curve}

    def plot_panels(self) -> list[Panel]:
        return [self._draw_curve]

    def _draw_curve(self, axes: "Axes") -> None:
        axes.plot(self.curve, label=f"log2(ξ/μ), {self.kind}")
        axes.axhline(np.log2(100), color="C3", ls="--", label="μ reaches this with a chance of at most 1%")
        if self.max_bits is not None:
            axes.plot(self.max_position, self.max_bits, "ko", label=f"maximum, {self.max_bits:,.2f} bits")
        title = f"Randomness deficiency against μ = {self.source}, under ξ = {self.model}\n{self.note}"
        axes.set_title("\n".join(map(printable, title.splitlines())), wrap=True)
        axes.set(xlabel="Symbols seen", ylabel="Bits")
        axes.legend(frameon=True, fontsize=9)


def deficiency(
    sequence: SequenceLike,
    source: ModelLike | None = None,
    model: ModelLike = "universal",
    *,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Deficiency:
    """How far a sequence is from being random for a source.

    Parameters
    ----------
    sequence
        Anything that `read_sequence` takes.
    source
        The model μ that is put to the test: by default `uniform`, or `series` for numbers.
    model
        The model ξ that tests it. `"M"` is the search's lower bound on the machine's prior.
    alphabet
        The symbols in order; by default, those that occur.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> deficiency("1" * 15, model="laplace").bits
    11.0
    """
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    searched = "solomonoff" if search.machine.for_numbers() else "solomonoff:samples=0"
    tester = searched if model in ("M", "m") else model
    named = [tester] if source is None else [source, tester]
    data = scored_input(read_sequence(sequence, alphabet=alphabet), named, search)
    if source is None:
        source = "series" if data.over_numbers else "uniform"
    mu, xi, length = data.fresh(source, search), data.fresh(tester, search), len(data.symbols)
    if (
        data.over_numbers
        and length > MOST_TERMS
        and model_name(tester).strip().lower().startswith("universal")
    ):
        raise InputError(f"universal can test up to {MOST_TERMS:,} numbers, not {length:,}")
    curve = np.zeros(length + 1)
    with np.errstate(invalid="ignore"):
        for block in blocks(length, xi.alphabet_size):
            symbols = data.symbols[block]
            curve[1:][block] = xi.observe(symbols).logs() + mu.observe(symbols).losses(mu.alphabet_size)
            if watcher:
                watcher(block.stop, length)
        steps, curve = curve, curve.cumsum()

    note = ""
    if len(ruled_out := np.flatnonzero(~np.isfinite(steps))):
        first = ruled_out[0]
        # What μ rules out is not random for μ, whatever ξ says of it.
        curve[first:] = -math.inf if steps[first] < 0 else math.inf
        note = f"The {'model' if steps[first] < 0 else 'source'} rules out the symbol at position {first:,}."
    place, is_estimate = int(curve.argmax()), mu.searches or xi.is_estimate
    last, highest = float(curve[-1]), float(curve[place])
    return Deficiency(
        last if math.isfinite(last) else None,
        highest if math.isfinite(highest) else None,
        place,
        max(2.0**-highest, math.ulp(0)) if math.isfinite(highest) else 0.0,
        "estimate" if is_estimate else "lower bound" if xi.searches else "exact",
        model_name(source),
        model_name(model),
        note,
        curve,
        data.alphabet,
        data.reading,
    )
