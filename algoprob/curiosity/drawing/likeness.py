"""How like a line image a drawing is:

    likeness = (ink that the drawing covers - length of its lines that lies off the ink) / all the ink.

Ink is measured as a length of line. A pixel of ink is wholly covered by an arc that runs through its line,
and less as the nearest arc lies farther off. A point of an arc is on the ink in the same gradual way. So the
empty drawing scores 0, and a perfect one nearly 1.
"""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Counts, Floats
from algoprob.curiosity.drawing.circles import LEVELS, SIXTH, arcs_of, place, reach
from algoprob.curiosity.drawing.rendering import PIXELS, RADIUS, in_pixels

# Half the radius of the smallest circles, so that any curve in the frame has arcs that come near it.
TOLERANCE = 8  # pixels off a line, at which nearness has fallen to 0
ROUNDING = 0.75  # pixels by which a pixel's centre may miss a point inside it
MOST_INK = 12_000  # pixels; of more, a sample stands for all, which bounds the time of a move
WIDEST_LINE = 16  # pixels; anything thicker is a filled shape


class Sixths(NamedTuple):
    """What each sixth of each circle would add to the likeness. Sixth s of circle c has the number 6c + s."""

    circles: Counts  # rows of (level, x, y)
    strays: Floats  # what each takes away; infinite if it leaves the frame
    # An entry for each pixel of ink and each sixth near it. A pixel is near one sixth of a circle at most.
    pixels: Counts
    sixths: Counts
    covers: Floats  # what that sixth adds for that pixel, if no other does
    ink_length: float  # pixels


def measured(ink: NDArray[np.bool_]) -> Sixths:
    """For a square image of `PIXELS` that has some ink."""
    points = np.argwhere(ink)[:, ::-1] + 0.5
    length = line_length(ink)
    half_width = min(len(points) / length, WIDEST_LINE) / 2 + ROUNDING
    points = np.random.default_rng(0).permutation(points)[:MOST_INK]
    points = (points - PIXELS / 2) / RADIUS * (1, -1)

    off_ink, levels, first = 1 - _nearness(_distances(ink) - ROUNDING), [], 0
    for level in range(LEVELS):
        arcs = arcs_of(level)
        x, y, start, _ = arcs[arcs[:, 3] == 1].T
        centres, circle = np.unique(np.column_stack([x, y]), axis=0, return_inverse=True)
        strays = np.full(6 * len(centres), np.inf)
        strays[6 * circle + start] = _stray_lengths(level, x, y, start, off_ink) / length
        pixels, sixths, covers = _near_ink(level, centres, points, half_width)
        circles = np.column_stack([np.full(len(centres), level), centres])
        levels.append((circles, strays, pixels, first + sixths, covers / len(points)))
        first += len(strays)
    circles, strays, pixels, sixths, covers = map(np.concatenate, zip(*levels, strict=True))
    return Sixths(circles, strays, pixels, sixths, covers, length)


def line_length(ink: NDArray[np.bool_]) -> float:
    # A line has two sides, and on average 4/π pixel edges for each pixel of a side's length.
    edges = sum(np.count_nonzero(np.diff(np.pad(ink, 1), axis=axis)) for axis in (0, 1))
    return edges * math.pi / 8


def _nearness(gaps: Floats) -> Floats:
    """It falls steeply at first, so that an arc which only touches a line is told from the line's own."""
    nearness: Floats = 1 - np.sqrt((gaps / TOLERANCE).clip(0, 1))
    return nearness


def _distances(ink: NDArray[np.bool_]) -> Floats:
    """From each pixel to the nearest ink, where that is within the tolerance. One axis at a time."""
    squares, far = np.where(ink, 0.0, np.inf), TOLERANCE + 1
    for _ in range(2):
        padded = np.pad(squares, ((far, far), (0, 0)), constant_values=np.inf)
        for shift in range(-far, far + 1):
            squares = np.minimum(squares, padded[far + shift :][: len(ink)] + shift**2)
        squares = squares.T.copy()
    return np.sqrt(squares)


def _stray_lengths(level: int, x: Counts, y: Counts, start: Counts, off_ink: Floats) -> Floats:
    length = SIXTH * RADIUS / 2**level
    angles = SIXTH * (start[:, np.newaxis] + (np.arange(int(length)) + 0.5) / int(length))
    across, up = place(x[:, np.newaxis], y[:, np.newaxis])
    points = np.stack([across + np.cos(angles), up + np.sin(angles)], axis=-1) / 2**level
    columns, rows = np.moveaxis(in_pixels(points).astype(np.int64), -1, 0)
    lengths: Floats = off_ink[rows, columns].mean(axis=1) * length
    return lengths


def _near_ink(
    level: int, centres: Counts, points: Floats, half_width: float
) -> tuple[Counts, Counts, Floats]:
    """Each pair of a point and a sixth that passes near it, and how near."""
    radius, (across, up) = RADIUS / 2**level, (points * 2**level).T
    # In a lattice's own coordinates, centres within d radii lie within 2d/√3 on each axis.
    window = math.ceil((1 + (half_width + TOLERANCE) / radius) * 2 / math.sqrt(3))
    y = up * 2 / math.sqrt(3)
    x, y = np.floor([across - y / 2, y]).astype(np.int64)
    # The table is so wide that no point of the square, with a window around it, falls outside.
    numbers = np.full((4 * (reach(level) + window),) * 2, -1)
    numbers[*centres.T] = np.arange(len(centres))
    found = []
    for right, higher in np.ndindex(2 * window, 2 * window):
        own_x, own_y = x + right + 1 - window, y + higher + 1 - window
        centre_across, centre_up = place(own_x, own_y)
        out, above, circle = across - centre_across, up - centre_up, numbers[own_x, own_y]
        covers = _nearness(radius * np.abs(np.hypot(out, above) - 1) - half_width)
        near = np.flatnonzero((covers > 0) & (circle >= 0))
        sixth = (np.arctan2(above[near], out[near]) // SIXTH).astype(np.int64) % 6
        found.append((near, 6 * circle[near] + sixth, covers[near]))
    pixels, sixths, covers = map(np.concatenate, zip(*found, strict=True))
    return pixels, sixths, covers
