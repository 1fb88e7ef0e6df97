"""Functions that sympy lacks, and the value of an expression. Importing this loads sympy."""

import functools
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
import sympy

from algoprob.core.errors import InputError
from algoprob.formulas.notation.known import WELL_KNOWN
from algoprob.formulas.notation.translating import counts_from_one, has_index
from algoprob.formulas.operators import Operator, Reach
from algoprob.formulas.values import LONGEST_LIST, NO_TERMS, PADDED, UNDEFINED, Integers, Values, Window

Symbols = dict[Any, Any]  # their values

FURTHEST_SEARCH = 1 << 20  # past the last prime that a machine's search reaches, the LONGEST_LIST-th
SPARE_DIGITS = 30
REFUSALS = ValueError, TypeError, ZeroDivisionError  # how sympy's functions answer an argument out of range


class NoValue(InputError):
    pass


class Exact(sympy.Function):  # type: ignore[misc]
    """A function that stays as it is written until it has no free symbol. It is then a whole number."""

    compute: Callable[..., int]  # takes whole numbers, a bool for a condition, and a `Closure` for a Lambda

    @classmethod
    def eval(cls, *arguments: Any) -> Any:
        if any(argument.free_symbols for argument in arguments):
            return None
        try:
            return sympy.Integer(whole(cls(*arguments, evaluate=False), {}))
        except NoValue:
            return None

    def _eval_is_commutative(self) -> bool:
        return True

    def _sympystr(self, printer: Any) -> str:
        """Otherwise sympy would go by the name, and print `euler` as its own."""
        return f"{type(self).__name__}({printer.stringify(self.args, ', ')})"

    def _latex(self, printer: Any, exp: str | None = None) -> str:
        name, arguments = type(self).__name__.replace("_", r"\_"), ", ".join(map(printer._print, self.args))
        text = rf"\operatorname{{{name}}}" if len(name) > 1 else name
        text = rf"\left[{arguments}\right]" if name == "iverson" else rf"{text}\left({arguments}\right)"
        return text if exp is None else f"{text}^{{{exp}}}"


def exact(name: str, compute: Callable[..., int]) -> Any:
    return type(name, (Exact,), {"compute": staticmethod(compute)})


class cases(Exact):
    """As Piecewise, which sympy would move out of a sum or a condition, past the symbols that it binds."""


def value_of(expression: Any, at: Symbols) -> Any:
    """What `subs` and `doit` give, but quicker: it seeks no closed form of a sum, and tries only one case."""
    if not expression.args:
        return at.get(expression, expression)
    if isinstance(expression, sympy.Piecewise):
        return value_of(next(own for own, condition in expression.args if value_of(condition, at)), at)
    if isinstance(expression, cases):
        return value_of(expression.args[1 if value_of(expression.args[0], at) else 2], at)
    if isinstance(expression, Exact):
        return sympy.Integer(expression.compute(*(_argument(part, at) for part in expression.args)))
    if isinstance(expression, sympy.floor):
        return _floor(expression.args[0], at)
    if isinstance(expression, sympy.And | sympy.Or):
        return _decided(expression, at)
    if isinstance(expression, sympy.Sum | sympy.Product):
        *inner, (index, low, high) = expression.limits
        body = expression.func(expression.function, *inner) if inner else expression.function
        places = range(whole(low, at), whole(high, at) + 1)
        parts = [value_of(body, at | {index: sympy.Integer(place)}) for place in places]
        return sympy.Add(*parts) if isinstance(expression, sympy.Sum) else sympy.Mul(*parts)
    return expression.func(*[value_of(part, at) for part in expression.args])


def _floor(expression: Any, at: Symbols) -> Any:
    """sympy's own gives up past about a hundred digits."""
    if expression.is_Pow and expression.exp.is_Rational and expression.exp.p == 1:
        return sympy.Integer(sympy.integer_nthroot(whole(expression.base, at), expression.exp.q)[0])
    real = value_of(expression, at)
    if real.is_Rational:
        return sympy.floor(real)
    # A digit for each bit is plenty: even the multiples of √2 that come closest to whole numbers need fewer.
    return sympy.floor(real.evalf(int(real.evalf()).bit_length() + SPARE_DIGITS))


def whole(expression: Any, at: Symbols) -> int:
    try:
        value = value_of(expression, at)
    except REFUSALS:
        value = sympy.nan
    if not value.is_Integer:
        raise NoValue("the formula has no value there")
    return int(value)


def _argument(part: Any, at: Symbols) -> Any:
    if isinstance(part, sympy.Lambda):
        return Closure(part, frozenset((symbol, at[symbol]) for symbol in part.free_symbols))
    if isinstance(part, sympy.Tuple):
        return list(map(int, part))
    return whole(part, at) if isinstance(part, sympy.Expr) else bool(value_of(part, at))


