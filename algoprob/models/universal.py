"""The models that rest on a machine: its prior, its speed prior, and the default mixture."""

from contextlib import suppress

from algoprob.core.errors import InputError, require_range
from algoprob.core.finder import Finder
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.families.definitions import load_machine
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS, Machine, Part, Unable
from algoprob.families.recurrence import Recurrence
from algoprob.families.search import Search
from algoprob.formulas.predictor import RecurrenceFinder
from algoprob.models.automata import Automata
from algoprob.models.ctw import CTW
from algoprob.models.discovering import DiscoveringMixture, Members
from algoprob.models.dovetail import Dovetail
from algoprob.models.mixing.model import ContextMixer
from algoprob.models.noise import NoiseFinder
from algoprob.models.ppm import PPM
from algoprob.models.ptw import PTW

FEW_SYMBOLS = 16  # with more, the models that have no contexts never earn their bits
MOST_MIXED_SYMBOLS = 1 << 12  # with more, as with words, mixing gains under 1% and makes each forecast slow
MOST_PHASES = 128  # each is a search of its own; a choice, not tuned


def searched_prior(alphabet_size: int, search: Search) -> Mixture:
    """The mass of the programs within the machine's budgets, a lower bound on its M."""
    _require_monotone(search.machine)
    members: Members = {
        part.name: (part.machine.predictor(part, alphabet_size, search.workers), part.length)
        for part in search.machine.parts()
    }
    return DiscoveringMixture(alphabet_size, members)


def universal(alphabet_size: int, search: Search) -> Mixture:
    """The machine's M with weight 1/2, mixed with statistical models, recurrences and noisy programs.

    Each member comes with -log2 of its weight. The weights are choices, not tuned.
    """
    _require_monotone(search.machine)
    parts = [part for part in search.machine.parts() if alphabet_size <= part.machine.most_symbols]
    others: Members = {"ctw": (CTW(alphabet_size), 2), "ppm": (PPM(alphabet_size), 3)}
    if alphabet_size <= FEW_SYMBOLS:
        others |= {"ptw": (PTW(alphabet_size), 6), "finite-state-mixture": (Automata(alphabet_size), 6)}
    elif alphabet_size <= MOST_MIXED_SYMBOLS:
        others["context-mixing"] = ContextMixer(alphabet_size), 5
    if alphabet_size <= MOST_OUTPUT_SYMBOLS and search.machine.for_numbers() is None:
        others["recurrence"] = RecurrenceFinder(alphabet_size, recurrence_machine(search.machine)), 4
    if parts:
        with suppress(Unable):  # noise is decoded on the first member, if that has a tree to walk
            others["noise"] = NoiseFinder(alphabet_size, parts[0].machine.one_tree(), search.workers), 5
    programs = {_distinct(part.name, others): _programs(alphabet_size, part, search) for part in parts}
    return DiscoveringMixture(alphabet_size, programs | others, threaded=search.workers.threads != 1)


def _programs(alphabet_size: int, part: Part, search: Search) -> tuple[Predictor | Finder, float]:
    """A member of the machine. If it has a length budget, that follows the evidence."""
    bits = 1 + part.length
    if part.limits:
        return Dovetail(alphabet_size, part, search, bits), bits
    return part.machine.predictor(part, alphabet_size, search.workers), bits


def recurrence_machine(machine: Machine) -> Recurrence:
    """The one that was named, or else the shipped one."""
    chosen = machine.for_numbers() or load_machine("learned").for_numbers()
    assert chosen is not None
    return chosen


def speed(alphabet_size: int, search: Search, phases: int = 44) -> Mixture:
    """Schmidhuber's speed prior: phase i, with weight 2^-i, runs each program p for 2^(i - ℓ(p)) steps."""
    require_range("phases", phases, 1, MOST_PHASES)
    _require_monotone(search.machine)
    members: Members = {}
    for part in search.machine.parts():
        with suppress(Unable):  # a member that does not run step by step is left out
            for phase in range(part.length + 1, phases + 1):
                prior = part.machine.phase_predictor(part, alphabet_size, search.workers, phase - part.length)
                # What finishes in the last phase finishes in all later ones, which doubles its weight.
                members[f"{part.name}, phase {phase}"] = prior, part.length + phase - (phase == phases)
    if not members:
        raise InputError(f"machine {search.machine.name} runs no program in {phases} phases")
    return DiscoveringMixture(alphabet_size, members)


def _require_monotone(machine: Machine) -> None:
    if not machine.monotone:
        raise machine.unable("does not predict")


def _distinct(name: str, taken: Members) -> str:
    return f"machine {name}" if name in taken else name
