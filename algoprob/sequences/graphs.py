"""Read a graph: a networkx graph, an edge list, a file in a format for graphs, or an adjacency matrix."""

import io
import re
import unicodedata
from collections.abc import Hashable, Iterable, Sequence, Set
from contextlib import suppress
from dataclasses import dataclass, replace
from itertools import chain, count
from typing import Any

import numpy as np

from algoprob.core.arrays import Counts
from algoprob.core.errors import InputError
from algoprob.sequences import files
from algoprob.sequences.numerals import MISSING, NUMERAL, name_of, number_of
from algoprob.sequences.pictures import cells_of, read_picture
from algoprob.sequences.reader import checked_options, content_of
from algoprob.sequences.table import SAMPLE, Row, Table, has_header, header_in_doubt
from algoprob.sequences.tokens import counted, listed, shown, skipped

NETWORKX_FORMATS = (".adjlist", ".gexf", ".gml", ".graphml")
END_NAMES = [
    ("source", "target"),
    ("from", "to"),
    ("src", "dst"),
    ("node1", "node2"),
    ("u", "v"),
    ("sender", "receiver"),
]
WIDEST_EDGE = 3  # cells: two ends and a weight. A square of wider rows is a matrix.
TRUTH_VALUES = {"false": "0", "true": "1"}

# A #word may be a node.
_COMMENT = re.compile(r"^[ \t]*(?:#+(?![^ \t\n#])|%).*\n?|[ \t]#[ \t].*$", re.MULTILINE)
_OTHER_FORMAT = re.compile(
    r"(?i)\s*(%%MatrixMarket|\*Vertices|\*Network|(strict )?(di)?graph\b.*\{|<gexf|<html|<!|\{|\[\s*[\[({])"
    r"|(c .*\n)*p (edge|col|sp) \d+ \d+"  # DIMACS
)
_LINK = re.compile(r"--?>|→|\s(?:--?|–)\s")  # as in a -> b, and a -- b
_ARROW = re.compile("->|<-|[→←↔]")
_BRACKETED = re.compile(r"^\(([^()\n]*)\),?$", re.MULTILINE)  # as Python prints an edge
_ATTRIBUTES = re.compile(r"[ \t,;]\{.*\}[ \t]*$", re.MULTILINE)  # as networkx writes them after an edge
_TUPLES = re.compile(r"^(\([^()\n]*\)) (\([^()\n]*\)).*", re.MULTILINE)  # and the ends, in a lattice


@dataclass(frozen=True, eq=False)
class Graph:
    """What `read_graph` returns. An undirected edge is listed once, with its earlier node first."""

    nodes: tuple[str, ...]
    edges: Counts  # a row for each, of two places in `nodes`; sorted
    directed: bool
    remark: str  # where the order of the nodes came from, and what was left out

    @property
    def reading(self) -> str:
        kind = "a directed" if self.directed else "an undirected"
        size = f"{counted(len(self.nodes), 'node')} and {counted(len(self.edges), 'edge')}"
        return f"{kind} graph of {size}, {self.remark}"


def is_graph(source: object) -> bool:
    """Whether this is a graph of any library, a sparse matrix, or a file that is named as a graph."""
    is_object = isinstance(source, Graph) or hasattr(source, "is_directed") or hasattr(source, "tocoo")
    return is_object or files.suffix_of(source) in files.GRAPH_SUFFIXES


