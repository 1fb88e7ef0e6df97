"""Which of the two shipped binary tables a result comes from. It takes all its values from one.

The five-state table is the literature's, so it is used wherever it has the strings. The six-state one steps
in if it has them all where that has not.
"""

from collections.abc import Callable, Iterable, Mapping
from contextlib import suppress
from typing import Any

from algoprob.core.errors import InputError
from algoprob.sequences import Sequence
from algoprob.tables.loading import SHIPPED_TABLES, SIX_STATES
from algoprob.tables.lookup import shipped_lookup
from algoprob.tables.matching import Matched
from algoprob.tables.partition import Blocks

FIVE_STATES = SHIPPED_TABLES[2]
COMPLETE_LENGTH = 11  # to which that table has every string


def with_table_for(data: Matched, *needs: Iterable[Blocks]) -> Matched:
    """The default table stays if it meets any of the `needs`, or if the other does not meet the last."""
    if data.lookup.name != FIVE_STATES or any(_has(data, need) for need in needs):
        return data
    other = data._replace(lookup=shipped_lookup(SIX_STATES))
    return other if _has(other, needs[-1]) else data


def table_for_all(
    sequences: Iterable[object], verb: Callable[..., Any], options: Mapping[str, Any]
) -> str | None:
    """The table to name, so that many sequences get values from one; None if each would pick the same."""
    binary = [own for own in sequences if isinstance(own, Sequence) and len(own.alphabet) == 2]
    asked = {name: value for name, value in options.items() if name != "flips"}
    piece = asked.get("window") or asked.get("block")

    def needs_six(sequence: Sequence) -> bool:
        with suppress(InputError):  # its own row will say so
            return len(sequence) > COMPLETE_LENGTH and verb(sequence, **asked).table == SIX_STATES
        return False

    if piece in range(1, COMPLETE_LENGTH + 1) or not any(map(needs_six, binary)):
        return None
    # Five states leave some strings that are longer than any in the other table.
    fit = piece or max(map(len, binary)) <= max(shipped_lookup(SIX_STATES).sides)
    return SIX_STATES if fit else FIVE_STATES


def _has(data: Matched, groups: Iterable[Blocks]) -> bool:
    lookup = data.lookup
    for group in groups:
        if group.shape not in lookup.counts:
            return False
        costs = lookup.costs(group.shape)
        if not costs.is_complete and (costs[group.codes(data.symbols, lookup.size)] == costs.default).any():
            return False
    return True
