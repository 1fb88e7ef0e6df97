"""How often the search recovers a random drawing from its image: python benchmarks/drawing.py

A drawing has 1 to 20 arcs. Each has a random level, and is a random arc of that level.
Seeds count from 0. All tuning was on seeds from 1,000 on.
"""

import argparse

import numpy as np
from common import clocked
from PIL import ImageOps

import algoprob
from algoprob.curiosity.drawing.circles import LEVELS, Arc, arcs_of


def random_drawing(seed: int) -> algoprob.Drawing:
    random = np.random.default_rng(seed)
    levels = random.integers(LEVELS, size=1 + seed % 20).tolist()
    return algoprob.draw([Arc(level, *random.choice(arcs_of(level)).tolist()) for level in levels])


def lines(drawing: algoprob.Drawing) -> set[tuple[int, ...]]:
    return {(arc.level, arc.x, arc.y, (arc.start + n) % 6) for arc in drawing.arcs for n in range(arc.sixths)}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seeds", type=int, default=200)
    parser.add_argument("--moved", action="store_true", help="widen each side's margin by up to 200 pixels")
    options = parser.parse_args()
    seeds = options.seeds
    margins = np.random.default_rng(0).integers(200 * options.moved + 1, size=(seeds, 4)).tolist()
    with clocked(f"{seeds} drawings"):
        pairs = [
            (made, algoprob.draw(ImageOps.expand(made.image(), tuple(margins[seed]), "white")))
            for seed, made in enumerate(map(random_drawing, range(seeds)))
        ]
        print("the same lines:", sum(lines(found) == lines(made) for made, found in pairs))
        print("no more bits:", sum(found.bits <= made.bits for made, found in pairs))
        print(f"least likeness: {min(found.likeness for _, found in pairs):.4f}")
