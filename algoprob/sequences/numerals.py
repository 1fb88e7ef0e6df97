"""Whole numbers of any size, decimals, and their bins. A number that has two readings is refused."""

import math
import re
from collections.abc import Collection
from contextlib import suppress
from decimal import Decimal
from numbers import Integral, Rational, Real
from typing import Any

import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.sequences.tokens import TokenError, Tokens, counted, shown

MAX_DIGITS = 100_000
MOST_LABELS = 100  # with more different words, the input is running text
MOST_SHOWN_EDGES = 16  # of bins, so that the `Read` line stays a line
STRAY_WORDS = 0.25  # up to this share, words among numbers are slips or notes, not labels
EXACT_FLOATS = 2**53  # from here on, a float stands for several whole numbers
MISSING = {"", "nan", "na", "n/a", "#n/a", "<na>", "null", "#div/0!", "#value!", "#ref!", "#name?", "#num!"}
THOUSANDS = "may be thousands or a decimal: write it without the mark, or with a fourth decimal"

# In 1.234,50 and 1,234.50 the last mark can only be the decimal one, so the others stand for thousands.
_TWO_MARKS = r"[1-9]\d{0,2}(?:(?:[. \xa0\u202f]\d{3})+,|(?:[,'’]\d{3})+\.)\d+"
NUMERAL = re.compile(rf"[-+−–]?(?:(?:\d+(?:[.,]\d*)?|\.\d+)(?:[eE][-+]?\d{{1,3}})?|{_TWO_MARKS})")
_THOUSANDS_MARK = re.compile(r"[.,\s'’](?=.*[.,])")
_ONE_GROUP = re.compile(r"[-+−–]?[1-9]\d{0,2}[.,]\d{3}")  # 1.250
_GROUPED = re.compile(r"-?[1-9]\d{0,2}([ ,]\d{3})+")  # 1,250,000
_GROUPS = re.compile(r"[-+−–]?\d+(([\s.,'’_]\d+){2,}|\s[\d\s]+|['’_]\d{3})")  # 1.250.000, 1 25, 1'250
_SPLIT = re.compile(r"(?<![\d.])[1-9]\d?(?:[ ,]0\d\d|[\xa0\u2009\u202f]\d{3})(?!\d)")  # 1,000 in a list
_DATE = re.compile(r"\d\d?\.\d\d?\.\d{2,4}")
_WITH_UNIT = re.compile(r"[-+−$€£]*\d+([.,]\d{3})*[.,]\d+ ?[^\d.]*")  # $1.50, 1.5 kg
_PLAIN = str.maketrans("−–,", "--.")


class NotWhole(TokenError):
    """A decimal or a missing value among numbers. They can be read as measurements, though not as symbols."""


class Terms(list[int]):
    """Whole numbers that can be shown even with thousands of digits, which a plain list refuses."""

    def __repr__(self) -> str:
        return f"[{', '.join(str(Decimal(term)) for term in self)}]"


def name_of(value: object) -> str:
    """How a token is written. Decimal has no cap on digits, as `str` has."""
    if not isinstance(value, Integral | np.bool_):
        return str(value)
    number = int(value)
    if number.bit_length() > MAX_DIGITS * math.log2(10):
        raise InputError(f"a number has more than the limit of {MAX_DIGITS:,} digits")
    return str(Decimal(number))


def number_of(value: Any) -> int | float | None:
    """An int if the value is exactly one whole number, a float if it is another number, or else None."""
    if isinstance(value, np.bool_) or (isinstance(value, Rational) and value.denominator == 1):
        return int(value)  # type: ignore[arg-type]
    if isinstance(value, float | np.floating):
        return int(value) if value.is_integer() and abs(np.spacing(value)) <= 1 else float(value)
    if isinstance(value, Real) or not NUMERAL.fullmatch(text := str(value)):
        return None
    if len(text.lstrip("-+−–")) > MAX_DIGITS:
        raise InputError(f"a number has more than the limit of {MAX_DIGITS:,} digits")
    exact = Decimal(_plain(text))
    # A spreadsheet's 1.23457E+11 has lost digits, and so has any large number that was printed as a float.
    in_full = text[1:].isdecimal() or (int(exact.as_tuple().exponent) <= 0 and abs(exact) < EXACT_FLOATS)
    return int(exact) if in_full and exact == exact.to_integral_value() else float(exact)


