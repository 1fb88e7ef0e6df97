"""Find the symbols in a text: a run of characters, a separated list, prose, or a table's column."""

import re
import unicodedata
from itertools import chain, islice, pairwise
from statistics import mode

from algoprob.core.errors import InputError
from algoprob.sequences.chronology import in_time
from algoprob.sequences.dates import may_be_date
from algoprob.sequences.files import Column
from algoprob.sequences.numerals import MISSING, NUMERAL, refuse_split_numbers
from algoprob.sequences.table import (
    DECIMAL_COMMAS,
    LETTER,
    SAMPLE,
    WHOLE_LINE,
    Row,
    Table,
    delimiter_of,
    has_header,
    header_in_doubt,
    parse,
)
from algoprob.sequences.tokens import (
    Options,
    Tokens,
    listed,
    of_characters,
    of_items,
    require_length,
    shown,
    skipped,
)

MAX_TITLE = 6  # lines above the data
LONG_LINE = 30  # characters; more than words have
SHORTEST_PIECE = 4  # characters of a wrapped run; shorter ones are numbers or words
GLANCE = 1000  # characters that show what a line holds, so that a long one costs no more
JUDGED_LINES = 10  # of data, with which the lines above them are compared
WIDE_ROW = 8  # cells; lists are wrapped at this many or more
EQUAL_ROWS = 0.7  # the share that makes a table, which leaves room for titles and notes
LONG_CLAUSE = 4  # words; more than a label has
NUMBERS, LETTERS, WORDS = range(3)  # what a line holds; a heading is of a later kind than its data

_GAPS = MISSING | {"inf", "-inf", "infinity"}  # stand where numbers would
_BRACKETS = {"[": "]", "(": ")", "{": "}", '"': '"', "'": "'"}
_ALPHANUMERIC = re.compile(r"[^\W_]")
_COMMENT = re.compile(r"^[ \t]*#+(?:[ \t].*)?$|[ \t]#[ \t][^#\n]*$", re.MULTILINE)
_SENTENCES = re.compile(r"^[^#\n]*[a-z][.!?]\s+[A-Z]", re.MULTILINE)  # in these, # is a word
_CALL = re.compile(r"(?:c|array|tensor)\(([^()]*?)(?:, dtype=[\w.]+)?\)")  # as R, numpy and torch print
_TIGHT_COMMENT = re.compile(r"(?:^|[ \t])#(?![A-Z/0]+[!?]|N/A)[^\W\d_].*", re.MULTILINE)  # not #DIV/0!


def text_tokens(text: str, options: Options) -> Tokens:
    names = options.alphabet or ()
    may_be_measured = options.bins or ("," in text and not names)
    if options.column is None and (
        isinstance(text, Column) or (may_be_measured and DECIMAL_COMMAS.fullmatch(text))
    ):
        options = options._replace(column=1)
    if options.column is not None:
        table = Table(text, options.column)
        cells, remark = table.column(options.column, options.header)
        rows = table.rows[-len(cells) :]
        columns = table.columns(len(rows) < len(table.rows)) if any(map(may_be_date, rows[0])) else []
        beside = ((name, own) for name, own in columns if own != cells)
        return in_time(_separated(cells, ", ").remarking(remark), beside, options)
    if text.isalnum() and not options.header:
        return _unseparated([text], options)
    if {" ", ",", ";", "\n"} & set(names) and all(len(name) == 1 for name in names):
        return of_characters(re.sub(r"\r\n?|\n", "\n" if "\n" in names else "", text))
    require_length(max(map(text.count, "\n,; ")))
    lines, skips = lines_of(text, options)
    if not (lines := list(filter(None, _unwrapped("\n".join(lines), names).split("\n")))):
        return of_characters("")
    if not options.header and _is_prose(lines):
        return _separated(" ".join(lines).split(), " ")._replace(unit="word").remarking(skipped(skips))
    refuse_split_numbers(lines)
    top = heading_length(lines, options)
    skips |= heading(lines[:top])
    if options.rows != "refuse" and (terms := _b_file_terms(lines[top:])):
        return _separated(terms, ", ").remarking(" of a b-file" + skipped(skips))
    refuse_table(lines, options)
    return _list_tokens(lines[top:], options).remarking(skipped(skips))


