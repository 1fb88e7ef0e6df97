"""Writing samples batch by batch, so that memory does not grow with their number."""

import os
import tempfile
import zipfile
from collections.abc import Iterable, Mapping
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np
from numpy.lib import format as npy

from algoprob.families.programs import STATUSES
from algoprob.tables.samples import Batch

SAMPLES_FORMAT = 1
SPOOLED = {
    "lengths": np.int32,
    "bits": np.float64,
    "status": np.uint8,
    "code": np.uint8,
    "offsets": np.int64,
    "chances": np.float32,  # only a source has them
}
BYTES_A_ROW = 21  # in the spooled arrays, without the code
COPIED_BYTES = 1 << 21  # at a time; a choice, not tuned


def write_npz(
    file: IO[bytes], batches: Iterable[Batch], shape: tuple[int, int], about: Mapping[str, Any], folder: Path
) -> None:
    """A zip takes one member at a time, so all but `outputs` wait in nameless files in `folder`."""
    with zipfile.ZipFile(file, "w") as archive, ExitStack() as stack:
        spools = {name: stack.enter_context(tempfile.TemporaryFile(dir=folder)) for name in SPOOLED}
        spools["offsets"].write(np.zeros(1, np.int64).data)
        with _member(archive, "outputs", np.uint8, shape) as outputs:
            for batch in batches:
                outputs.write(batch.outputs.data)
                _release(file)
                arrays = vars(batch) | {"offsets": batch.offsets[1:] + spools["code"].tell()}
                for name, spool in spools.items():
                    if arrays[name] is not None:
                        spool.write(arrays[name].data)
        for name, spool in spools.items():
            size = spool.tell() // np.dtype(SPOOLED[name]).itemsize
            if name == "chances" and not size:
                continue
            with (
                spool,
                _member(archive, name, SPOOLED[name], shape if name == "chances" else (size,)) as member,
            ):
                spool.seek(0)
                while piece := spool.read(COPIED_BYTES):
                    member.write(piece)
                    _release(file)
        notes = {
            "format": SAMPLES_FORMAT,
            "status_names": STATUSES,
            "about": msgspec.json.encode(about).decode(),
        }
        for name, value in notes.items():
            with archive.open(f"{name}.npy", "w") as member:
                np.save(member, np.array(value), allow_pickle=False)


def _member(archive: zipfile.ZipFile, name: str, kind: type, shape: tuple[int, ...]) -> IO[bytes]:
    member = archive.open(f"{name}.npy", "w", force_zip64=True)
    npy.write_array_header_1_0(member, {"descr": np.dtype(kind).str, "fortran_order": False, "shape": shape})
    return member


class _Line(msgspec.Struct, gc=False, omit_defaults=True):
    format: int
    output: list[int] | list[str]
    length: int
    program: str
    bits: float
    status: str
    chances: list[float] | None = None


def write_lines(file: IO[bytes], batches: Iterable[Batch]) -> None:
    """Symbols are numbers, unless the alphabet gives them other names."""
    encoder = msgspec.json.Encoder()
    for batch in batches:
        numbered = batch.alphabet == tuple(map(str, range(len(batch.alphabet))))
        symbols = batch.outputs if numbered else np.array(batch.alphabet, object)[batch.outputs]
        columns = batch.lengths.tolist(), batch.programs, batch.bits.tolist(), batch.statuses
        chances = [None] * len(batch) if batch.chances is None else batch.chances.tolist()
        lines = (
            _Line(SAMPLES_FORMAT, row[:length].tolist(), length, *others)
            for row, length, *others in zip(symbols, *columns, chances, strict=True)
        )
        file.write(encoder.encode_lines(lines))
        _release(file)


def _release(file: IO[bytes]) -> None:
    """Send what is written on its way to disk. Gigabytes left in the page cache slow the writing down."""
    if hasattr(os, "posix_fadvise"):
        with suppress(OSError):  # a pipe has no cache
            os.posix_fadvise(file.fileno(), 0, 0, os.POSIX_FADV_DONTNEED)
