"""The symbols in a Python object: a list, an array, or a column of a DataFrame or a dict."""

from collections.abc import Iterable, Mapping, Set, Sized
from itertools import islice
from typing import Any

import numpy as np

from algoprob.core.errors import InputError
from algoprob.sequences.chronology import Named, in_time
from algoprob.sequences.files import NO_GRAPHS, row_labels
from algoprob.sequences.table import place_among
from algoprob.sequences.tokens import MAX_SYMBOLS, Options, Tokens, of_array, of_items, require_length, shown


def object_tokens(source: Any, options: Options) -> Tokens:
    remark, beside = "", []  # where dates may be
    if hasattr(source, "is_directed"):  # as in networkx, igraph and graph-tool
        raise InputError(NO_GRAPHS)
    if (names := _column_names(source, options)) is not None:
        name = names[place_among(list(map(str, names)), options.column)]
        beside = [(own, source[own]) for own in names if own != name]
        source, remark = source[name], f" of column {shown(str(name))}"
        options = options._replace(column=None)
    beside = [*row_labels(source), *beside]
    if isinstance(source, Set | Mapping | str) or not isinstance(source, Iterable):
        raise InputError(
            f"a sequence is text, bytes, a list, an array or a file, not {type(source).__name__}"
        )
    if np.ma.is_masked(source):
        raise InputError("the array has masked values: remove them or fill them in")
    try:
        require_length(len(source) if isinstance(source, Sized) else 0)
        if hasattr(source, "__array__"):
            return _array_tokens(np.asarray(source), remark, beside, options)
        items = list(islice(source, MAX_SYMBOLS + 1))
        may_be_picture = options.rows != "infer" and len(items) > 1
        if may_be_picture and all(isinstance(row, str) and len(row) == len(items[0]) for row in items):
            items = list(map(list, items)) if len(set("".join(items))) <= 2 else items
        if options.column is not None or (may_be_picture and isinstance(items[0], list | tuple)):
            return _array_tokens(np.array(items, object), remark, beside, options)
        return in_time(of_items(items, ", ").remarking(remark), beside, options)
    except (TypeError, OverflowError) as error:
        raise InputError(f"a sequence is a flat list of numbers, strings or tuples: {error}") from None


def _column_names(source: Any, options: Options) -> list[Any] | None:
    if isinstance(source, np.ndarray) and source.dtype.names and options.column is not None:
        return list(source.dtype.names)
    is_frame = hasattr(source, "keys") and np.ndim(source) == 2
    is_table = isinstance(source, Mapping) or (
        is_frame and (options.rows == "infer" or options.column is not None)
    )
    return list(source) if is_table else None


def _array_tokens(array: Any, remark: str, beside: list[Named], options: Options) -> Tokens:
    if array.ndim == 2 and options.column is not None:
        beside = list(enumerate(array.T))
        _, array = beside.pop(place_among([str(place + 1) for place in range(len(beside))], options.column))
    if array.ndim == 2:
        options.refuse_grid(*array.shape)
    if array.size not in (*array.shape, 1) and options.rows != "join":
        raise InputError(
            f"an array of shape {array.shape} is not one sequence: pick a column, counting from 1, "
            "or give a picture to `bdm`"
        )
    return in_time(of_array(array.ravel()).remarking(remark), beside, options)
