"""Which of the two shipped binary tables a result comes from. It takes all its values from one.

The five-state table is the literature's, so it is used wherever it has the strings. The six-state one steps
in if it has them all where that has not.
"""

from collections.abc import Iterable, Mapping
from contextlib import suppress
from typing import Any

from algoprob.core.errors import InputError, require_whole
from algoprob.sequences import Sequence
from algoprob.tables.loading import SHIPPED_TABLES, SIX_STATES
from algoprob.tables.lookup import shipped_lookup
from algoprob.tables.matching import Matched, matched
from algoprob.tables.partition import Blocks, Layout, windows

FIVE_STATES = SHIPPED_TABLES[2]
COMPLETE_LENGTH = 11  # to which that table has every string


def _meeting(data: Matched, *needs: Iterable[Blocks]) -> Matched:
    """The default table stays if it meets any of the `needs`, or if the other does not meet the last."""
    if data.lookup.name != FIVE_STATES or any(_has(data, need) for need in needs):
        return data
    other = data._replace(lookup=shipped_lookup(SIX_STATES))
    return other if _has(other, needs[-1]) else data


def with_table_for_windows(data: Matched, window: int | None) -> Matched:
    """`ctm` needs the whole string, or else every window."""
    longest = max(data.shape)
    return _meeting(data, [windows(data.shape, longest)], [windows(data.shape, window or longest)])


def with_table_for_blocks(data: Matched, layout: Layout) -> Matched:
    """A usual block that the table lacks has its own cost, so `bdm` needs the other only for longer ones."""
    return _meeting(data, layout.cut(data.shape)) if layout.block > data.lookup.default_block else data


def table_for_all(sequences: Iterable[object], options: Mapping[str, Any]) -> str | None:
    """The table to name, so that many sequences get values from one; None if each can pick its own.

    They have one alphabet. The `options` are those of `bdm` if they name a block, and else those of `ctm`.
    """
    piece = options.get("window") or options.get("block")
    if piece in range(1, COMPLETE_LENGTH + 1):
        return None
    binary = [own for own in sequences if isinstance(own, Sequence) and len(own.alphabet) == 2]
    picked = None
    for sequence in binary:
        if len(sequence) > COMPLETE_LENGTH and picked != SIX_STATES:
            with suppress(InputError):  # its own row will say so
                picked = _picked(sequence, options).lookup.name
    if picked != SIX_STATES:
        return picked if picked == FIVE_STATES else None  # once that is named, no sequence is tried again
    # Five states leave some strings that are longer than any in the other table.
    fit = piece or max(map(len, binary)) <= max(shipped_lookup(SIX_STATES).sides)
    return SIX_STATES if fit else FIVE_STATES


def _picked(sequence: Sequence, options: Mapping[str, Any]) -> Matched:
    """The sequence with the table that it would get alone."""
    get = options.get
    data = matched(sequence, get("alphabet"), None, get("grid"))
    if (block := get("block")) is not None:
        layout = Layout.of(
            block, get("step"), get("overlap"), get("partition", "recursive"), get("min_length")
        )
        return with_table_for_blocks(data, layout)
    if (window := get("window")) is not None:
        require_whole("window", window, 1, len(sequence))
    return with_table_for_windows(data, window)


def _has(data: Matched, groups: Iterable[Blocks]) -> bool:
    lookup = data.lookup
    for group in groups:
        if group.shape not in lookup.counts:
            return False
        costs = lookup.costs(group.shape)
        if not costs.is_complete and (costs[group.codes(data.symbols, lookup.size)] == costs.default).any():
            return False
    return True
