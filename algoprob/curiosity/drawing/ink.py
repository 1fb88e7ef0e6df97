"""The ink of a line image."""

import numpy as np
from numpy.typing import NDArray

from algoprob.core.arrays import Floats
from algoprob.core.errors import InputError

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
