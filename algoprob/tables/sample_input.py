"""Reading many padded sequences to score: samples, their files, or a user's own array."""

import codecs
import json
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from itertools import zip_longest
from numbers import Integral
from pathlib import Path
from typing import Any

import msgspec
import numpy as np
from numpy.typing import ArrayLike, NDArray

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_range
from algoprob.families.alphabet import output_alphabet
from algoprob.families.definitions import MachineLike
from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.sequences.alphabets import AlphabetLike
from algoprob.sequences.files import read_bytes
from algoprob.tables.sample_files import SAMPLES_FORMAT
from algoprob.tables.samples import LARGEST_BATCH, Batch


@dataclass(frozen=True)
class Padded:
    outputs: NDArray[np.integer]  # [sequence, position], as far as the longest goes; padding may be anything
    lengths: Counts
    alphabet: tuple[str, ...]
    bits: Floats | None  # as in `Batch`, where they are known
    chances: NDArray[np.floating] | None
    machine: MachineLike | None

    def mask(self, rows: slice) -> NDArray[np.bool_]:
        return np.arange(self.outputs.shape[1]) < self.lengths[rows, np.newaxis]


def is_sample_file(source: object) -> bool:
    """Any .npz file, and JSON Lines that start with a sample. Other JSON Lines are a table."""
    if not isinstance(source, str | Path):
        return False
    if str(source).lower().endswith(".jsonl"):
        with suppress(OSError, ValueError), Path(source).open("rb") as file:
            first = json.loads(next((line for line in file if line.strip()), b""))
            return isinstance(first, dict) and isinstance(first.get("output"), list)
    return str(source).lower().endswith(".npz")


def is_list_of_rows(source: Any) -> bool:
    """Tuples are not rows, since a tuple can be a symbol. Rows of one item each are a column."""
    if not isinstance(source, list | tuple):
        return False
    are_rows = all(isinstance(row, list) or getattr(row, "ndim", 0) == 1 for row in source)
    return are_rows and any(len(row) > 1 for row in source)


def read_padded(
    source: Any,
    lengths: ArrayLike | None,
    mask: ArrayLike | None,
    alphabet: AlphabetLike | None,
    size: int = 0,
) -> Padded:
    """`size` is that of the alphabet if nothing names it. With 0, it goes up to the greatest symbol."""
    if isinstance(source, Batch):
        fields = dict(vars(source))
    elif is_sample_file(source):
        path = Path(source)
        fields = _from_npz(path) if path.suffix.lower() == ".npz" else _from_lines(path, alphabet)
        if size and alphabet is None and fields.get("are_names"):
            raise InputError(f"{path} names its symbols: give --alphabet, in the order of the predictions")
    elif is_list_of_rows(source):
        fields = _from_rows(source)
    else:
        fields = {"outputs": source}
    outputs = as_array("the sequences", fields["outputs"])
    if outputs.ndim != 2 or outputs.dtype.kind not in "biu":
        raise InputError(
            "many sequences are whole numbers with a row for each, padded to one length; "
            f"these are {outputs.dtype}, of the shape {outputs.shape}"
        )
    is_cut = lengths is not None or mask is not None
    if not is_cut:
        lengths, mask = fields.get("lengths"), fields.get("mask")
    sizes = _lengths(outputs.shape, lengths, mask)
    if not sizes.any():
        raise InputError("the sequences are all empty")
    if is_cut and (sizes > fields.get("lengths", sizes)).any():
        raise InputError("the lengths or the mask reach into the samples' padding")
    outputs = outputs[:, : sizes.max()]
    real = np.arange(outputs.shape[1]) < sizes[:, np.newaxis]
    least, greatest = (int(pick(outputs, where=real, initial=0)) for pick in (np.min, np.max))
    alphabet = fields.get("alphabet") if alphabet is None else alphabet
    usual = size or min(max(greatest + 1, 2), MOST_OUTPUT_SYMBOLS)
    symbols = output_alphabet(alphabet, usual if alphabet is None else None)
    if least < 0 or greatest >= len(symbols):
        raise InputError(
            f"the symbol {least or greatest} is outside 0 to {len(symbols) - 1}: "
            "give the alphabet, or lengths or a mask if it is padding"
        )
    bits = _optional(fields, "bits", (len(outputs),))  # a program bounds the loss of any start of its output
    chances = _optional(fields, "chances", np.shape(fields["outputs"]))
    chances = None if chances is None else chances[:, : outputs.shape[1]]
    return Padded(outputs, sizes, symbols, bits, chances, fields.get("machine"))


def as_array(name: str, values: Any) -> NDArray[Any]:
    try:
        array = np.asarray(values)
    except (TypeError, ValueError, RuntimeError) as error:  # the last is for a tensor that needs detaching
        raise InputError(f"{name} must be an array of numbers: {error}") from None
    if array.dtype.kind not in "biuf":
        raise InputError(f"{name} must be an array of numbers, not of {array.dtype}")
    return array


