"""Expressions in plain text."""

import re
from collections.abc import Iterable
from itertools import chain, count

from algoprob.formulas.expressions import (
    Definition,
    Expression,
    M,
    Term,
    applied,
    binding,
    joined,
    parts_of,
    within,
)
from algoprob.formulas.notation.conditions import is_negative
from algoprob.formulas.notation.known import WELL_KNOWN, first_values
from algoprob.formulas.notation.limits import limit_of
from algoprob.formulas.notation.simplifying import simplified
from algoprob.formulas.notation.translating import Translation, counts_from_one, definitions_in, has_index
from algoprob.formulas.operators import OPERATORS, Precedence
from algoprob.sequences.numerals import name_of

WORDS, ANY, MOD, SUM, PRODUCT, POWER, ATOM = Precedence

LETTERS = "fghuvw"  # of definitions
SHOWN_VALUES = 6  # of a subprogram that is shown by its name

# {i} is the function's variable, {body} its body, and {0} and {1} are the other parts.
BINDERS = {
    "Σ": ("sum({body} for {i} = {0} to {1})", ATOM),
    "Π": ("product({body} for {i} = {0} to {1})", ATOM),
    "peak": ("max({body} for {i} = {0} to {1})", ATOM),
    "Σ|": ("sum({body} for {i} dividing {0})", ATOM),
    "Π|": ("product({body} for the prime powers {i} in {0})", ATOM),
    "greatest": ("the greatest divisor {i} of {0} for which {body}, or else 0", WORDS),
    "least": ("the least divisor {i} of {0} for which {body}, or else 0", WORDS),
}
GLOSSES = {
    "[]": "[…] is 1 if that is true, and otherwise 0",
    "table": "(…)[x] is entry x of the list, from 0",
    "Π|": "the prime powers in 360 are 8, 9 and 5",
}

Text = tuple[str, int]  # and how tightly it holds together


def letters_of(definitions: Iterable[Definition]) -> dict[Definition, str]:
    names = chain(LETTERS, (f"f{number}" for number in count(2)))
    return dict(zip(definitions, names, strict=False))


def equations(translation: Translation) -> list[str]:
    """That for a(n), and one for each definition that it needs."""
    letters = letters_of(definitions_in(translation.expression))
    writer = _Writer(letters, {translation.n: "n"})
    inner = _Writer(letters, {M: "m"})
    return [
        f"a(n) = {writer.text(translation.expression, WORDS)}",
        *(f"where {letter}(m) = {inner.text(own.body, WORDS)}" for own, letter in letters.items()),
    ]


def glosses(expression: Term) -> list[str]:
    """A line for each thing in it that a reader may not know."""
    bodies = [expression, *(own.body for own in definitions_in(expression))]
    return list(dict.fromkeys(filter(None, (_gloss(part) for body in bodies for part in within(body)))))


def _gloss(part: Expression) -> str:
    match part:
        case ("named", name, _):
            return WELL_KNOWN[name].gloss and f"{name}(x) {WELL_KNOWN[name].gloss}"
        case ("defined", own, _) if own.name:
            values = ", ".join(map(name_of, first_values(own.formula, SHOWN_VALUES)))
            return f"{own.name}(1), {own.name}(2), … are {values}, …"
    return OPERATORS[part[0]].gloss if part[0] in OPERATORS else GLOSSES.get(part[0], "")


