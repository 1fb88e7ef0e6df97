"""`bdm` of a graph: that of its adjacency matrix, for the best of some orders of the nodes."""

from dataclasses import field
from itertools import islice
from typing import TYPE_CHECKING, Any

import numpy as np

from algoprob.core.arrays import Counts, Floats
from algoprob.core.errors import InputError, require_whole
from algoprob.core.report import Grid, Report, printable, shortened
from algoprob.core.result import Panel
from algoprob.sequences.graphs import Graph
from algoprob.tables.adjacency import Adjacency, node_orders
from algoprob.tables.estimates import change_colours, draw_profile
from algoprob.tables.lookup import Lookup
from algoprob.tables.matching import Spelling
from algoprob.tables.partition import Layout
from algoprob.verbs.bdm_result import Decomposition, summed

if TYPE_CHECKING:
    from matplotlib.axes import Axes

    from algoprob.core.workers import Watcher

MOST_ORDERS = 1_000_000
# Of ones in the matrix, each counted for every block that covers it. At these, the work takes about 3 GB.
MOST_COVERED, MOST_COVERED_WITH_FLIPS = 20_000_000, 4_000_000
# What a report and a plot have room for. These are choices, not tuned.
MOST_LISTED = 20
MOST_DRAWN_NODES, MOST_DRAWN_EDGES, MOST_NAMED_NODES, LONGEST_NAME = 200, 2000, 50, 12


class GraphDecomposition(Decomposition, kw_only=True):
    """What `bdm` returns for a graph. With flips, it has a row for each edge and each node, and draws them.

    Examples
    --------
    >>> import algoprob, networkx
    >>> result = algoprob.bdm(networkx.path_graph(3), flips=True)
    >>> result.columns()["kind"], result.edges.tolist()
    (['edge', 'edge', 'node', 'node', 'node'], [[0, 1], [1, 2]])
    """

    directed: bool = field(repr=False)
    nodes: tuple[str, ...] = field(repr=False)  # in the order that gave `bits`
    edges: Counts = field(repr=False)  # pairs of places in `nodes`; `flips` has a value for each
    node_flips: Floats | None = field(repr=False)  # the change in bits from removing each node
    orders: int
    order_bits: Floats = field(repr=False)  # for each order that was tried, the given one first

    def report(self) -> Report:
        if self.orders == 1:
            order = "as read; the value depends on it, and --orders N gives the least of N"
        else:
            order = (
                f"the value depends on it, and is the least of {self.orders:,}: "
                f"{self.order_bits[0]:,.3f} bits as read, up to {self.order_bits.max():,.3f} (estimates)"
            )
        fields = [("Read", self.reading), *self._sum_fields()[1:], ("Order", order)]
        if self.flips is None or self.node_flips is None:
            return [fields]
        mark = " → " if self.directed else " – "
        edges = [
            (mark.join(self.nodes[end] for end in self.edges[place]), f"{self.flips[place]:+z.2f}")
            for place in _extremes(self.flips)
        ]
        nodes = [
            (self.nodes[place], f"{self.node_flips[place]:+z.2f}") for place in _extremes(self.node_flips)
        ]
        lines = ["change in bits from removing one edge, or one node and its edges (estimates)"]
        if max(len(self.edges), len(self.nodes)) > MOST_LISTED:
            lines.append(f"only the {MOST_LISTED // 2} least and most are listed; --json and --out have all")
        grids = [Grid([name, "change"], rows) for name, rows in (("edge", edges), ("node", nodes)) if rows]
        return [[*fields, ("Flips", lines)], *grids]

    def columns(self) -> dict[str, Any]:
        if self.flips is None or self.node_flips is None:
            return super().columns()
        sources, targets = ([self.nodes[end] for end in ends] for ends in self.edges.T.tolist())
        return {
            "kind": ["edge"] * len(self.edges) + ["node"] * len(self.nodes),
            "source": [*sources, *self.nodes],
            "target": [*targets, *[None] * len(self.nodes)],
            "change": np.concatenate([self.flips, self.node_flips]),
        }

    def plot_panels(self) -> list[Panel]:
        if self.flips is None:
            return super().plot_panels()
        if len(self.nodes) <= MOST_DRAWN_NODES and len(self.edges) <= MOST_DRAWN_EDGES:
            return [self._draw_network]
        return [self._draw_matrix, self._draw_nodes]

    def _set_title(self, axes: "Axes", title: str) -> None:
        least = f", the least of {self.orders:,} orders" if self.orders > 1 else ""
        super()._set_title(axes, title + least)

    def _draw_network(self, axes: "Axes") -> None:
        import networkx
        from matplotlib.cm import ScalarMappable
        from matplotlib.colors import Normalize
        from matplotlib.patheffects import withStroke

        assert self.flips is not None and self.node_flips is not None
        self._set_title(axes, f"BDM {self.bits:,.1f} bits")
        graph: Any = networkx.empty_graph(
            len(self.nodes), networkx.DiGraph if self.directed else networkx.Graph
        )
        graph.add_edges_from(edges := list(map(tuple, self.edges.tolist())))
        places = networkx.spring_layout(graph.to_undirected(), seed=0)
        is_named = len(self.nodes) <= MOST_NAMED_NODES
        size = 260 if is_named else 40
        # Removing a node cuts every block anew, so its effects are on a scale of their own.
        colours = change_colours(self.flips)
        scale = ScalarMappable(Normalize(colours["vmin"], colours["vmax"]), colours["cmap"])
        shades: Any = scale.to_rgba(self.flips)
        networkx.draw_networkx_edges(graph, places, edges, 2, shades, ax=axes, node_size=size)
        x, y = np.array([places[node] for node in graph]).T
        dots = axes.scatter(
            x, y, size, self.node_flips, edgecolors="0.3", lw=0.5, zorder=3, **change_colours(self.node_flips)
        )
        halo = [withStroke(linewidth=2, foreground="white")]
        for node, name in enumerate(self.nodes if is_named else ()):
            label = printable(shortened(name, LONGEST_NAME))
            axes.text(x[node], y[node], label, ha="center", va="center", size=8, zorder=4, path_effects=halo)
        axes.figure.colorbar(dots, ax=axes, label="Change in bits if this node goes")
        axes.figure.colorbar(scale, ax=axes, label="Change in bits if this edge goes")
        axes.set_axis_off()

    def _draw_matrix(self, axes: "Axes") -> None:
        assert self.flips is not None
        self._set_title(axes, f"BDM {self.bits:,.1f} bits")
        ones = Adjacency.of(len(self.nodes), self.edges, self.directed)
        colours = change_colours(self.flips)
        dots = axes.scatter(
            ones.columns + 1, ones.rows + 1, 4, self.flips[ones.owners], lw=0, rasterized=True, **colours
        )
        axes.figure.colorbar(dots, ax=axes, label="Change in bits if it goes")
        ends = 0.5, len(self.nodes) + 0.5
        axes.set(xlabel="To node", ylabel="From node", xlim=ends, ylim=ends[::-1])

    def _draw_nodes(self, axes: "Axes") -> None:
        assert self.node_flips is not None
        draw_profile(axes, self.node_flips)
        axes.set(xlabel="Node, by its place in the order", ylabel="Change in bits if it goes")