def read_graph(source: Any, *, directed: bool | None = None, header: bool | None = None) -> Graph:
    """The nodes and edges of a graph. Weights and other attributes are left out.

    Parameters
    ----------
    source
        A networkx graph; a list of pairs or a DataFrame of edges; an adjacency matrix, dense or of SciPy's;
        or a text or a `Path` with an edge list, a matrix, GraphML, GML, GEXF or an adjacency list.
    directed
        By default as the source says. A list of edges is undirected, and so is a symmetric matrix.
    header
        Whether the first line is one, where that is not evident.

    Examples
    --------
    >>> read_graph("b a\\nb c", header=False).edges.tolist()
    [[0, 1], [1, 2]]
    """
    if isinstance(source, Graph):
        if directed in (None, source.directed):
            return source
        return _made(source.nodes, source.edges, source.directed, directed, source.remark)
    suffix = files.suffix_of(source)
    if suffix in files.GRAPH_SUFFIXES:
        data = files.unpacked(source)
        if suffix in NETWORKX_FORMATS:
            return _of_networkx(_parsed(data, suffix, directed, files.file_name(source)), directed)
        content = files.decoded(data, source)
    else:
        content = content_of(source, False, checked_options())
    if hasattr(content, "is_directed"):
        return _of_networkx(content, directed)
    if isinstance(content, str) and re.match(r"\s*<(\?xml|graphml)", content):
        return _of_networkx(_parsed(content.strip().encode(), ".graphml", directed, "the input"), directed)
    if hasattr(content, "tocoo"):
        return _of_matrix(content, directed)
    return _of_text(content, directed, header) if isinstance(content, str) else _of_object(content, directed)


def _made(nodes: Sequence[str], pairs: Counts, are_arcs: bool, directed: bool | None, remark: str) -> Graph:
    """Pairs with no direction of their own, unlike arcs, go both ways if the graph is to be directed."""
    if not nodes:
        raise InputError("the graph has no nodes")
    directed = are_arcs if directed is None else directed
    if directed and not are_arcs:
        pairs = np.vstack([pairs, pairs[pairs[:, 0] != pairs[:, 1], ::-1]])
    first, second = (pairs if directed else np.sort(pairs)).astype(np.int64).T
    edges = np.column_stack(np.divmod(np.unique(first * len(nodes) + second), len(nodes)))
    if repeats := len(pairs) - len(edges):
        remark += f", {counted(repeats, 'repeated edge')} merged"
    return Graph(tuple(nodes), edges, bool(directed), remark)


def _places(ends: Iterable[Hashable], nodes: Iterable[Hashable]) -> Counts:
    return np.fromiter(map(dict(zip(nodes, count())).__getitem__, ends), np.int64).reshape(-1, 2)


def _parsed(data: bytes, suffix: str, directed: bool | None, name: str) -> Any:
    import networkx  # slow to load

    file = io.BytesIO(data.removeprefix(b"\xef\xbb\xbf"))
    try:
        if suffix == ".adjlist":
            lines = (line for line in file.read().decode().splitlines() if line.partition("#")[0].strip())
            return _in_listed_order(list(lines), networkx.DiGraph() if directed else networkx.Graph())
        if suffix == ".gml":
            return networkx.read_gml(file, label="label" if re.search(rb"\slabel\s", data) else "id")
        return networkx.read_gexf(file) if suffix == ".gexf" else networkx.read_graphml(file)
    except Exception as error:  # of the XML parser, or of networkx at any malformed part
        raise InputError(f"cannot read {name} as {suffix}: {error}") from None


def _in_listed_order(lines: list[str], graph: Any) -> Any:
    """Each line is a node and its neighbours. networkx's own reader would order nodes by first mention."""
    rows = [line.partition("#")[0].split() for line in lines]
    graph.add_nodes_from(row[0] for row in rows)
    graph.add_edges_from((row[0], other) for row in rows for other in row[1:])
    return graph


def _of_networkx(graph: Any, directed: bool | None) -> Graph:
    if not hasattr(graph, "nodes"):
        raise InputError(f"convert this {type(graph).__module__} graph to networkx, or save it as GraphML")
    pairs = _places(chain.from_iterable(graph.edges()), graph.nodes)
    return _made(list(map(name_of, graph.nodes)), pairs, graph.is_directed(), directed, "nodes as listed")


