"""`compare`: the code length, errors and time of several models on the same data."""

import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Unpack

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_range, require_whole
from algoprob.core.predictor import MOST_GENERATED, Predictor, generator
from algoprob.core.workers import Watcher
from algoprob.families.definitions import MachineLike
from algoprob.families.search import Search, SearchOptions
from algoprob.models.forecasts import fresh_model
from algoprob.models.registry import ModelLike, model_name
from algoprob.models.regret import regret, source_weight
from algoprob.models.scores import Comparison, History, Score
from algoprob.models.traces import Trace, given_trace, trace
from algoprob.sequences import Sequence, SequenceLike, read_sequence
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet
from algoprob.sequences.probabilities import ProbabilitiesLike, read_probabilities
from algoprob.sequences.tokens import counted

Models = ModelLike | Iterable[ModelLike] | Mapping[str, ModelLike]
Traces = dict[str, list[Trace]]  # one for each run

DEFAULT_MODELS = "universal,ctw,ppm,kt,uniform"
MOST_RUNS = 10_000
MARKS = 100  # of a history, at even steps; as many again lie at even ratios
BOUNDS_NOTE = (
    "The bounds are on expectations, so one run may pass them. "
    "They apply only to a mixture that holds the source, with the weight w."
)


def compare(
    sequence: SequenceLike | None = None,
    models: Models = DEFAULT_MODELS,
    *,
    probabilities: Mapping[str, ProbabilitiesLike] | ProbabilitiesLike | None = None,
    source: ModelLike | None = None,
    length: int | None = None,
    seed: int | None = None,
    runs: int = 1,
    history: bool = False,
    alphabet: AlphabetLike | None = None,
    machine: MachineLike = "default",
    **searching: Unpack[SearchOptions],
) -> Comparison:
    """Score `models` on a sequence, or on `runs` sequences of `length` (1000) that `source` draws.

    `probabilities` are those of your own models, as files or arrays. `history` adds curves over time.
    """
    named = named_models(models)
    search = Search.of(machine, **searching)
    watcher, search = search.workers.watcher, search.watched_by(None)
    if (sequence is None) == (source is None):
        raise InputError("give a sequence, or a source to draw it from, but not both")
    if source is not None:
        if probabilities is not None:
            raise InputError("probabilities belong to one sequence: give that in place of a source")
        length, seed = 1000 if length is None else length, seed or 0
        return _on_source(named, source, alphabet, length, seed, runs, history, search, watcher)
    if (length, seed, runs) != (None, None, 1):
        raise InputError("length, seed and runs need a source to draw from")

    assert sequence is not None
    data = read_sequence(sequence, alphabet=alphabet)
    if not len(data):
        raise InputError("the sequence is empty")
    given = _given(probabilities, data, named)
    if not named and not given:
        raise InputError("name at least one model")
    marks = _marks(len(data), history)
    # All are made first, so that a mistyped name is refused before any long work.
    fresh = {name: fresh_model(model, len(data.alphabet), search) for name, model in named.items()}
    traces = {
        name: [trace(fresh.pop(name), data.symbols, marks, None, _part(watcher, number, len(named)))]
        for number, name in enumerate(named)
    }
    traces |= {name: [given_trace(values, data.symbols, marks)] for name, (values, _) in given.items()}
    scores = {name: _score(own, len(data)) for name, own in traces.items()}
    scores |= {name: replace(scores[name], reading=remark) for name, (_, remark) in given.items()}
    curves = _history(marks, traces, None) if history else None
    return Comparison(scores, len(data), 1, None, None, "", curves, data.alphabet, data.reading)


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


