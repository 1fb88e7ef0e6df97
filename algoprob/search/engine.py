"""What the walk needs of a machine: its budgets, its menus of choices, and a function that runs it."""

from collections.abc import Callable
from typing import Any, NamedTuple, Protocol

from algoprob.core.arrays import Cells
from algoprob.search.events import RunFunction
from algoprob.search.pooling import Pooling


class Choice(NamedTuple):
    """One thing that a program can say when the machine asks.

    Parameters
    ----------
    name
        How a program's text writes it.
    codeword
        The bits that the machine reads for it. In a menu, none may start with another.
    action
        The number, 0 or more, that the family's `run` is told.
    weight
        How many choices this one stands for, by symmetry.

    Examples
    --------
    >>> Choice("repeat", "01", action=2).weight
    1
    """

    name: str
    codeword: str
    action: int
    weight: int = 1


class Node(NamedTuple):
    """A box of a program's flowchart.

    Parameters
    ----------
    label
        What the box does.
    edges
        For each way out, the number of the box that it leads to, or None if the program has not said yet.

    Examples
    --------
    >>> Node("read", {"0": 2, "1": None}).edges["0"]
    2
    """

    label: str
    edges: dict[str, int | None]


class Engine(NamedTuple):
    """A machine made ready for one alphabet and for programs up to some length.

    Parameters
    ----------
    run
        The `@inline` function that runs a state to its next event, as events.py describes.
    layout
        A NamedTuple of numbers, which `run` gets back.
    start
        The state before the program is read.
    menus
        The last menu's number plus 1.
    menu
        Gives the choices of the menu with a number, from 1.
    canonical
        Optional: rewrites states that behave alike as equal rows, so that the walk can merge them.
    pooling
        Optional: a quicker way to count the last levels of the tree. See pooling.py.

    Examples
    --------
    >>> import algoprob
    >>> engine = algoprob.load_machine("echo").engine(alphabet_size=2, max_length=8)
    >>> [choice.name for choice in engine.menu(3)]
    ['print:0', 'print:1', 'read', 'jump:0']
    """

    run: RunFunction
    layout: Any
    start: Cells
    menus: int
    menu: Callable[[int], list[Choice]]
    canonical: Callable[[Any, Cells], None] | None = None
    pooling: Pooling | None = None


class Searchable(Protocol):
    """A machine whose programs form a tree. Every `TreeMachine` is one."""

    @property
    def radix(self) -> int:
        """A program of length n has probability radix^-n."""

    @property
    def max_length(self) -> int:
        """The length of the longest program to run."""

    @property
    def max_steps(self) -> int:
        """The steps that a program may run before it prints."""

    @property
    def steps_per_symbol(self) -> int:
        """The steps that it gains with each symbol."""

    def cost(self, choice: Choice) -> int:
        """What a choice adds to a program's length."""

    def engine(self, alphabet_size: int, max_length: int) -> Engine:
        """Each of its menus is cheapest first, and has probabilities that add up to 1."""
