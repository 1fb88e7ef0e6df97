"""The contexts of the next symbol, as hashes, and the longest match.

| Context | Is |
|---|---|
| orders 0 to 4, and 6 | that many symbols |
| word | the letters so far in either case; between words, the last word and the last symbol |
| pair | that, and the word before |
| gap | the third and fourth symbols back, as in records of a fixed width |
| shape | the last symbol, and the first three digits of the six before it: letter, numeral or space |

The match is an earlier place whose past is like the present one. It goes on through a wrong symbol, until a
place with a longer agreement turns up.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Symbols
from algoprob.core.compiling import inline, wide

ORDER_3, ORDER_4, ORDER_6, WORD, PAIR, GAP, SHAPE = range(3, 10)  # after orders 0, 1 and 2
CONTEXTS = 10
REACH = 7  # symbols that the contexts look back; as many zeros are imagined before the input
SHAPE_DIGITS = 3
BYTES = 256

TRUSTED_MATCH = 16  # symbols; no other match is looked for while one is this long
LONGEST_CHECK = 32  # symbols of a candidate that are compared, which keeps the cost linear

CURSOR = np.dtype([(name, "i8") for name in ("word", "last_word", "match", "match_length")])


class Text(NamedTuple):
    width: int  # digits in a symbol
    letters: NDArray[np.uint8]  # each symbol's lower case, or 0 if it is no letter
    cursor: NDArray[np.void]  # one `CURSOR`
    hashes: Counts  # of the contexts


def empty_text(alphabet_size: int) -> Text:
    """Only bytes are known to have letters: those of ASCII, and all the bytes of UTF-8's other characters."""
    letters = np.zeros(alphabet_size, np.uint8)
    if alphabet_size == BYTES:
        letters[:] = [code * (code > 127 or chr(code).isalpha()) for code in bytes(range(BYTES)).lower()]
    return Text((alphabet_size - 1).bit_length(), letters, np.zeros(1, CURSOR), np.zeros(CONTEXTS, np.int64))


@inline
def hashed(start: int, value: int) -> int:
    """No product passes 63 bits, so plain Python gives the same."""
    return ((start ^ start >> 31) % 2**32 + value + 1) * 0x5BD1_E995


@inline
def hash_contexts(text: Text, past: Symbols, now: int) -> None:
    hashes, cursor = text.hashes, text.cursor[0]
    for order in range(1, ORDER_4 + 1):
        hashes[order] = hashed(hashes[order - 1], wide(past[now - order]))
    hashes[ORDER_6] = hashed(hashed(hashes[ORDER_4], wide(past[now - 5])), wide(past[now - 6]))
    hashes[WORD] = cursor["word"] if cursor["word"] else hashed(cursor["last_word"], wide(past[now - 1]))
    hashes[PAIR] = hashed(hashes[WORD], cursor["last_word"] >> 32)
    hashes[GAP] = hashed(hashed(0, wide(past[now - 3])), wide(past[now - 4]))
    shape = 0
    for back in range(2, REACH + 1):
        shape = shape << SHAPE_DIGITS | wide(past[now - back]) >> max(text.width - SHAPE_DIGITS, 0)
    hashes[SHAPE] = hashed(hashes[1], shape)


@inline
def offer_match(text: Text, past: Symbols, now: int, candidate: int) -> None:
    """Follow the candidate if its past agrees with the present one for longer."""
    cursor, length = text.cursor[0], 0
    if cursor["match_length"] < TRUSTED_MATCH:
        while (
            length < min(candidate, LONGEST_CHECK) and past[candidate - length - 1] == past[now - length - 1]
        ):
            length += 1
        if length > cursor["match_length"]:
            cursor["match"], cursor["match_length"] = candidate, length


@inline
def advance(text: Text, past: Symbols, now: int) -> None:
    """Take in the symbol at `now`."""
    cursor, letter = text.cursor[0], wide(text.letters[past[now]])
    if cursor["match"]:
        cursor["match_length"] = cursor["match_length"] + 1 if past[cursor["match"]] == past[now] else 0
        cursor["match"] += 1
    if letter:
        cursor["word"] = hashed(cursor["word"], letter)
    elif cursor["word"]:
        cursor["last_word"], cursor["word"] = cursor["word"], 0