def _plain(numeral: str) -> str:
    """As Python writes it."""
    return _THOUSANDS_MARK.sub("", numeral).translate(_PLAIN)


def is_missing(value: object) -> bool:
    return value is None or (name := name_of(value)).lower() in MISSING or name == "NaT"


def quantity_of(cell: str) -> float | None:
    """The value of `0.25`, `0,25`, `2.5e-1`, `1/4` or `25%`."""
    top, slash, bottom = (part.strip() for part in cell.removesuffix("%").partition("/"))
    parts = [top, bottom if slash else "100" if cell.endswith("%") else "1"]
    if not all(map(NUMERAL.fullmatch, parts)):
        return None
    above, below = (float(_plain(part)) for part in parts)
    return above / below if below and math.isfinite(above / below) else None


def grouped_among(cells: Collection[str], measured: bool = True) -> str | None:
    """The first cell like `1.000` or `1,000`, unless the others show that its mark is a decimal one."""
    for mark, other in ".,", ",.":
        marked = [cell for cell in cells if mark in cell]
        # 1.234,50 shows just the opposite.
        is_for_thousands = any(other in cell.partition(mark)[2] for cell in marked if other in cell)
        if is_for_thousands and (first := next(filter(_ONE_GROUP.fullmatch, marked), None)):
            return first
        if marked and all(map(_ONE_GROUP.fullmatch, marked)):
            plain = [cell for cell in cells if mark not in cell and not is_missing(cell)]
            # Whoever writes 2 for 2.0 writes no 1.250, and 1.125 is of another size than 250.
            ends_in_zero = any(cell.endswith("0") for cell in marked)
            beside = any(ends_in_zero or len(cell) > 2 for cell in plain)
            if mark == "," or beside or (not measured and all(cell.endswith("000") for cell in marked)):
                return marked[0]
    return None


def refuse_split_numbers(lines: list[str]) -> None:
    """In a list, `1 000` and `1,000` must not pass for two numbers."""
    text = "\n".join(lines)
    if not any(mark in text for mark in " ,\xa0\u2009\u202f"):
        return
    grouped = list(filter(_GROUPED.fullmatch, lines)) if len(lines) > 1 else []
    found = _SPLIT.findall(text) if grouped or text.strip("01 \n") else []  # groups of bits are one run
    # The last line may be the short end of a wrapped list, if every number above it has three digits.
    is_wrapped = all(line[:3].isdecimal() for line in grouped)
    if grouped and any(map(str.isdecimal, lines[:-1] if is_wrapped else lines)):  # the others are one a line
        found += grouped
    if ", " in text and re.fullmatch(r"(?:-?\d{1,3}(?:,\d{3})*+(?:\.\d+)?(?:, |$))++", text):
        found += (cell for cell in text.split(", ") if _GROUPED.fullmatch(cell.partition(".")[0]))
    if found:
        raise InputError(
            f"{shown(found[0])} may be one number or several: put no commas or spaces in numbers"
        )


def numbers_of(tokens: Tokens, measured: bool) -> list[Any] | None:
    """The number for each distinct value, or None for words. Only `measured` numbers may have fractions."""
    values = tokens.values
    kinds = set(map(type, values))
    with suppress(ValueError):  # the usual cases, at the speed of the built-in parsers
        if kinds <= {int, bool} or (kinds == {str} and "_" not in "".join(values)):
            return list(map(int, values))
    doubtful = grouped_among([value for value in values if isinstance(value, str)], measured)
    with suppress(ValueError):
        is_plain = measured and not doubtful and kinds <= {str, float}
        if is_plain and np.isfinite(floats := list(map(float, values))).all():
            return floats
    return _checked_numbers(tokens, measured, doubtful)


