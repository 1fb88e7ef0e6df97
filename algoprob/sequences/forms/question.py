"""What `predict` is asked: a sequence, perhaps in a form, with gaps, or with a question mark at its end."""

import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences.forms import calendar, cycles, ratios
from algoprob.sequences.forms.form import CONVINCING, Form, Items
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.numerals import is_missing, name_of, number_of
from algoprob.sequences.reader import (
    SequenceLike,
    checked_options,
    over_one_alphabet,
    read_sequence,
    tokens_of,
)
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.tokens import Options, Tokens, counted, of_characters, of_items

MOST_TERMS, MOST_GAPS = 1000, 8  # more are data, and no question; choices, not tuned
FEWEST_LETTERS = 3  # any two are a step apart
BASES = frozenset("ACGTU")

_GAP = re.compile(r"[?？_]+")
_ASKED = re.compile(r".*[?？_]")
_AND_SO_ON = re.compile(r"(?:…|\.{2,})[?？]*|[?？]+")
_ASKED_RUN = re.compile(r"[0-9A-Z]+\?")  # of characters; in other text, the mark is one of them


@dataclass(frozen=True)
class Question:
    plain: Callable[[], Sequence]  # as other verbs read it, but for the mark; gaps among numbers are an error
    form: Form | None = None
    reading: str = ""  # the start of the form's `Read` line
    separator: str = ""


def read_question(source: SequenceLike | Question, *, raw_bytes: bool = False, **reading: Any) -> Question:
    """The arguments are those of `read_sequence`.

    >>> read_question("Fri, Sun, ?, Thu").form.readings[1].tracks
    {'place': [5, 7, None, 11]}
    """
    if isinstance(source, Question):
        return source
    options = checked_options(**reading)
    if isinstance(source, Sequence) or raw_bytes or options.alphabet or options.bins:
        return Question(partial(read_sequence, source, raw_bytes=raw_bytes, **reading))
    tokens = tokens_of(source, raw_bytes, options)
    is_long = len(tokens.codes) > MOST_TERMS
    if tokens.usual_alphabet or (is_long and not _is(_ASKED, tokens.values[tokens.codes[-1]])):
        return Question(partial(_plain, tokens, options))
    items = [tokens.values[code] for code in tokens.codes]
    if not tokens.separator:
        is_asked = _ASKED_RUN.fullmatch(text := "".join(items))
        tokens = of_characters(text[:-1]).remarking(tokens.remark) if is_asked else tokens
        return Question(partial(_plain, tokens, options))
    if (unasked := _unasked(items, tokens.unit)) is not items:
        fewer = of_items(items := unasked, tokens.separator)
        tokens = tokens._replace(values=fewer.values, codes=fewer.codes)
    form = None if is_long else _form(items, tokens.separator, options)
    gaps = len(form.readings[0].gaps) if form else 0
    if gaps > MOST_GAPS:
        raise InputError(f"a question may have {MOST_GAPS} gaps, not {gaps}; write a missing value as NA")
    start = counted(len(items) - gaps, form.unit if form else "")
    if gaps:
        start += f" and {counted(gaps, 'gap')}"
    return Question(partial(_plain, tokens, options), form, start + tokens.remark, tokens.separator)


def _plain(tokens: Tokens, options: Options) -> Sequence:
    return over_one_alphabet({"": tokens}, options)[0]


def _is(pattern: re.Pattern[str], item: object) -> bool:
    return isinstance(item, str) and bool(pattern.fullmatch(item))


def _unasked(items: Items, unit: str) -> Items:
    """Without the marks at the end, unless they come before as well, among labels."""
    end = len(items)
    while end and (_is(_GAP, items[end - 1]) or _is(_AND_SO_ON, items[end - 1])):
        end -= 1
    kept = items[:end]
    if kept and isinstance(last := kept[-1], str) and last not in kept[:-1]:
        bare, *marks = _AND_SO_ON.split(last)  # as in 2, 4, 8? or A, B, C…
        if marks == [""] and (number_of(bare) is not None or _named_form([*kept[:-1], bare])):
            return [*kept[:-1], bare]
    known = [item for item in kept if not _is(_GAP, item)]
    are_labels = len(known) < end and _have_settled(known) and number_of(known[0]) is None
    if end in (0, len(items)) or are_labels:
        return items
    return items if unit == "word" and not _named_form(kept) else kept  # in prose, a mark is a word


def _form(items: Items, separator: str, options: Options) -> Form | None:
    terms = [None if _is(_GAP, item) else item for item in items]
    known = [term for term in terms if term is not None]
    gaps = len(terms) - len(known)
    if len(known) < 2 or any(map(is_missing, known)):
        return None
    if form := _named_form(terms):
        are_bases = {name_of(term).upper() for term in known} <= BASES
        is_too_short = form.unit == "letter" and len(known) < FEWEST_LETTERS
        # Among labels, a mark that comes again is one of them.
        if (_have_settled(known) and gaps != 1) or (not gaps and (are_bases or is_too_short)):
            return None
        return form._replace(least_chance=CONVINCING) if len(set(known)) < len(known) else form
    # Among numbers, None is a missing measurement.
    if any(item is None for item in items) or any(number_of(term) is None for term in known):
        return None
    read = _plain(of_items(known, separator), options)
    numbers = read if isinstance(read, Measurements) else read.numbers
    return ratios.numbers(terms, numbers) if numbers else None


def _named_form(terms: Items) -> Form | None:
    forms = cycles.letters, cycles.weekdays, cycles.months, calendar.dates, ratios.fractions
    return next(filter(None, (form(terms) for form in forms)), None)


def _have_settled(known: Items) -> bool:
    """Whether the later half has nothing new, as with labels."""
    return set(known) == set(known[: (len(known) + 1) // 2])
