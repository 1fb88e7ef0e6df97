"""What the benchmarks share: the reference data, the C baselines, and timing a whole process."""

import json
import os
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

ROOT = Path(__file__).parent.parent
SHARED = Path(os.environ.get("ALGOPROB_SHARED", ROOT.parent / "shared"))
ALGOPROB = str(Path(sys.executable).with_name("algoprob"))


class Timed(NamedTuple):
    seconds: float
    megabytes: float  # peak resident memory
    output: str


def shared(name: str) -> Path:
    if not (SHARED / name).exists():
        sys.exit(f"skipped: {name} is not in the folder that ALGOPROB_SHARED names")
    return SHARED / name


def classics() -> dict[str, str]:
    return dict(line.split() for line in shared("data/classics.txt").read_text().splitlines())


def rows(name: str) -> list[dict]:
    return [json.loads(line) for line in shared(f"data/{name}.jsonl").read_text().splitlines()]


def baseline(name: str) -> str:
    """Compile a C baseline, and return the program's path."""
    program = str(Path(tempfile.mkdtemp()) / name)
    subprocess.run(["cc", "-O3", "-march=native", "-o", program, shared(f"baselines/{name}.c")], check=True)
    return program


@contextmanager
def clocked(what: str):
    """Print how long the block took."""
    wall, cpu = time.perf_counter(), time.process_time()
    yield
    print(
        f"  {what}: {time.perf_counter() - wall:.1f} s, {time.process_time() - cpu:.1f} s of CPU", flush=True
    )


def timed(*command: object, **environment: str) -> Timed:
    start = time.perf_counter()
    process = subprocess.Popen(
        list(map(str, command)), stdout=subprocess.PIPE, text=True, env=os.environ | environment
    )
    output = process.stdout.read()
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(map(str, command))[:200]}")
    return Timed(time.perf_counter() - start, usage.ru_maxrss / 1024, output)
