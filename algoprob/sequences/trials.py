"""Who did which trials, in a study's table.

| Layout | A participant is | The trials are |
|---|---|---|
| A row a trial | the rows that agree in the `group_by` columns | one column, from the top or the oldest |
| A column a trial | a row | several columns, from left to right |
| A cell a participant | a row | one column, whose cells are whole sequences |
"""

import re
from collections.abc import Iterable
from fnmatch import fnmatchcase
from typing import Any, NamedTuple

import numpy as np

from algoprob.core.errors import InputError
from algoprob.sequences.chronology import of_time, oldest_first
from algoprob.sequences.files import as_text, row_labels
from algoprob.sequences.numerals import is_missing, name_of
from algoprob.sequences.table import Table, has_header, header_in_doubt, place_among
from algoprob.sequences.tokens import Options, listed, shown, skipped

Columns = str | int | Iterable[str | int] | None  # names, or numbers from 1


class EachTrial(tuple[Any, ...]):
    """The cells of a kept column that changes from trial to trial, such as a reaction time."""


class Participant(NamedTuple):
    place: str  # names it in a message
    kept: dict[str, Any]
    cells: list[Any]
    fault: str = ""
    is_turned: bool = False  # whether the table has these cells with the newest first


class Trials(NamedTuple):
    participants: list[Participant]
    are_whole: bool  # whether each participant has one cell, which holds the whole sequence
    remark: str  # on how the table was read


def choices(columns: Columns) -> list[str]:
    if columns is None:
        return []
    return list(
        map(str, [columns] if isinstance(columns, str) or not isinstance(columns, Iterable) else columns)
    )


def read_trials(
    content: Any, keep: list[str], group_by: list[str], options: Options, by_trial: bool = False
) -> Trials:
    """`content` is the text of a table, a list of rows, a dict of columns or a DataFrame.

    A kept column may change within a group only if the output goes `by_trial`.
    """
    names, columns, remark = _table(content, [*group_by, *keep], options.header)
    grouping = _places(names, group_by)
    kept = list(dict.fromkeys(grouping + _places(names, keep)))
    if len({names[place] for place in kept}) < len(kept):
        raise InputError(f"the kept columns {listed([names[place] for place in kept])} need different names")
    trials = _places(names, choices(options.column)) or _other_places(names, kept)
    rows_of: dict[object, list[int]] = {}
    for row in range(len(columns[0])):
        rows_of.setdefault(tuple(str(columns[place][row]) for place in grouping) or row, []).append(row)
    if len(trials) > 1 and len(rows_of) < len(columns[0]) and options.column is None:
        raise _pick_trials(names, trials)
    others = [(names[place], own) for place, own in enumerate(columns) if place not in trials]
    dated = [(name, list(own)) for name, own in of_time(others + row_labels(content))]

    values = [
        {names[place]: _filled([columns[place][row] for row in rows]) for place in kept}
        for rows in rows_of.values()
    ]
    changing = [place for place in kept if any(len(own[names[place]]) > 1 for own in values)]
    participants = []
    for rows, own in zip(rows_of.values(), values, strict=True):
        ids = {names[place]: own[names[place]][0] for place in grouping}
        where = ", ".join(f"{name} {str(value)!r}" for name, value in ids.items())
        fault = next((f"these rows have no {name}" for name, value in ids.items() if _is_blank(value)), "")
        firsts = {name: distinct[0] for name, distinct in own.items()}
        order = oldest_first((name, [cells[row] for row in rows]) for name, cells in dated)
        if is_turned := order is not None:
            rows[:] = np.array(rows)[order].tolist()
        for place in changing:
            name = names[place]
            if by_trial:
                firsts[name] = EachTrial(columns[place][row] for row in rows for _ in trials)
            elif len(own[name]) > 1 and not fault:
                fault = f"the kept column {shown(name)} changes: {listed(list(map(str, own[name][:3])))}"
        cells = [columns[place][row] for row in rows for place in trials]
        participants.append(Participant(where or f"row {rows[0] + 1:,}", firsts, cells, fault, is_turned))
    first, last = shown(names[trials[0]]), shown(names[trials[-1]])
    source = f" of column {first}" if len(trials) == 1 else f" of columns {first} to {last}"
    return Trials(participants, len(trials) == 1 and len(rows_of) == len(columns[0]), source + remark)


def _table(content: Any, wanted: list[str], header: bool | None) -> tuple[list[str], list[list[Any]], str]:
    """The names, the columns and a remark. Python's values keep their types, so that ids still match."""
    if hasattr(content, "keys"):
        if set(wanted) & set(map(str, getattr(getattr(content, "index", None), "names", ()))):
            content = content.reset_index()
        if any(isinstance(cells, str) or not isinstance(cells, Iterable) for _, cells in content.items()):
            raise InputError("each column must be a list of cells")
        columns = [
            cells.tolist() if isinstance(cells, np.ndarray) else [*cells] for _, cells in content.items()
        ]
        if len(set(map(len, columns))) != 1 or not columns[0]:
            raise InputError("a table needs columns of one length, with at least one row")
        return list(map(str, content)), columns, ""
    if isinstance(content, bytes):
        raise InputError("a table is text, so it does not go with --bytes")
    name = next((choice for choice in wanted if not re.fullmatch(r"[\d,:\s]+", choice)), None)
    table = Table(as_text(content), name and re.split("[,:]", name)[0])
    if header is None and (header := bool(name) or has_header(table.rows)) is None:
        raise header_in_doubt(table.rows[0])
    names, columns = map(list, zip(*table.columns(header), strict=True))
    return names, columns, skipped(table.skipped)


def _places(names: list[str], wanted: list[str]) -> list[int]:
    """Each choice is a name or a number, a list `a,b`, a range `t1:t9` or a pattern `t*`."""
    places: list[int] = []
    for choice in wanted:
        for piece in [choice] if choice in names else choice.split(","):
            matches = [place for place, name in enumerate(names) if fnmatchcase(name, piece.strip())]
            if piece not in names and piece.count(":") == 1:
                first, last = (place_among(names, end) for end in piece.split(":"))
                if first > last:
                    raise InputError(f"the range of columns {shown(piece)} runs backwards")
                places += range(first, last + 1)
            else:
                places += matches if "*" in piece and matches else [place_among(names, piece)]
    return places


def _other_places(names: list[str], kept: list[int]) -> list[int]:
    """The other columns, if their names differ only in a number. So an age never passes for a trial."""
    others = [place for place, name in enumerate(names) if name and place not in kept]
    if not others:
        raise InputError("every column is kept, so none is left for the trials")
    if len({re.sub(r"\d+", "0", names[place]) for place in others}) > 1:
        raise _pick_trials(names, others)
    return others


def _pick_trials(names: list[str], places: list[int]) -> InputError:
    return InputError(
        f"which of {listed([names[place] for place in places])} hold the trials? "
        "Give --column a name, or a range FIRST:LAST"
    )


def _is_blank(value: object) -> bool:
    """NA may be somebody's initials, so text is blank only if it is empty."""
    return not value if isinstance(value, str) else is_missing(value)


def _filled(values: list[Any]) -> list[Any]:
    """The different values, without missing ones unless all are: an age may be typed only once."""
    return list({name_of(value): value for value in values if not is_missing(value)}.values()) or values[:1]