def decimals_of(tokens: Tokens) -> list[Decimal]:
    """Each distinct value, exactly as it is written. A float is written in the fewest digits that give it."""
    if not set(map(type, tokens.values)) <= {int, float} or not all(map(_is_finite, tokens.values)):
        texts = [value for value in tokens.values if isinstance(value, str)]
        _checked_numbers(tokens, True, grouped_among(texts, measured=False))
    return [Decimal(_plain(name_of(value))) for value in tokens.values]


def _is_finite(number: float) -> bool:
    return -math.inf < number < math.inf  # math.isfinite overflows on a large int


def _checked_numbers(tokens: Tokens, measured: bool, doubtful: str | None) -> list[Any] | None:
    """As `numbers_of`, value by value, with a TokenError for the first that cannot be used."""
    names, numbers = list(map(name_of, tokens.values)), list(map(number_of, tokens.values))
    looks_numeric = np.array([bool(re.match(r"[-+−–$€£]*\.?\d", name)) for name in names])
    are_words = not measured and looks_numeric[tokens.codes].mean() < 0.5
    is_text = are_words and (len(names) > MOST_LABELS or tokens.unit == "word")  # where `na` is a word too
    for code, (value, name, number) in enumerate(zip(tokens.values, names, numbers, strict=True)):
        if is_missing(value) and not (is_text and name and value is not None):
            kind = NotWhole if _are_mostly_numbers(tokens, looks_numeric) else TokenError
            raise kind(code, "is a missing value: remove it, fill it in, or list it in --alphabet")
        if isinstance(number, float) and not math.isfinite(number) and not (are_words and name is value):
            raise TokenError(code, "is not a finite number")
        if are_words:
            continue
        if name == doubtful:
            raise TokenError(code, THOUSANDS)
        if number is None and _GROUPS.fullmatch(name) and not _DATE.fullmatch(name):
            raise TokenError(code, "may be one number or several: use one separator, and none inside numbers")
        if isinstance(number, float) and not measured:
            fault = "is a float that may have lost digits" if number.is_integer() else "is not a whole number"
            raise NotWhole(
                code, f"{fault}: give whole numbers in full, or use --bins N to put them in N bins"
            )
        if number is None and _WITH_UNIT.fullmatch(name):
            raise TokenError(code, "is a measurement with a unit: remove the unit (--bins makes symbols)")
    is_word = np.array([number is None for number in numbers])
    if not is_word.any():
        return numbers
    if measured or is_word[tokens.codes].mean() <= STRAY_WORDS:
        raise TokenError(int(is_word.argmax()), "is not a number: correct it, or list it in --alphabet")
    return None


def _are_mostly_numbers(tokens: Tokens, looks_numeric: NDArray[np.bool_]) -> bool:
    """Of the values that are not missing, however few those are."""
    is_known = ~np.array(list(map(is_missing, tokens.values)))
    return bool(2 * looks_numeric[tokens.codes].sum() > is_known[tokens.codes].sum())


def binned(tokens: Tokens, bins: int) -> Tokens:
    """Measurements in bins 0, 1, … of about equal frequency. A value on an edge goes to the lower bin."""
    numbers = numbers_of(tokens, measured=True) or []
    values = np.array(numbers, np.float64 if max(map(abs, numbers), default=0) < EXACT_FLOATS else object)
    below_top = values[values < values.max(initial=-np.inf)]
    if not len(below_top):
        raise InputError("--bins needs at least two different numbers")
    ranks = (np.arange(1, bins) * len(tokens.codes) - 1) // bins
    # Ties can make edges meet or leave the top bin empty; then there are fewer bins.
    edges = np.unique(np.minimum(np.sort(values[tokens.codes])[ranks], below_top.max()))
    names = tuple(map(str, range(len(edges) + 1)))
    texts = [name_of(edge) if isinstance(edge, int) else f"{edge:.12g}" for edge in edges]
    if len(texts) > MOST_SHOWN_EDGES:
        half = MOST_SHOWN_EDGES // 2
        texts = [*texts[:half], "…", *texts[1 - half :]]
    return Tokens(
        list(names),
        np.searchsorted(edges, values).astype(np.int32)[tokens.codes],
        " ",
        remark=f", in {counted(len(names), 'bin')}, cut after {', '.join(texts)}",
        usual_alphabet=names,
    )
