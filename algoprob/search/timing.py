"""How long programs ran, for Kt and the speed priors, and the fastest of each length as a witness.

Dovetailing gives a program of b bits 2^(i - b) steps in phase i. Its first phase is ceil(b), with
2^(ceil(b) - b) steps, and each later phase doubles them. So the ledger counts the programs of each length
by the doublings that they need, which says in which phase each finishes.
"""

from typing import NamedTuple

from algoprob.core.arrays import Floats
from algoprob.core.compiling import outline
from algoprob.search.events import TIMEOUT
from algoprob.search.ledger import Ledger
from algoprob.search.stack import Stack, Tip, write_path
from algoprob.search.tree import Nodes


class Timer(NamedTuple):
    """Times the programs that meet this fate after printing so many symbols, and those that time out."""

    fate: int
    printed: int
    first_steps: Floats  # [length]: the steps of a program's first phase


@outline
def note_time(timer: Timer, ledger: Ledger, roots: Nodes, stack: Stack, tip: Tip) -> None:
    length = tip.length
    if tip.event == TIMEOUT:
        ledger.patience[length] = min(ledger.patience[length], tip.steps)
    if tip.printed == timer.printed and tip.event == timer.fate:
        steps, doublings = max(tip.steps, 1), 0
        while timer.first_steps[length] * (1 << doublings) < steps:
            doublings += 1
        ledger.times[length, doublings] += tip.weight
        ledger.rates[length] += tip.weight / steps
        if steps < ledger.fastest[length]:
            ledger.fastest[length] = steps
            write_path(roots, stack, tip.depth, ledger.witnesses[length])