def _decided(connection: Any, at: Symbols) -> Any:
    """A test may have a value only where another has not settled it, and sympy does not keep their order."""
    decisive, is_open = isinstance(connection, sympy.Or), False
    for test in connection.args:
        try:
            if bool(value_of(test, at)) == decisive:
                return sympy.sympify(decisive)
        except REFUSALS:
            is_open = True
    if is_open:
        raise NoValue
    return sympy.sympify(not decisive)


class Closure(NamedTuple):
    """A Lambda with the values of its other symbols. It is a function of a number, and an `Operand` too."""

    function: Any
    outer: frozenset[tuple[Any, Any]] = frozenset()
    stands_alone: bool = True

    def __call__(self, number: int) -> int:
        return _value_at(self, number)

    def at(self, places: Any) -> Values:
        values, flags = Window(NO_TERMS, places).constant(0)
        for index, place in enumerate(places.tolist()):
            try:
                values[index] = self(place + 1)
            except NoValue:
                flags[index] = UNDEFINED
        return values, flags

    def here(self, window: Window) -> Values:
        return self.at(window.n)

    def first(self, count: int) -> Values:
        return self.at(np.arange(count))


@functools.lru_cache(maxsize=LONGEST_LIST)
def _value_at(closure: Closure, number: int) -> int:
    (symbol,), body = closure.function.variables, closure.function.expr
    return whole(body, dict(closure.outer) | {symbol: sympy.Integer(number)})


def _nth(test: Closure, number: int) -> int:
    found = _found(test)
    while len(found) < number + 1:
        found.append(next((k for k in range(found[-1] + 1, FURTHEST_SEARCH) if test(k)), 0) or _give_up())
    return found[number] if number > 0 else _give_up()


@functools.lru_cache(maxsize=64)
def _found(test: Closure) -> list[int]:
    """0, and then the numbers that have been found to pass. `_nth` adds to it."""
    return [0]


def _give_up() -> int:
    raise NoValue


def _divisors(number: int) -> list[int]:
    return list(sympy.divisors(number)) if number > 0 else [_give_up()]


def _multiplicative(factor: Closure, number: int) -> Any:
    return sympy.prod(factor(prime**power) for prime, power in sympy.factorint(number).items())


def _coefficient(series: Closure, power: int) -> int:
    (x,), fraction = series.function.variables, series.function.expr
    top, bottom = (sympy.Poly(own, x).all_coeffs()[::-1] for own in sympy.fraction(fraction))
    found = [*map(int, top), *[0] * power]
    steps = [(lag, int(own)) for lag, own in enumerate(bottom) if lag and own]
    for n in range(power + 1):  # long division; the bottom starts with 1 or -1
        found[n] = int(bottom[0]) * (found[n] - sum(own * found[n - lag] for lag, own in steps if lag <= n))
    return found[power] if power >= 0 else 0


# By the kind of an expression.
FUNCTIONS = {
    "[]": exact("iverson", int),
    "table": exact("entry", lambda values, index: values[index]),
    "coefficient": exact("coefficient", _coefficient),
    "nth": exact("nth", _nth),
    "peak": exact("maximum", lambda f, low, high: max(map(f, range(low, high + 1)))),
    "Σ|": exact("divisor_sum", lambda f, number: sum(map(f, _divisors(number)))),
    "Π|": exact("multiplicative", _multiplicative),
    "greatest": exact("greatest_divisor", lambda f, number: max(filter(f, _divisors(number)), default=0)),
    "least": exact("least_divisor", lambda f, number: min(filter(f, _divisors(number)), default=0)),
}


@functools.cache
def known_function(name: str) -> Any:
    known = WELL_KNOWN[name]
    if known.in_sympy:
        return getattr(sympy, known.in_sympy)
    return exact(name, lambda x: int(known.value(x)) if x >= known.least else _give_up())


def function_of(operator: Operator, terms_before: Callable[[int], Integers]) -> Any:
    """Any operator, by its own meaning. It takes the parts of the operator's expression."""

    def compute(*parts: Any) -> int:
        operands, number = parts[: operator.arity], parts[operator.arity :][: operator.numbered]
        n = parts[-1] - counts_from_one(operator) if has_index(operator) else 0
        from_start = operator.reach in (Reach.SO_FAR, Reach.AHEAD)
        if n < 0 or (from_start and n >= LONGEST_LIST):
            raise NoValue
        places = np.arange(n + 1) if from_start else np.array([n])
        window = Window(NO_TERMS if operator.stands_alone else terms_before(n), places)
        if operator.reach is Reach.HERE:
            operands = tuple(map(window.constant, operands))
        elif operator.reach is Reach.SO_FAR:
            operands = tuple(operand.here(window) for operand in operands)
        values, flags = operator.meaning(window, *number, *operands)
        return int(values[-1]) if flags[-1] <= PADDED else _give_up()

    return exact(operator.name, compute)
