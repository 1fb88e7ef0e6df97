"""Compiled kernels and arrays on disk. Whatever goes wrong here costs a new compile, and never the command.

numba's own cache notices edits only in a kernel's own file, while our kernels inline code from others. It
also runs whatever machine code it finds. So here each version of our source has a folder, and each compiled
signature has one file in it, which starts with a checksum.
"""

import hashlib
import json
import os
import pickle
import re
import sys
import threading
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, ExitStack, contextmanager, nullcontext, suppress
from pathlib import Path
from typing import Any, BinaryIO

import numba
import numpy as np
import platformdirs
from numba.core.caching import NullCache
from numba.core.compiler import CompileResult
from numba.core.runtime import rtsys
from numba.core.serialize import dumps
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.core.saving import whole_file
from algoprob.core.sources import FINGERPRINT, PACKAGE, fingerprint

OUR_FOLDER = re.compile(r"kernels-[0-9a-f]{16}")
OUR_FILE = re.compile(r"\.?[0-9a-f]{32}\.(kernel|arrays|lock)(\.[0-9a-f]{8}\.partial)?")
KEPT_FOLDERS = 8  # enough for the installs and branches that one person goes between
IN_USE_SECONDS = 24 * 60 * 60  # a run loads its kernels early, and from then on holds them in memory
CHECKSUM_BYTES = 32
PATIENCE_SECONDS = 60  # with a process that is making a file: after that, it may well be suspended

PAGE_BYTES = 4096  # a file of arrays is too large to hash at each start, so the sums of its pages are hashed

# By the symbol of each shared kernel, what makes it known to the linker. Its callers need that to load.
PUBLISHERS: dict[str, Callable[[], None]] = {}

FILES_USED: dict[str, str] = {}  # by this process, each with what it holds
ON_MAKING: list[Callable[[str], None]] = []  # each is told what a missing file is about to hold

_MAKING = threading.Lock()  # threads that all made the same large arrays would each need their memory


class KernelCache(NullCache):  # type: ignore[misc]
    """What a numba dispatcher asks before it compiles `function`, and tells afterwards."""

    def __init__(self, function: Callable[..., Any]) -> None:
        self._function = function

    def turn_to_compile(self, signature: Any, context: Any) -> AbstractContextManager[None]:
        try:
            path = self._path(signature, context.codegen())
        except OSError:  # it has no source file
            return nullcontext()
        return _turn_to_make(path, f"{self._function.__module__}.{self._function.__qualname__}")

    def load_overload(self, signature: Any, context: Any) -> Any:
        # numba's own cache also loads every implementation that it could compile from, which would add
        # a quarter of a second to each command.
        try:
            path = self._path(signature, context.codegen())
            stored = path.read_bytes()
            checksum, packed = stored[:CHECKSUM_BYTES], stored[CHECKSUM_BYTES:]
            if checksum != _checksum(path, packed):
                return None
            stored_signature, compiled = pickle.loads(packed)
        except (OSError, ImportError, AttributeError):  # the file is gone, or a user's type that it names
            return None
        if stored_signature != signature:  # two types may have one name
            return None
        with suppress(OSError):
            os.utime(path.parent)  # marks the folder as in use
        if b"NRT_" in packed:  # it calls numba's runtime, as few do
            rtsys.initialize(context)
        for symbol, publish in PUBLISHERS.items():
            if symbol.encode() in packed:
                publish()
        return CompileResult._rebuild(context, *compiled)

    def save_overload(self, signature: Any, result: Any) -> None:
        if result.library.has_dynamic_globals:  # it holds addresses in this process
            return
        with suppress(OSError, InputError):
            # The last item has the globals of each callee. No kernel reads them, and they may import scipy.
            compiled = (*result._reduce()[:-1], ())
            path, packed = self._path(signature, result.codegen), dumps((signature, compiled))
            with _new_file(path) as file:
                file.write(_checksum(path, packed) + packed)

    def _path(self, signature: Any, codegen: Any) -> Path:
        code = self._function.__code__
        function = Path(code.co_filename).read_bytes(), code.co_firstlineno, self._function.__qualname__
        compiler = sys.version, numba.__version__, numba.config.BOUNDSCHECK, codegen.magic_tuple()
        name = hashlib.sha256(repr((function, signature, compiler)).encode()).hexdigest()
        return _folder() / f"{name[:32]}.kernel"


