"""Models by name, such as `ctw` or `ctw:depth=8`."""

import inspect
import re
from collections.abc import Callable
from fractions import Fraction
from typing import Any, Unpack, get_args

from algoprob.core.errors import InputError
from algoprob.core.predictor import Predictor
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.automata import Automata
from algoprob.models.categorical import Categorical, bernoulli
from algoprob.models.classes import bernoulli_class, bernoulli_dense, markov_mixture
from algoprob.models.counting import KT, LZ78, Laplace, Markov
from algoprob.models.ctw import CTW
from algoprob.models.ctw_bytes import ByteCTW
from algoprob.models.finite_state import random_finite_state
from algoprob.models.ppm import PPM
from algoprob.models.ptw import PTW
from algoprob.models.uniform import Uniform
from algoprob.models.universal import solomonoff, speed, universal

# A name with options, a fresh predictor, or something that makes one from an alphabet size.
ModelLike = str | Predictor | Callable[[int], Predictor]

MODELS: dict[str, Callable[..., Predictor]] = {
    "universal": universal,
    "solomonoff": solomonoff,
    "speed": speed,
    "ctw": CTW,
    "ctw-bytes": ByteCTW,
    "ppm": PPM,
    "ptw": PTW,
    "finite-state-mixture": Automata,
    "lz78": LZ78,
    "markov": Markov,
    "markov-mixture": markov_mixture,
    "laplace": Laplace,
    "kt": KT,
    "bernoulli-class": bernoulli_class,
    "bernoulli-dense": bernoulli_dense,
    "bernoulli": bernoulli,
    "categorical": Categorical,
    "finite-state": random_finite_state,
    "uniform": Uniform,
}


def make_model(
    model: ModelLike,
    alphabet_size: int,
    *,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Predictor:
    """A predictor for the symbols 0 to `alphabet_size` - 1."""
    if not isinstance(model, str):
        made = model(alphabet_size) if callable(model) and not isinstance(model, Predictor) else model
        if not isinstance(made, Predictor):
            raise InputError(f"a model is a name, a Predictor or a function that makes one; got {made!r}")
        if made.alphabet_size != alphabet_size:
            raise InputError(
                f"the model is for {made.alphabet_size} symbols, but the alphabet has {alphabet_size}"
            )
        return made
    name, *options = re.split("[:,]", model.strip())
    factory = MODELS.get(name.lower())
    if factory is None:
        raise InputError(f"no model is called {name!r}; there are {', '.join(MODELS)}")
    parameters = dict(list(inspect.signature(factory).parameters.items())[1:])
    arguments: dict[str, Any] = (
        {"search": Search.of(machine, **searching)} if parameters.pop("search", None) else {}
    )
    for option in options:
        key, _, text = (piece.strip() for piece in option.partition("="))
        if key not in parameters:
            raise InputError(f"model {name} has no option {key!r}; it has {', '.join(parameters) or 'none'}")
        default = parameters[key].default
        if default is None:  # it depends on the alphabet, so the annotation gives the type
            default = get_args(parameters[key].annotation)[0]()
        arguments[key] = _parsed(key, text, default)
    return factory(alphabet_size, **arguments)


def model_name(model: ModelLike) -> str:
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)


def _parsed(key: str, text: str, default: object) -> object:
    """An option has the type of its default. A list is numbers joined by +."""
    try:
        if isinstance(default, tuple):
            return tuple(float(Fraction(piece)) for piece in text.split("+"))
        return (
            text
            if isinstance(default, str)
            else int(text)
            if isinstance(default, int)
            else float(Fraction(text))
        )
    except (ValueError, ZeroDivisionError, OverflowError):
        kind = {int: "a whole number", tuple: "numbers joined by +"}.get(type(default), "a number")
        raise InputError(f"option {key} must be {kind}, not {text!r}") from None
