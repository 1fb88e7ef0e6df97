"""`bdm` of graphs, against the definition on the whole adjacency matrix."""

import csv
import gzip
import math
from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest
from test_cli import as_json, invoke, output
from test_pictures import naive_bdm, random_layout, random_table

import algoprob
from algoprob import InputError, bdm
from algoprob.sequences.graphs import Graph, read_graph

EDGES = [(0, 1), (0, 4), (1, 2), (1, 10), (2, 3), (4, 10)]
GRAPH = nx.empty_graph([0, 1, 2, 3, 4, 10])
GRAPH.add_edges_from(EDGES, weight=2)
MATRIX = nx.to_numpy_array(GRAPH, weight=None, dtype=int)
PAIRS = "".join(f"{a} {b}\n" for a, b in EDGES)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize("seed", range(40))
def test_bits_and_removals_match_the_definition(seed):
    chance, known = np.random.default_rng(seed), random_table()
    layout, side = random_layout(chance, 3), int(chance.integers(3, 12))
    graph = nx.gnp_random_graph(side, [0, 0.15, 0.5, 1][seed % 4], seed, directed=seed % 3 == 0)
    graph.add_edges_from((node, node) for node in range(side) if chance.random() < 0.2)
    result = bdm(graph, table=known[0], flips=True, orders=1 + seed % 5, **layout)
    nodes = list(map(int, result.nodes))

    def bits(edge=(), node=None):
        rest = nx.restricted_view(graph, [], [edge] if edge else [])
        rows = [[int(rest.has_edge(a, b)) for b in nodes if b != node] for a in nodes if a != node]
        return naive_bdm(rows, known, **layout)

    assert result.bits == pytest.approx(bits()) and result.bits == result.order_bits.min()
    assert len(result.edges) == len(graph.edges) and sorted(nodes) == list(graph)
    without_edges = [bits(edge=(nodes[a], nodes[b])) for a, b in result.edges]
    assert result.bits + result.flips == pytest.approx(without_edges)
    assert result.bits + result.node_flips == pytest.approx([bits(node=node) for node in nodes])


def test_a_lone_node():
    result = bdm(nx.empty_graph(1), flips=True, orders=4)
    assert result.node_flips.tolist() == [-result.bits] == [-algoprob.ctm("0", grid=True).bits]


def test_a_sparse_graph_needs_no_matrix():
    side = 200_000  # whose matrix would have 40,000 million cells
    graph = Graph(tuple(map(str, range(side))), np.array([[0, 1]]), False, "")
    empty, corner = np.zeros((4, 4)), np.pad([[0, 1], [1, 0]], (0, 2))
    result = bdm(graph, flips=True)
    assert result.bits == pytest.approx(bdm(empty).bits + math.log2((side / 4) ** 2 - 1) + bdm(corner).bits)
    assert result.flips == pytest.approx([-bdm(corner).bits])


def test_further_orders_find_a_shuffled_path():
    path = nx.path_graph(200)
    shuffled = nx.empty_graph(np.random.default_rng(0).permutation(200).tolist())
    shuffled.add_edges_from(path.edges)
    result = bdm(shuffled, orders=5)
    assert result.bits == bdm(path).bits < result.order_bits[0] / 4
    assert result.order_bits[0] == bdm(shuffled).bits and "least of 5" in str(result)
    assert "depends" in str(bdm(path))


