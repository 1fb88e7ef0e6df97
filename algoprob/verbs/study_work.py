"""One verb on many sequences: each distinct one once, on all cores, and with errors as answers."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import closing
from dataclasses import replace
from functools import partial
from itertools import chain
from pathlib import Path
from pkgutil import resolve_name
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.errors import InputError
from algoprob.core.options import named
from algoprob.core.processes import spread
from algoprob.core.workers import Workers
from algoprob.sequences import Sequence
from algoprob.sequences.corpus import corpus_tokens
from algoprob.sequences.entries import Entry, Unread
from algoprob.sequences.graphs import is_graph
from algoprob.sequences.many import READING, Many, read_entries
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.participants import read_participants
from algoprob.sequences.pictures import is_image, is_matrix
from algoprob.sequences.reader import checked_options, content_of
from algoprob.sequences.trials import Columns, EachTrial, choices, read_trials
from algoprob.tables.choice import table_for_all
from algoprob.verbs.study_rows import VERBS, Row, Verb

if TYPE_CHECKING:
    from algoprob.core.workers import Watcher
    from algoprob.families.search import Search

Outcome = tuple[Entry, Any]  # and its result; None if the entry has an error

ERROR = "error"  # the last column


class Work:
    """The sequences, read, and all that is asked about them. See `score_each`.

    With `rows_only`, nobody sees the results themselves, so they may lack what is not in their rows.
    """

    def __init__(
        self,
        verb: str,
        data: Many,
        keep: Columns,
        group_by: Columns,
        long: bool,
        options: dict[str, Any],
        rows_only: bool = False,
    ) -> None:
        self.options, self.long = dict(options), long
        method = self.options.pop("method", "search") if verb == "complexity" else verb
        self.name = "complexity" if method == "search" else method
        self.verb: Verb = named("verb for many sequences", self.name, VERBS)
        if long and self.name == "complexity":
            raise InputError("a search has only one row, so it does not go with --long")
        if rows_only and not long:
            self.options |= self.verb.for_row
        reading = {name: self.options.pop(name) for name in READING if name in self.options}
        self.search: Search | None = None
        if self.verb.searches:
            from algoprob.families import search

            self.search = search.Search.taken(self.options.pop("machine", "default"), self.options)
            self.workers = self.search.workers
        else:
            self.workers = Workers(self.options.pop("threads", None), self.options.pop("watcher", None))
            self.options["alphabet"] = reading.get("alphabet")  # a table must know if it was inferred
        self.entries = self._read(data, choices(keep), choices(group_by), **reading)
        if not self.entries:
            raise InputError("the input holds no sequence")
        tables_may_differ = self.name == "ctm" or (self.name == "bdm" and self.options.get("block"))
        if tables_may_differ and self.options.get("table") is None:
            self.options["table"] = table_for_all((entry.sequence for entry in self.entries), self.options)

    def _read(self, data: Many, keep: list[str], group_by: list[str], **reading: Any) -> list[Entry]:
        raw_bytes, options = reading.pop("raw_bytes", False), checked_options(**reading)
        beside: list[Unread] = []
        if (after := self.options.get("after")) is not None:
            beside.append((Entry("--after"), corpus_tokens(after, raw_bytes, options)))
        if not keep and not group_by:
            entries = self._pictures(data) or read_entries(data, beside, raw_bytes=raw_bytes, **reading)
        else:
            content = content_of(data, raw_bytes, options._replace(column=[*group_by, *keep][0]))
            by_trial = self.long and self.verb.first_position is not None
            trials = read_trials(content, keep, group_by, options, by_trial)
            entries = read_participants(trials, options, self._needs_numbers(), self.verb.keeps_time, beside)
        for corpus, _ in beside:
            if corpus.error:
                raise corpus.fault()
            self.options["after"] = corpus.sequence
        for entry in entries:
            if self.options.get("graph") and isinstance(entry.sequence, Sequence):
                raise InputError("a line holds no graph: give --graph without --each-line")
            if self.options.get("grid") and isinstance(entry.sequence, Sequence) and "/" in entry.text:
                entry.sequence = entry.text  # the verb cuts it into rows
        return entries

    def _pictures(self, data: Many) -> list[Entry]:
        """The items of a list of matrices, images or graphs, as they are."""
        if self.verb.searches or not isinstance(data, list | tuple | np.ndarray):
            return []
        if not any(is_matrix(item) or is_image(item) or is_graph(item) for item in data):
            return []
        return [
            Entry(f"item {number}", str(item) if isinstance(item, Path) else f"item {number}", sequence=item)
            for number, item in enumerate(data, 1)
        ]

    def _needs_numbers(self) -> bool:
        given = [self.options[key] for key in ("model", "models", "source") if self.options.get(key)]
        if not given:
            return False
        from algoprob.models.registry import knows_symbols, named_models

        return not all(knows_symbols(model) for own in given for model in named_models(own).values())

    def outcomes(self, skipped: int = 0) -> Iterator[Outcome]:
        """Each entry with its result, in order, as soon as that is known.

        If all fail, the question is at fault and not the rows, so the first error is raised.
        """
        failed: list[Outcome] | None = None if skipped else []
        for outcome in outcomes(self.verb, self.entries[skipped:], self.options, self.search, self.workers):
            if failed is not None and outcome[0].error:
                failed.append(outcome)
                continue
            yield from (*(failed or ()), outcome)
            failed = None
        if failed:
            tried = [entry for entry, _ in failed if entry.sequence is not None] or [failed[0][0]]
            is_general = len(tried) > 1 and len({entry.error for entry in tried}) == 1
            raise InputError(tried[0].error) if is_general else tried[0].fault()

    def rows(self, entry: Entry, result: Any) -> list[Row]:
        if self.long:  # a sequence with no rows of its own must not go unmentioned
            own = (result is not None and self._own_rows(entry, result)) or [{}]
        else:
            own = [_about(entry) | ({} if result is None else self.verb.row(result))]
        kept = {"sequence": entry.text} if entry.kept is None and self.long else entry.kept or {}
        return [_after(_at(kept, row.get("trial")), row | {ERROR: entry.error}) for row in own]

    def _own_rows(self, entry: Entry, result: Any) -> list[Row]:
        columns = {name: np.asarray(cells, object).tolist() for name, cells in result.columns().items()}
        if entry.trials and (first := self.verb.first_position) is not None:
            columns = {"trial": [entry.trials[place - first] for place in columns["position"]]} | columns
        return [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]


def _about(entry: Entry) -> Row:
    length = len(entry.sequence) if isinstance(entry.sequence, Sequence) else None
    if entry.kept is None:
        return {"sequence": entry.text, "length": length}
    return {"length": length, "missing": entry.missing}


def _at(kept: Row, trial: int | None) -> Row:
    return {
        name: (trial and own[trial - 1]) if isinstance(own, EachTrial) else own for name, own in kept.items()
    }


def _after(kept: Row, row: Row) -> Row:
    """The user's columns keep their names, even if the result has such a column too."""
    whole = dict(kept)
    for name, value in row.items():
        while name in whole:
            name = f"result_{name}"
        whole[name] = value
    return whole


