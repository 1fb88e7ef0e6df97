"""Running one program."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING

from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.program import Program
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike, Settings, load_machine
from algoprob.families.programs import Reader
from algoprob.families.recurrence import Recurrence
from algoprob.formulas.decoding import run_program
from algoprob.search.engine import Node
from algoprob.search.events import HALTED, MATCHED, SILENT, TIMEOUT
from algoprob.sequences import SequenceLike, read_sequence, read_text
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.files import checked_text

if TYPE_CHECKING:
    import networkx

STATUSES = {MATCHED: "output_limit", HALTED: "halted", SILENT: "silent", TIMEOUT: "timeout"}
DEFAULT_STEPS = 1_000_000
LONGEST_PROGRAM = 20_000
LONGEST_OUTPUT = 10_000_000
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
        named = () if alphabet is None and alphabet_size is None else symbols
        output, status, read, unread = run_program(loaded.grammar, reader.bits or reader.names, length, named)
        return Run(output, len(output), status, read, unread)
    ran = loaded.run(text, symbols, length, read_sequence(given, alphabet=symbols).symbols, trace)
    nodes = tuple(box.as_node() for box in ran.boxes)
    return Run([symbols[place] for place in ran.output], *ran[1:5], nodes, ran.trace, ran.truncated)
