"""Slow, obvious interpreters that run real bit strings, and an oracle that tries them all.

Nothing here imports algoprob. A machine is the dict of its definition file's fields.
To add a family, write one function of (fields, process) and name it in INTERPRETERS.
"""

import math
import tomllib
from collections import Counter
from dataclasses import dataclass, field
from fractions import Fraction
from pathlib import Path

MACHINES = Path(__file__).parent.parent / "machines"
SHIPPED = ("echo", "relay", "tape", "literal", "default")
UNDECIDED = ("timeout", "too_long")


class Stop(Exception):
    """Ends a run; its argument is the fate."""


@dataclass
class Process:
    """One run: the program, what it must print (None is any symbol), and what has happened."""

    program: str
    size: int
    target: list
    given: list
    read: int = 0
    steps: int = 0
    output: list = field(default_factory=list)
    fate: str = ""

    @property
    def mass(self):
        return Fraction(1, 2**self.read)

    def bit(self):
        if self.read == len(self.program):
            raise Stop("too_long")
        self.read += 1
        return self.program[self.read - 1]

    def decode(self, code):
        word = ""
        while word not in code.values():
            word += self.bit()
            if not any(codeword.startswith(word) for codeword in code.values()):
                raise Stop("silent")
        return next(name for name in code if code[name] == word)

    def index(self, count):
        """Truncated binary."""
        width = int(math.log2(count))
        value, short = 0, 2 ** (width + 1) - count
        for _ in range(width):
            value = 2 * value + int(self.bit())
        return value if value < short else 2 * value + int(self.bit()) - short

    def step(self, fields):
        if self.steps >= fields["max_steps"] + fields.get("steps_per_symbol", 0) * len(self.output):
            raise Stop("timeout")
        self.steps += 1

    def print(self, symbol):
        if self.target[len(self.output)] not in (None, symbol):
            raise Stop("refuted")
        self.output.append(symbol)
        if len(self.output) == len(self.target):
            raise Stop("matched")


class Tape:
    def __init__(self, fields):
        self.shape, self.size = fields.get("tape", "line"), fields.get("cells", 128)
        self.cells, self.head = {0: 0}, 0

    def move(self, step):
        self.head += step
        if self.shape == "half":
            self.head = max(self.head, 0)
        if self.shape == "ring":
            self.head %= self.size
        self.cells.setdefault(self.head, 0)
        if len(self.cells) > self.size:
            raise Stop("timeout")


def codewords(code):
    """Codewords as they are. Lengths, shortest first, each get the first word that is still free."""
    words = {name: word for name, word in code.items() if isinstance(word, str)}
    for name in sorted((name for name in code if name not in words), key=code.get):
        candidates = (format(value, f"0{code[name]}b") for value in range(2 ** code[name]))
        words[name] = next(word for word in candidates if not word.startswith(tuple(words.values())))
    return words


def flowchart(fields, process):
    code, tape = codewords(fields["codes"]), Tape(fields)
    nodes, edges, edge, unread, given = [], {}, "entry", 0, iter(process.given)
    while True:
        if edge not in edges:
            name = process.decode({name: word for name, word in code.items() if nodes or name != "jump"})
            if name == "jump":
                edges[edge] = process.index(len(nodes))
            else:
                edges[edge] = len(nodes)
                nodes.append((name, process.index(process.size) if name == "print" else None))
        node, way = edges[edge], None
        name, symbol = nodes[node]
        process.step(fields)
        if name in ("read", "copy", "successor"):
            if unread == len(process.output):
                raise Stop("silent")
            symbol, unread = process.output[unread], unread + 1
        match name:
            case "print" | "copy":
                process.print(symbol)
            case "successor":
                process.print((symbol + 1) % process.size)
            case "read":
                way = symbol
            case "left" | "right":
                tape.move(1 if name == "right" else -1)
            case "flip":
                way = tape.cells[tape.head] = (tape.cells[tape.head] + 1) % fields.get("cell_size", 2)
            case "given":
                way = next(given, "end")
            case "bit":
                way = process.bit()
            case "halt":
                raise Stop("halted")
        edge = node, way


