"""The models that rest on a machine: its prior, its speed prior, and the default mixture."""

from algoprob.core.errors import InputError, require_range
from algoprob.core.mixture import Mixture
from algoprob.core.predictor import Predictor
from algoprob.core.workers import Workers
from algoprob.families.definitions import load_machine
from algoprob.families.literal import Literal
from algoprob.families.machine import LARGEST_ALPHABET, Machine, Part, TreeMachine
from algoprob.families.programs import program_prior
from algoprob.families.recurrence import Recurrence
from algoprob.families.search import Search
from algoprob.families.speed_prior import in_phase
from algoprob.formulas.predictor import RecurrenceFinder
from algoprob.models.automata import Automata
from algoprob.models.ctw import CTW
from algoprob.models.discovering import DiscoveringMixture, Finder
from algoprob.models.noise import NoiseFinder
from algoprob.models.ppm import PPM
from algoprob.models.ptw import PTW
from algoprob.models.uniform import Uniform

FEW_SYMBOLS = 16  # with more, the models that have no contexts never earn their bits

Members = dict[str, tuple[Predictor | Finder, float]]  # each with the bits that pick it


def solomonoff(alphabet_size: int, search: Search) -> Mixture:
    """The machine's M alone, with Solomonoff's normalisation."""
    return DiscoveringMixture(alphabet_size, _priors(alphabet_size, search, search.machine.parts()))


def universal(alphabet_size: int, search: Search) -> Mixture:
    """The machine's M with weight 1/2, mixed with statistical models, recurrences and noisy programs."""
    parts = search.machine.parts()
    others: Members = {"ctw": (CTW(alphabet_size), 2), "ppm": (PPM(alphabet_size), 3)}
    if alphabet_size <= FEW_SYMBOLS:
        others |= {"ptw": (PTW(alphabet_size), 6), "finite-state-mixture": (Automata(alphabet_size), 6)}
    if alphabet_size > LARGEST_ALPHABET:
        parts = [part for part in parts if isinstance(part.machine, Literal)]
    elif not isinstance(search.machine, Recurrence):
        others["recurrence"] = RecurrenceFinder(alphabet_size, recurrence_machine(search.machine)), 4
    if parts and isinstance(first := parts[0].machine, TreeMachine):
        others["noise"] = NoiseFinder(alphabet_size, first, search.workers), 5
    programs = {
        _distinct(name, others): (prior, 1 + bits)
        for name, (prior, bits) in _priors(alphabet_size, search, parts).items()
    }
    return DiscoveringMixture(alphabet_size, programs | others, protected="ctw")


def recurrence_machine(machine: Machine) -> Recurrence:
    """The one that was named, or else the shipped one."""
    chosen = machine if isinstance(machine, Recurrence) else load_machine("recurrence")
    assert isinstance(chosen, Recurrence)
    return chosen


def speed(alphabet_size: int, search: Search, phases: int = 44) -> Mixture:
    """Schmidhuber's speed prior: phase i, with weight 2^-i, runs each program p for 2^(i - ℓ(p)) steps."""
    require_range("phases", phases, 1, 128)
    members: Members = {}
    for part in _monotone(search.machine).parts():
        if not isinstance(part.machine, TreeMachine):
            continue
        for phase in range(part.length + 1, phases + 1):
            machine, limits = in_phase(part.machine, phase - part.length, part.machine.max_length)
            prior = program_prior(part._replace(machine=machine), alphabet_size, search.workers, limits)
            # What finishes in the last phase finishes in all later ones, which doubles its weight.
            members[f"{part.name}, phase {phase}"] = prior, part.length + phase - (phase == phases)
    if not members:
        raise InputError(f"machine {search.machine.name} runs no program in {phases} phases")
    return DiscoveringMixture(alphabet_size, members)


def _priors(alphabet_size: int, search: Search, parts: list[Part]) -> Members:
    _monotone(search.machine)
    return {part.name: (_prior(alphabet_size, part, search.workers), part.length) for part in parts}


def _prior(alphabet_size: int, part: Part, workers: Workers) -> Predictor | Finder:
    if isinstance(part.machine, TreeMachine):
        return program_prior(part, alphabet_size, workers)
    if isinstance(part.machine, Recurrence):
        return RecurrenceFinder(alphabet_size, part.machine)
    return Uniform(alphabet_size)


def _monotone(machine: Machine) -> Machine:
    if not machine.monotone:
        raise InputError(f"machine {machine.name} is not monotone: it makes tables, and does not predict")
    return machine


def _distinct(name: str, taken: Members) -> str:
    return f"machine {name}" if name in taken else name
