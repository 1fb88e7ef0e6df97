"""Models by name, such as `ctw` or `ctw:depth=8`."""

import re
from collections.abc import Callable, Collection, Iterable, Mapping
from typing import Any, Final, Literal, Unpack

from algoprob.core.errors import InputError
from algoprob.core.number_predictor import NumberPredictor
from algoprob.core.options import bind, named, options_of
from algoprob.core.predictor import ENDLESS, Predictor
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import Machine
from algoprob.families.search import Search, SearchOptions
from algoprob.models.automata import Automata
from algoprob.models.categorical import Categorical, bernoulli
from algoprob.models.classes import bernoulli_class, bernoulli_dense, markov_mixture
from algoprob.models.counting import KT, LZ78, Laplace, Markov
from algoprob.models.ctw import CTW
from algoprob.models.ctw_bytes import ByteCTW
from algoprob.models.finite_state import random_finite_state
from algoprob.models.mixing.model import ContextMixer
from algoprob.models.numbers.series import Series
from algoprob.models.numbers.statistics import NumberStatistics
from algoprob.models.numbers.universal import solomonoff_numbers, universal_numbers
from algoprob.models.ppm import PPM
from algoprob.models.ptw import PTW
from algoprob.models.solomonoff import solomonoff
from algoprob.models.uniform import LiteralNumbers, Uniform
from algoprob.models.universal import speed, universal

# A name with options, a fresh predictor, or something that makes one from an alphabet size.
ModelLike = str | Predictor | Callable[[int], Predictor] | type[NumberPredictor]
Models = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]

ALL_NUMBERS: Final = "numbers"  # in place of an alphabet size
AlphabetSize = int | Literal["numbers"]

MODELS: dict[str, Callable[..., Predictor]] = {
    "universal": universal,
    "solomonoff": solomonoff,
    "speed": speed,
    "ctw": CTW,
    "ctw-bytes": ByteCTW,
    "ppm": PPM,
    "context-mixing": ContextMixer,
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
NUMBER_MODELS: dict[str, Callable[..., Predictor]] = {
    "universal": universal_numbers,
    "solomonoff": solomonoff_numbers,
    "series": Series,
    "statistics": NumberStatistics,
    "literal": LiteralNumbers,
}


def make_model(
    model: ModelLike,
    alphabet_size: AlphabetSize,
    *,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Predictor:
    """A predictor for the symbols 0 to `alphabet_size` - 1, or for all whole numbers.

    Parameters
    ----------
    model
        A name with options, such as `ctw:depth=8`; a `Predictor`; or a class or function that makes one.
    alphabet_size
        How many symbols there are, or `"numbers"`.
    machine, **searching
        What models that search use: a `search`, or the keywords of `Search.of`.

    Examples
    --------
    >>> make_model("markov:order=1", 2).reviewed([0, 1, 0, 1]).predictor.extend(2)
    [0, 1]
    >>> make_model("literal", "numbers").code_length([0, 1])
    5.0
    """
    sizes = () if alphabet_size == ALL_NUMBERS else (alphabet_size,)
    if not isinstance(model, str):
        return _own_model(model, alphabet_size)
    name, given = _parsed(model)
    if name not in (MODELS if sizes else NUMBER_MODELS):
        raise InputError(f"the model {name} predicts {_kind(name in NUMBER_MODELS)}, not {_kind(not sizes)}")
    factory = (MODELS if sizes else NUMBER_MODELS)[name]
    known = dict(options_of(factory, fixed=len(sizes)))
    searches = known.pop("search", None) is not None
    arguments = bind(f"model {name}", known, given)
    if not all(given.values()):  # an empty list would pass for the default
        raise InputError(f"an option of {model!r} has no value")
    if searches:
        arguments["search"] = Search.of(machine, **searching)
        if not sizes and not knows_numbers(model, arguments["search"].machine):
            raise InputError(f"the model {name} predicts whole numbers only on the machine recurrence")
    return factory(*sizes, **arguments)


def knows_symbols(model: ModelLike) -> bool:
    if isinstance(model, str):
        return _parsed(model)[0] in MODELS
    return not _is_for_numbers(model)


def knows_numbers(model: ModelLike, machine: Machine) -> bool:
    if not isinstance(model, str):
        return _is_for_numbers(model)
    name = _parsed(model)[0]
    # `solomonoff` is the prior of the machine alone, and most machines print only symbols.
    return machine.for_numbers() is not None if name == "solomonoff" else name in NUMBER_MODELS


def number_options(model: ModelLike) -> Collection[str]:
    """The options that a named model has for numbers."""
    factory = NUMBER_MODELS.get(_parsed(model)[0]) if isinstance(model, str) else None
    return () if factory is None else options_of(factory)


def _parsed(model: str) -> tuple[str, dict[str, str]]:
    """A model's name, which must be known, and its options."""
    name, *pairs = re.split("[:,]", model.strip())
    named("model", name.lower(), MODELS | NUMBER_MODELS)
    return name.lower(), {
        key.strip(): text.strip() for key, _, text in (pair.partition("=") for pair in pairs)
    }


def _is_for_numbers(model: object) -> bool:
    """Of an instance or a class. A function is given an alphabet size, and so is for symbols."""
    return getattr(model, "alphabet_size", None) == ENDLESS


def _own_model(model: Any, alphabet_size: AlphabetSize) -> Predictor:
    over_numbers = alphabet_size == ALL_NUMBERS
    if _is_for_numbers(model) != over_numbers:
        kinds = f"{_kind(not over_numbers)}, not {_kind(over_numbers)}"
        raise InputError(f"the model {model_name(model)} predicts {kinds}")
    if callable(model) and not isinstance(model, Predictor):
        model = model() if over_numbers else model(alphabet_size)
    if not isinstance(model, Predictor):
        raise InputError(f"a model is a name, a Predictor or a function that makes one; got {model!r}")
    if not over_numbers and model.alphabet_size != alphabet_size:
        size = "whole numbers" if model.over_numbers else f"{model.alphabet_size} symbols"
        raise InputError(f"the model is for {size}, but the alphabet has {alphabet_size}")
    return model


def _kind(over_numbers: bool) -> str:
    return "whole numbers" if over_numbers else "symbols"


def model_name(model: ModelLike) -> str:
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)


def named_models(models: Models) -> dict[str, ModelLike]:
    """In a text, a piece with `=` and no `:` is one more option of the model before it."""
    if isinstance(models, Mapping):
        return {str(name): model for name, model in models.items()}
    if isinstance(models, str):
        texts: list[str] = []
        for piece in filter(None, map(str.strip, models.split(","))):
            continues = texts and "=" in piece and ":" not in piece
            texts.append(f"{texts.pop()},{piece}" if continues else piece)
        models = texts
    named: dict[str, ModelLike] = {}
    for number, model in enumerate(models if isinstance(models, Iterable) else [models], 1):
        name = model_name(model)
        named[f"{name} ({number})" if name in named and not isinstance(model, str) else name] = model
    return named
