"""Finished shards on disk, so that the same command can carry on where it was stopped.

A checkpoint is a folder with a manifest of the settings, and a file for each shard. Each appears whole.
"""

import glob
import logging
from collections.abc import Generator, Iterator, Sequence
from contextlib import closing, suppress
from pathlib import Path
from typing import Any, cast
from zipfile import ZIP_DEFLATED, ZipFile

import msgspec
import numpy as np

from algoprob.core.errors import InputError
from algoprob.core.saving import whole_file
from algoprob.core.workers import Job, Shard, Workers
from algoprob.families.definitions import definition, load_machine
from algoprob.search.tally import OutputTrie
from algoprob.tables.formats import About, note_beside

CHECKPOINT_FORMAT = 1


class Checkpoint:
    def __init__(self, out: Path) -> None:
        self.out, self.folder = out, out.with_name(out.name + ".checkpoint")
        self.manifest = self.folder / "manifest.json"

    def begin(self, about: About, digest: str) -> None:
        """Start afresh, or make sure that the shards on disk are those of this table."""
        settings = {"checkpoint_format": CHECKPOINT_FORMAT, **msgspec.to_builtins(about), "cut": digest}
        encoded = msgspec.json.format(msgspec.json.encode(settings))
        if self.manifest.exists():
            self._require_same(msgspec.json.decode(encoded))
        elif self.folder.exists() and (
            not self.folder.is_dir() or set(self.folder.iterdir()) - set(self._partial_files())
        ):
            raise InputError(f"{self.folder} is in the way, and is not a checkpoint: move it")
        else:
            self.folder.mkdir(exist_ok=True)
            with whole_file(self.manifest, overwrite=False) as file:
                file.write(encoded)
        for path in self._partial_files():
            path.unlink(missing_ok=True)

    def map(
        self, workers: Workers, job: Job[Shard, list[OutputTrie]], shards: Sequence[Shard], pieces: int
    ) -> Iterator[list[OutputTrie]]:
        """As `Workers.map`, but a shard that is whole on disk is read, and any other is run and saved."""
        paths = [self.folder / f"shard-{number:06}.npz" for number in range(len(shards))]
        missing = {
            path: shard for path, shard in zip(paths, shards, strict=True) if not _is_whole(path, pieces)
        }
        if damaged := sum(path.exists() for path in missing):
            logging.getLogger("algoprob").info(f"Running damaged shards again: {damaged:,} in {self.folder}.")
        # Workers stop only once this loop is left, so a result that was cut short never gets here.
        with closing(
            cast(Generator[list[OutputTrie], None, None], workers.map(job, list(missing.values())))
        ) as results:
            for path in paths:
                yield _saved(path, next(results)) if path in missing else _loaded(path)

    def remove(self) -> None:
        for path in [*self.folder.glob("shard-*.npz"), self.manifest]:
            path.unlink(missing_ok=True)
        with suppress(OSError):  # it holds something that is not ours
            self.folder.rmdir()

    def _partial_files(self) -> list[Path]:
        """What `whole_file` leaves when it is killed."""
        names = (glob.escape(path.name) for path in (self.out, note_beside(self.out)))
        beside = [path for name in names for path in self.out.parent.glob(f".{name}.{'?' * 8}.partial")]
        return [*beside, *self.folder.glob(".*.partial")]

    def _require_same(self, settings: dict[str, Any]) -> None:
        try:
            saved = msgspec.json.decode(self.manifest.read_bytes(), type=dict[str, Any])
            # Settings that came after it was made have their defaults.
            about = msgspec.convert(saved, About)
            about = msgspec.structs.replace(about, machine=definition(load_machine(about.machine)))
            saved |= msgspec.json.decode(msgspec.json.encode(about))
        except (msgspec.DecodeError, UnicodeDecodeError):
            raise InputError(f"{self.manifest} is damaged: delete {self.folder} to start again") from None
        if difference := next(_differences(saved, settings), None):
            raise InputError(
                f"{self.folder} was made with other settings ({difference}): "
                "repeat that command, choose another --out, or delete the folder"
            )


def _differences(saved: dict[str, Any], now: dict[str, Any]) -> Iterator[str]:
    for key in now | saved:
        old, new = saved.get(key), now.get(key)
        if isinstance(old, dict) and isinstance(new, dict):
            yield from _differences(old, new)
        elif old != new:
            yield "by another version of algoprob" if key == "cut" else f"{key} was {old}, and is now {new}"


def _saved(path: Path, tries: list[OutputTrie]) -> list[OutputTrie]:
    """As `np.savez_compressed` would write them, but at the quickest level."""
    with whole_file(path, overwrite=True) as file, ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as shard:
        for number, array in enumerate(array for trie in tries for array in trie):
            with shard.open(f"arr_{number}.npy", "w", force_zip64=True) as member:
                np.save(member, array)
    return tries


def _is_whole(path: Path, pieces: int) -> bool:
    """A zip has a checksum for each array, but none for its list of them."""
    names = [f"arr_{number}.npy" for number in range(pieces * len(OutputTrie._fields))]
    try:
        with ZipFile(path) as file:
            return file.namelist() == names and file.testzip() is None
    except Exception:  # one wrong bit can name a cipher, a compression or a place that does not exist
        return False


def _loaded(path: Path) -> list[OutputTrie]:
    with np.load(path, allow_pickle=False) as file:
        arrays, width = list(file.values()), len(OutputTrie._fields)
    return [OutputTrie(*arrays[first : first + width]) for first in range(0, len(arrays), width)]