def _folder() -> Path:
    root = Path(os.environ.get("ALGOPROB_CACHE") or platformdirs.user_cache_path("algoprob"))
    return root / f"kernels-{FINGERPRINT[:16]}"


@contextmanager
def _turn_to_make(path: Path, content: str) -> Iterator[None]:
    """Waits while another process makes this file, so that processes which start together share the work."""
    FILES_USED[str(path)] = content
    with ExitStack() as held:
        if not os.path.exists(path):
            import locket

            with suppress(OSError, locket.LockError):
                _make_folder(path.parent)
                lock = path.with_suffix(".lock")
                held.enter_context(locket.lock_file(lock, timeout=PATIENCE_SECONDS))
                held.callback(_remove, lock)
                for tell in ON_MAKING:
                    tell(content)
        yield


def _remove(path: Path) -> None:
    with suppress(OSError):
        path.unlink()


def _make_folder(folder: Path) -> None:
    if not folder.exists():
        folder.mkdir(parents=True, exist_ok=True)
        remove_old_folders(folder.parent)


@contextmanager
def _new_file(path: Path) -> Iterator[BinaryIO]:
    if fingerprint(PACKAGE) != FINGERPRINT:
        raise OSError("after an upgrade under our feet, the code may be a mix")
    _make_folder(path.parent)
    with whole_file(path, overwrite=True) as file:
        yield file


def cached_arrays(key: object, make: Callable[[], Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Large arrays that depend on our source and on `key` alone. They are mapped from a file, not copied."""
    path = _folder() / f"{hashlib.sha256(repr(key).encode()).hexdigest()[:32]}.arrays"
    with _MAKING, _turn_to_make(path, "arrays"):
        with suppress(OSError, ValueError):
            return _mapped(path)
        arrays = list(make())
        _store(path, arrays)
        return arrays


def _store(path: Path, arrays: list[NDArray[Any]]) -> None:
    with suppress(OSError, InputError), _new_file(path) as file:
        header = json.dumps([(array.dtype.str, array.shape) for array in arrays]).encode().ljust(PAGE_BYTES)
        sums = b""
        for array in [np.frombuffer(header, np.uint8), *arrays]:
            file.write(pages := array.tobytes() + bytes(-array.nbytes % PAGE_BYTES))
            sums += _page_sums(np.frombuffer(pages, np.uint8))
        file.write(_checksum(path, sums))


def _mapped(path: Path) -> list[NDArray[Any]]:
    stored = np.asarray(np.memmap(path, np.uint8, "c"))
    pages, checksum = stored[:-CHECKSUM_BYTES], stored[-CHECKSUM_BYTES:].tobytes()
    if checksum != _checksum(path, _page_sums(pages)):
        raise ValueError("the file is damaged")
    arrays, start = [], PAGE_BYTES
    for dtype, shape in json.loads(pages[:PAGE_BYTES].tobytes()):
        arrays.append(np.ndarray(shape, dtype, pages, start))
        start += arrays[-1].nbytes + -arrays[-1].nbytes % PAGE_BYTES
    return arrays


def _page_sums(pages: NDArray[np.uint8]) -> bytes:
    return bytes(pages.reshape(-1, PAGE_BYTES).view(np.uint64).sum(axis=1).tobytes())


def _checksum(path: Path, packed: bytes) -> bytes:
    """It covers the file's place too, so that another kernel's file cannot pass for this one's."""
    return hashlib.sha256(f"{path.parent.name}/{path.name}".encode() + packed).digest()


def remove_old_folders(root: Path) -> None:
    """Spares the newest folders, any that is in use, and everything that we did not write."""
    last_used = {}
    for folder in root.iterdir():
        with suppress(OSError):  # another run may be removing it
            if OUR_FOLDER.fullmatch(folder.name) and not folder.is_symlink():
                last_used[folder] = folder.stat().st_mtime
    for folder in sorted(last_used, key=last_used.__getitem__, reverse=True)[KEPT_FOLDERS:]:
        if time.time() - last_used[folder] > IN_USE_SECONDS:
            with suppress(OSError):
                for path in folder.iterdir():
                    if OUR_FILE.fullmatch(path.name):
                        path.unlink()
                folder.rmdir()  # fails if anything else is in it
