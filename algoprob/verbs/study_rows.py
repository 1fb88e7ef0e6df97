"""The verbs that score many sequences, and the row of plain values that each gives for one."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from algoprob.sequences.numerals import name_of

if TYPE_CHECKING:
    from algoprob.verbs.compare import Comparison
    from algoprob.verbs.complexity_result import Complexity
    from algoprob.verbs.decide import Decisions
    from algoprob.verbs.deficiency import Deficiency
    from algoprob.verbs.predict_result import Prediction
    from algoprob.verbs.surprise import Surprise

Row = dict[str, Any]

MOST_SYMBOL_COLUMNS = 32  # with a larger alphabet, only the likeliest symbol's chance gets a column

# A figure's short name, and the field of `Complexity` that holds its bounds.
FIGURE_FIELDS = {
    "km": "km_bounds",
    "prior": "prior_bits",
    "kt": "kt_bounds",
    "k": "k_bounds",
    "halting_prior": "halting_prior_bits",
    "speed_prior": "speed_prior_bits",
    "speed_kt": "speed_kt_bits",
}
BDM_FIELDS = "length bits kind block step partition missing_blocks dropped_symbols table flips table_error"
CTM_FIELDS = (
    "length bits kind in_table probability_random mean_local_bits missing_windows table local_bits "
    "suggested_window table_error"
)


def _fields(names: str, result: object) -> Row:
    return {name: getattr(result, name) for name in names.split()}


def _complexity(result: Complexity) -> Row:
    """The same columns for every machine, since the rows of one run may come from two."""
    row: Row = {}
    for short, name in FIGURE_FIELDS.items():
        low, high = getattr(result, name) if name in result.kinds else (None, None)
        row |= {f"{short}_bits_low": low, f"{short}_bits_high": high, f"{short}_kind": result.kinds.get(name)}
    witness = result.witnesses.get("km")
    budgets = (
        " ".join([f"{member}:", *(f"{key}={value}" for key, value in own.items())])
        for member, own in result.budgets.items()
    )
    return row | {
        "normalised_prior_bits_estimate": result.normalised_prior_bits,
        "km_witness": witness.text if witness else "",
        "alphabet_size": len(result.alphabet),
        "machine": result.machine,
        "budgets": "; ".join(budgets),
        **_fields("prior_estimate_bits prior_estimate_error", result),
    }


def _prediction(result: Prediction) -> Row:
    chances, program = result.probabilities, result.explanation
    row: Row = {"bits": result.bits, "bits_per_symbol": result.bits and result.bits / result.length}
    if result.alphabet:
        likeliest = max(chances, key=chances.__getitem__)
        row |= {"next": likeliest, "probability": chances[likeliest]}
        if len(chances) <= MOST_SYMBOL_COLUMNS:
            row |= {f"p_{symbol}": chance for symbol, chance in chances.items()}
    else:
        low, high = result.intervals[0] if result.intervals else (None, None)
        row |= {"next": next(iter(result.continuation), None), "next_low": low, "next_high": high}
    if result.decision:
        row["action"] = result.decision.action
    return row | {
        "continuation": (" " if result.separator else "").join(map(name_of, result.continuation)),
        "leading_member": max(result.posterior, key=result.posterior.__getitem__, default=None),
        "explanation": program and program.text,
        "explanation_bits": program and program.bits,
        "shorter_than_data": result.shorter_than_data,
        "kind": result.figures["bits"].kind,
        "model": result.model,
    }


def _comparison(result: Comparison) -> Row:
    row: Row = {}
    for name, score in result.models.items():
        row |= {
            f"{name}_{key}": value for key, value in _fields("bits bits_per_symbol errors", score).items()
        }
    bits = {name: score.bits for name, score in result.models.items() if score.bits is not None}
    kind = next(iter(result.figures.values())).kind
    return row | {"best_model": min(bits, key=bits.__getitem__, default=None), "kind": kind}


def _decisions(result: Decisions) -> Row:
    row = _fields("counted loss hit_rate chance_rate best_fixed_action best_fixed_loss", result)
    return row | {"next": result.next.action, "kind": result.figures["loss"].kind, "model": result.model}


def _surprise(result: Surprise) -> Row:
    top = next(iter(result.top), None)
    return _fields("bits bits_per_symbol", result) | {
        "top_position": top,
        "top_surprise": None if top is None else float(result.surprise[top]),
        "change_count": None if result.changes is None else len(result.changes),
        "first_change": next(iter(result.changes or ()), None),
        "kind": result.figures["bits"].kind,
        "model": result.model,
    }


def _deficiency(result: Deficiency) -> Row:
    return _fields("bits max_bits max_position p_value kind source model note", result)


class Verb(NamedTuple):
    path: str  # imported on first use, so that the table methods never load numba
    row: Callable[[Any], Row]
    searches: bool = True
    keeps_time: bool = False  # whether it takes numbers with gaps among them
    first_position: int | None = None  # if its own rows are the symbols
    for_row: Mapping[str, Any] = {}  # options that leave out what its one row does not show


VERBS = {
    "predict": Verb("algoprob.verbs.predict:predict", _prediction, keeps_time=True),
    "compare": Verb("algoprob.verbs.compare:compare", _comparison, keeps_time=True),
    "decide": Verb("algoprob.verbs.decide:decide", _decisions, first_position=1),
    "surprise": Verb(
        "algoprob.verbs.surprise:surprise",
        _surprise,
        keeps_time=True,
        first_position=0,
        for_row={"entropy": False},
    ),
    "deficiency": Verb("algoprob.verbs.deficiency:deficiency", _deficiency, keeps_time=True),
    "complexity": Verb("algoprob.verbs.complexity:complexity", _complexity),
    "bdm": Verb("algoprob.verbs.bdm:bdm", partial(_fields, BDM_FIELDS), searches=False),
    "ctm": Verb("algoprob.verbs.ctm:ctm", partial(_fields, CTM_FIELDS), searches=False),
}
