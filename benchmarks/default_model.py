"""The default model on short input, as a stream, with a delay and far ahead.

python default_model.py [PYTHON]    PYTHON runs another version of algoprob, to race its `predict`
"""

import json
import random
import sys
import time

from common import timed

import algoprob

rng = random.Random(2)


def drawn(count, alphabet="01"):
    return "".join(rng.choices(alphabet, k=count))


def repeated(period):
    return (drawn(period - 2) + "01") * 256


GROUPS = {
    "4 to 12 bits": [drawn(count) for count in range(4, 13)],
    "8 to 12 bases": [drawn(count, "ACGT") for count in (8, 10, 12)],
    "256 bits, period 2 to 8": [repeated(period)[:256] for period in range(2, 9)],
    "256 bits, period 10 to 16": [repeated(period)[:256] for period in (10, 12, 14, 16)],
    "256 random bits": [drawn(256) for _ in range(3)],
    "256 random bases": [drawn(256, "ACGT") for _ in range(3)],
    "63 zeros, then 193 random bits": ["0" * 63 + drawn(193)],
    "300,000 random bits": [drawn(300_000)],
    "2,000 letters": [drawn(2000, "abcdefghijklmnopqrstuvwxyz ")],
    "6 numbers, a formula": [[a * n * n + b for n in range(6)] for a, b in [(1, 3), (2, 1), (3, -2)]],
    "6 random numbers": [rng.sample(range(100), 6) for _ in range(3)],
}
STREAMS = {
    "random": [*map(int, drawn(10_000))],
    "Thue-Morse": [n.bit_count() % 2 for n in range(10_000)],
    "periodic": [*map(int, repeated(7) * 6)],
}


def seconds(function, *arguments, **options):
    start = time.perf_counter()
    function(*arguments, **options)
    return time.perf_counter() - start


def calls():
    """The mean seconds of a call for each group, once the kernels are loaded."""
    for warm in ("0110" * 16, drawn(64), drawn(300, "abcdefghijklmnopqrstuvwxyz"), [1, 5, 7, 3, 8, 99]):
        algoprob.predict(warm)
    return {
        name: sum(min(seconds(algoprob.predict, one) for _ in range(2)) for one in inputs) / len(inputs)
        for name, inputs in GROUPS.items()
    }


def stream(symbols):
    model = algoprob.make_model("universal", 2)
    for symbol in symbols:
        model.distribution()
        model.update(symbol)


def main():
    if sys.argv[1:] == ["--calls"]:
        print(json.dumps(calls()))
        return
    other = json.loads(timed(sys.argv[1], __file__, "--calls").output) if sys.argv[1:] else {}
    for name, own in calls().items():
        race = f"{other[name] * 1000:8.0f} ms {other[name] / own:6.1f} times" if other else ""
        print(f"{name:<32} {own * 1000:6.0f} ms {race}", flush=True)
    for name, symbols in STREAMS.items():
        for count in (12, 256, 1000, 10_000):
            batch = seconds(algoprob.make_model("universal", 2).code_length, symbols[:count])
            own = seconds(stream, symbols[:count])
            print(f"stream, {name}, {count:,}: {own:.3f} s, {own / batch:.1f} times the batch", flush=True)
        text = "".join(map(str, symbols))
        delays = [seconds(algoprob.decide, text[:count], delay=1) for count in (1000, 8000)]
        print(f"delay 1, {name}: {delays[0]:.1f} s for 1,000, and {delays[1]:.1f} s for 8,000")
        print(f"100,000 ahead, {name}: {seconds(algoprob.predict, text[:256], 100_000):.1f} s", flush=True)


if __name__ == "__main__":
    main()
