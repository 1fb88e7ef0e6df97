"""A drawing as SVG, and as pixels. Both show a square around the frame, which itself is not drawn."""

from collections.abc import Iterable

from PIL import Image, ImageDraw

from algoprob.core.arrays import Floats
from algoprob.curiosity.drawing.circles import Arc

PIXELS = 512  # of the square's side
RADIUS = 248  # of the frame, in pixels; the margin holds arcs that bulge between two points on the frame
LINE_WIDTH = 2  # pixels
OVERSAMPLING = 4  # Pillow's lines have hard edges, so they are drawn larger and then shrunk
CHORDS = 32  # for each sixth; even on the frame they stray by under a twentieth of a pixel


def in_pixels(points: Floats) -> Floats:
    """Rows of (right, up) from the frame's centre, as (right, down) from the square's corner."""
    return PIXELS / 2 + RADIUS * points * (1, -1)


def as_svg(arcs: Iterable[Arc]) -> str:
    def path(arc: Arc) -> str:
        first, *others = (f"{x:.2f} {y:.2f}" for x, y in in_pixels(arc.points(1)))
        radius = f"{RADIUS * arc.radius:g}"
        return f'<path d="M{first}{"".join(f" A{radius} {radius} 0 0 0 {end}" for end in others)}"/>\n'

    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{PIXELS}" height="{PIXELS}" '
        f'viewBox="0 0 {PIXELS} {PIXELS}">\n<rect width="100%" height="100%" fill="white"/>\n'
        f'<g fill="none" stroke="black" stroke-width="{LINE_WIDTH}">\n'
        f"{''.join(map(path, arcs))}</g>\n</svg>\n"
    )


def as_image(arcs: Iterable[Arc]) -> Image.Image:
    large = Image.new("L", (PIXELS * OVERSAMPLING,) * 2, "white")
    pen = ImageDraw.Draw(large)
    for arc in arcs:
        points = in_pixels(arc.points(CHORDS)) * OVERSAMPLING
        pen.line(points.ravel().tolist(), "black", LINE_WIDTH * OVERSAMPLING, "curve")
    return large.reduce(OVERSAMPLING)
