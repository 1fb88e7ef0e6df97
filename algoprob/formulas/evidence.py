"""Bounds on M and its kin, on a machine whose programs are formulas.

The programs that were found give one side of each bound. The finders prove nothing about the others, so the
other side supposes the most that could be: all the mass that is left prints the sequence, in programs as
short as any can be. A term takes one step, so every program takes t = n steps to print n terms.
"""

import math

import numpy as np

from algoprob.core.errors import require_range
from algoprob.formulas.encoding import program_of
from algoprob.formulas.finders import proposals
from algoprob.formulas.finders.puzzle import Puzzle
from algoprob.formulas.fits import MOST_TERMS, fits
from algoprob.formulas.grammar import FormulaMachine
from algoprob.formulas.rules import SHORTEST_ENDING
from algoprob.search.evidence import Bounds, Evidence, Least, Sum, log_sum
from algoprob.sequences import Sequence


def formula_evidence(machine: FormulaMachine, data: Sequence) -> Evidence:
    """Whole numbers are read as numbers, and other symbols by their place in the alphabet."""
    modulus, grammar = None if data.numbers else len(data.alphabet), machine.grammar
    terms = np.array(data.numbers or data.symbols.tolist(), object)
    if modulus is None:
        require_range("the number of terms", len(terms), 1, MOST_TERMS)
    found = fits(proposals(Puzzle.on(machine, terms, modulus, machine.formulas)), terms, modulus, grammar)
    program = program_of(found[0].rule, terms, modulus, data.alphabet if modulus else ())
    lengths, counts = np.unique([fit.length for fit in found], return_counts=True)

    prior = log_sum(counts, -1.0 * lengths)  # log2 of Σ 2^-ℓ(p)
    rest = math.log2(1 - 2.0**prior)  # by Kraft's inequality, the other programs have at most this
    shortest = grammar.shortest_length + SHORTEST_ENDING
    log_time = math.log2(len(data))
    # The speed prior weighs p by a further 2^(1 - i), where i = ℓ(p) + ceil(log2 t) is its first phase.
    delay = math.ceil(log_time)
    bounds = Bounds(
        prior=Sum(prior, rest),
        speed=Sum(log_sum(counts, 1.0 - 2 * lengths - delay), rest + 1 - shortest - delay),
        speed_kt=Sum(prior - log_time, rest - log_time),
        shortest=Least(float(program.bits), float(shortest), program),
        kt=Least(program.bits + log_time, shortest + log_time, program),
    )
    by_length = dict(zip(lengths.tolist(), counts.tolist(), strict=True))
    unknown = np.full(1, -np.inf)  # the mass on each prefix of the sequence, which no finder looked for
    return Evidence(bounds, by_length, complete_to=None, reached=unknown, offered=unknown)
