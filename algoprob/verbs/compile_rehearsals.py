"""Small uses of the library which, together, call every kernel with every type that it is given.

numba learns a kernel's types only from a call. tests/test_ahead_of_time.py fails if a kernel is missed here.
"""

import gc
import subprocess
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial

import numpy as np

import algoprob
from algoprob.core.caching import FILES_USED, ON_MAKING
from algoprob.core.processes import all_cores
from algoprob.families.definitions import load_machine, machine_names
from algoprob.families.machine import Unable
from algoprob.formulas.finders.atlas import built_atlas
from algoprob.models.registry import MODELS, make_model
from algoprob.models.universal import recurrence_machine

Rehearsal = Callable[[], object]

BITS = "01101001100101101001011001101001"
NUMBERS = "2,3,7,13,29,37,53,61,79,97,108,131,139"  # no short formula fits, so that every finder is asked
SMALL_ATLAS = 5000  # formulas; its kernels are those of a large one
SHORT_BITS = 12  # of programs: a search then takes no time
SHARDED_BITS = 22  # a table of shorter ones is done before it is split into shards


def rehearsals() -> list[Rehearsal]:
    """The longest come first, so that no core is left to finish one alone."""
    return [
        partial(algoprob.predict, NUMBERS),  # which builds the atlas
        _tables_of_rado,
        *(partial(_machine, name) for name in machine_names()),
        _formulas_of_bits,
        _formulas,
        _measurements,
        *(partial(_model, name) for name in MODELS),
        _agents,
        _others,
    ]


def rehearse(rehearsal: Rehearsal) -> dict[str, str]:
    """In a process of its own. Returns the cache's files that this has used so far, with what each holds."""
    gc.set_threshold(100_000)  # numba makes many lasting objects
    rehearsal()
    return FILES_USED


@contextmanager
def second_core_for_predict() -> Iterator[None]:
    """If the block finds the cache lacking, another process compiles what the default model needs last."""
    helpers: list[subprocess.Popen[bytes]] = []

    def start(missing: str) -> None:
        if not helpers and all_cores() > 1:
            command, nowhere = [sys.executable, "-P", "-m", __name__, missing], subprocess.DEVNULL
            helpers.append(subprocess.Popen(command, stdin=nowhere, stdout=nowhere, stderr=nowhere))

    ON_MAKING.append(start)
    try:
        yield
    finally:
        ON_MAKING.remove(start)
        for helper in helpers:
            helper.kill()
            helper.wait()


def _second_core(first_missing: str) -> None:
    """On symbols the first core ends with the formulas, and on numbers it starts with them."""
    if not first_missing.startswith(("algoprob.formulas", "arrays")):
        _formulas_of_bits()
        for name in ("finite-state-mixture", "ptw", "ppm"):
            _model(name)
    _measurements()
    _formulas()


def _machine(name: str) -> None:
    """The members of a union are shipped by themselves too, and formulas have their own rehearsal."""
    machine = load_machine(name).within_bits(SHORT_BITS)
    if len(machine.parts()) > 1 or machine.for_numbers() or not machine.monotone:
        return
    algoprob.complexity(BITS, machine, samples=64)
    algoprob.predict(BITS, machine=machine, model="solomonoff")
    algoprob.run(max(algoprob.sample(9, machine=machine).whole().programs), machine)
    with suppress(Unable):
        algoprob.enumerate(machine, length=3, by="program")
        algoprob.enumerate(machine, length=3, sample=8)
        algoprob.enumerate(load_machine(name).within_bits(SHARDED_BITS), length=8, shards=1)


def _tables_of_rado() -> None:
    for dimensions in (1, 2):
        machine = load_machine("rado", {"states": 4, "dimensions": dimensions}, max_steps=6)
        algoprob.enumerate(machine, length=3, shards=1)
        algoprob.enumerate(machine, length=3, sample=8, classes=dimensions == 1)
        algoprob.run("1RZ---_------_------_------", machine)


def _formulas_of_bits() -> None:
    algoprob.predict(BITS, model="solomonoff", machine="recurrence")


def _formulas() -> None:
    machine = load_machine("general", {"indexed": SMALL_ATLAS})
    algoprob.predict(NUMBERS, machine=machine)
    algoprob.predict("abbcabccbaabcbbacabbacbbcacabcab", model="solomonoff", machine=machine)


def _measurements() -> None:
    values = np.random.default_rng(0).normal(size=100).round(2)
    algoprob.predict(values, model="series")
    algoprob.surprise(values, "series")


def _model(name: str) -> None:
    """Models take other paths for many symbols."""
    for alphabet_size, length in ((2, 300), (256, 40)):
        with suppress(algoprob.InputError):  # it takes no such alphabet, or has options that it needs
            model = make_model(name, alphabet_size, machine="literal")
            model.code_length(np.random.default_rng(0).integers(alphabet_size, size=length))
            model.generate(2, seed=0)


def _agents() -> None:
    algoprob.explore("cheese-maze", "none", "planner", steps=2)
    algoprob.explore("cheese-maze", "none", "evolved", steps=100, settings={"population": 4, "trial": 5})


def _others() -> None:
    algoprob.enumerate(max_length=SHORT_BITS)
    built_atlas(
        recurrence_machine(load_machine("general")).grammar, SMALL_ATLAS
    )  # even if all atlases are cached
    algoprob.distance(["abcabc", "abcacb"])
    algoprob.sample(1, source="voms").whole()
    algoprob.surprise(BITS * 4, "ctw")


if __name__ == "__main__":
    rehearse(partial(_second_core, sys.argv[1]))
