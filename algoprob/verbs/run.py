"""Running one program."""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from algoprob.core.arrays import Symbols
from algoprob.core.errors import InputError, require_range, require_type, require_whole
from algoprob.core.program import Program
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.families.literal import Literal
from algoprob.families.machine import LARGEST_ALPHABET, Part, TreeMachine, data_bits
from algoprob.families.programs import STRIDE, Moment, Reader, execute, listing
from algoprob.families.recurrence import Recurrence, assembled, output_of
from algoprob.search.engine import Engine, Node
from algoprob.search.events import CHOOSE, HALTED, MATCHED, SILENT, TIMEOUT
from algoprob.sequences import SequenceLike, read_sequence, read_text
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.files import checked_text
from algoprob.sequences.numerals import Terms

if TYPE_CHECKING:
    import networkx

STATUSES = {MATCHED: "output_limit", HALTED: "halted", SILENT: "silent", TIMEOUT: "timeout"}
DEFAULT_STEPS = 1_000_000
LONGEST_PROGRAM = 20_000
LONGEST_OUTPUT = 10_000_000
MOST_TERMS = 2000
LONGEST_TRACE = 100_000
TYPOGRAPHY = str.maketrans("\r\xa0“”‘’，", "\n \"\"'',", "\u200b")  # what editors put in a program


@dataclass(frozen=True)
class Run:
    """Everything here is exact."""

    output: list[str] | list[int]
    steps: int
    status: str  # output_limit, halted, silent, timeout or needs_more_program
    program: Program  # as much of it as the machine read
    unread: int = field(repr=False)  # how many bits or names were left over
    flowchart: tuple[Node, ...] = field(default=(), repr=False)
    trace: tuple[str, ...] = field(default=(), repr=False)  # a line for each step, if asked for
    truncated: bool = field(default=False, repr=False)  # it halted with more output than is listed

    def graph(self) -> "networkx.DiGraph[int]":
        """The flowchart, entered at node 0. Nodes and edges have a `label`; parallel edges are joined."""
        import networkx  # slow to load, and few runs are drawn

        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_nodes_from((number, {"label": node.label}) for number, node in enumerate(self.flowchart))
        for number, node in enumerate(self.flowchart):
            for clause, target in node.edges.items():
                label = clause.removesuffix(",") if ": " in clause else clause  # as it ran on in a listing
                if target is None and label.endswith(": halt"):  # a Turing machine halts on an edge
                    graph.add_node(target := len(self.flowchart), label="halt")
                if target is not None:
                    others = [graph[number][target]["label"]] if graph.has_edge(number, target) else []
                    graph.add_edge(number, target, label=" | ".join([*others, label]))
        return graph


def run(
    program: str | Path,
    machine: MachineLike = "default",
    *,
    length: int = 64,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    given: SequenceLike = "",
    settings: Settings | None = None,
    max_steps: int | None = None,
    trace: bool = False,
) -> Run:
    """Run a program, written as bits or as names, until it has printed `length` symbols or stops.

    One that halts without printing more than that is run to its halt.
    """
    require_type("a program", program, str | Path, "text or a Path")
    require_type("settings", settings, Mapping | None, "a dict of fields")
    require_whole("length", length, 1, LONGEST_OUTPUT)
    if max_steps is None and "max_steps" not in (settings or {}):
        max_steps = LONGEST_TRACE if trace else DEFAULT_STEPS
    text = read_text(program) if isinstance(program, Path) else checked_text(program)
    text = text.translate(TYPOGRAPHY)
    loaded = load_machine(machine, settings, None, max_steps).for_program(text)
    symbols = output_alphabet(alphabet, loaded.alphabet_size if alphabet_size is None else alphabet_size)
    reader = Reader(text, loaded)
    if isinstance(program, Path) and not reader.unread:
        raise InputError(f"{program} holds no program")
    if isinstance(loaded, Recurrence):
        return _run_recurrence(
            loaded, reader, () if alphabet is None and alphabet_size is None else symbols, length
        )
    part = reader.member(loaded)
    if part is None:
        raise InputError(f"a program of {loaded.name} starts by picking one of {_members(loaded.parts())}")
    if isinstance(part.machine, Literal):
        return _run_literal(part, part.machine, reader, symbols, length)
    return _run_tree(part, reader, symbols, length, read_sequence(given, alphabet=symbols).symbols, trace)


