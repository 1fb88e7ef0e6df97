"""A sequence for each participant of a study. All are read alike, so that their figures compare."""

from collections.abc import Collection
from dataclasses import replace
from functools import partial
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences.chronology import TURNED
from algoprob.sequences.entries import Entry, Unread, read_together
from algoprob.sequences.many import line_tokens
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.numerals import is_missing, name_of, number_of
from algoprob.sequences.reader import tokens_of
from algoprob.sequences.sequence import FEW_VALUES, Sequence
from algoprob.sequences.tokens import Options, Tokens, of_items
from algoprob.sequences.trials import Participant, Trials


class Quantities(Sequence):
    """One participant's numbers, in a study where they are quantities, however few values this one used."""

    @property
    def from_small_set(self) -> bool:
        return False


def read_participants(
    trials: Trials, options: Options, as_numbers: bool, keep_gaps: bool, beside: Collection[Unread] = ()
) -> list[Entry]:
    """A few whole numbers that recur are symbols, unless `as_numbers`.

    Missing trials are left out. With `keep_gaps`, those among quantities hold their places in time.
    Those `beside` the participants, such as a corpus, are read alike but not returned.
    """
    count = len(trials.participants)
    if trials.are_whole:
        entries = read_together([*_whole_cells(trials, options), *beside], options)
        if _are_single_trials([entry for entry in entries[:count] if not entry.error], options):
            raise InputError("each row holds one trial: name the column of the participants in --group-by")
    else:
        unread = [_unread(one, trials.remark, options) for one in trials.participants]
        entries = read_together([*unread, *beside], options)
    sequences = [entry.sequence for entry in entries if not entry.error]
    are_symbols = not sequences or (_are_symbols(sequences) and not (as_numbers and sequences[0].numbers))
    if keep_gaps and not are_symbols and any(entry.missing for entry in entries):
        unread = [_unread(one, trials.remark, options, keep_gaps) for one in trials.participants]
        entries = read_together([*unread, *beside], options)
    for entry in entries:
        if entry.error or isinstance(entry.sequence, Measurements):
            continue
        if are_symbols:  # whatever can come has come to somebody, so the alphabet is closed
            entry.sequence = replace(entry.sequence, numbers=None, open_alphabet=False)
        else:
            entry.sequence = Quantities(**vars(entry.sequence))
    return entries[:count]


def _are_single_trials(entries: list[Entry], options: Options) -> bool:
    """Whether each cell is one symbol, or one of a few words that recur: fewer than their letters."""
    if max((len(entry.sequence) for entry in entries), default=0) == 1:
        return True
    words = {entry.text.casefold() for entry in entries}
    are_labels = not options.alphabet and all(map(str.isalpha, words)) and 2 * len(words) <= len(entries)
    return are_labels and len(words) < len(set("".join(words)))


def _are_symbols(sequences: list[Sequence]) -> bool:
    if isinstance(sequences[0], Measurements):
        return False
    is_small = len(sequences[0].alphabet) <= max(min(sum(map(len, sequences)) // 2, FEW_VALUES), 2)
    return is_small or any(sequence.numbers is None for sequence in sequences)


def _unread(participant: Participant, remark: str, options: Options, keep_gaps: bool = False) -> Unread:
    cells = participant.cells
    done = [number for number, cell in enumerate(cells, 1) if not _is_gap(cell, options)]
    trials = list(range(done[0], done[-1] + 1)) if keep_gaps and done else done
    error = participant.fault or ("" if done else "no trial has a value")
    entry = Entry(participant.place, "", participant.kept, trials, len(cells) - len(done), error=error)
    if participant.is_turned:
        remark += TURNED
    return entry, partial(_trial_tokens, [cells[number - 1] for number in trials], remark)


def _is_gap(cell: object, options: Options) -> bool:
    return is_missing(cell) and name_of(cell) not in (options.alphabet or ())


def _trial_tokens(cells: list[Any], remark: str) -> Tokens:
    try:
        return of_items(cells, ", ")._replace(any_case=True).remarking(remark)
    except TypeError:
        raise InputError("a trial must be one number or word, not a list") from None


def _whole_cells(trials: Trials, options: Options) -> list[Unread]:
    cells = [participant.cells[0] for participant in trials.participants]
    texts = ["" if is_missing(cell) else _as_typed(cell) for cell in cells]
    were_numbers = [text for text, cell in zip(texts, cells, strict=True) if text and _is_number(cell)]
    if len(set(map(len, were_numbers))) > 1 or not all(map(str.isdigit, were_numbers)):
        raise InputError(
            "the sequences were loaded as numbers, which lose their leading zeros: "
            "load them as text, as pandas does with dtype=str, or give the file itself"
        )

    def tokens(text: str | None, cell: Any) -> Tokens:
        if text is None:
            return tokens_of(cell, False, options._replace(column=None))
        return line_tokens(text, trials.remark, options)

    return [
        (
            Entry(
                one.place,
                text or "",
                one.kept,
                error=one.fault or ("the cell is empty" if text == "" else ""),
            ),
            partial(tokens, text, cell),
        )
        for one, text, cell in zip(trials.participants, texts, cells, strict=True)
    ]


def _is_number(cell: object) -> bool:
    return isinstance(cell, int | float)


def _as_typed(cell: object) -> str | None:
    """None for a list or an array."""
    return name_of(number_of(cell)) if _is_number(cell) else cell if isinstance(cell, str) else None
