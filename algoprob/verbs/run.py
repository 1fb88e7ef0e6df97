"""The verb `run`: one program, with no search."""

from dataclasses import field
from pathlib import Path
from typing import TYPE_CHECKING, Any, Unpack

from algoprob.core.errors import InputError, require_type, require_whole
from algoprob.core.figure import Figure
from algoprob.core.program import Program
from algoprob.core.report import Report
from algoprob.core.result import NOT_IN_JSON, Panel, Plotted
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.diagram import Box
from algoprob.families.programs import NO_SYMBOLS, USUAL_STEPS, Reader, with_row_break
from algoprob.families.search import Search, SearchOptions
from algoprob.families.stepping import LONGEST_TRACE
from algoprob.search.engine import Node
from algoprob.sequences import SequenceLike, read_sequence, read_text
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.files import checked_text
from algoprob.sequences.numerals import Terms

if TYPE_CHECKING:
    import networkx
    from matplotlib.axes import Axes

LONGEST_RUN = 10_000_000  # symbols, which are held in a list; a choice, not tuned
TYPOGRAPHY = str.maketrans("\r\xa0“”‘’，", "\n \"\"'',", "\u200b")  # what editors put in a program
STATUS_WORDS = {
    "output_limit": "printed as many symbols as --length allows",
    "halted": "halted",
    "silent": "stopped, and will never print again",
    "timeout": "ran out of steps or tape",
    "needs_more_program": "needs more program",
}


class Run(Plotted):
    """What `run` returns. Everything here is exact. Its plot is the program's flowchart.

    Examples
    --------
    >>> result = run("print:1 jump:0", "echo", length=3)
    >>> result.status, list(result.graph().edges)
    ('output_limit', [(0, 0)])
    """

    output: list[str] | list[int]
    steps: int
    status: str  # output_limit, halted, silent, timeout or needs_more_program
    program: Program  # as much of it as the machine read
    unread: int = field(repr=False)  # how many bits or names were left over
    flowchart: tuple[Node, ...] = field(repr=False)
    trace: tuple[str, ...] = field(repr=False)  # a line for each step, if asked for
    truncated: bool = field(repr=False)  # it halted with more output than is listed
    boxes: tuple[Box, ...] = field(repr=False, metadata=NOT_IN_JSON)  # what `flowchart` is written from

    @property
    def figures(self) -> dict[str, Figure]:
        return {"steps": Figure.exact(self.steps)}

    def report(self) -> Report:
        are_characters = all(isinstance(symbol, str) and len(symbol) == 1 for symbol in self.output)
        return [
            [
                ("Trace", self.trace),
                ("Output", ("" if are_characters else " ").join(map(str, self.output)) or "(none)"),
                ("Truncated", "the output is longer: raise --length" if self.truncated else ""),
                ("Status", f"{STATUS_WORDS[self.status]}, after exactly {self.steps:,} steps"),
                ("Program", self.program.lines()),
                ("Unread", f"the last {self.unread:,} of the program" if self.unread else ""),
            ]
        ]

    def graph(self) -> "networkx.DiGraph[int]":
        """The flowchart, entered at node 0. Nodes and edges have a `label`; parallel edges are joined."""
        import networkx  # slow to load, and few runs are drawn

        graph: networkx.DiGraph[int] = networkx.DiGraph()
        graph.add_nodes_from((number, {"label": box.label}) for number, box in enumerate(self.boxes))
        halt = len(self.boxes)  # a further node, for a machine that halts on an edge
        for number, box in enumerate(self.boxes):
            for arrow in box.arrows:
                if arrow.halts:
                    graph.add_node(halt, label="halt")
                if (target := halt if arrow.halts else arrow.target) is not None:
                    others = [graph[number][target]["label"]] if graph.has_edge(number, target) else []
                    graph.add_edge(number, target, label=" | ".join([*others, arrow.label]))
        return graph

    def plot_panels(self) -> list[Panel]:
        from algoprob.verbs.run_plot import FlowchartLayout

        return [FlowchartLayout(self.graph()).draw]

    def plot(self, ax: Any = None) -> "Axes":
        """Draw the flowchart: scaled to fit `ax`, or else on a new figure of its own size."""
        if ax is None:
            from matplotlib import pyplot

            from algoprob.verbs.run_plot import FlowchartLayout

            size = FlowchartLayout(self.graph()).size
            ax = pyplot.figure(figsize=size).add_axes((0, 0, 1, 1))
        return super().plot(ax)


def run(
    program: str | Path,
    machine: MachineLike = "default",
    *,
    length: int = 64,
    alphabet: AlphabetLike | None = None,
    alphabet_size: int | None = None,
    given: SequenceLike | None = None,
    trace: bool = False,
    **searching: Unpack[SearchOptions],
) -> Run:
    """Run a program until it has printed `length` symbols or stops.

    Parameters
    ----------
    program
        Its names or its bits, or a file that holds them.
    machine, **searching
        A `search`, or the keywords of `Search.of`. Of the budgets only `max_steps` counts: by default 10^6.
    length
        Stop after so many symbols. A program that halts without printing more is run to its halt.
    alphabet, alphabet_size
        The symbols, or how many. By default 0 and 1, or whole numbers on a machine that prints them.
    given
        Side information.
    trace
        Whether to describe each step.

    Examples
    --------
    >>> run("print:0 print:1 jump:0", "echo", length=4, alphabet="ab").output
    ['a', 'b', 'a', 'b']
    """
    require_type("a program", program, str | Path, "text or a Path")
    require_whole("length", length, 1, LONGEST_RUN)
    text = read_text(program) if isinstance(program, Path) else checked_text(program)
    text, search = text.translate(TYPOGRAPHY), Search.of(machine, **searching)
    loaded = search.machine.for_program(text)
    if search.budget.max_steps is None and "max_steps" not in search.settings:
        loaded = loaded.within(None, LONGEST_TRACE if trace else USUAL_STEPS)
    if isinstance(program, Path) and not Reader(text, loaded).unread:
        raise InputError(f"{program} holds no program")

    output: list[str] | list[int]
    if alphabet is None and alphabet_size is None and loaded.for_numbers():
        ran = loaded.run(text, (), length, NO_SYMBOLS, trace)
        output = Terms(ran.output)
    else:
        symbols = output_alphabet(alphabet, loaded.alphabet_size if alphabet_size is None else alphabet_size)
        side = NO_SYMBOLS if given is None else read_sequence(given, alphabet=symbols).symbols
        ran = loaded.run(text, symbols, length, side, trace)
        output = list(map(with_row_break(symbols).__getitem__, ran.output))
    nodes = tuple(box.as_node() for box in ran.boxes)
    return Run(
        output, ran.steps, ran.status, ran.program, ran.unread, nodes, ran.trace, ran.truncated, ran.boxes
    )