def load_array(path: Path) -> NDArray[Any]:
    """From .npy, which stays on disk, or from .npz with one array."""
    if path.suffix.lower() not in (".npy", ".npz"):
        raise InputError(f"{path}: predictions for many sequences are a .npy file, as numpy.save writes")
    with _reading(path):
        if path.suffix.lower() == ".npy":
            return np.lib.format.open_memmap(path, "r")
        with np.load(path) as file:
            if len(file) != 1:
                raise ValueError(f"it must hold one array, and has {', '.join(file) or 'none'}")
            return np.asarray(*file.values())


def _lengths(shape: tuple[int, ...], lengths: ArrayLike | None, mask: ArrayLike | None) -> Counts:
    count, width = shape
    sizes = np.full(count, width) if lengths is None else as_array("lengths", lengths)
    if sizes.shape != (count,) or sizes.dtype.kind not in "iu" or ((sizes < 0) | (sizes > width)).any():
        raise InputError(
            f"lengths must hold a whole number from 0 to {width:,} for each of the {count:,} rows"
        )
    if mask is None:
        return sizes.astype(np.int64)
    real = as_array("mask", mask)
    if real.shape != shape:
        raise InputError(f"the mask must have the shape of the sequences, {shape}, not {real.shape}")
    masked: Counts = np.count_nonzero(real, axis=1)
    if len(wrong := np.flatnonzero((real != (np.arange(width) < masked[:, np.newaxis])).any(axis=1))):
        raise InputError(
            f"the mask must be true on symbols and false on the padding after them, unlike row {wrong[0]}"
        )
    if lengths is not None and (masked != sizes).any():
        raise InputError("the mask and the lengths disagree")
    return masked


def _optional(fields: Mapping[str, Any], name: str, shape: tuple[int, ...]) -> NDArray[Any] | None:
    if fields.get(name) is None:
        return None
    if (values := as_array(name, fields[name])).shape != shape:
        raise InputError(f"the samples' {name} must have the shape {shape}, not {values.shape}")
    return values


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except Exception as error:  # a damaged zip alone raises half a dozen kinds
        raise InputError(f"cannot read {path}: {getattr(error, 'strerror', None) or error}") from None


def _from_rows(rows: list[Any]) -> dict[str, Any]:
    if not all(isinstance(symbol, int | Integral | np.bool_) for row in rows for symbol in row):
        raise InputError(
            "a list of lists is a batch, whose symbols are places in the alphabet, from 0: "
            'for other sequences, use score_each("compare", …)'
        )
    return {"outputs": np.transpose(list(zip_longest(*rows, fillvalue=0))), "lengths": list(map(len, rows))}


def _from_npz(path: Path) -> dict[str, Any]:
    with _reading(path), np.lib.npyio.NpzFile(path.open("rb"), own_fid=True) as file:
        _require_format(int(file.get("format", SAMPLES_FORMAT)))
        if "outputs" not in file:
            raise ValueError(
                f"the sequences must be named outputs, and it has {', '.join(file) or 'no array'}"
            )
        about = json.loads(str(file["about"])) if "about" in file else {}
        fields = {
            name: file[name] for name in ("outputs", "lengths", "mask", "bits", "chances") if name in file
        }
        return fields | {name: about.get(name) for name in ("alphabet", "machine")}


class _Sample(msgspec.Struct, gc=False):
    output: list[int | str]
    format: int = SAMPLES_FORMAT
    bits: float | None = None
    chances: list[float] | None = None


def _from_lines(path: Path, alphabet: AlphabetLike | None) -> dict[str, Any]:
    text = read_bytes(path).removeprefix(codecs.BOM_UTF8)
    with _reading(path):
        samples = msgspec.json.Decoder(_Sample, strict=False).decode_lines(text)
        _require_format(max(sample.format for sample in samples))
        lengths = np.array([len(sample.output) for sample in samples])
        require_range("count × length", len(samples) * int(lengths.max()), 0, LARGEST_BATCH)
        real, symbols = np.arange(lengths.max()) < lengths[:, np.newaxis], []
        for sample in samples:
            symbols += sample.output
        if are_names := any(isinstance(symbol, str) for symbol in set(symbols)):
            alphabet = output_alphabet(sorted(set(map(str, symbols))) if alphabet is None else alphabet, None)
            places = {name: place for place, name in enumerate(alphabet)}
            if unknown := set(map(str, symbols)) - set(places):
                raise ValueError(f"the symbol {min(unknown)!r} is not in the alphabet")
            symbols = [places[str(symbol)] for symbol in symbols]
        fields: dict[str, Any] = {
            "outputs": np.zeros(real.shape, np.int32),
            "lengths": lengths,
            "alphabet": alphabet,
        }
        fields["outputs"][real], fields["are_names"] = symbols, are_names
        if all(sample.bits is not None for sample in samples):
            fields["bits"] = [sample.bits for sample in samples]
        if all(sample.chances is not None for sample in samples):
            fields["chances"] = np.ones(real.shape, np.float32)
            fields["chances"][real] = [chance for sample in samples for chance in sample.chances or ()]
        return fields


def _require_format(number: int) -> None:
    if number != SAMPLES_FORMAT:
        raise ValueError(f"its format is {number}, and this version of algoprob reads {SAMPLES_FORMAT}")
