"""The ink of a line image, laid on the square that drawings are rendered in."""

from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError
from algoprob.curiosity.drawing.rendering import PIXELS, RADIUS

Ink = NDArray[np.bool_]

# Under a half, since a thin line that falls between two pixels gives each only half of its ink.
LEAST_INK = 0.4


def ink_of(light: Floats) -> Ink:
    """Paper is the median shade, and ink the one farthest from it. So chalk on a board is ink too."""
    if light.ndim != 2 or not light.size or not np.isfinite(light).all():
        raise InputError(
            f"an image is rows and columns of finite shades, unlike this array of shape {light.shape}"
        )
    shades = light - np.float32(np.median(light))
    farthest = max(shades.min(), shades.max(), key=abs)
    if farthest == 0:
        raise InputError("the image is blank")
    ink: Ink = shades / farthest > LEAST_INK
    return ink


def placements(ink: Ink) -> Iterator[Ink]:
    """The image as it is; and if its ink then leaves the frame, also that ink centred and fitted to it."""
    whole = _centred(ink, PIXELS / max(ink.shape))
    if whole.any():
        yield whole
    if not whole.any() or _farthest(whole) > PIXELS / 2:
        rows, columns = (np.flatnonzero(ink.any(axis=axis)) for axis in (1, 0))
        cropped = ink[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
        fitted = _centred(cropped, RADIUS / (_farthest(cropped) + 0.5))
        if fitted.any():
            yield fitted


def _farthest(ink: Ink) -> float:
    """From the middle."""
    rows, columns = np.nonzero(ink)
    return float(np.hypot(rows + 0.5 - ink.shape[0] / 2, columns + 0.5 - ink.shape[1] / 2).max())


def _centred(ink: Ink, scale: float) -> Ink:
    height, width = (max(round(side * scale), 1) for side in ink.shape)
    scaled = Image.fromarray(ink.astype(np.float32)).resize((width, height), Image.Resampling.BILINEAR)
    square = Image.new("F", (PIXELS, PIXELS))
    square.paste(scaled, ((PIXELS - width) // 2, (PIXELS - height) // 2))
    return np.asarray(square) > LEAST_INK * min(scale, 1)  # shrinking makes a thin line paler
