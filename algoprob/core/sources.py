"""A fingerprint of the library's source. Unlike the version number, it changes with every edit."""

import hashlib
import os
from collections.abc import Iterator
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# These lie inside the package only once it is installed, and hold no code that the library runs.
OUTSIDE_THE_LIBRARY = ("cli", "machines", "programs")


def fingerprint(package: Path) -> str:
    """The same for a clone and for an install of it, on any system."""
    digest = hashlib.sha256()
    for parts in sorted(_modules(str(package))):
        if parts[0] not in OUTSIDE_THE_LIBRARY:
            name = "/".join(parts) + ".py"
            with open(f"{package}/{name}", "rb", buffering=0) as file:
                digest.update(b"%b\0%b\0" % (name.encode(), file.read().replace(b"\r\n", b"\n")))
    return digest.hexdigest()


def _modules(folder: str) -> Iterator[tuple[str, ...]]:
    """Each as the parts of its name. Every command waits for this, and pathlib would take twice as long."""
    for entry in os.scandir(folder):
        name = entry.name.removesuffix(".py")
        if not name.isidentifier() or name == "__pycache__":  # an editor's lock or backup is no module
            continue
        if name != entry.name:
            yield (name,)
        elif entry.is_dir():
            yield from ((name, *parts) for parts in _modules(entry.path))


FINGERPRINT = fingerprint(PACKAGE)