def lines_of(text: str, options: Options) -> tuple[list[str], dict[str, int]]:
    """The lines, with those that hold no data left empty, and a count of those."""
    text, comments = text.replace("\r\n", "\n").replace("\r", "\n").replace("\u200b", ""), 0
    # In a drawing such as `#..#`, and in an alphabet that has it, # is a symbol.
    if (
        "#" in text
        and "#" not in (options.alphabet or ())
        and not (_is_drawing(text) or _SENTENCES.search(text))
    ):
        text, comments = _COMMENT.subn("", text)
        bare, more = _TIGHT_COMMENT.subn("", text)
        if _ALPHANUMERIC.search(bare) and _kind(bare) != WORDS:  # among words, #ff0000 is one more
            text, comments = bare, comments + more
    # Tabs and a lone "" stay: they stand for empty cells.
    lines = [
        line.strip(" \xa0") if line.strip(' \xa0\t,;"') or line.strip() == '""' else ""
        for line in text.rstrip("\n").split("\n")
    ]
    return lines, {"comment": comments, "empty row": max(lines.count("") - comments, 0)}


def _is_drawing(text: str) -> bool:
    """Whether there is no letter or digit, except perhaps in a title over several rows."""
    return not _ALPHANUMERIC.search(text, text.find("\n") if text.strip().count("\n") > 1 else 0)


def _unwrapped(text: str, names: tuple[str, ...]) -> str:
    """The text without brackets or quotes around it, or dots after it."""
    inner = text.strip(" \n")
    if re.fullmatch(r"(?s)\[?[“‘].*[”’]\]?", inner):  # typed in a word processor
        inner = inner.translate(str.maketrans("“”‘’", "\"\"''"))
    opening, closing = inner[:1], _BRACKETS.get(inner[:1])
    if re.match(r'\[\s*\[.*\w|[\[\s]*\{\s*"[^"]*"\s*:', inner[:GLANCE], re.DOTALL):
        raise InputError("the input is nested: give one flat list of symbols, or a .json file")
    if call := _CALL.fullmatch(inner):
        inner = call[1]
    elif inner.endswith("…") and "…" not in names:
        inner = inner.rstrip("…")
    elif inner.endswith("...") and "." not in names and not (_is_drawing(inner) and "." in inner.rstrip(".")):
        inner = inner.rstrip(".")
    elif closing and inner.find(closing, 1) == len(inner) - 1 > 0 and opening not in names and inner != "()":
        inner = inner[1:-1]
    elif re.search(r"(^|\d, ?-?)\d+\.$", inner[-100:]) and inner.count(".") == 1:  # a full stop
        inner = inner[:-1]
    return text if inner == text else _unwrapped(inner, names)


def _sample(lines: list[str]) -> list[Row]:
    text = "\n".join(lines[:SAMPLE])
    return list(islice(parse(text, delimiter_of(text), strict=False), SAMPLE))


def _is_prose(lines: list[str]) -> bool:
    """Whether the text runs on in clauses, which are neither a list's labels nor a table's cells."""
    text = "\n".join(lines[:SAMPLE])[: 100 * SAMPLE]
    if _kind(text) != WORDS or len(re.findall(r"[,;]\S|\S\t", text)) > len(re.findall(r"[,;]\s", text)):
        return False
    clauses = list(filter(None, map(str.strip, re.split("[,;\n]", text))))
    lengths = [len(clause.split()) for clause in clauses]
    is_sentence = text[0].isupper() and bool(re.search(r"\w[.!?]$", text)) and max(lengths) > 1
    recur = 2 * len(set(clauses)) <= len(clauses)  # as labels do
    runs_on = max(lengths) >= LONG_CLAUSE and sum(lengths) >= 2 * len(lengths) and not recur
    return (is_sentence or runs_on) and not (len(lines) > 1 and has_header(_sample(lines)))


def _b_file_terms(lines: list[str]) -> list[str]:
    """The terms in lines of `n a(n)`, as the OEIS publishes them, or none."""
    if len(lines) < 3 or not all(re.fullmatch(r"-?\d{1,9}\s+[-+−]?\d+\s*", line) for line in lines[:SAMPLE]):
        return []
    rows = list(map(str.split, lines))
    if any(int(after[0]) != int(before[0]) + 1 for before, after in pairwise(rows[:4])):
        return []
    for index, (line, row) in enumerate(zip(lines, rows, strict=True), int(rows[0][0])):
        if len(row) != 2 or row[0].lstrip("0") != str(index).lstrip("0"):
            raise InputError(
                f"the b-file has {shown(line)} where term {index} is due; --column 2 ignores gaps"
            )
    return [row[1] for row in rows]


