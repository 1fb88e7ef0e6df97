"""Evidence on the recurrence machine. Its finders prove nothing about the programs that they pass over."""

import math

import numpy as np

from algoprob.core.errors import require_range
from algoprob.families.recurrence import Recurrence, Rule
from algoprob.formulas.finders.fits import MOST_TERMS, fits, proposals
from algoprob.formulas.grammar import N
from algoprob.search.evidence import Bounds, Evidence, Least, Sum, log_sum
from algoprob.sequences import Sequence

SHORTEST = Rule(N).length  # of any program


def formula_evidence(machine: Recurrence, data: Sequence) -> Evidence:
    """A term takes one step. Whole numbers are read as numbers, and other symbols by their place."""
    modulus = None if data.numbers else len(data.alphabet)
    terms, time = np.array(data.numbers or data.symbols.tolist(), object), math.log2(len(data))
    if modulus is None:
        require_range("the number of terms", len(terms), 1, MOST_TERMS)
    found = fits(proposals(terms, modulus, machine.formulas), terms, modulus)
    lengths, counts = np.unique([fit.length for fit in found], return_counts=True)
    prior, program = (
        log_sum(counts, -1.0 * lengths),
        machine.program(found[0].rule, terms, modulus, data.alphabet * bool(modulus)),
    )
    rest, phase = math.log2(1 - 2.0**prior), math.ceil(time)
    bounds = Bounds(
        Sum(prior, rest),
        Sum(log_sum(counts, 1.0 - 2 * lengths - phase), rest + 1 - SHORTEST - phase),
        Sum(prior - time, rest - time),
        Least(float(program.bits), float(SHORTEST), program),
        Least(program.bits + time, SHORTEST + time, program),
    )
    unknown = np.full(1, -np.inf)
    return Evidence(bounds, dict(zip(lengths.tolist(), counts.tolist(), strict=True)), None, unknown, unknown)