class _Writer:
    def __init__(self, letters: dict[Definition, str], names: dict[Expression, str]) -> None:
        self._letters, self._names = letters, names

    def text(self, term: Term, needed: int = ANY) -> str:
        """In brackets, if it holds together less tightly than is `needed`."""
        text, precedence = self._written(term)
        return f"({text})" if precedence < needed else text

    def _written(self, term: Term) -> Text:
        match term:
            case int():
                return name_of(term), SUM if term < 0 else ATOM
            case ("variable", *_):
                return self._names[term], ATOM
            case ("+", ("nth", function, number), int(shift)) if moved := _moved(function, shift):
                return self._search(moved, number), WORDS
            case ("+", *summands):
                return self._sum(summands), SUM
            case _ if is_negative(term):
                return "-" + self.text(_negated(term), PRODUCT), SUM
            case ("*", *factors):
                return self._product(factors), PRODUCT
            case ("/", top, bottom):
                return f"{self.text(top, PRODUCT)}/{self.text(bottom, POWER)}", PRODUCT
            case ("π" | "e" as name,):
                return name, ATOM
            case ("floor" | "log" as name, inner) | ("√" as name, inner, 2):
                return f"{'sqrt' if name == '√' else name}({self.text(inner, WORDS)})", ATOM
            case ("√", inner, degree):
                return f"{self.text(inner, ATOM)}^(1/{degree})", POWER
            case ("a", index):
                return f"a({_closed_up(self.text(index, WORDS))})", ATOM
            case ("named", "factorial", argument):
                return self.text(argument, ATOM) + "!", POWER
            case ("named", name, argument):
                return f"{name}({self.text(argument, WORDS)})", ATOM
            case ("defined", own, argument):
                return f"{own.name or self._letters[own]}({self.text(argument, WORDS)})", ATOM
            case ("↦", _, ("named" | "defined", _, argument)) if argument == term[1] and "!" not in (
                text := self._inside(term)[1].text(term[2])
            ):
                return text.partition("(")[0], ATOM
            case ("↦", _, body):
                letter, writer = self._inside(term)
                return f"{letter} ↦ {writer.text(body)}", ANY
            case ("[]", condition):
                return f"[{self._condition(condition)}]", ATOM
            case ("table", index, *values):
                return f"({', '.join(map(name_of, values))})[{self.text(index)}]", ATOM
            case ("cases", condition, yes, no):
                rest = self.text(no, WORDS)
                return f"{self.text(yes)} if {self._condition(condition)}, else {rest}", WORDS
            case ("coefficient", (_, x, fraction), power):
                series = _Writer({}, {x: "x"}).text(fraction)
                return f"the coefficient of x^{self.text(power, ATOM)} in {series}", WORDS
            case ("nth", function, number):
                return self._search(function, number), WORDS
            case (kind, function, *parts) if kind in BINDERS:
                (letter, writer), (form, precedence) = self._inside(function), BINDERS[kind]
                body = writer._condition(function[2]) if precedence == WORDS else writer.text(function[2])
                return form.format(*map(self.text, parts), i=letter, body=body), precedence
        return self._operator(term)

    def _inside(self, function: Expression) -> tuple[str, "_Writer"]:
        """The name of its variable, and a writer of its body."""
        own, taken = function[1], set(self._names.values())
        letters = chain(own[2], (f"{own[2][0]}{number}" for number in count(2)))
        letter = next(letter for letter in letters if letter not in taken)
        return letter, _Writer(self._letters, self._names | {own: letter})

    def _sum(self, summands: list[Term]) -> str:
        """It starts with a positive summand, if it has one."""
        start = next((place for place, own in enumerate(summands) if not is_negative(own)), 0)
        text = self.text(summands.pop(start), SUM)
        for own in summands:
            text += (
                f" - {self.text(_negated(own), PRODUCT)}" if is_negative(own) else f" + {self.text(own, SUM)}"
            )
        return text

    def _product(self, factors: list[Term]) -> str:
        """As in 2n(n + 1)*a(n-1): the sign is left out only before a variable or a sum."""
        text = last = ""
        for factor in factors:
            base = factor[1] if isinstance(factor, Expression) and factor[0] == "^" else factor
            own, kind = self.text(factor, POWER), base[0] if isinstance(base, Expression) else "number"
            is_close = (last, kind) == ("number", "variable") or (kind == "+" and last in _CLOSE_BEFORE_SUM)
            text += own if is_close or not text else "*" + own
            last = kind if base is factor else "^"
        return text

    def _operator(self, term: Expression) -> Text:
        operator, parts = OPERATORS[term[0]], list(term[1:])
        form, fields = str(operator.notation), {}
        if has_index(operator):
            index, is_argument = parts.pop(), re.search(r"(\(|, )\{[nm]\}[,)]", form)
            fields["n"] = fields["m"] = self.text(index, ANY if is_argument else ATOM)
        if operator.numbered:
            fields["k"] = name_of(parts.pop())
        if "{here}" in form:
            fields["here"] = self.text(simplified(applied(parts[-1], index + 1 - counts_from_one(operator))))
        if "{shape}" in form:
            fields["shape"] = "triangle" if parts[0][1] == parts[0][2] else self.text(parts[0])
        if "{real}" in form:
            fields["real"] = self._real(parts[0])
        return form.format(*map(self.text, parts, operator.operands), **fields), operator.precedence

    def _real(self, function: Expression) -> str:
        if (limit := limit_of(function)) is not None:
            return self.text(limit)
        letter, inner = self._inside(function)
        return f"the limit of {inner.text(function[2], PRODUCT)}/{letter} for {letter} → ∞"

    def _search(self, function: Expression, number: Term) -> str:
        (letter, inner), (_, own, condition) = self._inside(function), function
        tests = [test for test in parts_of("all", condition) if test != ("is", "prime", own)]
        what = f"{letter} ≥ {own[3]}"
        if 0 < len(tests) < len(parts_of("all", condition)) and own[3] <= 2:
            letter, inner = self._inside(Expression("↦", ("variable", None, "pqr"), 0))
            inner._names[own], what = letter, f"prime {letter}"
            condition = tests[0] if len(tests) == 1 else Expression("all", *tests)
        return f"the {self.text(number, ATOM)}-th {what} for which {inner._condition(condition)}"

    def _condition(self, condition: Expression) -> str:
        match condition:
            case ("all" | "any" as kind, *tests):
                texts = (
                    f"({self._condition(own)})" if own[0] in _LISTS else self._condition(own) for own in tests
                )
                return (" and " if kind == "all" else " or ").join(texts) or f"0 = {int(kind == 'any')}"
            case ("=" | "≠" as kind, ("mod", number, 2), 0 | 1 as rest):
                return f"{self.text(number)} is {'even' if (kind == '=') != rest else 'odd'}"
            case ("is" | "is not" as kind, name, number):
                return f"{self.text(number)} {kind} {name}"
            case ("in" | "not in" as kind, number, *values):
                *most, last = map(name_of, values)
                return f"{self.text(number)} is {kind.removesuffix('in')}{', '.join(most)} or {last}"
            case ("<" | "≤" as kind, int(left), right):
                return f"{self.text(right)} {'>' if kind == '<' else '≥'} {self.text(left)}"
        kind, left, right = condition
        return f"{self.text(left)} {kind} {self.text(right)}"


_CLOSE_BEFORE_SUM = "number", "variable", "+"
_LISTS = "all", "any"


def _moved(test: Expression, shift: int) -> Expression | None:
    """The test that the numbers pass once they are shifted, unless that is longer."""
    moved = simplified(binding(lambda k: applied(test, k - shift), "kjil", test[1][3] + shift))
    return moved if moved.size <= test.size else None


def _closed_up(index: str) -> str:
    """a(n-1) is easier to take in than a(n - 1)."""
    return re.sub(r"^(\w+) ([-+]) (\w+)$", r"\1\2\3", index)


def _negated(term: Term) -> Term:
    if parts_of("/", term) != (term,):
        return Expression("/", _negated(term[1]), term[2])
    return joined("*", -1, term)
