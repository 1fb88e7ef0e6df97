from collections.abc import Iterable
from fractions import Fraction
from typing import Annotated

import numpy as np
import pytest

import algoprob
from algoprob import InputError
from algoprob.core.options import bind, option, options_of, spelled


def target(
    size,
    depth: int = 1,
    order: int | None = None,
    share: Annotated[float, option("a share", 0, 1)] = 0.5,
    p: Iterable[float] = (),
    rows: tuple[tuple[float, ...], ...] = (),
    models: tuple[str | type, ...] = (),
): ...


def read(name, value):
    return bind("thing", options_of(target, fixed=1), {name: value})[name]


@pytest.mark.parametrize(
    ("name", "given", "value"),
    [
        ("depth", "08", 8),
        ("depth", np.int8(3), 3),
        ("order", "2", 2),
        ("share", "1/4", 0.25),
        ("share", ".5", 0.5),
        ("share", 1, 1.0),
        ("share", Fraction(1, 8), 0.125),
        ("p", "1/4 + 3/4", (0.25, 0.75)),
        ("p", "+1,-1e+1+2", (1.0, -10.0, 2.0)),
        ("p", 0.5, (0.5,)),
        ("p", "", ()),
        ("rows", "0,1;1/2,2", ((0.0, 1.0), (0.5, 2.0))),
        ("rows", np.eye(2), ((1.0, 0.0), (0.0, 1.0))),
        ("models", "ctw:depth=1  bernoulli-class:p=0+1", ("ctw:depth=1", "bernoulli-class:p=0+1")),
    ],
)
def test_each_spelling(name, given, value):
    assert repr(read(name, given)) == repr(read(name, spelled(value))) == repr(value)


@pytest.mark.parametrize(
    ("name", "given", "cause"),
    [
        ("size", 2, "thing has no option 'size'; it has depth, order, share, p, rows, models"),
        ("depth", 1.5, "depth must be a whole number, not 1.5"),
        ("share", "3/2", "share must be a number between 0 and 1, not '3/2'"),
        *(("p", text, "p must be a number") for text in ("1/0", "nan", "1e999", "1+", "a")),
    ],
)
def test_each_fault(name, given, cause):
    with pytest.raises(InputError, match=cause):
        read(name, given)


def test_a_models_option_needs_a_value():
    with pytest.raises(InputError, match="no value"):
        algoprob.make_model("categorical:p=", 2)


@pytest.mark.parametrize(
    ("call", "known"),
    [
        (lambda: algoprob.make_model("ctw:colour=1", 2), "depth"),
        (lambda: algoprob.explore(settings={"colour": 1}), "discount"),
        (lambda: algoprob.experiment("gap", colour=1), "denominator"),
        (lambda: algoprob.complexity("01", method="ctm", colour=1), "window"),
        (lambda: algoprob.load_machine("echo", {"colour": 1}), "max_steps"),
    ],
)
def test_all_name_the_unknown_option_and_the_known_ones(call, known):
    with pytest.raises(InputError, match=f"has no option 'colour'; it has .*{known}"):
        call()
