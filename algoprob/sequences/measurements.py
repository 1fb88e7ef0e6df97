"""Decimals, and numbers with missing values among them.

A measurement is a whole number of its last digit: 13.52 is 1,352 steps of 0.01. So a predictor for whole
numbers can code it, and its code length is a true one. Zeros at the end do not count as digits, because a
file and an array of the same values must read alike.
"""

from collections.abc import Iterable
from decimal import MAX_PREC, Context, Decimal
from typing import NoReturn

import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.sequences.numerals import decimals_of, is_missing, name_of
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.tokens import TokenError, Tokens, counted, skipped

FLOAT_DIGITS = 15  # that a float always holds; further ones are rounding error, as in 0.1 + 0.2
EXACT = Context(MAX_PREC)


class Measurements(Sequence):
    """What `read_sequence` returns for decimals, or for numbers with missing values.

    `steps` are the values as whole numbers of 10^-`places`. `gaps` has, for each missing value, the number of
    values before it, and `is_known` marks the input's positions that have one. They have no alphabet: to ask
    for their symbols raises the `objection`.
    """

    steps: tuple[int, ...]
    places: int
    gaps: tuple[int, ...]
    is_known: NDArray[np.bool_]
    tokens: Tokens
    objection: str

    def __init__(self, tokens: Tokens, objection: str) -> None:
        is_known = np.array([not is_missing(value) for value in tokens.values])
        known = np.flatnonzero(is_known[tokens.codes])
        codes = (is_known.cumsum() - 1)[tokens.codes[known]]
        values = [value for value, own in zip(tokens.values, is_known, strict=True) if own]
        try:
            steps, places, is_rounded = _in_steps(decimals_of(tokens._replace(values=values, codes=codes)))
        except TokenError as error:
            raise TokenError(int(np.flatnonzero(is_known)[error.code]), error.complaint) from None
        are_whole = not places and not is_known.all()
        reading = counted(len(known), "whole number" if are_whole else "measurement") + tokens.remark
        reading += skipped({"missing value": len(tokens.codes) - len(known)})
        if places or is_rounded:
            reading += f", {'rounded to' if is_rounded else 'counted in'} steps of {written(1, places)}"
        vars(self).update(
            steps=tuple(np.array(steps, object)[codes].tolist()),
            places=places,
            # Those at the two ends stand between no values, and say nothing about time.
            gaps=tuple(np.repeat(np.arange(1, len(known)), np.diff(known) - 1).tolist()),
            is_known=is_known[tokens.codes],
            tokens=tokens,
            objection=objection,
            reading=reading,
            separator=tokens.separator,
        )

    def as_symbols(self) -> NoReturn:
        raise InputError(self.objection)

    symbols = alphabet = property(as_symbols)

    def text(self) -> str:
        return self.separator.join(name_of(self.tokens.values[code]) for code in self.tokens.codes)

    def __len__(self) -> int:
        return len(self.steps)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Measurements) and self._content() == other._content()

    def __hash__(self) -> int:
        return hash(self._content())

    def __repr__(self) -> str:
        return f"Measurements({self.reading})"

    def _content(self) -> tuple[object, ...]:
        return self.steps, self.places, self.is_known.tobytes()


def written(steps: int, places: int) -> str:
    """A whole number of steps, in the data's units.

    >>> written(-1350, 2)
    '-13.50'
    """
    return f"{Decimal(steps).scaleb(-places, EXACT):f}" if places else name_of(steps)


def _in_steps(values: list[Decimal]) -> tuple[list[int], int, bool]:
    """The values as whole numbers, their decimal places, and whether they had to be rounded."""
    values = [value.normalize(EXACT) for value in values]
    places = _places(values)
    # Computed floats have no last digit, and the largest of them sets the precision of all.
    is_computed = any(len(value.as_tuple().digits) > FLOAT_DIGITS and _places([value]) for value in values)
    if is_computed:
        kept = max(FLOAT_DIGITS - 1 - max(value.adjusted() for value in values if value), 0)
        values = [value.quantize(Decimal(f"1e-{kept}"), context=EXACT).normalize(EXACT) for value in values]
        places = _places(values)
    return [int(value.scaleb(places, EXACT)) for value in values], places, is_computed


def _places(values: Iterable[Decimal]) -> int:
    return max(0, *(-int(value.as_tuple().exponent) for value in values))