def as_columns(rows: list[Row]) -> dict[str, list[Any]]:
    """A row that lacks a column gets None there. Each row's last column is its error."""
    *_, last = rows[0]
    names = [name for name in dict.fromkeys(chain.from_iterable(rows)) if name != last]
    return {name: [row.get(name) for row in rows] for name in (*names, last)}


def outcomes(
    verb: Verb, entries: list[Entry], options: dict[str, Any], search: Search | None, workers: Workers
) -> Iterator[Outcome]:
    keys = [None if entry.error else _key(entry.sequence) for entry in entries]
    distinct = {key: entry.sequence for key, entry in zip(keys, entries, strict=True) if not entry.error}
    answers = dict[object, Any]()

    def report(*_: int) -> None:
        workers.report(len(answers), len(distinct))

    def job(threads: int | None = None, watcher: Watcher | None = None) -> Callable[[Any], Any]:
        own = Workers(threads or workers.threads, watcher, workers.scheduler)
        asked = options if search is None else options | {"search": search.on(own)}
        return partial(_answer, resolve_name(verb.path), asked)

    # A cluster spreads each search itself, and searches that are given equal times must get equal cores.
    processes = 1 if workers.scheduler or options.get("time") else workers.threads
    with closing(spread(job(watcher=report), job, list(distinct.values()), processes)) as coming:
        for key, entry in zip(keys, entries, strict=True):
            if not entry.error and key not in answers:
                answers[key] = next(coming)
                report()
            answer: Any = answers.get(key)
            if isinstance(answer, InputError):
                entry, answer = replace(entry, error=str(answer)), None
            elif isinstance(entry.sequence, Sequence) and entry.sequence.reading != distinct[key].reading:
                answer = replace(answer, reading=entry.sequence.reading)
            yield entry, answer


def without_errors(coming: Iterator[Outcome]) -> list[Outcome]:
    """For a caller that needs every result. The first error is raised as soon as it is known."""
    found = []
    for entry, result in coming:
        if entry.error:
            raise entry.fault()
        found.append((entry, result))
    return found


def _key(sequence: object) -> object:
    if not isinstance(sequence, Sequence):
        return id(sequence)
    if isinstance(sequence, Measurements):
        return sequence
    # 123 and 1,2,3 have the same symbols, but only the second is numbers.
    return sequence.symbols.tobytes(), sequence.numbers


def _answer(verb: Callable[..., Any], options: dict[str, Any], sequence: object) -> Any:
    try:
        return verb(sequence, **options)
    except InputError as error:
        return error.with_traceback(None)
