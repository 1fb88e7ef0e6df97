"""A program whose listing is a formula that people can read, and which sympy can take over."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from algoprob.core.errors import optional
from algoprob.core.program import Program
from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.expressions import Expression, parts_of, within
from algoprob.formulas.notation.simplifying import simplified
from algoprob.formulas.notation.text import equations, glosses
from algoprob.formulas.notation.translating import Translation, translation_of
from algoprob.formulas.operators import Formula
from algoprob.sequences.numerals import name_of, number_of

# So that each line of a listing stays readable:
MOST_LISTED_LITERALS = 12
LONGEST_RUN = 32  # of literals in a row, which need no index each
MOST_EXPLAINED_SYMBOLS = 16
MOST_EXCEPTIONS = 4  # first terms that are given, where the formula would need a case for them


class Shown(NamedTuple):
    """A statement in the form that is shown and exported."""

    translation: Translation
    given: dict[int, int]  # the terms that its expression does not hold for, by their index
    legend: tuple[str, ...]  # the symbol that each value stands for, unless that is the value itself


class Statement(NamedTuple):
    """What a program says of its terms."""

    formula: Formula
    padded: bool
    literals: dict[int, int]  # by place
    opening: tuple[int, ...]  # its first terms, up to MOST_EXCEPTIONS
    modulus: int | None
    alphabet: tuple[str, ...]

    def shown(self) -> Shown:
        own = translation_of(self.formula)
        ends = (index - own.first for index in _thresholds(own))
        apart = max((end for end in ends if 0 < end <= len(self.opening)), default=0)
        given = dict(enumerate(self.opening[:apart])) | self.literals
        if apart:
            own = own.from_index(own.first + apart)
        last = len(given) - 1
        if given and max(given) == last and (closed := own.solved(last, int(given[last]))):
            own, given = closed, {place: term for place, term in given.items() if place < last}
        expression, legend = own.expression, self.alphabet
        only_copies = parts_of("a", expression) != (expression,)
        if self.modulus and not only_copies:
            expression = simplified(Expression("mod", expression, self.modulus))
        numbers = numbers_in(legend)
        if numbers == list(range(len(legend))):
            legend = ()
        elif numbers and (stands_alone(self.formula) or (only_copies and not self.padded)):
            given, legend = {place: numbers[term] for place, term in given.items()}, ()
            if not only_copies:
                expression = simplified(Expression("table", expression, *numbers))
        given = {place + own.first: int(term) for place, term in given.items()}
        return Shown(own._replace(expression=expression), given, legend)

    def listing(self, typos: Mapping[int, tuple[int, int]]) -> list[str]:
        """`typos` has the input's term and the program's own, at each place where they differ."""
        own, given, legend = self.shown()
        lines = equations(own)
        if given:
            lines.append(f"given {_listed(given)}")
        if own.first not in given:
            lines.append(f"the first term is a({own.first})")
        if self.padded:
            lines.append(f"terms before a({own.first}) count as 0")
        if legend:
            pairs = [f"{place} is {symbol}" for place, symbol in enumerate(legend[:MOST_EXPLAINED_SYMBOLS])]
            lines.append("where " + ", ".join(pairs + ["…"] * (len(pairs) < len(legend))))
        lines += glosses(own.expression)
        for place, (term, printed) in typos.items():
            lines.append(
                f"but a({place + own.first}) is {name_of(term)}, where this gives {name_of(printed)}"
            )
        return lines


def numbers_in(alphabet: Sequence[str]) -> list[Any]:
    """Empty, unless all its symbols are whole numbers."""
    numbers = list(map(number_of, alphabet))
    return numbers if all(isinstance(number, int) for number in numbers) else []


def _listed(given: dict[int, int]) -> str:
    first, last = min(given), max(given)
    is_run = last - first + 1 == len(given) > MOST_EXCEPTIONS
    items = [name_of(term) if is_run else f"a({n}) = {name_of(term)}" for n, term in given.items()]
    if len(items) > (most := LONGEST_RUN if is_run else MOST_LISTED_LITERALS):
        items = [*items[: most // 2], "…", *items[-2:]]
    return f"a({first}) to a({last}) = " * is_run + ", ".join(items)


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
        left_out = glosses(self.statement.shown().translation.expression)
        return [line for line in self.lines() if line not in left_out]

    def sympy(self) -> Any:
        return _exporting().sequence_of(self.statement)

    def latex(self) -> str:
        return str(_exporting().latex_of(self.statement))


def _exporting() -> Any:
    optional("sympy")
    from algoprob.formulas.notation import exporting  # sympy is slow to load

    return exporting
