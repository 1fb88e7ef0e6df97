"""Writing a program down: from a rule to its text, bits and listing, and from its text to its bits."""

from collections.abc import Mapping, Sequence

from algoprob.core.codes import gamma
from algoprob.core.errors import InputError
from algoprob.core.program import Program
from algoprob.formulas.grammar import START, Grammar, contexts_of
from algoprob.formulas.notation.programs import MOST_EXCEPTIONS, FormulaProgram, Statement
from algoprob.formulas.operators import CALL, LITERAL
from algoprob.formulas.rules import Rule, literal_code
from algoprob.formulas.values import Integers
from algoprob.formulas.words import head_in
from algoprob.sequences.numerals import name_of, number_of

PADDING_CODES = {"bare": "0", "padded": "1"}


def program_of(
    rule: Rule,
    terms: Integers,
    modulus: int | None,
    alphabet: Sequence[str] = (),
    typos: Mapping[int, int] | None = None,
) -> Program:
    """The whole program for `terms`, which `rule` must fit. Its listing ends with the input's `typos`."""
    literals = rule.literals(terms, modulus)
    padding = "padded" if rule.padded else "bare"
    names, codewords = zip(
        *rule.grammar.words_of(rule.formula),
        (padding, PADDING_CODES[padding]),
        (f"skip:{rule.skip}", gamma(rule.skip + 1)),
        *((f"term:{name_of(term)}", literal_code(term, modulus)) for term in literals.values()),
        strict=True,
    )
    opening = tuple(terms[:MOST_EXCEPTIONS].tolist())
    statement = Statement(rule.formula, rule.padded, literals, opening, modulus, tuple(alphabet))
    lines = statement.listing({n: (term, terms[n]) for n, term in (typos or {}).items()})
    if rule.formula != LITERAL and len(terms) >= rule.skip and (why := rule.obstacle(terms, len(terms))):
        lines.append(why)
    code = "".join(codewords)
    program = FormulaProgram(
        " ".join(names), code, len(code), len(code), tuple(lines), rule.grammar.machine_name
    )
    program.statement = statement
    return program


def assembled(grammar: Grammar, names: Sequence[str], modulus: int | None) -> str:
    """The bits of a program that is written as `program_of` writes it. It may break off anywhere."""
    codewords: list[str] = []
    lacking, after_formula = (
        [START],
        0,
    )  # the contexts of operands still to come, and items read since their end
    for place, name in enumerate(names, 1):
        if lacking:
            head, context = head_in(name), lacking.pop()
            word = grammar.code_of(head, context) if head else None
            expected = "an operator or a number" + (", or a subprogram's name" if grammar.library else "")
            if head and head[0] != CALL:
                expected = f"one of its own operators: {' '.join(grammar.codewords)}"
                lacking += reversed(contexts_of(head[0]))
        else:
            word, expected = _after_formula(after_formula, name, modulus)
            after_formula += 1
        if word is None:
            raise InputError(f"item {place} of the program is {name!r}, where the machine takes {expected}")
        codewords.append(word)
    return "".join(codewords)


def _after_formula(place: int, name: str, modulus: int | None) -> tuple[str | None, str]:
    """The code of an item, or None if it may not stand so many items past the formula; and what may."""
    key, number = _split(name)
    if place == 0:
        return PADDING_CODES.get(name.lower()), "bare or padded"
    if place == 1:
        if key == "skip" and number is not None and number >= 0:
            return gamma(number + 1), "skip:COUNT"
        return None, "skip:COUNT"
    if key == "term" and number is not None and (not modulus or 0 <= number < modulus):
        return literal_code(number, modulus), "term:VALUE"
    return None, "term:VALUE"


def _split(name: str) -> tuple[str, int | None]:
    """`term:2` as its key and its number."""
    key, _, argument = name.lower().partition(":")
    return key, int(number_of(argument) or 0) if argument.removeprefix("-").isdecimal() else None
