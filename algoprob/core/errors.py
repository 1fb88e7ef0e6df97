"""The one exception that bad input raises, and the checks that many arguments and features share."""

from importlib import import_module
from numbers import Integral, Real
from reprlib import repr as brief
from typing import Any

# The extra of pyproject.toml that brings each optional package.
EXTRAS = {
    "distributed": "cluster",
    "gymnasium": "gym",
    "pandas": "tables",
    "pyarrow": "tables",
    "sympy": "sympy",
}


class InputError(ValueError):
    """Something that the user gave cannot be used; the message names the cause.

    Examples
    --------
    >>> import algoprob
    >>> algoprob.read_sequence("012", alphabet="01")
    Traceback (most recent call last):
    algoprob.core.errors.InputError: '2' at position 3 is not in the alphabet '0', '1'
    """


class MissingExtra(InputError, ImportError):
    """A feature needs a package that a plain install leaves out."""


def optional(module: str) -> Any:
    """Import a module of one of the packages in `EXTRAS`."""
    package = module.partition(".")[0]
    try:
        return import_module(module)
    except ImportError as error:
        install = f'pip install ".[{EXTRAS[package]}]"'
        raise MissingExtra(f"this needs {package}: in your clone of algoprob, run {install}") from error


def require_type(name: str, value: object, kind: Any, in_words: str) -> None:
    if not isinstance(value, kind):
        raise InputError(f"{name} must be {in_words}, not {brief(value)}")


def require_range(name: str, value: float, low: float, high: float) -> None:
    require_type(name, value, (int, float, Real), "a number")  # the built-in types are quicker to test
    if not low <= value <= high:
        raise InputError(f"{name} must be between {low:,} and {high:,}, not {value:,}")


def require_whole(name: str, value: Any, low: int, high: int = 1 << 30) -> int:
    require_type(name, value, (int, Integral), "a whole number")
    require_range(name, int(value), low, high)
    return int(value)


def as_whole(name: str, number: Any) -> Any:
    """A numpy integer, or a float such as 1e6, as an int. None stays None."""
    if number is None or type(number) is int:
        return number
    if not isinstance(number, Real) or number % 1 != 0:
        raise InputError(f"{name} must be a whole number, not {number!r}")
    return int(number)  # type: ignore[call-overload]
