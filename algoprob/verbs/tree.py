"""The first levels of a machine's program tree, with each leaf's fate and mass.

This shows the sum that defines M term by term. It runs search/prior.py, the plain version of the search.
"""

from __future__ import annotations

from dataclasses import dataclass, field
from fractions import Fraction
from itertools import accumulate, islice
from typing import TYPE_CHECKING, Any, Unpack

from algoprob.core.errors import InputError, require_whole
from algoprob.core.figure import Figure
from algoprob.core.report import Grid, Report, printable, read_field, shown_alphabet
from algoprob.core.result import Panel, Plotted, Tabular
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import Part
from algoprob.families.search import Search, SearchOptions
from algoprob.families.tree_machine import TreeMachine
from algoprob.search.events import FATES, TOO_LONG
from algoprob.search.prior import Leaf, bounds, leaves
from algoprob.search.process import Process
from algoprob.sequences import SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike

if TYPE_CHECKING:
    from matplotlib.axes import Axes

MOST_LEAVES = 200  # each has a line, so the picture is then about three pages high
USUAL_LEAVES = 40  # a page; where no length is named, the tree goes as deep as this allows
USUAL_OUTPUT = 4  # symbols, where there is no sequence; enough to tell the short loops apart
LONGEST_FREE_OUTPUT = 64  # symbols that fit in a line of the report
COLUMN_LETTERS = 12  # what a column of the picture has room for

FATE_COLOURS = {
    "matched": "C2",
    "refuted": "C3",
    "halted": "C4",
    "silent": "0.45",
    "timeout": "C1",
    "too_long": "C0",
}
LINE_INCHES, MARGIN_INCHES, FONT_POINTS = 0.21, 1.3, 8
MOST_TICKS = 16
TREE_SHARE = 0.64  # of the picture's width
COLUMN_STARTS = 0.66, 0.76, 0.87  # likewise, where a leaf's fate, mass and output begin


@dataclass(frozen=True)
class TreeLeaf:
    """A program, and how it ended. With the fate `too_long`, it stands for all choices that did not fit."""

    program: str
    code: str
    length: int  # in the machine's unit
    fate: str
    output: tuple[str, ...]  # ends with the wrong symbol, if it was refuted
    mass: float
    exact_mass: str  # a fraction
    choices: tuple[tuple[str, int], ...] = field(repr=False)  # each one's name, and the length up to its end


