"""The circles that a drawing may use, and their arcs.

Start from the frame, of radius 1, and an equal circle on its leftmost point. Where two equal circles meet,
two more are centred: one as large, and one half as large. The first two meet at the corners of equilateral
triangles, so the circles of radius 1 come to lie on all of a triangular lattice. Those of radius 1/2 on its
points touch halfway between them, and so fill a lattice twice as fine; and so on.

So a circle of level k has the radius r = 2^-k and the centre r (x + y/2, y √3/2), for whole x and y. Equal
circles meet it at six points, which cut it into sixths. They count anticlockwise from its rightmost point.
"""

import functools
import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts, Floats

LEVELS = 5  # the sixths of a smaller circle could not be told apart in an image of usual size
NEIGHBOURS = ((1, 0), (0, 1), (-1, 1), (-1, 0), (0, -1), (1, -1))  # from a centre to its six points
SIXTH = math.pi / 3
# The start and the number of sixths of each arc of a circle. The whole circle has one name only.
SPANS = (*((start, sixths) for sixths in range(1, 6) for start in range(6)), (0, 6))


@dataclass(frozen=True, order=True)
class Arc:
    """Of the circle at `x`, `y` in the lattice of `level`: `sixths` anticlockwise from the point `start`."""

    level: int
    x: int
    y: int
    start: int
    sixths: int

    def __str__(self) -> str:
        return f"{self.level}@{self.x},{self.y}:{self.start}+{self.sixths}"

    @property
    def radius(self) -> float:
        return 2.0**-self.level

    def points(self, per_sixth: int) -> Floats:
        """Rows of (right, up) at equal distances along it, with both ends."""
        angles = SIXTH * np.linspace(self.start, self.start + self.sixths, self.sixths * per_sixth + 1)
        across, up = place(self.x, self.y)
        points: Floats = self.radius * np.column_stack([across + np.cos(angles), up + np.sin(angles)])
        return points


def place(x: Any, y: Any) -> tuple[Any, Any]:
    """Where points of a lattice lie, in radii."""
    return x + y / 2, y * math.sqrt(3) / 2


def reach(level: int) -> int:
    """No circle that enters the frame has an x or y beyond this."""
    return int(((1 << level) + 1) * 2 / math.sqrt(3))


@functools.cache
def arcs_of(level: int) -> Counts:
    """Rows of (x, y, start, sixths), in sorted order: the arcs that have all their points in the frame."""
    side = np.arange(-reach(level), reach(level) + 1)
    centres = np.stack(np.meshgrid(side, side, indexing="ij"), axis=-1).reshape(-1, 2)
    x, y = np.moveaxis(centres[:, np.newaxis] + NEIGHBOURS, -1, 0)
    inside = x * x + x * y + y * y <= 4**level
    spans = sorted(SPANS)
    fits = [inside[:, np.arange(start, start + sixths + 1) % 6].all(axis=1) for start, sixths in spans]
    circle, span = np.nonzero(np.column_stack(fits))
    return np.column_stack([centres[circle], np.array(spans)[span]])
