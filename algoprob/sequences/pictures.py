"""Read a picture: rows of symbols in a text, a table, an array or a black-and-white image."""

import io
import re
from collections import abc
from dataclasses import dataclass, replace
from itertools import chain
from pathlib import Path
from statistics import mode
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from algoprob.core.errors import InputError
from algoprob.sequences import files
from algoprob.sequences.alphabets import AlphabetLike, placed
from algoprob.sequences.numerals import NUMERAL, binned, name_of
from algoprob.sequences.reader import checked_options, content_of
from algoprob.sequences.sequence import Sequence
from algoprob.sequences.table import LETTER, SAMPLE, Row, Table
from algoprob.sequences.text import heading, heading_length, lines_of
from algoprob.sequences.tokens import (
    Options,
    TokenError,
    Tokens,
    counted,
    of_array,
    of_characters,
    of_items,
    require_length,
    shown,
    skipped,
)

# Compression leaves the pixels of a black-and-white image near its two ends. A pixel in the middle half of
# the range is grey, and only the user can say on which side it belongs.
NEAR_END = 0.25
MIDDLE_GREY = 128  # says whether an image of one shade is dark

Skips = dict[str, int]


@dataclass(frozen=True)
class Picture:
    """What `read_picture` returns."""

    cells: Sequence  # row by row
    shape: tuple[int, int]


class Cells(NamedTuple):
    """The rows of a text, and the labels that stood above and beside them."""

    rows: list[Row]  # a row of single characters may be one string
    column_labels: Row
    row_labels: Row
    remark: str


def is_image(source: object) -> bool:
    return files.suffix_of(source) in files.IMAGE_SUFFIXES


def is_matrix(content: Any) -> bool:
    """Whether a Python object has several rows and several columns, whose cells need no cutting apart."""
    if isinstance(content, list | tuple) and len(content) > 1:
        is_row = isinstance(content[0], list | tuple) or getattr(content[0], "ndim", 0) == 1
        return is_row and len(content[0]) > 1
    shape = getattr(content, "shape", ())
    return len(shape) == 2 and min(shape) > 1


def read_picture(
    source: Any, *, alphabet: AlphabetLike | None = None, header: bool | None = None, bins: int | None = None
) -> Picture:
    """The picture in a text, a file, an image, a list of rows, an array or a DataFrame.

    Parameters
    ----------
    source
        A string is the data itself, with its rows on lines or between slashes. A file is a `Path`.
    alphabet, header, bins
        As for `read_sequence`.

    Examples
    --------
    >>> read_picture("#..\\n.#.").shape
    (2, 3)
    """
    options = checked_options(alphabet, None, header, bins)
    if isinstance(source, Picture):
        if options.alphabet in (None, source.cells.alphabet) and bins is None:
            return source
        source = np.array(source.cells.alphabet)[source.cells.symbols].reshape(source.shape)
    content = open_image(source) if is_image(source) else content_of(source, False, options)
    if isinstance(content, Sequence):
        return read_picture(Picture(content, (1, len(content))), alphabet=alphabet, bins=bins)
    if isinstance(content, abc.Mapping):
        content = files.as_text(content)
    if isinstance(content, str):
        tokens, shape = _of_text(content, options)
    elif hasattr(content, "getcolors"):  # as Pillow's images have
        tokens, shape = _of_image(content, options)
    else:
        tokens, shape = _of_object(content)
    if not all(shape):
        raise InputError("the picture is empty")
    try:
        tokens = binned(tokens, bins).remarking(tokens.remark) if bins else tokens
        cells = placed(tokens, options.alphabet)
    except TokenError as error:
        row, column = divmod(int((tokens.codes == error.code).argmax()), shape[1])
        value = shown(name_of(tokens.values[error.code]))
        raise InputError(f"{value} in row {row + 1:,}, column {column + 1:,} {error.complaint}") from None
    reading = f"a picture of {shape[0]:,} × {shape[1]:,}{tokens.remark}{cells.reading}"
    return Picture(replace(cells, reading=reading), shape)


