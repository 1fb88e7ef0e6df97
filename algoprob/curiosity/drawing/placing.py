"""Where an image's ink may lie under the frame. A circle costs one arc on the lattice, and dozens beside it.

A lattice holds every coarser one. So if a drawing was scaled and shifted, it is enough to find its largest
circle and to lay that on the lattice: all the others then lie there too.
"""

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from algoprob.curiosity.drawing.circles import LEVELS, place, reach
from algoprob.curiosity.drawing.ink import LEAST_INK, Ink
from algoprob.curiosity.drawing.likeness import ROUNDING, line_length
from algoprob.curiosity.drawing.rendering import PIXELS, RADIUS

Points = NDArray[np.complex128]  # right + i down, in pixels

MIDDLE = PIXELS / 2 * (1 + 1j)
OVERHANG = 1.05  # of the frame's radius: lines have a width, and arcs bulge between their points
GUESSES = 3000  # circles through three points; one with a tenth of the ink is met about three times
VOTERS = 600  # points of ink that choose among them
REFITS = 8  # each moves a circle by at most a line's width


def placements(ink: Ink) -> Iterator[Ink]:
    """The image as it is; with its main circle on the lattice; and if it leaves the frame, fitted to it."""
    rows, columns = (np.flatnonzero(ink.any(axis=axis)) for axis in (1, 0))
    cropped = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    corner, middle = complex(columns[0], rows[0]), _middle(cropped)
    whole = _placed(cropped, _middle(ink) - corner, PIXELS / max(ink.shape))
    yield whole
    scale = RADIUS / (np.abs(_points(cropped) - middle).max() + 0.5)
    fitted = _placed(cropped, middle, scale)
    if fitted.any() and (frame := _frame_on_lattice(fitted)):
        centre, radius = frame
        yield _placed(cropped, middle + centre / scale, scale * RADIUS / radius)
    if not whole.any() or np.abs(_points(whole) - MIDDLE).max() > PIXELS / 2:
        yield fitted


def _middle(ink: Ink) -> complex:
    return complex(*ink.shape[::-1]) / 2


def _points(ink: Ink) -> Points:
    points: Points = (np.argwhere(ink) + 0.5) @ (1j, 1)
    return points


def _placed(ink: Ink, centre: complex, scale: float) -> Ink:
    """The square of `PIXELS` around `centre`, with the ink `scale` times as large."""
    size = [max(round(side * scale), 1) for side in ink.shape[::-1]]
    scaled = Image.fromarray(ink.astype(np.float32)).resize((size[0], size[1]), Image.Resampling.BILINEAR)
    first, last = centre - MIDDLE / scale, centre + MIDDLE / scale
    box = np.array([first.real, first.imag, last.real, last.imag]) * np.tile(
        np.divide(size, ink.shape[::-1]), 2
    )
    square = scaled.transform(
        (PIXELS, PIXELS), Image.Transform.EXTENT, box.tolist(), Image.Resampling.BILINEAR
    )
    return np.asarray(square) > LEAST_INK * min(scale, 1)  # shrinking makes a thin line paler


def _frame_on_lattice(ink: Ink) -> tuple[complex, float] | None:
    """The centre and radius of the smallest frame that holds the ink, and has its main circle as its own."""
    points = np.random.default_rng(0).permutation(_points(ink) - MIDDLE)
    half_width = len(points) / line_length(ink) / 2 + ROUNDING
    if not (circle := _main_circle(points, half_width)):
        return None
    centre, radius = circle
    for level in range(LEVELS):
        side = np.arange(-reach(level), reach(level) + 1)
        across, up = place(*np.meshgrid(side, side))
        centres = centre + radius * (across + 1j * up).ravel()
        nearest = centres[np.abs(centres).argmin()]
        if np.abs(points - nearest).max() <= OVERHANG * radius * 2**level:
            return nearest, radius * 2**level
    return None


def _main_circle(points: Points, half_width: float) -> tuple[complex, float] | None:
    """The circle that has the most of these shuffled points on it, by random sample consensus."""
    centres, radii = _circles_through(np.random.default_rng(0).choice(points, (GUESSES, 3)))
    # If a single sixth spans the frame, its circle is twice as large. Anything larger is a straight line.
    usable = np.flatnonzero(radii < 2 * OVERHANG * RADIUS)
    if not len(usable):
        return None
    gaps = np.abs(np.abs(points[:VOTERS, np.newaxis] - centres[usable]) - radii[usable])
    best = usable[(gaps < half_width).sum(axis=0).argmax()]
    centre, radius = centres[best], radii[best]
    for _ in range(REFITS):
        centre, radius = _circles_through(points[np.abs(np.abs(points - centre) - radius) < half_width])
    return centre, radius


def _circles_through(points: Points) -> tuple[Any, Any]:
    """For each row, the centre c and the radius r that best solve the linear |p|² = 2 p·c + r² - |c|²."""
    terms = np.stack([2 * points.real, 2 * points.imag, np.ones(points.shape)], axis=-1)
    solved = (np.linalg.pinv(terms) @ np.abs(points[..., np.newaxis]) ** 2)[..., 0]
    centres = solved[..., 0] + 1j * solved[..., 1]
    return centres, np.sqrt(solved[..., 2] + np.abs(centres) ** 2)
