"""A program's flowchart, as a picture or as DOT.

The nodes stand in one column, in the order in which the program made them. An edge to the next node goes
straight down. The others run in lanes, forward on the right and back on the left, so none crosses a box.
"""

import re
from collections import defaultdict
from pathlib import Path
from typing import Any

import networkx as nx
import numpy as np
from matplotlib.axes import Axes
from matplotlib.patches import FancyArrowPatch, FancyBboxPatch
from matplotlib.path import Path as Line

from algoprob.core.errors import InputError
from algoprob.core.plotting import FORMATS, figure, require_plottable, require_replaceable
from algoprob.core.report import printable, shortened
from algoprob.core.saving import whole_file

DOT = ("dot", "gv")
DOT_BEGINNING = (
    "digraph program {\n  node [shape=box, style=rounded];\n  start [shape=point];\n  start -> 0;\n"
)
MOST_EDGES, LONGEST_LABEL = 300, 64  # more cannot be read; choices, not tuned
# In inches: the width of a letter, the room for an edge on a box's side, and that between lanes and boxes.
LETTER_WIDTH, PORT, LANE, GAP = 0.078, 0.2, 0.2, 0.42
FONT_POINTS = 9  # at which a letter has that width
LEFT, RIGHT = -1, 1

Edge = tuple[int, int]


def require_drawable(path: Path) -> None:
    if path.suffix[1:].lower() in DOT:
        require_replaceable(path, re.escape(DOT_BEGINNING.encode()))
    elif path.suffix[1:].lower() in FORMATS:
        require_plottable(path)
    else:
        raise InputError(f"a flowchart's name must end in .svg, .png, .pdf or .dot, unlike {path}")


def draw_flowchart(graph: "nx.DiGraph[int]", path: Path) -> None:
    require_drawable(path)
    if path.suffix[1:].lower() in DOT:
        _require_nodes(graph)
        with whole_file(path, overwrite=True) as file:
            file.write(_dot(graph).encode())
    else:
        layout = FlowchartLayout(graph)
        with figure(path, *layout.size) as drawing:
            drawing.set_layout_engine("none")
            layout.draw(drawing.add_axes((0, 0, 1, 1)))


def _require_nodes(graph: "nx.DiGraph[int]") -> None:
    if not graph:
        raise InputError("there is no flowchart to draw: this program has made no node")


def _dot(graph: "nx.DiGraph[int]") -> str:
    def quoted(label: str) -> str:
        return '"' + printable(label).replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;") + '"'

    lines = [
        f"{node} [label={quoted(f'{node}: {label}')}]"
        for node, label in nx.get_node_attributes(graph, "label").items()
    ]
    lines += [
        f"{tail} -> {head} [label={quoted(label)}]"
        for (tail, head), label in nx.get_edge_attributes(graph, "label").items()
    ]
    return DOT_BEGINNING + "".join(f"  {line};\n" for line in lines) + "}\n"


def _short(label: str) -> str:
    return shortened(printable(label), LONGEST_LABEL)


def _lanes(edges: list[Edge]) -> dict[Edge, int]:
    """Edges that pass the same node get different lanes, the shortest innermost."""
    clashes = nx.interval_graph([sorted(edge) for edge in edges])
    spans = sorted(clashes, key=lambda span: span[1] - span[0])
    lanes = nx.greedy_color(clashes, lambda *_: spans)
    return {edge: lanes[tuple(sorted(edge))] for edge in edges}


