"""Refusing work that would not fit in memory. A system that runs out kills the process without a word."""

from pathlib import Path

from algoprob.core.errors import InputError

UNCHECKED_BYTES = 1 << 27  # less than Python and numba have taken already
CONTAINER_LIMIT = Path("/sys/fs/cgroup/memory.max")  # on Linux; psutil sees only the whole computer


def require_memory(size: int, what: str) -> None:
    """`what` would take about `size` more bytes."""
    if size > UNCHECKED_BYTES and size > (free := free_bytes()):
        raise InputError(
            f"{what} would need about {size / 1e9:,.1f} GB of memory, and {free / 1e9:,.1f} GB is free: "
            "try a shorter input or a smaller model or machine"
        )


def free_bytes() -> int:
    import psutil  # few runs need it

    free = int(psutil.virtual_memory().available)
    limit = CONTAINER_LIMIT.read_text().strip() if CONTAINER_LIMIT.exists() else "max"
    return free if limit == "max" else min(free, int(limit) - int(psutil.Process().memory_info().rss))