def _kind(line: str) -> int:
    cells = set(re.findall(r"[^\s,;\"']+", line[:GLANCE]))
    if all(NUMERAL.fullmatch(cell) or not LETTER.search(cell) or cell.lower() in _GAPS for cell in cells):
        return NUMBERS
    return LETTERS if all(len(cell) == 1 or _is_run(cell, cell) for cell in cells) else WORDS


def are_words(text: str) -> bool:
    """Whether most of the first lines hold words, and not numbers, letters or runs of bases."""
    kinds = [_kind(line) for line in text.split("\n", SAMPLE)[:SAMPLE] if line.strip()]
    return 2 * kinds.count(WORDS) > len(kinds)


def _is_run(first: str, whole: str) -> bool:
    """Whether this is the first piece of tosses or bases, not a word."""
    letters = set(whole.upper())
    return len(first) >= LONG_LINE or (
        len(first) >= SHORTEST_PIECE and (len(letters) <= 2 or letters <= set("ACGTN"))
    )


def heading(lines: list[str]) -> dict[str, int]:
    return {"title line": len(lines) - 1, f"header {shown(lines[-1])}": True} if lines else {}


def heading_length(lines: list[str], options: Options) -> int:
    """How many lines at the top are a title or a header: evidently, or because the user says so."""
    if options.header is False or len(lines) < 2:
        return min(len(lines), bool(options.header))
    if not options.header and set(re.split(r"[,;\s]+", lines[0])) <= set(options.alphabet or ()):
        return 0
    kinds = [_kind(line) for line in lines[: MAX_TITLE + JUDGED_LINES]]
    if len(kinds) == len(lines) > 2 and set(lines[-1]) <= set(lines[-2]):
        kinds[-1] = min(kinds[-2:])  # the short end of a wrapped run is no word
    for top in range(1, min(MAX_TITLE, len(lines) - 1) + 1):
        if min(kinds[0], kinds[top - 1]) > max(kinds[top:]) and len(set(lines[:top])) == top:
            if top > 1 and " " not in lines[top - 2] and re.search(r"\d", lines[top - 1]):
                top -= 1  # a mistyped number under the header
            # The H in a column of H, 1, 2, H is a symbol.
            return top if options.header or lines[top - 1] not in lines[top:] else 0
    # Over single words, a line of several is a title.
    top = next((top for top, line in enumerate(lines[:MAX_TITLE]) if " " not in line), 0)
    is_title = kinds[0] == WORDS and len(lines) >= top + 3 and " " not in "".join(lines[top:SAMPLE])
    return (top if is_title else 0) + bool(options.header)


def refuse_table(lines: list[str], options: Options) -> None:
    """Several columns are not one sequence, although a wrapped list is, and rows that the user joins."""
    rows = [row[:-1] if row[-1:] == ("",) else row for row in _sample(lines)] if len(lines) > 1 else [()]
    width = mode(map(len, reversed(rows)))
    fitting = [row for row in rows if len(row) == width]
    if width < 2 or len(fitting) < max(2, EQUAL_ROWS * (len(rows) - 1)):
        return
    firsts = [row[0] for row in fitting]
    is_mixed = len({all(map(NUMERAL.fullmatch, cells)) for cells in zip(*fitting, strict=True)}) > 1
    is_indexed = firsts in ([str(start + i) for i in range(len(firsts))] for start in (0, 1))
    is_short = len(rows) <= 2 * width and (len(set(firsts)) < len(firsts) or len(rows[-1]) < width)
    # Narrow rows are a wrapped list only while they are few. Wide ones are, unless they are numbered.
    is_wrapped = (
        len(rows) < 3 or lines[-2].endswith(",") or (is_short if width < WIDE_ROW else not is_indexed)
    )
    is_named = options.header or (options.header is None and has_header(fitting) is not False)
    if is_named or is_mixed or not (is_wrapped or (options.rows != "infer" and fitting == rows)):
        grid = "; for a picture, give --grid, and for a network --graph" if options.rows == "refuse" else ""
        raise InputError(
            f"the input looks like a table of {width} columns, starting {listed(fitting[0])}: "
            f"pick one with --column, by name or number, or put the sequence on one line{grid}"
        )


