"""Sequences and tables as people type and save them.

`files` gives a file's content. Its layout gives tokens (`text`, `table`, `records`, `objects`), and the
tokens get their places in an alphabet (`alphabets`, `numerals`).
"""

from algoprob.sequences.files import read_text, read_toml
from algoprob.sequences.many import read_lines
from algoprob.sequences.reader import SequenceLike, read_sequence
from algoprob.sequences.sequence import Sequence

__all__ = ["Sequence", "SequenceLike", "read_lines", "read_sequence", "read_text", "read_toml"]
