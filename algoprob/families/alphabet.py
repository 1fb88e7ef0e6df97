"""The symbols that a machine prints, where no sequence settles them."""

from algoprob.core.errors import InputError, require_whole
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.sequences.alphabets import AlphabetLike, read_alphabet


def output_alphabet(alphabet: AlphabetLike | None, size: int | None) -> tuple[str, ...]:
    """Those named, or the numbers below `size`, or 0 and 1."""
    if alphabet is None:
        require_whole("the alphabet size", 2 if size is None else size, 2, MOST_OUTPUT_SYMBOLS)
        return tuple(map(str, range(size or 2)))
    symbols = read_alphabet(alphabet)
    if size not in (None, len(symbols)):
        raise InputError(f"the alphabet has {len(symbols)} symbols, but its size is given as {size}")
    return symbols
