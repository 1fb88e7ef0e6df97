"""The one way from what a user names and sets to what a function is called with.

An option is a parameter of a function or class, and its annotation says how to read a value. Each may be
given as a Python value or as text:

    int, float                    8    0.25    1/4
    a list of numbers             1/4+3/4    0.25,0.75
    a list of such lists          0,1;0.3,0.3
    a list of anything else       ctw kt

A value of any other type, such as a model, is passed on as it is, to the code that checks such things.
"""

import functools
import inspect
import math
import re
from collections.abc import Callable, Collection, Iterable, Mapping
from reprlib import repr as brief
from typing import Annotated, Any, TypeVar, get_args, get_origin

import msgspec
from msgspec import Meta

from algoprob.core.errors import InputError

Named = TypeVar("Named")

WHOLE_TYPES = (int, int | None)
NUMBER_TYPES = (*WHOLE_TYPES, float, float | None)
BETWEEN_NUMBERS = r",|(?<=[\d.])\s*\+"  # a + that follows a digit; in +1 and 1e+3 it is a sign


def option(meaning: str, low: float | None = None, high: float | None = None) -> Meta:
    """What an option is for, and a number's range, as in `n: Annotated[int, option("length", 1, 99)]`."""
    return Meta(description=meaning, ge=low, le=high)


def named(what: str, name: object, choices: Mapping[str, Named]) -> Named:
    """The model, reward or other `what` of this name."""
    if not isinstance(name, str) or name not in choices:
        raise InputError(f"no {what} is called {name!r}; there are {', '.join(choices)}")
    return choices[name]


@functools.cache
def options_of(target: Callable[..., Any], fixed: int = 0) -> Mapping[str, inspect.Parameter]:
    """The parameters of `target`, but for the first `fixed`, which are not the user's to set."""
    return dict(list(inspect.signature(target).parameters.items())[fixed:])


def require_known(owner: str, given: Iterable[str], known: Collection[str]) -> None:
    for name in given:
        if name not in known:
            raise InputError(f"{owner} has no option {name!r}; it has {', '.join(known) or 'none'}")


def bind(owner: str, known: Mapping[str, inspect.Parameter], given: Mapping[str, Any]) -> dict[str, Any]:
    """Keyword arguments from what the user gave. `owner` is what errors call the thing that takes them.

    >>> def coins(count: int = 1, p: tuple[float, ...] = ()): ...
    >>> bind("model coins", options_of(coins), {"count": "2", "p": "1/4+3/4"})
    {'count': 2, 'p': (0.25, 0.75)}
    """
    require_known(owner, given, known)
    return {name: _read(name, value, known[name].annotation) for name, value in given.items()}


def built(owner: str, kind: Any, fields: object) -> Any:
    """A msgspec Struct, or one of a union of them, from a TOML file's table. TOML has types of its own."""
    if isinstance(kind, type) and issubclass(kind, msgspec.Struct) and isinstance(fields, Mapping):
        given = (name for name in fields if name != kind.__struct_config__.tag_field)
        require_known(owner, given, [own.encode_name for own in msgspec.structs.fields(kind)])
    try:
        return msgspec.convert(fields, kind)
    except msgspec.ValidationError as error:
        # msgspec writes a field's path from the root, `$`.
        raise InputError(f"{owner}: {str(error).replace('`$.', '`')}") from None


def meaning_of(parameter: inspect.Parameter) -> str:
    return _parts(parameter.annotation)[1].description or ""


def spelled(value: object) -> str:
    """A value as text that `bind` reads back.

    >>> spelled([[0, 1], [0.3, 0.3]])
    '0,1;0.3,0.3'
    """
    if not isinstance(value, list | tuple):
        return f"{value:.12g}" if isinstance(value, float) else str(value)
    first = value[0] if value else None
    separator = ";" if isinstance(first, list | tuple) else " " if isinstance(first, str) else ","
    return separator.join(map(spelled, value))


def _parts(annotation: Any) -> tuple[Any, Meta]:
    """The type itself, and what `option` said of it."""
    return get_args(annotation)[:2] if get_origin(annotation) is Annotated else (annotation, Meta())


def _is_list(kind: Any) -> bool:
    return get_origin(kind) in (tuple, Iterable)


def _read(name: str, value: Any, annotation: Any) -> Any:
    kind, limits = _parts(annotation)
    if _is_list(kind):
        each = get_args(kind)[0]
        return tuple(_read(name, item, each) for item in _items(value, _parts(each)[0]))
    if kind not in NUMBER_TYPES:
        return value
    try:
        return msgspec.convert(int(str(value)) if kind in WHOLE_TYPES else _fraction(str(value)), annotation)
    except (ValueError, ZeroDivisionError, msgspec.ValidationError):
        wanted = "a whole number" if kind in WHOLE_TYPES else "a number"
        span = "" if limits.ge is None else f" between {limits.ge:,} and {limits.le:,}"
        raise InputError(f"{name} must be {wanted}{span}, not {brief(value)}") from None


def _items(value: Any, each: Any) -> Iterable[Any]:
    if not isinstance(value, str):
        return value if isinstance(value, Iterable) else [value]
    separator = ";" if _is_list(each) else BETWEEN_NUMBERS if each in NUMBER_TYPES else r"\s+"
    return re.split(separator, value.strip()) if value.strip() else []


def _fraction(text: str) -> float:
    above, slash, below = text.partition("/")
    number = float(above) / (float(below) if slash else 1)
    if not math.isfinite(number):
        raise ValueError(text)
    return number