def literal(fields, process):
    low, width = Fraction(0), Fraction(1)  # the program's interval, within that of the output so far
    while True:
        digit = math.floor(low * process.size)
        if (low + width) * process.size <= digit + 1:
            low, width = low * process.size - digit, width * process.size
            process.steps += 1
            process.print(digit)
        else:
            width /= 2
            low += width * int(process.bit())


def union(fields, process):
    members = fields["members"]
    member = members[process.decode(codewords({name: members[name]["code"] for name in members}))]["machine"]
    INTERPRETERS[member["family"]](member, process)


INTERPRETERS = {"flowchart": flowchart, "literal": literal, "union": union}


def execute(fields, program, size, target, given=()):
    process = Process(program, size, list(target), list(given))
    try:
        INTERPRETERS[fields["family"]](fields, process)
    except Stop as stop:
        process.fate = stop.args[0]
    return process


def leaves(fields, size, target, max_length, given=()):
    """The run of every bit string up to `max_length` that the machine reads in full and does not outgrow."""
    programs, found = [""], []
    while programs:
        process = execute(fields, programs.pop(), size, target, given)
        if process.fate == "too_long" and process.read < max_length:
            programs += [process.program + "0", process.program + "1"]
        else:
            found.append(process)
    return found


def printing(fields, size, target, max_length, given=()):
    return [leaf for leaf in leaves(fields, size, target, max_length, given) if leaf.fate == "matched"]


def halting(fields, size, target, max_length, given=()):
    found = leaves(fields, size, [*target, None], max_length, given)
    return [leaf for leaf in found if leaf.fate == "halted" and len(leaf.output) == len(target)]


def by_length(programs, max_length):
    counts = Counter(program.read for program in programs)
    return [counts[length] for length in range(max_length + 1)]


def mass(programs):
    return sum((program.mass for program in programs), Fraction(0))


def shipped(name):
    fields = tomllib.loads((MACHINES / f"{name}.toml").read_text())
    fields.get("members", {}).pop("edit", None)  # it is idle with nothing given, and has its own oracle
    for member, code in fields.get("members", {}).items():
        fields["members"][member] = {"code": code, "machine": shipped(member)}
    return fields


def random_variant(rng, hidden=True):
    """A flowchart machine, often with unused codewords and with budgets that bind."""
    optional = ["read", "copy", "successor"] + ["left", "right", "flip", "given", "bit", "halt"] * hidden
    names = ["print"] + ["jump"] * (rng.random() < 0.9) + [name for name in optional if rng.random() < 0.5]
    rng.shuffle(names)
    words = ["0", "1"]
    for _ in range(len(names) - 2 + rng.randrange(3)):
        word = min(rng.choices(words, k=3), key=len)
        words = [other for other in words if other != word] + [word + "0", word + "1"]
    code = dict(zip(names, rng.sample(words, len(names)), strict=True))
    return {
        "family": "flowchart",
        "codes": code if rng.random() < 0.5 else {name: len(word) for name, word in code.items()},
        "max_steps": rng.choice([3, 8, 20, 70]),
        "steps_per_symbol": rng.choice([0, 1, 5]),
        "tape": rng.choice(["line", "half", "ring"]),
        "cells": rng.choice([1, 2, 3, 8, 128]),
        "cell_size": rng.choice([2, 2, 3]),
    }


def likely_output(rng, fields, size, length, max_length, given=()):
    """The longest output, up to `length`, of some random programs, so that a search has something to find."""
    programs = (format(rng.getrandbits(max_length), f"0{max_length}b") for _ in range(200))
    return max((execute(fields, one, size, [None] * length, given).output for one in programs), key=len) or [
        0
    ]
