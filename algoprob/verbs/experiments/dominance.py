"""Which class of (semi)measures holds one that dominates all of which other class.

If R dominates C, then so does every class above R, for every class below C. If it does not, then no class
below R dominates a class above C. Four base cases so decide all 7 × 7 pairs.
"""

from dataclasses import dataclass
from itertools import product

import networkx as nx

from algoprob.verbs.experiments.charts import AnswerTable
from algoprob.verbs.experiments.design import Check, Design, Measurements, Quantity

SEMIMEASURES = [f"{kind} semimeasure" for kind in ("recursive", "estimable", "enumerable", "approximable")]
# An enumerable measure is estimable, so it is no class of its own.
MEASURES = [f"{kind} measure" for kind in ("recursive", "estimable", "approximable")]
ALL_CLASSES = SEMIMEASURES + MEASURES

# Where two cases decide a cell, the earlier one is named, as in the paper.
BASE_CASES = {
    "i": ("enumerable semimeasure", "enumerable semimeasure", True),
    "ii": ("approximable measure", "enumerable semimeasure", True),
    "iv": ("approximable semimeasure", "approximable measure", False),
    "iii": ("estimable semimeasure", "recursive measure", False),
}


@dataclass(frozen=True)
class Dominance(Design):
    """Four base cases and the inclusions decide which of 7 classes can dominate which."""

    def run(self) -> Measurements:
        # An edge leads from a class to one that contains it.
        inclusions: nx.DiGraph[str] = nx.DiGraph((name, name.replace(" ", " semi")) for name in MEASURES)
        nx.add_path(inclusions, SEMIMEASURES)
        nx.add_path(inclusions, MEASURES)
        above = nx.transitive_closure(inclusions, reflexive=True)

        cells: dict[tuple[str, ...], dict[bool, str]] = {pair: {} for pair in product(ALL_CLASSES, repeat=2)}
        for case, (row, column, answer) in BASE_CASES.items():
            rows, columns = (above.succ, above.pred) if answer else (above.pred, above.succ)
            for pair in product(rows[row], columns[column]):
                cells[pair].setdefault(answer, case)

        grid = AnswerTable(
            "Is there one of this class",
            "that dominates all of this class?",
            ALL_CLASSES,
            [[True in cells[row, column] for column in ALL_CLASSES] for row in ALL_CLASSES],
            [[", ".join(cells[row, column].values()) for column in ALL_CLASSES] for row in ALL_CLASSES],
        )
        decided = Quantity("cells with one answer", sum(len(answers) == 1 for answers in cells.values()))
        method = "exact; each cell names the base case that it follows from"
        return Measurements(method, [Check(decided, "=", Quantity("7 × 7", len(cells)))], [], grid)
