"""The one reader of tables.

The `csv` module cuts the text into cells, and only then is anything interpreted. A row with the table's
number of cells is data. Every other row is counted as skipped, or refused.
"""

import csv
import io
import math
import re
from collections.abc import Iterator, Sequence
from itertools import chain, islice
from statistics import mode

from algoprob.core.errors import InputError
from algoprob.sequences.numerals import MISSING, NUMERAL, quantity_of
from algoprob.sequences.tokens import counted, listed, shown, skipped

Row = Sequence[str]

SAMPLE, SAMPLE_CHARACTERS = 1000, 1 << 18  # the rows that decide the layout, so that its cost is bounded
JUDGED_CELLS = 10  # under a name, that must be numbers for it to be a header
TOTAL_SLACK = 0.01  # how far a total may be from the sum of cells that were rounded
WHOLE_LINE = "\0"  # the delimiter of a single column: no text has it
LETTER = re.compile(r"[^\W\d_]")
DECIMAL_COMMAS = re.compile(r"[^\W\d][^,;\t\r\n]*([\r\n]+-?\d+((\.\d{3})*,\d+)?)++\s*")  # under one name
# The whole first line, or else its first nine cells. Fewer may be words with apostrophes.
_SINGLY_QUOTED = re.compile(r"\s*(('[^'\n]*'[,;\t ]*)++(\r|\n|$)|('[^'\n]*'[,;] ?){9})")
_TOTAL = re.compile(r"(grand )?(totals?|sum):?", re.IGNORECASE)

csv.field_size_limit(2**31 - 1)  # one cell may hold a whole genome


def parse(text: str, delimiter: str, strict: bool = True) -> Iterator[Row]:
    """The cells of each row, without their padding. A blank line has none."""
    if delimiter == " ":  # numpy writes a header as a comment, whose # is no cell
        text = re.sub(r'^# ([^\s"]+)', r'"# \1"', text)
    lines, start = io.StringIO(text, newline=""), 1
    quote = "'" if _SINGLY_QUOTED.match(text) else '"'
    tidy = (" ".join(line.split()) for line in lines) if delimiter == " " else lines
    strict = strict and not re.search(r'" +[,;\t\r\n]', text)  # strictly, no padding may follow a quote
    reader = csv.reader(tidy, delimiter=delimiter, quotechar=quote, skipinitialspace=True, strict=strict)
    try:
        for row in reader:
            yield tuple(map(str.strip, row))
            start = reader.line_num + 1
    except csv.Error:
        raise InputError(f"line {start:,}: a quote is not closed at the end of its cell") from None


def delimiter_of(text: str, name: str | None = None) -> str:
    """The one that makes the best table, with a column of this name if there is one. The first wins a tie."""
    sample = text[: max(text.find("\n", SAMPLE_CHARACTERS), SAMPLE_CHARACTERS)]
    marks = [mark for mark in "\t;,，" if mark in sample]
    if len(marks) < 2 and not re.search("[\r\n\"']", sample):  # one plain line
        return [*marks, " "][0]
    return max([*marks, " ", WHOLE_LINE], key=lambda delimiter: _merit(sample, delimiter, name))


def _merit(text: str, delimiter: str, name: str | None) -> tuple[float, ...]:
    """The tests that a delimiter passes, the weightiest first: its cells hold the name, it parts most rows,
    its quotes close, its rows have one length, it skips few, and few cells hold other delimiters."""
    try:
        rows, well_quoted = list(islice(filter(any, parse(text, delimiter)), SAMPLE)), True
    except InputError:
        rows, well_quoted = list(islice(filter(any, parse(text, delimiter, strict=False)), SAMPLE)), False
    top, is_named = _top(rows, name) if rows else (0, False)
    if rows and _lacks_corner(rows[top], rows[top + 1 :]):
        top += 1
    if not rows or (len(rows[top]) == 1) != (delimiter == WHOLE_LINE):
        return (-1,)
    widths = [len(row) for row in rows[top:] if len(row) == len(rows[top]) or not _is_comment(row)]
    # Spaces stand in all kinds of text, so they part cells only where nothing else does.
    parts = delimiter not in (" ", WHOLE_LINE) and 2 * widths.count(1) <= len(widths)
    cells = list(islice(chain(*rows[top:]), SAMPLE))
    mixed = sum(bool(re.search(r"[\t;，]|\D,|,\D|,$", cell)) for cell in cells) / len(cells)
    return is_named, parts, well_quoted, widths.count(widths[0]) / len(widths), -top if parts else 0, -mixed


