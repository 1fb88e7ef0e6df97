"""A fingerprint of the library's source. Unlike the version number, it changes with every edit."""

import hashlib
from pathlib import Path

PACKAGE = Path(__file__).parent.parent
# These lie inside the package only once it is installed, and hold no code that the library runs.
OUTSIDE_THE_LIBRARY = ("cli", "machines", "programs")


def fingerprint(package: Path) -> str:
    """The same for a clone and for an install of it, on any system."""
    digest = hashlib.sha256()
    for parts in sorted(path.relative_to(package).with_suffix("").parts for path in package.rglob("*.py")):
        importable = all(part.isidentifier() for part in parts)  # an editor's lock or backup is not
        if importable and parts[0] not in OUTSIDE_THE_LIBRARY:
            name = "/".join(parts) + ".py"
            source = (package / name).read_bytes().replace(b"\r\n", b"\n")
            digest.update(b"%b\0%b\0" % (name.encode(), source))
    return digest.hexdigest()


FINGERPRINT = fingerprint(PACKAGE)
