"""What every verb returns: a frozen value that compares, pickles and shows itself."""

from __future__ import annotations

import copy
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, fields, is_dataclass
from numbers import Rational
from typing import TYPE_CHECKING, Any, dataclass_transform

import msgspec
import numpy as np

from algoprob.core.errors import optional
from algoprob.core.figure import Figure
from algoprob.core.report import Report, as_html, as_text

if TYPE_CHECKING:
    from matplotlib.axes import Axes

Panel = Callable[["Axes"], None]  # draws one part of a plot

NOT_IN_JSON = {"in_json": False}  # the metadata of a field that `--json` leaves out
PLAIN_TYPES = frozenset({bool, int, float, str, type(None)})


@dataclass_transform(frozen_default=True, eq_default=False, field_specifiers=(field,))
class Result(ABC):
    """The base of every result. A subclass lists its fields as a dataclass does, and writes `report`.

    The fields are the keys of `--json`. `figures` has the numbers among them, each with how sure it is.
    At any depth, numpy's numbers become Python's, and arrays become read-only.

    Examples
    --------
    >>> import algoprob
    >>> result = algoprob.deficiency("1111", model="laplace")
    >>> print(result.figures["bits"])
    1.678 (exact)
    >>> str(result).splitlines()[0]
    'Read        4 characters, over {0, 1}'
    """

    def __init_subclass__(cls, kw_only: bool = False) -> None:
        dataclass(frozen=True, eq=False, repr="__repr__" not in vars(cls), kw_only=kw_only)(cls)

    def __post_init__(self) -> None:
        values = vars(self)
        for name, value in values.items():
            if type(value) not in PLAIN_TYPES:
                values[name] = _settled(value)

    def __setstate__(self, values: dict[str, Any]) -> None:
        vars(self).update(values)
        Result.__post_init__(self)  # pickle makes arrays writable again

    @abstractmethod
    def report(self) -> Report:
        """What the command prints."""

    @property
    def figures(self) -> dict[str, Figure]:
        """The main numbers, by the names of their fields."""
        return {}

    def to_json(self) -> str:
        """What the command prints with `--json`. NaN and infinity are null."""
        return (
            msgspec.json.Encoder(enc_hook=_encodable, decimal_format="number").encode(self._json()).decode()
        )

    def _json(self) -> Any:
        listed = [own.name for own in fields(self) if own.metadata.get("in_json", True)]  # type: ignore[arg-type]
        return {name: _as_json(getattr(self, name)) for name in listed}

    def __str__(self) -> str:
        return as_text(self.report())

    def _repr_html_(self) -> str:
        return as_html(self.report())

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """What IPython's terminal shows."""
        printer.text(str(self))

    def __eq__(self, other: object) -> bool:
        return _same(self, other)

    def __hash__(self) -> int:
        """Of the text that `==` looks at. Arrays and lists have no hash."""
        compared = (getattr(self, own.name) for own in fields(self) if own.compare)  # type: ignore[arg-type]
        return hash((type(self), *(value for value in compared if isinstance(value, str))))


class Tabular(Result):
    """A result that has rows."""

    @abstractmethod
    def columns(self) -> Mapping[str, Any]:
        """Its rows, as a list or an array for each column."""

    def to_pandas(self) -> Any:
        """Its rows as a DataFrame."""
        return optional("pandas").DataFrame(self.columns())


class Plotted(Result):
    """A result that has something to see."""

    @abstractmethod
    def plot_panels(self) -> list[Panel]:
        """The parts of its plot, the main one first. An InputError names any argument that they need."""

    def plot(self, ax: Axes | Sequence[Axes] | None = None) -> Axes:
        """Draw the result with Matplotlib, and return the axes of its main panel.

        Parameters
        ----------
        ax
            Axes for the main panel, or a list with axes for each. By default all go on a new figure.

        Examples
        --------
        >>> import algoprob, matplotlib.figure
        >>> axes = matplotlib.figure.Figure().subplots()
        >>> algoprob.deficiency("0110", model="kt").plot(axes).get_xlabel()
        'Symbols seen'
        """
        from algoprob.core.plotting import draw  # Matplotlib is slow to load

        return draw(self.plot_panels(), ax)


def _settled(value: Any) -> Any:
    """An equal value with Python's numbers and read-only arrays. What was given is left as it is."""
    kind = type(value)
    if kind in PLAIN_TYPES:
        return value
    if isinstance(value, np.ndarray):
        view = value.view()
        view.setflags(write=False)
        return view
    if isinstance(value, (list, tuple)):
        if PLAIN_TYPES.issuperset(map(type, value)):
            return value
        return getattr(kind, "_make", kind)(map(_settled, value))  # a named tuple is made by `_make`
    if kind is dict:
        return {_settled(key): _settled(item) for key, item in value.items()}
    if isinstance(value, np.generic):
        return value.item()
    if isinstance(value, Result) or not is_dataclass(kind):
        return value
    twin = copy.copy(value)
    for own in fields(twin):
        object.__setattr__(twin, own.name, _settled(getattr(value, own.name)))
    return twin


def _encodable(value: Any) -> Any:
    """A fraction is its text, as a date is. Anything else that JSON lacks is an array."""
    return str(value) if isinstance(value, Rational) else value.tolist()


def _as_json(value: Any) -> Any:
    """A result inside another is written as it would be alone."""
    if isinstance(value, Result):
        return value._json()
    if isinstance(value, list | tuple) and value and isinstance(value[0], Result):
        return [_as_json(item) for item in value]
    return {key: _as_json(item) for key, item in value.items()} if isinstance(value, dict) else value


def _same(one: Any, other: Any) -> bool:
    """Equality that looks into arrays, at any depth, and takes NaN as equal to itself."""
    if isinstance(one, np.ndarray) or isinstance(other, np.ndarray):
        return type(one) is type(other) and np.array_equal(one, other, equal_nan=one.dtype.kind == "f")
    if is_dataclass(one):
        names = [own.name for own in fields(one) if own.compare]
        return type(one) is type(other) and all(
            _same(getattr(one, name), getattr(other, name)) for name in names
        )
    if isinstance(one, dict) and isinstance(other, dict):
        return one.keys() == other.keys() and all(_same(one[key], other[key]) for key in one)
    if isinstance(one, list | tuple) and isinstance(other, list | tuple):
        return len(one) == len(other) and all(map(_same, one, other))
    return bool(one == other or (one != one and other != other))
