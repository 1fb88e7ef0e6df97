"""An experiment is a dataclass: its docstring is the claim, and its fields are the parameters.

Each parameter has a reader, which takes a Python value or the text of `--set KEY=VALUE`.
"""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from typing import Any, TypeVar

from algoprob.core.errors import InputError, require_range
from algoprob.verbs.experiments.results import Findings

Read = TypeVar("Read")
Reader = Callable[[str, Any], Read]  # from a parameter's name and what was given


@dataclass(frozen=True)
class Design(ABC):
    @abstractmethod
    def run(self) -> Findings: ...


def parameter(default: object, read: Reader[Read], meaning: str) -> Read:
    metadata = {"default": default, "read": read, "meaning": meaning}
    return field(default=read("default", default), metadata=metadata)


def as_given(name: str, given: Any) -> Any:
    """For models and machines, which the library checks itself."""
    return given


def whole(low: int, high: int) -> Reader[int]:
    def read(name: str, given: Any) -> int:
        try:
            value = int(str(given))
        except ValueError:
            raise InputError(f"{name} must be a whole number, not {given!r}") from None
        require_range(name, value, low, high)
        return value

    return read


def number(low: float, high: float) -> Reader[float]:
    def read(name: str, given: Any) -> float:
        above, slash, below = str(given).partition("/")
        try:
            value = float(above) / (float(below) if slash else 1)
        except (ValueError, ZeroDivisionError):
            raise InputError(f"{name} needs a number, such as 0.25 or 1/4, not {given!r}") from None
        require_range(name, value, low, high)
        return value

    return read


def several(each: Reader[Read], separator: str) -> Reader[tuple[Read, ...]]:
    """A list, or text that the pattern `separator` cuts into one."""

    def read(name: str, given: Any) -> tuple[Read, ...]:
        if isinstance(given, str):
            given = re.split(separator, given.strip()) if given.strip() else []
        return tuple(each(name, item) for item in (given if isinstance(given, Iterable) else [given]))

    return read


numbers = several(number(-(10**12), 10**12), r",|(?<=[\d.])\+")
matrix = several(numbers, ";")
words = several(as_given, r"\s+")
