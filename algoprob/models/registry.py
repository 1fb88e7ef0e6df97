"""Models by name, such as `ctw` or `ctw:depth=8`."""

import re
from collections.abc import Callable
from typing import Unpack

from algoprob.core.errors import InputError
from algoprob.core.options import bind, named, options_of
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
    name, *pairs = re.split("[:,]", model.strip())
    given = {key.strip(): text.strip() for key, _, text in (pair.partition("=") for pair in pairs)}
    factory = named("model", name.lower(), MODELS)
    known = dict(options_of(factory, fixed=1))
    searches = known.pop("search", None) is not None
    arguments = bind(f"model {name}", known, given)
    if not all(given.values()):  # an empty list would pass for the default
        raise InputError(f"an option of {model!r} has no value")
    if searches:
        arguments["search"] = Search.of(machine, **searching)
    return factory(alphabet_size, **arguments)


def model_name(model: ModelLike) -> str:
    return model if isinstance(model, str) else getattr(model, "__name__", type(model).__name__)