def _of_object(content: Any) -> tuple[Tokens, tuple[int, int]]:
    if isinstance(content, list | tuple):
        if content and all(isinstance(row, str) and len(row) > 1 for row in content):
            content = list(map(list, content))
        if content and all(isinstance(row, list | tuple | np.ndarray) for row in content):
            _require_one_width(content)
    if np.ma.is_masked(content):
        raise InputError("the array has masked values: remove them or fill them in")
    try:
        array = np.asarray(content)
    except ValueError:
        raise InputError("a picture is a list of rows, and each row a flat list of symbols") from None
    if array.ndim not in (1, 2):
        what = f"an array of shape {array.shape}" if array.ndim else type(content).__name__
        raise InputError(f"a picture has rows and columns, unlike {what}")
    height, width = np.atleast_2d(array).shape
    return _tokens_of_array(array.ravel()), (height, width)


def _tokens_of_array(array: NDArray[Any]) -> Tokens:
    """Zeros and ones are their own codes. Finding that by sorting would take longer than `bdm` does."""
    require_length(len(array))
    if array.dtype.kind in "biuf" and ((array == 0) | (array == 1)).all():
        return Tokens([0, 1], array.astype(np.int32), "")
    return of_array(array)


def _of_text(text: str, options: Options) -> tuple[Tokens, tuple[int, int]]:
    rows, _, _, remark = cells_of(text, options)
    if all(isinstance(row, str) for row in rows) and not options.bins:
        tokens = of_characters("".join(map(str, rows)))
    else:
        tokens = of_items(list(chain.from_iterable(rows)), ", ")._replace(any_case=True)
    return tokens.remarking(remark), (len(rows), len(rows[0]) if rows else 0)