class FlowchartLayout:
    """Where everything stands, in inches from the top of the column's middle."""

    def __init__(self, graph: "nx.DiGraph[int]") -> None:
        _require_nodes(graph)
        if len(graph.edges) > MOST_EDGES:
            raise InputError(
                f"a picture holds {MOST_EDGES} edges, not {len(graph.edges):,}: draw to a .dot file"
            )
        boxes = {
            node: _short(f"{node}: {label}") for node, label in nx.get_node_attributes(graph, "label").items()
        }
        labels = {
            (tail, head): _short(label)
            for (tail, head), label in nx.get_edge_attributes(graph, "label").items()
        }
        half = LETTER_WIDTH * max(map(len, boxes.values())) / 2 + 0.2
        sides = {
            LEFT: [(tail, head) for tail, head in labels if head <= tail],
            RIGHT: [(tail, head) for tail, head in labels if head > tail + 1],
        }

        # Each end of an edge gets a port on its side of the box, ordered so that a node's edges do not cross.
        across, ports = {}, defaultdict[tuple[int, int], list[tuple[tuple[int, int], Edge, int]]](list)
        for side, edges in sides.items():
            inner = half + 0.35 + LETTER_WIDTH * max((len(labels[edge]) for edge in edges), default=0)
            for edge, lane in _lanes(edges).items():
                across[edge] = side * (inner + LANE * lane)
                for end, (node, other) in enumerate((edge, edge[::-1])):
                    downward = (other > node) - (other < node)
                    ports[node, side].append(((downward, -downward * lane), edge, end))

        tops, bottoms, levels, level = {}, {}, {}, GAP + 0.25
        for node in graph:
            height = PORT * (max(len(ports[node, LEFT]), len(ports[node, RIGHT]), 1) + 1)
            tops[node], bottoms[node] = level, level + height
            for own in (ports[node, LEFT], ports[node, RIGHT]):
                for place, (_, edge, end) in enumerate(sorted(own), 1):
                    levels[edge, end] = level + height * place / (len(own) + 1)
            level += height + GAP

        straight = [0.1 + LETTER_WIDTH * len(label) for edge, label in labels.items() if edge not in across]
        left, right = min([-half, *across.values()]) - 0.3, max([half, *across.values(), *straight]) + 0.3
        self.boxes, self.labels, self.half_width, self.tops, self.bottoms = boxes, labels, half, tops, bottoms
        self.lanes, self.levels, self.left, self.size = across, levels, left, (right - left, level)

    def draw(self, axes: Axes) -> None:
        (width, height), half, tops, bottoms = self.size, self.half_width, self.tops, self.bottoms
        room = np.array(axes.bbox.size) / axes.figure.dpi
        scale = min(room[0] / width, room[1] / height)
        font: dict[str, Any] = {"family": "monospace", "size": FONT_POINTS * scale}
        axes.set(xlim=(self.left, self.left + width), ylim=(height, 0), aspect="equal")
        axes.set_axis_off()

        def arrow(*points: tuple[float, float]) -> None:
            head_size = 11 * scale
            axes.add_patch(
                FancyArrowPatch(path=Line(points), arrowstyle="-|>", mutation_scale=head_size, color="0.25")
            )

        axes.text(0, 0.25, "start", ha="center", va="bottom", **font)
        arrow((0, 0.3), (0, tops[0]))
        for node, label in self.boxes.items():
            size = 2 * half, bottoms[node] - tops[node]
            style = "round,pad=0,rounding_size=0.08"
            axes.add_patch(FancyBboxPatch((-half, tops[node]), *size, style, fc="#e8f0fa", ec="C0"))
            axes.text(0, (tops[node] + bottoms[node]) / 2, label, ha="center", va="center", **font)
        for edge, label in self.labels.items():
            if edge in self.lanes:
                lane_x, start, stop = self.lanes[edge], self.levels[edge, 0], self.levels[edge, 1]
                wall, align = (half, "left") if lane_x > 0 else (-half, "right")
                arrow((wall, start), (lane_x, start), (lane_x, stop), (wall, stop))
                axes.text(wall * (1 + 0.15 / half), start, label, ha=align, va="bottom", color="C3", **font)
            else:
                arrow((0, bottoms[edge[0]]), (0, tops[edge[1]]))
                axes.text(0.1, bottoms[edge[0]] + GAP / 2, label, va="center", color="C3", **font)