class ProgramTree(Tabular, Plotted):
    """What `tree` returns. It has a row for each leaf, and their masses add up to 1.

    Examples
    --------
    >>> sum(leaf.mass for leaf in tree("00", max_length=5).leaves)
    1.0
    """

    prior_low: float  # the mass that matched
    prior_high: float  # that and the undecided mass
    leaves: tuple[TreeLeaf, ...] = field(repr=False)
    sequence: tuple[str, ...] = field(repr=False)  # empty if any output of `goal` symbols matches
    goal: int = field(repr=False)
    machine: str
    max_length: int
    unit: str = field(repr=False)
    alphabet: tuple[str, ...] = field(repr=False)
    reading: str = field(repr=False)

    @property
    def figures(self) -> dict[str, Figure]:
        if self._mass_by_fate().keys().isdisjoint(("timeout", "too_long")):
            return {"prior": Figure.exact(self.prior_low)}
        return {"prior": Figure.between(self.prior_low, self.prior_high)}

    def columns(self) -> dict[str, Any]:
        names = ("program", "code", "length", "fate", "output", "mass", "exact_mass")
        return {name: [getattr(leaf, name) for leaf in self.leaves] for name in names}

    def report(self) -> Report:
        read = read_field(self.reading, self.alphabet)
        rows = [
            (leaf.code, _text(leaf), leaf.fate, _joined(leaf.output), leaf.exact_mass) for leaf in self.leaves
        ]
        return [
            [
                read if self.sequence else ("Alphabet", shown_alphabet(self.alphabet)),
                ("Tree", f"{self._extent()}: {len(self.leaves)} leaves"),
                ("Masses", [f"{fate} {mass} (exact)" for fate, mass in self._mass_by_fate().items()]),
                ("Prior", self._prior_line()),
            ],
            Grid(("code", "program", "fate", "output", "mass (exact)"), rows),
        ]

    def _extent(self) -> str:
        return f"the programs of {self.machine} up to {self.max_length} {self.unit}"

    def _prior_line(self) -> str:
        x = _joined(self.sequence, COLUMN_LETTERS) or f"any x of length {self.goal}"
        return f"M({x}) is {self.figures['prior'].shown(4)}"

    def _mass_by_fate(self) -> dict[str, Fraction]:
        masses = dict.fromkeys(FATES, Fraction(0))
        for leaf in self.leaves:
            masses[leaf.fate] += Fraction(leaf.exact_mass)
        return {fate: mass for fate, mass in masses.items() if mass}

    def plot_panels(self) -> list[Panel]:
        return [self._draw]

    def _draw(self, axes: Axes) -> None:
        """A line for each leaf. A figure that holds nothing else is made high enough for them."""
        figure = axes.figure.figure
        if len(figure.axes) == 1:
            figure.set_figheight(max(figure.get_figheight(), MARGIN_INCHES + LINE_INCHES * len(self.leaves)))
        depth = self.max_length + 1  # the choices that did not fit end one unit past the budget
        _draw_branches(axes, self.leaves, depth)
        width = depth / TREE_SHARE
        for row, leaf in enumerate(self.leaves):
            style: dict[str, Any] = {"color": FATE_COLOURS[leaf.fate], "size": FONT_POINTS, "va": "center"}
            end = depth if leaf.fate == "too_long" else leaf.length
            axes.plot([end, depth], [row, row], ":", color=style["color"], lw=0.6)
            axes.plot(end, row, "o", color=style["color"], ms=4)
            mass = leaf.exact_mass if len(leaf.exact_mass) <= COLUMN_LETTERS else f"≈ {leaf.mass:.2g}"
            output = printable(_joined(leaf.output, COLUMN_LETTERS))
            for share, text in zip(COLUMN_STARTS, (leaf.fate, mass, output), strict=True):
                axes.text(share * width, row, text, **style)
        for share, heading in zip(COLUMN_STARTS, ("fate", "mass", "output"), strict=True):
            axes.text(share * width, -1, heading, size=FONT_POINTS, va="center", weight="bold")
        axes.set_title(printable(f"Tree of {self._extent()}") + "\n" + printable(self._prior_line()), size=11)
        axes.set(xlim=(-0.02 * width, width), ylim=(len(self.leaves), -1.5), yticks=[])
        axes.set_xticks(range(0, depth, depth // MOST_TICKS + 1))
        axes.set_xlabel(f"Program read, in {self.unit}", x=TREE_SHARE / 2)
        axes.spines["left"].set_visible(False)
        axes.spines["bottom"].set_bounds(0, self.max_length)


def _draw_branches(axes: Axes, below: tuple[TreeLeaf, ...], depth: int) -> None:
    """Each choice is a line as long as its codeword, on the row of the first leaf below it."""
    first_rows: dict[tuple[tuple[str, int], ...], int] = {(): 0}
    for row, leaf in enumerate(below):
        path = (*leaf.choices, ("…", depth)) if leaf.fate == "too_long" else leaf.choices
        for level, (name, end) in enumerate(path):
            if path[: level + 1] not in first_rows:
                first_rows[path[: level + 1]] = row
                start = path[level - 1][1] if level else 0
                axes.plot([start, start, end], [first_rows[path[:level]], row, row], color="0.3", lw=0.8)
                axes.annotate(name, (start, row), (4, 2), textcoords="offset points", size=FONT_POINTS - 1)


def _text(leaf: TreeLeaf) -> str:
    return f"{leaf.program} …".strip() if leaf.fate == "too_long" else leaf.program


def _joined(symbols: tuple[str, ...], most: int = LONGEST_FREE_OUTPUT) -> str:
    separator = "" if all(len(symbol) == 1 for symbol in symbols) else " "
    return separator.join(symbols if len(symbols) <= most else (*symbols[:most], "…"))


def tree(
    sequence: SequenceLike | None = None,
    machine: MachineLike | None = None,
    *,
    alphabet: AlphabetLike | None = None,
    length: int | None = None,
    **searching: Unpack[SearchOptions],
) -> ProgramTree:
    """The first levels of a machine's program tree, and the bounds on M that they give.

    Parameters
    ----------
    sequence
        What the programs are to print: anything that `read_sequence` takes. Without it, any output matches.
    machine
        One machine whose programs form a tree. By default `echo`, the first member of the default machine.
    alphabet
        The symbols in order; by default, those that occur, or 0 and 1.
    length
        Without a sequence, how many symbols a program prints before it is stopped; by default 4.
    **searching
        A `search`, or the keywords of `Search.of`. Without `max_length`, the tree fills about a page.

    Examples
    --------
    >>> result = tree("00", max_length=5)
    >>> [(leaf.program, leaf.exact_mass) for leaf in result.leaves if leaf.fate == "matched"]
    [('print:0 print:0', '1/16'), ('print:0 jump:0', '1/16')]
    >>> result.prior_low, result.prior_high
    (0.125, 0.1875)
    """
    search = Search.of(machine or ("echo" if searching.get("search") is None else "default"), **searching)
    is_unnamed = machine is None and search.is_default  # in a Search too, that means echo
    member = (search.machine.parts()[0].machine if is_unnamed else search.machine).one_tree()
    if sequence is None:
        data = read_sequence(alphabet="01" if alphabet is None else alphabet)
        free = require_whole("length", USUAL_OUTPUT if length is None else length, 1, LONGEST_FREE_OUTPUT)
    else:
        data, free = read_sequence(sequence, alphabet=alphabet), 0
        if length is not None or not len(data):
            raise InputError("give either a sequence of at least one symbol or a length, not both")
    x = data.symbols.tolist()

    def deepest(most: int) -> tuple[int, list[Leaf]]:
        """The greatest length within the budget whose tree has at most so many leaves, and these."""
        fitting: list[Leaf] = []
        for max_length in range(member.max_length + 1):
            root = Process.start(member.within(max_length), len(data.alphabet), x, free)
            if len(found := list(islice(leaves(root), most + 1))) > most:
                return max_length - 1, fitting
            fitting = found
            if not search.names_length and all(leaf.fate != TOO_LONG for leaf in found):
                return max_length, found  # the whole tree
        return member.max_length, fitting

    max_length, found = deepest(MOST_LEAVES if search.names_length else USUAL_LEAVES)
    if search.names_length and max_length < member.max_length:
        raise InputError(
            f"this tree has over {MOST_LEAVES} leaves, too many to draw: lower --max-length to {max_length}. "
            "`complexity` adds up larger trees, and `enumerate` lists their programs"
        )
    low, high = bounds(found)
    return ProgramTree(
        float(low),
        float(high),
        tuple(_shown(leaf, member, data.alphabet) for leaf in found),
        tuple(data.alphabet[symbol] for symbol in x),
        len(x) + free,
        member.name,
        max_length,
        member.unit,
        data.alphabet,
        data.reading,
    )


def _shown(leaf: Leaf, machine: TreeMachine, alphabet: tuple[str, ...]) -> TreeLeaf:
    program = Part((), machine).program(leaf.program)
    ends = accumulate(machine.cost(choice) for choice in leaf.program)
    return TreeLeaf(
        program.text,
        program.code,
        program.length,
        FATES[leaf.fate],
        tuple(alphabet[symbol] for symbol in leaf.process.output),
        float(leaf.mass),
        str(leaf.mass),
        tuple(zip((choice.name for choice in leaf.program), ends, strict=True)),
    )