def cells_of(text: str, options: Options) -> Cells:
    """The rows of a drawing or of a table, all of one length."""
    require_length(max(map(text.count, "\n,; ")))
    marks, lines = set(text) - set("\r\n"), text.strip("\r\n").splitlines()
    if " " in (options.alphabet or ()) or (" " in marks and len(marks) == 2 and not re.search(r"\d", text)):
        width = max(map(len, lines), default=0)  # drawn on spaces, which editors cut from the ends of lines
        require_length(width * len(lines))
        return Cells([line.ljust(width) for line in lines], (), (), "")
    is_bare = len(marks) <= 2 and marks.isdisjoint(",;\t /") and not options.header
    if is_bare and len(set(map(len, lines))) == 1:
        return Cells(list(lines), (), (), "")  # a first row of XXXX is then no title, nor #### a comment
    every, skips = lines_of(_row_by_row(text), options)
    if not (lines := list(filter(None, every))):
        return Cells([], (), (), "")
    if not re.search(r"[,;\t ]", lines[len(lines) // 2]) and not _is_column_of_numbers(lines):
        top = heading_length(lines, options)
        _require_one_width(lines[top:])
        return Cells(list(lines[top:]), (), (), skipped(skips | heading(lines[:top])))
    if (rows := _single_characters(lines)) is None:
        table = Table("\n".join(lines))
        rows, skips = table.rows, skips | {what: count for what, count in table.skipped.items() if count}
        if len(rows[0]) == 1:  # what ragged rows between spaces come to
            _require_one_width([row[0].split() for row in rows])
    # A sheet may have a margin, and a delimiter may end each line.
    filled = [place for place in range(len(rows[0])) if any(row[place] for row in rows)] or [0]
    rows = [row[filled[0] : filled[-1] + 1] for row in rows]
    return _without_labels(rows, options.header, skips)


def _row_by_row(text: str) -> str:
    """A line for each row of `[[0, 1], [1, 1]]`, `01/11` or `01 11`."""
    if re.match(r"\s*(array\()?\[\s*\[", text):
        return "\n".join(" ".join(row.split()) for row in re.findall(r"\[([^][]*)\]", text))
    line = text.strip()
    if "\n" in line or "\r" in line:
        return text
    pieces = line.split()
    are_rows = len(set("".join(pieces))) <= 2 and all(len(piece) > 1 for piece in pieces)
    return "\n".join(pieces) if are_rows and "/" not in line and "," not in line else line.replace("/", "\n")


def _is_column_of_numbers(lines: list[str]) -> bool:
    return any(NUMERAL.fullmatch(line) and not line.isdigit() for line in lines[:SAMPLE])


def _single_characters(lines: list[str]) -> list[Row] | None:
    """Rows such as `0,1,1` need no parser, which would take ten times as long and read `#` as a comment."""
    gaps = lines[0][1::2]
    if len(set(gaps)) != 1 or gaps[0] not in ",;\t " or len(set(map(len, lines))) > 1:
        return None
    rows = [line[::2] for line in lines]
    are_plain = all(line == gaps[0].join(line[::2]) for line in lines) and gaps[0] not in "".join(rows)
    return list(rows) if are_plain else None


def _without_labels(rows: list[Row], header: bool | None, skips: Skips) -> Cells:
    inner = set(chain.from_iterable(row[1:] for row in rows[1:SAMPLE]))
    has_corner = len(rows) > 1 and not rows[0][0] and _are_distinct(rows[0])
    has_top = header if header is not None else has_corner or _are_labels(rows[0], inner)
    body = rows[has_top:]
    side = [row[0] for row in body]
    has_side = (has_top and has_corner) or _are_labels(side, inner)
    remark = skipped(skips | {"header": has_top, "row labels": has_side})
    return Cells(
        [row[has_side:] for row in body],
        rows[0][has_side:] if has_top else (),
        side if has_side else [],
        remark,
    )


def _are_distinct(cells: Row) -> bool:
    return len(set(cells)) == len(cells)


def _are_labels(cells: Row, inner: set[str]) -> bool:
    """Whether the cells of an edge all differ, and are words or a count that the picture has no use for."""
    if not inner or len(cells) < 2 or not _are_distinct(cells):
        return False
    are_words = inner.isdisjoint(cells) and not any(map(NUMERAL.fullmatch, cells[:1]))
    is_count = any(list(cells) == [str(start + place) for place in range(len(cells))] for start in (0, 1))
    is_too_varied = len(cells) > 2 and (len(inner) <= 2 or (is_count and not set(cells) <= inner))
    return is_too_varied or (are_words and bool(LETTER.search(cells[0])) and len(inner | set(cells)) > 2)


def _require_one_width(rows: abc.Sequence[abc.Sized]) -> None:
    width = mode(map(len, rows)) if rows else 0
    for number, row in enumerate(rows, 1):
        if len(row) != width:
            raise InputError(
                f"the rows of a picture have one length, but row {number:,} has {counted(len(row), 'cell')} "
                f"and others have {width:,}"
            )


def open_image(file: Path) -> Any:
    from PIL import Image, UnidentifiedImageError  # slow to load

    data = files.unpacked(file)
    try:
        image = Image.open(io.BytesIO(data))
        require_length(image.width * image.height)
        image.load()
    except UnidentifiedImageError:
        raise InputError(f"{files.file_name(file)} is not an image") from None
    except Exception as error:  # each format's decoder has its own
        raise InputError(f"cannot read {files.file_name(file)} as an image: {error}") from None
    return image


def lightness(image: Any) -> NDArray[Any]:
    """Of each pixel, by row and column, with the image upright. What is transparent is white."""
    from PIL import Image, ImageOps

    if getattr(image, "is_animated", False):
        raise InputError(f"the image has {image.n_frames:,} frames: save the one that you want")
    image = ImageOps.exif_transpose(image)
    if image.mode[0] in "IF":  # more than 8 bits of grey, which a conversion would clip
        return np.asarray(image, float)
    paper = Image.new("RGBA", image.size, "white")
    return np.asarray(Image.alpha_composite(paper, image.convert("RGBA")).convert("L"))


def _of_image(image: Any, options: Options) -> tuple[Tokens, tuple[int, int]]:
    """Dark is 1 and light is 0, as ink on paper."""
    shades = lightness(image)
    light, shape = shades.ravel(), shades.shape
    if options.bins:
        return of_array(light), shape
    darkest, lightest = light.min(), light.max()
    margin = NEAR_END * (lightest - darkest)
    if grey := int(((light > darkest + margin) & (light < lightest - margin)).sum()):
        raise InputError(
            f"the image is not black and white, since it has {counted(grey, 'grey pixel')}: "
            "give --bins 2 to cut it at the median, or threshold it yourself"
        )
    is_dark = light < lightest - margin if margin else light < MIDDLE_GREY
    remark = " pixels, dark as 1"
    if ((light != darkest) & (light != lightest)).any():
        remark += ", near shades merged"
    return Tokens([0, 1], is_dark.astype(np.int32), "", remark=remark), shape