def _top(rows: list[Row], name: str | None) -> tuple[int, bool]:
    """Where the table starts, under any title and comments, and whether that row has the name."""
    named = [top for top, row in enumerate(rows) if name and name.casefold() in map(_as_name, row)]
    if named:
        # A title may be that very word, and a comment may hold it.
        top = max(named, key=lambda top: (any(rows[top][1:]), not rows[top][0].startswith("# ")))
        if not (top and _extent(rows[top - 1]) == len(rows[top]) and _looks_like_data(rows[top:])):
            return top, True
    certain = [row for row in rows if not _is_comment(row)][::-1] or rows
    width, extent = mode(map(len, certain)), mode(map(_extent, certain))
    fitting = [top for top, row in enumerate(rows) if not _is_remark(row, width, extent)] or [0]
    # A comment may have the table's number of cells by chance. It is not the header if one follows it.
    top = next((top for top in fitting if not rows[top][0].startswith("# ")), fitting[0])
    return fitting[0] if has_header(rows[top:]) is False else top, False


def _is_remark(row: Row, width: int, extent: int) -> bool:
    """Whether this is a comment, or text that does not fit the table. A header may lack its corner cell."""
    is_odd = not (len(row) == width or 1 < len(row) == width - 1) or _extent(row) == 1 < extent
    return len(row) != width if _is_comment(row) else is_odd and any(map(LETTER.search, row))


def _is_comment(row: Row) -> bool:
    return row[0].startswith("#")


def _extent(row: Row) -> int:
    """The number of cells, without the empty ones at the end."""
    return next((place for place in range(len(row), 0, -1) if row[place - 1]), 0)


def _as_name(cell: str) -> str:
    return cell.removeprefix("# ").casefold()  # numpy writes a header as a comment


def _looks_like_data(rows: Sequence[Row]) -> bool:
    """Whether the first row has a number, or a cell that comes again."""
    first = set(map(str.casefold, rows[0])) - {""}
    return any(map(NUMERAL.fullmatch, first)) or not first.isdisjoint(map(str.casefold, chain(*rows[1:])))


def has_header(rows: Sequence[Row]) -> bool | None:
    """True if a name stands over a column of numbers. None if the first row may or may not be a header."""
    for place, (name, *cells) in zip(range(SAMPLE), zip(*rows[:SAMPLE], strict=False), strict=False):
        below = [cell for cell in cells if cell.lower() not in MISSING][:JUDGED_CELLS]
        is_name = not NUMERAL.fullmatch(name) and (name.lower() not in MISSING or not (name or place))
        if is_name and below and all(map(NUMERAL.fullmatch, below)) and name not in cells:
            return True
    may_be_names = len(rows) > 1 and any(map(LETTER.search, rows[0])) and not _looks_like_data(rows)
    may_be_years = len(rows) > 1 and re.fullmatch(r"\D+(,(19|20)\d\d){2,}", ",".join(rows[0][:SAMPLE]))
    return None if may_be_names or may_be_years else False


def header_in_doubt(row: Row) -> InputError:
    return InputError(f"{listed(row)} may be a header: use --header to skip it, or --no-header to keep it")


def place_among(names: Row, choice: str | int | None, what: str = "column") -> int:
    """The place of a name, in any letter case, or else of a number from 1. None picks the only one."""
    if choice is None and len(names) != 1:
        raise InputError(f"pick a {what} with --column, by name or number: {listed(names)}")
    wanted = names[0] if choice is None else str(choice).strip()
    numbers = [str(place + 1) for place in range(len(names))]
    caseless = list(map(_as_name, names))
    for spellings, key in ((names, wanted), (caseless, wanted.casefold()), (numbers, wanted)):
        if spellings.count(key) > 1:
            raise InputError(f"more than one {what} is named {shown(wanted)}: choose by number")
        if key in spellings:
            return spellings.index(key)
    raise InputError(f"there is no {what} {shown(wanted)} among {listed(names)}")