def _list_tokens(lines: list[str], options: Options) -> Tokens:
    text = "\n".join([line.rstrip(",;\t") for line in lines])
    delimiter = delimiter_of(text).replace(WHOLE_LINE, " ")
    if delimiter == "," and _are_numbers_with_thousands(lines):
        return _separated(lines, ", ")
    if delimiter == " " and len(lines) > 2 and _kind(text) == WORDS:  # words one a line may have spaces
        is_column = mode(line.count(" ") for line in lines[:SAMPLE]) == 0 or 2 * len(set(lines)) <= len(lines)
        delimiter = WHOLE_LINE if is_column else " "
    cells = _cells(text, delimiter)
    tokens = _unseparated(cells, options) if delimiter == " " and cells else _separated(cells, ", ")
    if options.rows == "refuse" and (len(cells) > len(lines) or _kind(text) != WORDS):
        rows = parse(text, delimiter)
        widths = {len(row if tokens.separator and row[1:] else "".join(row)) for row in rows}
        options.refuse_grid(len(lines), widths.pop() if len(widths) == 1 else 0)
    may_have_header = options.header is None and not options.alphabet and tokens.separator and len(lines) > 1
    if may_have_header and _kind(lines[0]) == WORDS:
        first = next(parse(text, delimiter))
        if len(set(first)) == len(first) < WIDE_ROW and has_header([first, cells[len(first) :]]) is not False:
            raise header_in_doubt(first)
    return tokens


def _are_numbers_with_thousands(lines: list[str]) -> bool:
    """Whether each line is one number, and some have both marks, as 1,234.50 has."""
    return (
        len(lines) > 1
        and all(map(NUMERAL.fullmatch, lines))
        and any("." in line and "," in line for line in lines)
    )


def _cells(text: str, delimiter: str) -> list[str]:
    """Those of all rows. Without quotes, a plain split gives the same as `parse`, in much less time."""
    if '"' in text or "'" in text:
        return list(chain.from_iterable(parse(text, delimiter)))
    if delimiter == " ":
        return text.split()
    return list(map(str.strip, text.replace("\n", delimiter).split(delimiter)))


def _unseparated(pieces: list[str], options: Options) -> Tokens:
    """Pieces between spaces or line breaks: each is a symbol, or they are one wrapped run of characters."""
    is_picture = options.rows == "join" and len(set("".join(pieces[:SAMPLE]))) <= 2 <= len(pieces[0])
    if options.bins or not (is_picture or _are_one_run(pieces, options.alphabet)):
        return _separated(pieces, " ")
    tokens = of_characters(unicodedata.normalize("NFC", "".join(pieces)))
    letters = set("".join(tokens.values).upper())
    if len(letters) < len(tokens.values) and letters - {"N"} == set("ACGT") and not options.alphabet:
        return of_characters("".join(pieces).upper()).remarking(", letter case ignored")
    return tokens


def _are_one_run(pieces: list[str], alphabet: tuple[str, ...] | None) -> bool:
    """The rules are a table in docs/input.md."""
    first, sample = pieces[0], pieces[:SAMPLE]
    if alphabet:
        is_number = NUMERAL.fullmatch(first) and not first.isdigit() and not set(first) <= set(alphabet)
        return max(map(len, alphabet)) == 1 and (len(first) > 1 or len(pieces) == 1) and not is_number
    if any(not piece.isdigit() and NUMERAL.fullmatch(piece) for piece in sample):
        return False
    if len(pieces) == 1 or not (text := "".join(sample)).isdigit():
        return len(pieces) == 1 or _is_run(first, text)
    is_wrapped = len(set(map(len, sample[:-1]))) == 1 and len(sample[-1]) <= len(first) >= SHORTEST_PIECE
    has_leading_zero = any(len(piece) > 1 and piece[0] == "0" for piece in sample)
    if set(text) <= set("01"):
        return has_leading_zero or is_wrapped or LONG_LINE <= len(first) >= len(sample[1])
    is_sorted = len(sample) > 2 and sorted(sample) in (sample, sample[::-1])  # as wrapped digits never are
    if is_wrapped and len(first) >= LONG_LINE and not (has_leading_zero or is_sorted):
        raise InputError(
            f"groups of {len(first):,} digits may be numbers or one run of digits: "
            "put commas between numbers, or give --alphabet 0123456789"
        )
    return is_wrapped and has_leading_zero


def _separated(cells: list[str], separator: str) -> Tokens:
    tokens = of_items(cells, separator)
    has_spaces = " " in "".join(tokens.values)
    return tokens._replace(separator=", " if has_spaces else separator, any_case=True)
