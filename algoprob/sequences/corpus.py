"""A sequence that follows a corpus. The two are read alike, so they share an alphabet and any bins."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np

from algoprob.core.errors import InputError
from algoprob.sequences.files import is_file
from algoprob.sequences.measurements import Measurements
from algoprob.sequences.reader import SequenceLike, checked_options, over_one_alphabet, tokens_of
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.tokens import BYTE_NAMES, Options, Tokens, joined, of_items


def read_with_corpus(
    source: SequenceLike, corpus: SequenceLike, raw_bytes: bool = False, **reading: Any
) -> list[Sequence]:
    """The sequence and the corpus. If only one of them is a file, the column and the header are its."""
    options = checked_options(**reading)
    plain = options._replace(column=None, header=None)
    data = tokens_of(source, raw_bytes, plain if is_file(corpus) and not is_file(source) else options)
    before = corpus_tokens(corpus, raw_bytes or data.usual_alphabet == BYTE_NAMES, options)
    has_words = 2 * sum(len(str(own)) > 1 for own in before.values) > len(before.values)
    # A lone word has no space to show that it is one.
    if data.unit == "character" and before.unit != "byte" and has_words:
        word = "".join(data.values[code] for code in data.codes)
        data = of_items([word] if word else [], before.separator)._replace(unit=before.unit)
    both = over_one_alphabet({"": data, "--after: ": before}, options)
    for given, own in zip((source, corpus), both, strict=True):
        if isinstance(given, Sequence):
            vars(own)["reading"] = given.reading
    return both


def corpus_tokens(corpus: SequenceLike, raw_bytes: bool, options: Options) -> Tokens:
    """The sequence's column is the corpus's too, unless that is no table."""
    plain = options._replace(column=None, header=None)
    try:
        return tokens_of(corpus, raw_bytes, options if is_file(corpus) else plain)
    except InputError:
        if options.column is not None:
            with suppress(InputError):
                return tokens_of(corpus, raw_bytes, plain)
        raise


def end_to_end(corpus: Sequence, data: Sequence) -> Sequence:
    """Of two that `read_with_corpus` gave."""
    if isinstance(corpus, Measurements) and isinstance(data, Measurements):
        whole = Measurements(joined([corpus.tokens, data.tokens]), data.objection)
        vars(whole)["reading"] = data.reading
        return whole
    numbers = corpus.numbers + data.numbers if corpus.numbers and data.numbers else None
    return replace(data, symbols=np.concatenate([corpus.symbols, data.symbols]), numbers=numbers)