def output_alphabet(alphabet: AlphabetLike | None, size: int | None) -> tuple[str, ...]:
    """The symbols that a machine prints: those named, or the numbers below `size`, or 0 and 1."""
    if alphabet is None:
        require_whole("the alphabet size", 2 if size is None else size, 2, LARGEST_ALPHABET)
        return tuple(map(str, range(size or 2)))
    symbols = read_alphabet(alphabet)
    if size not in (None, len(symbols)):
        raise InputError(f"the alphabet has {len(symbols)} symbols, but its size is given as {size}")
    return symbols


def _members(parts: Iterable[Part]) -> str:
    return ", ".join(f"{part.name} ({''.join(choice.codeword for choice in part.prefix)})" for part in parts)


def _run_tree(
    part: Part, reader: Reader, alphabet: tuple[str, ...], length: int, given: Symbols, trace: bool
) -> Run:
    machine, lines, shown, unstarted = part.machine, list[str](), 0, reader.copy()
    assert isinstance(machine, TreeMachine)
    require_range("the program's length", reader.unread, 0, LONGEST_PROGRAM)
    engine = machine.engine(len(alphabet), reader.length_bound(machine))
    for now in execute(machine, engine, reader.choose, length, given, 1 if trace else STRIDE):
        if trace and now.steps > len(lines):
            require_range("the number of steps to trace", now.steps, 0, LONGEST_TRACE)
            printed = "".join(f"  prints {alphabet[place]}" for place in now.output[shown:])
            lines.append(f"step {now.steps}: {machine.describe(engine, now.state)}{printed}")
            shown = len(now.output)
    # A machine that is not monotone has no output until it halts.
    truncated = now.event == MATCHED and not machine.monotone
    if now.event == MATCHED and not truncated and _halts_next(machine, engine, reader.copy(), now, given):
        return _run_tree(part, unstarted, alphabet, length + 1, given, trace)
    status = (
        machine.at_end_of_program if now.event == CHOOSE else STATUSES[HALTED if truncated else now.event]
    )
    nodes = machine.flowchart(engine, now.state, alphabet)
    return Run(
        [alphabet[place] for place in now.output.tolist()],
        now.steps,
        status,
        part.program(reader.choices, listing(nodes)),
        0 if machine.in_any_order else reader.unread,
        tuple(nodes),
        tuple(lines),
        truncated,
    )


def _halts_next(machine: TreeMachine, engine: Engine, reader: Reader, now: Moment, given: Symbols) -> bool:
    """Whether the machine halts before it prints again."""
    if machine.can_halt:
        with suppress(InputError):  # what follows the symbols that were asked for need not be a program
            *_, end = execute(machine, engine, reader.choose, len(now.output) + 1, given, after=now)
            return end.event == HALTED
    return False


def _run_literal(part: Part, machine: Literal, reader: Reader, alphabet: tuple[str, ...], length: int) -> Run:
    enough = int(np.ceil(length * np.log2(len(alphabet)))) + LONGEST_PROGRAM
    while len(reader.choices) < enough and reader.choose(data_bits(0)):
        pass
    program = part.program(reader.choices)
    output = machine.output(program.code[part.length :], len(alphabet), length)
    status = STATUSES[MATCHED] if len(output) == length else machine.at_end_of_program
    return Run([alphabet[place] for place in output], len(output), status, program, reader.unread)


def _run_recurrence(machine: Recurrence, reader: Reader, alphabet: tuple[str, ...], length: int) -> Run:
    """With no alphabet, it prints whole numbers."""
    require_whole("length", length, 1, MOST_TERMS)
    modulus = len(alphabet) or None
    bits = assembled(reader.names, modulus) if reader.bits is None else reader.bits
    rule, terms = output_of(bits, length, modulus)
    program = (
        Program(bits, bits, len(bits), len(bits))
        if rule is None
        else machine.program(rule, terms, modulus, alphabet)
    )
    status = STATUSES[MATCHED] if len(terms) == length else machine.at_end_of_program
    output = [alphabet[term] for term in terms] if alphabet else Terms(terms.tolist())
    return Run(output, len(terms), status, program, len(bits) - program.length)
