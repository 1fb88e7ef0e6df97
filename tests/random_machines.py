"""Drives the kernels with random machines, programs and terms. CI runs it with NUMBA_BOUNDSCHECK=1."""

import random
from collections import Counter
from contextlib import suppress

import algoprob

INSTRUCTIONS = {
    "flowchart": (
        "print",
        ["jump", "read", "copy", "successor", "flip", "left", "right", "halt", "bit", "given"],
    ),
    "brainfuck": (".", list("+-<>[]!,?")),
    "turing": ("print", ["step", "input", "halt"]),
}
FAMILIES = [*INSTRUCTIONS, "rado"]
EXTREMES = [0, 1, -1, 2**31, 2**53, 2**62, 2**63 - 1, -(2**63), 2**64, 10**400]


def random_machine(rng, family):
    fields = {"family": family, "max_steps": rng.choice([1, 5, 300])}
    if family == "rado":
        states, symbols = rng.choice([(1, 2), (1, 5), (2, 2), (2, 3), (3, 2)])
        return fields | {"states": states, "symbols": symbols, "blank": rng.randrange(symbols)}
    needed, others = INSTRUCTIONS[family]
    names = [needed, *rng.sample(others, rng.randint(1, len(others)))]
    if family == "turing":
        fields["states"] = rng.choice([1, 2, 26])
    return fields | {
        "codes": dict.fromkeys(names, (len(names) - 1).bit_length()),
        "tape": rng.choice(["line", "half", "ring"]),
        "cells": rng.choice([1, 2, 3, 64]),
        "cell_size": rng.choice([2, 2, 3, 7]),
        "steps_per_symbol": rng.choice([0, 3]),
        "max_length": rng.choice([0, 1, 14, 18]),
    }


def random_program(rng, fields):
    if fields["family"] != "rado":
        return "".join(rng.choices("01", k=rng.choice([1, 30, 500])))
    states, symbols = "ABC"[: fields["states"]], range(fields["symbols"])
    return "_".join(
        "".join(f"{rng.choice(symbols)}{rng.choice('LR')}{rng.choice(states + 'Z')}" for _ in symbols)
        for _ in states
    )


def try_machine(rng, fields):
    """The names of the verbs that ran, rather than refused."""
    size = fields.get("symbols") or rng.choice([2, 2, 3, 9])
    alphabet = "0123456789"[:size]
    text, given = ("".join(rng.choices(alphabet, k=rng.choice([0, 1, 3, 40]))) for _ in range(2))
    given, length = given if algoprob.load_machine(fields).reads_given else "", rng.choice([1, 9, 200])
    calls = {
        "search": lambda: algoprob.complexity(text, fields, alphabet=alphabet, given=given or None),
        "run": lambda: algoprob.run(
            random_program(rng, fields), fields, length=length, alphabet=alphabet, given=given, max_steps=999
        ),
        "sample": lambda: list(algoprob.sample(50, length, rng.randrange(99), fields, alphabet=alphabet)),
        "enumerate": lambda: list(algoprob.enumerate(fields, length=4, shards=2, alphabet=alphabet)),
    }
    for name, call in calls.items():
        with suppress(algoprob.InputError):
            call()
            yield name


if __name__ == "__main__":
    rng, ran = random.Random(0), Counter()
    for family in FAMILIES * 25:
        ran.update((family, verb) for verb in try_machine(rng, random_machine(rng, family)))
    for machine, alphabet in [("echo", "01"), ("relay", "012"), ("echo", "0123456789abcdef")]:
        for period in (1, 3, 60):  # these searches are large enough to be pooled
            text = ("".join(rng.choices(alphabet, k=period)) * 60)[:60]
            algoprob.complexity(text, machine, alphabet=alphabet, max_length=44 if period > 1 else 36)
    for _ in range(20):
        terms = [rng.choice(EXTREMES) + rng.randrange(3) * n for n in range(rng.choice([1, 2, 5, 12]))]
        algoprob.predict(terms, 2, "solomonoff", machine="recurrence", settings={"formulas": 5000})
    print(dict(ran))
    # A Radó machine is not monotone, so only `run` and `enumerate` must take it.
    assert len(ran) >= 4 * len(INSTRUCTIONS) + 2, "a verb refused every machine of a family"
