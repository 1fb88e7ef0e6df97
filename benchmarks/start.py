"""How long commands take to start: with an empty cache, and with a full one.

python benchmarks/start.py            the first and later runs of `predict`
python benchmarks/start.py compile    `algoprob compile` on an empty cache
"""

import resource
import sys
import tempfile

from common import ALGOPROB, timed

THUE_MORSE, FIBONACCI = "01101001100101101001011001101001", "1,1,2,3,5,8,13"
REPEATS = 5


def report(label, cache, *arguments, repeats=1):
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    seconds = min(timed(ALGOPROB, *arguments, ALGOPROB_CACHE=cache).seconds for _ in range(repeats))
    cpu = (sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before) / repeats
    print(f"{label:<28} {seconds:6.2f} s  {cpu:6.2f} s of CPU", flush=True)


def main(what="predict"):
    with tempfile.TemporaryDirectory() as cache, tempfile.TemporaryDirectory() as other:
        if what == "compile":
            return report("compile", cache, "compile")
        report("first, on Thue-Morse", cache, "predict", THUE_MORSE)
        report("first, on Fibonacci", other, "predict", FIBONACCI)
        report("Fibonacci after Thue-Morse", cache, "predict", FIBONACCI)
        for sequence in ("0101", THUE_MORSE, FIBONACCI):
            report(f"later, on {sequence[:14]}", cache, "predict", sequence, repeats=REPEATS)
    return None


if __name__ == "__main__":
    main(*sys.argv[1:])