def _of_frame(frame: Any, directed: bool | None) -> Graph:
    names, index = list(map(str, frame)), list(map(str, frame.index))
    if names == index and len(names) > WIDEST_EDGE:
        return _of_matrix(frame, directed, names)  # spares naming every cell
    cells = _as_names(frame.itertuples(index=False))
    if not _end_columns(names):
        labels = [] if hasattr(frame.index, "step") else index  # a RangeIndex only counts the rows
        if _is_square(cells, bool(set(labels) & set(names))):
            return _of_matrix(cells, directed, names, labels)
        if len(names) > WIDEST_EDGE and sorted(labels := [row[0] for row in cells]) == sorted(names[1:]):
            return _of_matrix([row[1:] for row in cells], directed, names[1:], labels)
    return _of_rows([names, *cells], directed, True)


def _of_object(content: Any, directed: bool | None) -> Graph:
    if hasattr(content, "itertuples"):
        return _of_frame(content, directed)
    if hasattr(content, "keys") and not isinstance(content, Set):  # networkx's view of edges is both
        names, columns = list(map(str, content)), list(map(content.get, content))
        if not _end_columns(names) or len(set(map(len, columns))) > 1:
            raise InputError(
                "a dict of edges has the columns source and target, of one length; give others to networkx"
            )
        return _of_rows([names, *_as_names(zip(*columns, strict=True))], directed, True)
    is_square = isinstance(content, np.ndarray) and content.shape == content.shape[:1] * 2
    if is_square and content.ndim and (len(content) > WIDEST_EDGE or np.isin(content, (0, 1)).all()):
        return _of_matrix(content, directed)
    if not isinstance(content, Iterable) or isinstance(content, bytes):
        raise InputError(
            f"a graph is a networkx graph, edges, a matrix or a file, not {type(content).__name__}"
        )
    rows = list(content)
    if not all(isinstance(row, list | tuple | np.ndarray) and len(row) > 1 for row in rows):
        raise InputError("a list of edges has a pair of nodes for each")
    cells = _as_names(rows)
    return _of_matrix(cells, directed) if _is_square(cells) else _of_rows(cells, directed, False)


def _as_names(rows: Iterable[Iterable[Any]]) -> list[Row]:
    return [["" if cell is None else name_of(cell) for cell in row] for row in rows]


def _is_square(rows: Sequence[Row], is_labelled: bool = False) -> bool:
    """Whether these are an adjacency matrix. Three rows of three may be edges and their weights."""
    if len(rows) < 3 or any(len(row) != len(rows) for row in rows):
        return False
    numbers = set(map(number_of, set(chain.from_iterable(rows))))
    may_have_weights = (
        is_labelled or len(rows) > WIDEST_EDGE or all(row[n] == "0" for n, row in enumerate(rows))
    )
    return numbers <= {0, 1} or (may_have_weights and None not in numbers)


def _of_matrix(
    matrix: Any, directed: bool | None, nodes: Row = (), row_labels: Row = (), remark: str = ""
) -> Graph:
    """`nodes` label the columns. Rows that have some of the same labels are matched to them by name."""
    if hasattr(matrix, "tocoo"):
        shape, ones = matrix.shape, np.column_stack(matrix.nonzero())
    else:
        shape, ones, is_weighted = _nonzero(matrix)
        if is_weighted:
            remark += ", weights ignored"
    if len(shape) != 2 or shape[0] != shape[1]:
        raise InputError(f"an adjacency matrix is square, unlike one of shape {shape}")
    if set(nodes) & set(row_labels) and list(nodes) != list(row_labels):
        if unmatched := sorted(set(nodes) ^ set(row_labels)):
            raise InputError(
                f"the matrix has only a row or only a column for {listed(unmatched)}: give each node both"
            )
        nodes, ones[:, 1] = row_labels, np.array(list(map(row_labels.index, nodes)))[ones[:, 1]]
    nodes = nodes or row_labels or list(map(str, range(shape[0])))
    arcs = _made(nodes, ones, True, True, f"from an adjacency matrix{remark}")
    if directed is None:
        directed = not np.array_equal(arcs.edges, _made(nodes, ones[:, ::-1], True, True, "").edges)
    return arcs if directed else replace(_made(nodes, ones, True, False, ""), remark=arcs.remark)