def _on_source(
    named: dict[str, ModelLike],
    source: ModelLike,
    alphabet: AlphabetLike | None,
    length: int,
    seed: int,
    runs: int,
    history: bool,
    search: Search,
    watcher: Watcher | None,
) -> Comparison:
    if not named:
        raise InputError("name at least one model")
    require_whole("length", length, 1, MOST_GENERATED)
    require_whole("runs", runs, 1, MOST_RUNS)
    require_range("length × runs", length * runs, 1, MOST_GENERATED)
    symbols = read_alphabet(range(_usual_size(source)) if alphabet is None else alphabet)
    marks, rng = _marks(length, history), generator(seed)

    def fresh(model: ModelLike) -> Predictor:
        return fresh_model(model, len(symbols), search)

    weights = {name: source_weight(fresh(model), fresh(source)) for name, model in named.items()}
    traces: Traces = {name: [] for name in named}
    informed = []
    for run in range(runs):
        drawn = fresh(source).generate(length, rng)
        informed.append(trace(fresh(source), drawn, marks, None, None))
        for number, (name, model) in enumerate(named.items(), run * len(named)):
            part = _part(watcher, number, runs * len(named))
            traces[name].append(trace(fresh(model), drawn, marks, fresh(source), part))
    return Comparison(
        {
            name: replace(_score(own, length), regret=regret(own, informed, weights[name]))
            for name, own in traces.items()
        },
        length,
        runs,
        model_name(source),
        _score(informed, length),
        BOUNDS_NOTE,
        _history(marks, traces, informed) if history else None,
        symbols,
        f"{counted(runs, 'run')} of {counted(length, 'symbol')} from {model_name(source)}, seed {seed}",
    )


def _usual_size(source: ModelLike) -> int:
    if isinstance(source, Predictor):
        return source.alphabet_size
    is_categorical = isinstance(source, str) and source.strip().lower().startswith("categorical")
    return max(str(source).count("+") + 1, 2) if is_categorical else 2


def _given(
    probabilities: Mapping[str, ProbabilitiesLike] | ProbabilitiesLike | None,
    data: Sequence,
    taken: Iterable[str],
) -> dict[str, tuple[Floats, str]]:
    if probabilities is None:
        return {}
    if not isinstance(probabilities, Mapping):
        name = Path(probabilities).name if isinstance(probabilities, str | Path) else "given"
        probabilities = {name: probabilities}
    if twice := set(probabilities).intersection(taken):
        raise InputError(f"the probabilities named {min(twice)!r} need a name that no model has")
    return {name: read_probabilities(values, data) for name, values in probabilities.items()}


def _marks(length: int, history: bool) -> Counts:
    count = MARKS if history else 2
    marks = np.append(np.linspace(0, length, count), np.geomspace(1, length, count) if history else [])
    return np.unique(marks.round().astype(np.int64))


def _part(watcher: Watcher | None, number: int, parts: int) -> Watcher | None:
    return None if watcher is None else lambda done, total: watcher(number * total + done, parts * total)


def _score(runs: list[Trace], length: int) -> Score:
    bits, errors, seconds = (
        _mean([run.bits[-1].item() for run in runs]),
        _mean([run.errors for run in runs]),
        _mean([run.seconds for run in runs]),
    )
    return Score(bits, None if bits is None else bits / length, errors, seconds)


def _mean(values: list[float | None]) -> float | None:
    known = [value for value in values if value is not None and math.isfinite(value)]
    if len(known) < len(values):
        return None
    return known[0] if len(known) == 1 else sum(known) / len(known)  # one run's errors stay whole


def _history(marks: Counts, traces: Traces, informed: list[Trace] | None) -> History:
    bits = np.array([[run.bits for run in runs] for runs in traces.values()])
    with np.errstate(invalid="ignore"):  # where every model is ruled out, none has a share
        shares = np.nan_to_num(np.exp2(-bits - np.logaddexp2.reduce(-bits, axis=0)))
    members = {
        name: {member: np.mean([run.members[member] for run in runs], axis=0) for member in runs[0].members}
        for name, runs in traces.items()
        if runs[0].members
    }
    return History(
        marks,
        dict(zip(traces, bits.mean(axis=1), strict=True)),
        dict(zip(traces, shares.mean(axis=1), strict=True)),
        members,
        None if informed is None else np.mean([run.bits for run in informed], axis=0),
    )
