"""A program whose listing is a formula that people can read, and which sympy can take over."""

from collections.abc import Iterator
from typing import Any, NamedTuple

from algoprob.core.errors import optional
from algoprob.core.program import Program
from algoprob.formulas.expressions import Expression, within
from algoprob.formulas.notation.simplifying import simplified
from algoprob.formulas.notation.text import equations, glosses
from algoprob.formulas.notation.translating import Translation, translation_of
from algoprob.formulas.operators import Formula
from algoprob.sequences.numerals import name_of

# So that each line of a listing stays readable:
MOST_LISTED_LITERALS = 12
MOST_EXPLAINED_SYMBOLS = 8
MOST_EXCEPTIONS = 4  # first terms that are given, where the formula would need a case for them


class Statement(NamedTuple):
    """What a program says of its terms."""

    formula: Formula
    padded: bool
    literals: dict[int, int]  # by place
    opening: tuple[int, ...]  # its first terms, up to MOST_EXCEPTIONS
    modulus: int | None
    alphabet: tuple[str, ...]

    def translated(self) -> tuple[Translation, dict[int, int]]:
        """The expression for a(n), and the terms that it does not hold for, by their index."""
        own = translation_of(self.formula)
        ends = (index - own.first for index in _thresholds(own))
        apart = max((end for end in ends if 0 < end <= len(self.opening)), default=0)
        given = dict(enumerate(self.opening[:apart])) | self.literals
        if apart:
            own = own.from_index(own.first + apart)
        if self.modulus:
            own = own._replace(expression=simplified(Expression("mod", own.expression, self.modulus)))
        return own, {place + own.first: int(term) for place, term in given.items()}

    def listing(self) -> list[str]:
        own, given = self.translated()
        starts = [f"a({n}) = {name_of(term)}" for n, term in given.items()]
        if len(starts) > MOST_LISTED_LITERALS:
            starts = [*starts[: MOST_LISTED_LITERALS // 2], "…", *starts[-2:]]
        lines = equations(own)
        if starts:
            lines.append("given " + ", ".join(starts))
        if own.first not in given:
            lines.append(f"the first term is a({own.first})")
        if self.padded:
            lines.append(f"terms before a({own.first}) count as 0")
        if any(symbol != str(place) for place, symbol in enumerate(self.alphabet)):
            symbols = enumerate(self.alphabet[:MOST_EXPLAINED_SYMBOLS])
            lines.append("where " + ", ".join(f"{place} is {symbol}" for place, symbol in symbols))
        return lines + glosses(own.expression)


def _thresholds(translation: Translation) -> Iterator[int]:
    """The indices from which a comparison of n with a number stays as it is."""
    for part in within(translation.expression):
        match part:
            case ("<", n, int(index)) | ("≤", int(index), n) if n == translation.n:
                yield index
            case ("≤", n, int(index)) | ("<", int(index), n) if n == translation.n:
                yield index + 1
            case ("=" | "≠", n, translation.first) if n == translation.n:
                yield translation.first + 1


class FormulaProgram(Program):
    """Its `statement` is no field: the listing says as much, so `==` and JSON leave it out."""

    statement: Statement

    def lines(self) -> list[str]:
        return [*self.listing, self.heading()]

    def brief(self) -> list[str]:
        """With no glosses."""
        left_out = glosses(self.statement.translated()[0].expression)
        return [line for line in self.lines() if line not in left_out]

    def sympy(self) -> Any:
        return _exporting().sequence_of(self.statement)

    def latex(self) -> str:
        return str(_exporting().latex_of(self.statement))


def _exporting() -> Any:
    optional("sympy")
    from algoprob.formulas.notation import exporting  # sympy is slow to load

    return exporting