def _nonzero(matrix: Any) -> tuple[tuple[int, ...], Counts, bool]:
    """The shape, the cells that are edges, and whether they have weights.

    Weights need a diagonal of zeros. Other squares of numbers are correlations, or a few weighted edges.
    """
    try:
        picture = read_picture(matrix, alphabet="01")
        return picture.shape, np.argwhere(picture.cells.symbols.reshape(picture.shape)), False
    except InputError as error:
        with suppress(TypeError, ValueError):
            weights = np.asarray(matrix, float)
            if weights.ndim == 2 and np.isfinite(weights).all() and not weights.diagonal().any():
                return weights.shape, np.argwhere(weights), True
        raise InputError(f"an adjacency matrix has 0 and 1, or weights and no loops: {error}") from None


def _of_text(text: str, directed: bool | None, header: bool | None) -> Graph:
    if _OTHER_FORMAT.match(text):
        raise InputError("this is neither an edge list nor GraphML: convert it, or read it with networkx")
    text, comments = _COMMENT.subn("", re.sub(r"\r\n?", "\n", unicodedata.normalize("NFC", text)))
    if text.startswith("#") and text.count("#") == 1:
        text, comments = text.partition("\n")[2], comments + 1
    text = _BRACKETED.sub(r"\1", _TUPLES.sub(r'"\1","\2"', _ATTRIBUTES.sub("", text)))
    if not text.strip():
        raise InputError("the graph has no nodes")
    lines = list(filter(str.strip, text.split("\n")))
    if all(map(_LINK.search, lines)):
        linked = [[end.strip() for end in _LINK.split(line.rstrip("; "))] for line in lines]
        if not re.search("(?m)[,;\t]|<(-|$)", "\n".join(chain.from_iterable(linked))):  # <-> leaves a <
            directed = bool(_ARROW.search(text)) if directed is None else directed
            return _of_rows(_pairs(linked), directed, False, skipped({"comment": comments}))
    table = Table(text)
    rows, skips = table.rows, table.skipped | {"comment": comments}
    may_be_runs = len(rows[0]) == 1 and " " not in rows[len(rows) // 2][0]  # as in 0110
    if may_be_runs or (2 < len(rows) <= len(rows[0]) + 1 and not _end_columns(rows[0])):
        cells = cells_of(text, checked_options(header=header))
        is_labelled = bool(set(cells.column_labels) & set(cells.row_labels))
        meanings = TRUTH_VALUES | ({"": "0"} if is_labelled else {})
        matrix = [[meanings.get(cell.lower(), cell) for cell in row] for row in cells.rows]
        if _is_square(matrix, is_labelled) or (is_labelled and len(rows[0]) > 1 + WIDEST_EDGE):
            return _of_matrix(matrix, directed, cells.column_labels, cells.row_labels, cells.remark)
    if not (header or _end_columns(rows[0])) and (line := next(filter(_ARROW.search, lines), None)):
        raise InputError(
            f"cannot tell the ends of {shown(line)}: write every line as a -> b, "
            "or name two columns source and target"
        )
    if len(rows[0]) == 1:
        rows = _pairs([row[0].split() for row in rows])
    if header is None:
        header = bool(_end_columns(rows[0])) or _has_header(rows)
    return _of_rows(rows, directed, header, skipped(skips | {"header": header}))


def _pairs(rows: Sequence[Row]) -> list[Row]:
    """Rows of two nodes, among which some have only one."""
    longest = max(rows, key=len)
    if len(longest) != 2:
        raise InputError(
            f"an edge list has two nodes on each line, unlike {listed(longest)}; "
            "a file of nodes with all their neighbours is named .adjlist"
        )
    return [(*row, "")[:2] for row in rows]


def _has_header(rows: list[Row]) -> bool:
    is_edge = not set(rows[0][:2]).isdisjoint(cell for row in rows[1:] for cell in row[:2])
    if (found := not is_edge and has_header(rows)) is None:
        raise header_in_doubt(rows[0])
    return found


def _end_columns(names: Row) -> tuple[int, int] | None:
    plain = [re.sub(r"[\W_]", "", name).casefold() for name in names[:SAMPLE]]
    return next(((plain.index(a), plain.index(b)) for a, b in END_NAMES if a in plain and b in plain), None)


def _of_rows(rows: list[Row], directed: bool | None, header: bool, remark: str = "") -> Graph:
    """The nodes are sorted, so that the order of the lines makes no difference. One alone has no edge."""
    has_spare = header and len(rows[0]) > 2
    if has_spare and rows[0][0].casefold() == "id" and not _end_columns(rows[0]):
        raise InputError(
            "cannot tell whether id is a node or a row's number: name two columns source and target"
        )
    start = int(has_spare and not rows[0][0])  # after a column of row numbers
    first, second = (header and _end_columns(rows[0])) or (start, start + 1)
    if not header and _names_links(rows):
        second, remark = 2, f"{remark}, ends in columns 1 and 3"
    if header and directed is None:
        directed = _says_directed(rows)
    if rows and len(rows[0]) > start + 2:
        remark += f", {counted(len(rows[0]) - start - 2, 'further column')} ignored"
    if rows and len(rows[0]) < 2:
        raise InputError("a table of edges has two columns of nodes")
    ends = [end for row in rows[header:] for end in (row[first], row[second])]
    name = _node_names(set(ends))
    if rows and len(rows[0]) > start + WIDEST_EDGE and set(name.values()) <= {"0", "1"}:
        raise InputError(
            f"an adjacency matrix is square, unlike {len(rows) - header:,} rows of {len(rows[0]):,}"
        )
    nodes = sorted(set(name.values()) - {""}, key=_natural)
    pairs = _places(map(name.__getitem__, ends), [*nodes, ""])
    if len(lacking := np.flatnonzero(pairs[:, 0] == len(nodes))):
        raise InputError(f"the edge {listed(rows[header + lacking[0]])} lacks its first node")
    pairs = pairs[pairs[:, 1] < len(nodes)]
    return _made(nodes, pairs, bool(directed), None, "nodes sorted by name" + remark)


def _names_links(rows: list[Row]) -> bool:
    """Whether the middle column says what joins the other two, as in `TP53 binds MDM2`."""
    if not rows or any(len(row) != 3 for row in rows):
        return False
    left, middle, right = map(set, zip(*rows, strict=True))
    return not all(map(NUMERAL.fullmatch, left & right)) and middle.isdisjoint(left | right)


def _says_directed(rows: list[Row]) -> bool:
    """Gephi gives each edge a `Type`."""
    places = [place for place, name in enumerate(rows[0]) if name.casefold() == "type"]
    return any(row[place].casefold() == "directed" for place in places for row in rows[1:])


def _node_names(cells: set[str]) -> dict[str, str]:
    """A column of numbers with a gap is saved as 3.0 and NaN. Among words, NA may be North America."""
    if not all(NUMERAL.fullmatch(cell) or cell.lower() in MISSING for cell in cells):
        return {cell: "" if cell == "nan" else cell for cell in cells}
    return {cell: "" if cell.lower() in MISSING else re.sub(r"\.0+$", "", cell) for cell in cells}


def _natural(name: str) -> tuple[Any, ...]:
    """A key by which n2 comes before n10."""
    if re.fullmatch(r"-\d{1,18}", name):
        return [], int(name)
    parts = re.split(r"(\d{1,18})", name)
    return [int(part) if place % 2 else part for place, part in enumerate(parts)], name