class Table:
    """Rows of one length, of which the first may be a header. The `name` of any column helps to find that."""

    def __init__(self, text: str, name: str | int | None = None) -> None:
        name = None if name is None or str(name).strip().isdecimal() else str(name).strip()
        delimiter = WHOLE_LINE if DECIMAL_COMMAS.fullmatch(text) else delimiter_of(text, name)
        rows = list(parse(text.rstrip("\r\n"), delimiter))
        # In a single column, an empty cell is written as "", and an empty line is no cell.
        has_gaps = ("",) in rows and re.search(r'^""\r?$', text, re.MULTILINE)
        self.rows = [row for row in rows if any(row) or (has_gaps and len(row) == 1)]
        if not self.rows:
            raise InputError("the table has no rows")
        top, _ = _top(self.rows[:SAMPLE], name)
        self.skipped = {"title line": top, "empty row": len(rows) - len(self.rows), "header": False}
        first, *body = self.rows[top:]
        self.rows = [("", *first) if _lacks_corner(first, body) else first, *body]
        self._square(may_be_short=delimiter != " ")

    def _square(self, may_be_short: bool) -> None:
        """Skip comments, and notes or a total at the end. A short row lacks its last cells."""
        width = len(self.rows[0])
        rows = [row for row in self.rows if len(row) == width or not _is_comment(row)]
        self.skipped["comment"] = len(self.rows) - len(rows)
        while len(rows[-1]) == 1 < width and " " in rows[-1][0] and LETTER.search(rows[-1][0]):
            rows.pop()
            self.skipped["note"] = self.skipped.get("note", 0) + 1
        for number, row in enumerate(rows):
            if len(row) != width and (any(row[width:]) or not may_be_short):
                raise InputError(
                    f"the row {listed(row)} does not have the {counted(width, 'cell')} of {listed(rows[0])}: "
                    "name every column, and quote a cell that holds the delimiter, as 1,5 may"
                )
            rows[number] = row if len(row) == width else (*row, *[""] * width)[:width]
        self.skipped["total"] = _ends_in_total(rows)
        self.rows = rows[: len(rows) - self.skipped["total"]]

    def body(self, header: bool = True) -> list[Row]:
        """The rows of data."""
        self.skipped["header"] = header
        first, rows = self.rows[0], self.rows[header:]
        if not rows:
            raise InputError(f"the header {listed(first)} has no rows under it")
        if header and len(first) > 1 and first in rows:
            raise InputError(f"the header {listed(first)} comes again")
        return rows

    def columns(self, header: bool) -> list[tuple[str, list[str]]]:
        """Each one's name and cells. Without a header, its name is its number."""
        cells = enumerate(zip(*self.body(header), strict=True))
        return [(self.rows[0][place] if header else str(place + 1), list(own)) for place, own in cells]

    def column(self, choice: str | int, header: bool | None) -> tuple[list[str], str]:
        """The cells of a column, by number from 1 or by name, and a remark that says how they were read."""
        names = self.rows[0]
        if str(choice).strip() in map(str, range(1, len(names) + 1)):
            place, header = int(choice) - 1, has_header(self.rows) if header is None else header
        elif header is False:
            raise InputError("a column's name needs a header: drop --no-header, or give --column a number")
        else:
            place, header = place_among(names, choice), True
        if header is None:
            raise header_in_doubt(names)
        cells = [row[place] for row in self.body(header)]
        return cells, f" of column {shown(names[place]) if header else place + 1}{skipped(self.skipped)}"


def _lacks_corner(first: Row, body: list[Row]) -> bool:
    """Whether each row starts with a number or a name of its own, over which the header has no cell."""
    if not body or any(len(row) != len(first) + 1 for row in body):
        return False
    is_index = any(all(row[0] == str(n) for n, row in enumerate(body, start)) for start in (0, 1))
    return is_index or all(
        quantity_of(row[0]) is None and None not in map(quantity_of, row[1:]) for row in body
    )


def _ends_in_total(rows: list[Row]) -> bool:
    """Whether the last row says Total and then gives a column's sum, perhaps rounded."""
    label = next((place for place, cell in enumerate(rows[-1]) if _TOTAL.fullmatch(cell)), len(rows[-1]))
    return len(rows) > 2 and any(
        math.isclose(
            total, math.fsum(quantity_of(row[place]) or 0 for row in rows[top:-1]), rel_tol=TOTAL_SLACK
        )
        for place in range(label + 1, len(rows[-1]))
        if (total := quantity_of(rows[-1][place])) is not None
        for top in (0, 1)  # a header may be a number
    )