def _extremes(changes: Floats) -> list[int]:
    """The places of the least and the greatest, in rising order."""
    order = changes.round(6).argsort(kind="stable").tolist()  # rounding errors settle no tie
    half = MOST_LISTED // 2
    return list(order if len(order) <= MOST_LISTED else order[:half] + order[-half:])


def graph_bdm(
    graph: Graph, lookup: Lookup, layout: Layout, flips: bool, orders: int, watcher: "Watcher | None"
) -> GraphDecomposition:
    side, orders = len(graph.nodes), require_whole("orders", orders, 1, MOST_ORDERS)
    if not (groups := layout.cut((side, side))):
        raise layout.nothing_fits("the list of nodes")
    ones_an_edge = 1 if graph.directed else 2
    most = (MOST_COVERED_WITH_FLIPS if flips else MOST_COVERED) // groups[0].depth // ones_an_edge
    if len(graph.edges) > most:
        raise InputError(
            f"the graph has {len(graph.edges):,} edges, and with these options the limit is {most:,}"
        )
    spelling = Spelling(lookup.size, {0: "0", 1: "1"})
    order_bits, least = list[float](), np.inf
    for order in islice(node_orders(side, graph.edges), orders):
        edges = order.argsort()[graph.edges]
        matrix = Adjacency.of(side, edges, graph.directed)
        fields = summed(matrix.tallies(layout, lookup.size), (side, side), layout, lookup, spelling)
        order_bits.append(fields["bits"])
        if fields["bits"] < least:
            least, best = fields["bits"], (order, edges, matrix, fields)
        if watcher:
            watcher(len(order_bits), orders)
    order, edges, matrix, fields = best
    return GraphDecomposition(
        **fields,
        reading=graph.reading,
        directed=graph.directed,
        nodes=tuple(graph.nodes[node] for node in order.tolist()),
        edges=edges,
        flips=matrix.edge_effects(layout, lookup) if flips else None,
        node_flips=matrix.bits_without_nodes(layout, lookup) - least if flips else None,
        orders=orders,
        order_bits=np.array(order_bits),
    )