FRAME = pd.DataFrame(EDGES, columns=["Source", "Target"])
LABELLED = pd.DataFrame(MATRIX, list("abcdef"), list("abcdef"))
SOURCES = [
    GRAPH,
    nx.MultiGraph(GRAPH),
    PAIRS,
    PAIRS.replace(" ", ";").replace("\n", "\r\n"),
    "\ufeff# Nodes: 6\n#FromNodeId\tToNodeId\n% sym\n" + PAIRS.replace(" ", "\t"),
    "".join(f"{b},{a},0.5\n" for a, b in EDGES[::-1]) + "0,1,2\n",
    "\n".join(nx.generate_edgelist(GRAPH)),
    "\n".join(nx.generate_graphml(GRAPH)),
    "".join(f"n{a} n{b}\n" for a, b in EDGES),
    "".join(f"#t{a},#t{b}\n" for a, b in EDGES),
    "source target\n" + PAIRS.replace("10", "e\u0301", 1).replace("10", "\xe9"),
    "one,other\n" + PAIRS.replace(" ", ","),
    "".join(f"{a} -- {b}\n" for a, b in EDGES),
    PAIRS + "3\n",
    pd.DataFrame(MATRIX, columns=list("abcdef")),
    FRAME,
    FRAME.to_csv(),
    FRAME.assign(id=7)[["id", "Target", "Source"]].to_csv(index=False),
    FRAME.assign(Type="Undirected").to_csv(index=False),
    "".join(f"n{a} binds n{b}\n" for a, b in EDGES),
    "".join(f"(0, {a}) (0, {b}) {{}}\n" for a, b in EDGES),
    GRAPH.edges,
    nx.to_numpy_array(GRAPH) / 3,
    nx.to_pandas_adjacency(GRAPH),
    nx.to_pandas_adjacency(GRAPH).to_csv(),
    EDGES,
    np.array(EDGES),
    MATRIX,
    MATRIX.tolist(),
    *("\n".join(mark.join(map(str, row)) for row in MATRIX) for mark in ("", " ", ",")),
    nx.to_pandas_adjacency(GRAPH, weight=None),
    nx.to_pandas_adjacency(GRAPH, weight=None).to_csv(),
    LABELLED[list("cafbed")],
    LABELLED[list("cafbed")].to_csv(),
    LABELLED.reset_index(),
    LABELLED.replace(0, "").to_csv(),
    (LABELLED > 0).to_csv(),
    (LABELLED > 0).to_csv(index=False, header=False),
    pd.DataFrame(MATRIX, columns=range(1, 7)),
    "".join(f"{edge}\n" for edge in EDGES),
    "".join(f"{a} – {b};\n" for a, b in EDGES),
]


@pytest.mark.parametrize("source", SOURCES, ids=range(len(SOURCES)))
def test_every_form_gives_the_same_graph(source):
    graph = read_graph(source)
    assert (len(graph.nodes), graph.directed) == (6, False)
    assert graph.edges.tolist() == np.argwhere(np.triu(MATRIX)).tolist()


def test_files_that_can_only_be_graphs_need_no_flag():
    for kind in ("graphml", "gml", "gexf", "adjlist", "edgelist"):
        getattr(nx, f"write_{kind}")(GRAPH, f"g.{kind}")
    Path("g.edges.gz").write_bytes(gzip.compress(PAIRS.encode()))
    for path in Path().iterdir():
        assert as_json(f"complexity --method bdm --file {path}")["bits"] == bdm(path).bits == bdm(MATRIX).bits


def test_a_sparse_matrix_is_a_graph():
    assert (
        bdm(pytest.importorskip("scipy.sparse").csr_array(MATRIX)).edges.tolist() == bdm(GRAPH).edges.tolist()
    )


def test_three_nodes_with_weights():
    assert read_graph(np.array([[0, 2, 0], [2, 0, 7], [0, 7, 0]])).edges.tolist() == [[0, 1], [1, 2]]


def test_a_weight_that_is_also_a_node_is_no_end():
    assert read_graph("1 7 2\n2 8 1\n3 9 1").nodes == tuple("123789")


def test_direction():
    upper = np.triu(MATRIX)
    assert bdm(PAIRS, graph=True, directed=True).bits == bdm(upper, graph=True).bits == bdm(upper).bits
    assert bdm(upper, graph=True, directed=False).bits == bdm(GRAPH, directed=True).bits == bdm(MATRIX).bits
    assert bdm(PAIRS.replace(" ", " -> "), graph=True).bits == bdm(upper).bits
    assert bdm(PAIRS.replace(" ", "\t->\t").replace("\n", ";\n"), graph=True).bits == bdm(upper).bits
    gephi = FRAME.assign(Type="Directed").to_csv(index=False)
    assert read_graph(gephi).directed and not read_graph(gephi, directed=False).directed
    assert len(bdm(GRAPH, directed=True).edges) == 2 * len(EDGES)


