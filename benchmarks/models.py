"""Speed, memory and code lengths of the statistical models: python benchmarks/models.py [--peer COMMAND]

Times are CPU time, after compiling. The reference data is found through ALGOPROB_SHARED.
"""

import argparse
import multiprocessing
import resource
import shlex
import subprocess
import tempfile
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

import numpy as np
from common import SHARED, rows, shared

from algoprob import make_model, predict, read_sequence
from algoprob.core.arrays import Counts

LENGTH = 1_000_000
EINDHOVEN = {"paper1": 2.289, "bib": 1.832, "alice29.txt": 2.075}  # CTW 0.1 with its defaults
PPMD = {"paper1": 2.202, "bib": 1.735, "alice29.txt": 2.039}  # variant I, order 6
LPAQ1 = {"paper1": 2.095, "bib": 1.665, "alice29.txt": 1.957}
OTHERS = [
    "context-mixing",
    "ppm",
    "ctw-bytes",
    "ptw",
    "lz78",
    "kt",
    "markov-mixture",
    "finite-state-mixture",
    "bernoulli-dense",
]
SOURCES: dict[str, Callable[[int, int], Counts]] = {
    "random": lambda size, count: np.random.default_rng(0).integers(size, size=count),
    "period 1000": lambda size, count: np.resize(SOURCES["random"](size, 1000), count),
    "random, twice": lambda size, count: np.resize(SOURCES["random"](size, count // 2), count),
}


def seconds(work: Callable[[], object]) -> float:
    start = time.process_time()
    work()
    return time.process_time() - start


def warm_up(name: str, size: int) -> None:
    model = make_model(name, size)
    model.code_length([0, 1])
    model.conditional()


def peak_megabytes() -> float:
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024


def ctw_speeds() -> str:
    bits = SOURCES["random"](2, LENGTH)
    text = "".join(map(str, bits))
    warm_up("ctw", 2)

    def stream() -> None:
        model = make_model("ctw", 2)
        for block in np.split(bits, 100):
            model.observe(block, table=True)

    def rate(work: Callable[[], object]) -> str:
        slowest, median, fastest = np.quantile([LENGTH / seconds(work) / 1e6 for _ in range(5)], [0, 0.5, 1])
        return f"{median:.2f} M/s (five runs: {slowest:.2f} to {fastest:.2f})"

    return (
        f"ctw, depth 24, a million random bits: {make_model('ctw', 2).code_length(bits):,.1f} bits\n"
        f"  code length: {rate(lambda: make_model('ctw', 2).code_length(bits))}, target 5.5\n"
        f"  predict: {rate(lambda: predict(text, model='ctw'))}, target 5.5\n"
        f"  stream with every distribution: {rate(stream)}, target 1.1"
    )


def peer_speed(command: str) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "bits.txt"
        path.write_text("".join(map(str, SOURCES["random"](2, LENGTH))))
        done = subprocess.run([*shlex.split(command), path], check=True, stdout=subprocess.PIPE, text=True)
    usage = resource.getrusage(resource.RUSAGE_CHILDREN)
    rate = LENGTH / (usage.ru_utime + usage.ru_stime) / 1e6
    return f"  peer: {rate:.2f} M/s; it printed {done.stdout[:80].strip()}"


def long_sequence(name: str, source: str, size: int, count: int) -> str:
    symbols = SOURCES[source](size, count)
    warm_up(name, size)
    before, start = peak_megabytes(), time.process_time()
    model = make_model(name, size)
    model.reserve(count)
    bits = model.observe(symbols).losses(size).sum()
    elapsed, memory = time.process_time() - start, peak_megabytes() - before
    return (
        f"{name:20} {source:13} A = {size:3}, n = {count:9,}: {bits / count:6.3f} bits a symbol, "
        f"{elapsed:5.2f} s, {memory:4.0f} MB more, {memory * 2**20 / count:4.0f} bytes a symbol"
    )


def corpus(name: str) -> str:
    figures = []
    for file in EINDHOVEN:
        text = read_sequence(shared(f"data/corpus/{file}"), raw_bytes=True)
        bits = predict(text, model=name).bits / len(text)
        peers = f"Eindhoven {EINDHOVEN[file]}, PPMd {PPMD[file]}, lpaq1 {LPAQ1[file]}"
        figures.append(f"{file} {bits:.3f} ({peers})")
    genome = read_sequence(shared("data/corpus/lambda_phage.fa"))
    base = predict(genome, model=name).bits / len(genome)
    return f"{name}, bits a byte: {', '.join(figures)}; genome {base:.3f} bits a base (target under 2)"


def text_speed(name: str) -> str:
    texts = [np.fromfile(shared(f"data/corpus/{file}"), np.uint8) for file in LPAQ1]
    warm_up(name, 256)
    start = time.perf_counter()
    used = sum(seconds(partial(make_model(name, 256).code_length, text)) for text in texts)
    size, wall = sum(map(len, texts)) / 1e6, time.perf_counter() - start
    return f"{name}, MB of text a second: {size / used:.2f} by CPU time, {size / wall:.2f} by wall time"


def continuations(name: str) -> str:
    right = []
    for row in rows("oeis-symbols")[:300]:
        given, following = ([int(digit) for digit in row[key]] for key in ("given", "next"))
        model = make_model(name, max(1, *given) + 1)
        model.observe(given)
        right.append(model.extend(len(following)) == following)
    return f"{name}, OEIS continuations wholly right: {np.mean(right):.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", help="a depth-24 CTW; it is given the path of a text file of 0s and 1s")
    parser.add_argument("--all", action="store_true", help="add the other models, and repetitive input")
    options = parser.parse_args()
    jobs: list[tuple] = [(ctw_speeds,), *([(peer_speed, options.peer)] if options.peer else [])]
    for source in SOURCES if options.all else ["random"]:
        jobs += [(long_sequence, "ctw", source, size, n) for size in (2, 256) for n in (LENGTH // 4, LENGTH)]
    if not options.all:
        jobs += [(long_sequence, "ctw", "random, twice", 256, LENGTH)]
    if (SHARED / "data").is_dir():
        jobs += [(corpus, name) for name in ("universal", "context-mixing", "ctw-bytes", "ppm")]
        jobs += [(text_speed, "context-mixing")]
        jobs += [(continuations, name) for name in ("ctw", "ppm") if options.all]
    if options.all:
        jobs += [(long_sequence, name, "random", size, LENGTH) for name in OTHERS for size in (2, 256)]
    # A process for each measurement, so that each has its own peak of memory.
    with multiprocessing.get_context("spawn").Pool(1, maxtasksperchild=1) as pool:
        for job, *arguments in jobs:
            print(pool.apply(job, arguments), flush=True)


if __name__ == "__main__":
    main()