@pytest.mark.parametrize("edges", ["Ann,Bob\nAnn,Cy\nBob,Cy\n", "source,target\na,b\nb,c\nc,a\n", PAIRS])
def test_an_edge_list_with_no_flag_is_told_of_it(edges):
    Path("g.csv").write_text(edges)
    assert "--graph" in invoke("complexity --method bdm --file g.csv").stderr


def test_a_title_says_that_orders_were_tried():
    titles = [bdm(GRAPH, flips=True, orders=orders).plot().get_title() for orders in (1, 3)]
    assert "orders" not in titles[0] and "the least of 3 orders" in titles[1]


def test_the_command_writes_a_table_and_a_drawing():
    Path("g.csv").write_text("source,target\n=a,b\nb,c\nd,\n")
    command = "complexity --method bdm --graph --file g.csv --out effects.csv"
    assert "=a – b" in output(f"{command} --plot g.png") and Path("g.png").exists()
    rows, result = (
        list(csv.DictReader(Path("effects.csv").read_text().splitlines())),
        bdm(Path("g.csv"), graph=True, flips=True),
    )
    assert [row["source"] + row["target"] for row in rows] == ["'=ab", "bc", "'=a", "b", "c", "d"]
    assert [float(row["change"]) for row in rows] == [*result.flips, *result.node_flips]
    assert "--overwrite" in invoke(command).stderr
    assert len(bdm(nx.path_graph(300), flips=True).plot().collections[0].get_offsets()) == 2 * 299


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("a b\nc d\n", {}, "may be a header"),
        ("a\nb\nc", {}, "two nodes on each line"),
        ("source,target\na,b\n,c", {}, "lacks its first node"),
        ("%%MatrixMarket matrix\n3 3 1\n1 2", {}, "neither an edge list"),
        ("0 1 2\n1 2\n2 3", {}, ".adjlist"),
        (MATRIX[:4], {}, "square"),
        (pd.crosstab(list("abcd"), list("bcde")), {}, "only a row or only a column for 'a', 'e'"),
        (LABELLED[:5].to_csv(), {}, "square"),
        ({"source": [1, 2, 3], "target": [2, 3]}, {}, "of one length"),
        ("a <-> b\nb <-> c", {}, "ends of 'a <-> b'"),
        ("1 <- 2\n2 <- 3", {}, "ends of '1 <- 2'"),
        ("a -> b, c\nb -> c", {}, "ends of 'a -> b, c'"),
        ("c a path\np edge 3 2\ne 1 2\ne 2 3", {}, "neither an edge list"),
        ("# nothing", {}, "no nodes"),
        (nx.Graph(), {}, "no nodes"),
        ("<graphml><graph>", {}, "cannot read"),
        (np.corrcoef(MATRIX), {}, "weights and no loops.*row 1, column"),
        (GRAPH, {"orders": 0}, "orders must be"),
        (GRAPH, {"table": "d5"}, "strings, not pictures"),
        (GRAPH, {"grid": True}, "--grid"),
    ],
)
def test_refusals_name_the_cause(source, options, cause):
    with pytest.raises(InputError, match=cause):
        bdm(source, graph=True, **options)


def test_too_many_edges_are_refused(monkeypatch):
    monkeypatch.setattr("algoprob.verbs.bdm_graph.MOST_COVERED_WITH_FLIPS", 10)
    with pytest.raises(InputError, match="limit is 5"):
        bdm(GRAPH, flips=True)


@pytest.mark.parametrize("header", ["id,u,v", "ID,sender,receiver"])
def test_a_column_of_ids_is_no_end(header):
    rows = (f"{number},{a},{b}" for number, (a, b) in enumerate(EDGES, 1))
    Path("edges.csv").write_text("\n".join([header, *rows]))
    assert bdm(Path("edges.csv"), graph=True).bits == bdm(GRAPH).bits


def test_an_id_that_may_be_a_node_is_refused():
    Path("tree.csv").write_text("id,parent_id,weight\n2,1,7\n3,1,9\n4,2,7\n")
    with pytest.raises(InputError, match="whether id is a node"):
        bdm(Path("tree.csv"), graph=True)
