"""A maze with one reward at its far end, and a screen that shows white noise near its start."""

from algoprob.core.errors import require_range
from algoprob.curiosity.worlds import Info, Transition, World

FLOOR_PLAN = (
    "#############",
    "#S....#.....#",
    "#.###.#.###.#",
    "#N#...#...#.#",
    "#.#######.#.#",
    "#.......#.#.#",
    "#.#####.#.#.#",
    "#...#.....#G#",
    "#############",
)
MOVES = ((-1, 0), (0, 1), (1, 0), (0, -1))  # up, right, down and left, as (rows, columns)
PICTURES = 8  # that the screen shows; they are the first observations


class Maze(World):
    """The agent sees which cell it is in, but at the screen (N) one of 8 pictures. G pays 1 and ends it."""

    actions = len(MOVES)
    reward_values = (0.0, 1.0)

    def __init__(self) -> None:
        self._marks = {
            (y, x): mark for y, row in enumerate(FLOOR_PLAN) for x, mark in enumerate(row) if mark != "#"
        }
        seen = [cell for cell, mark in self._marks.items() if mark != "N"]
        self._numbers = {cell: number for number, cell in enumerate(seen, PICTURES)}
        self.observations = PICTURES + len(seen)

    def start(self) -> tuple[int, Info]:
        self._cell = next(cell for cell, mark in self._marks.items() if mark == "S")
        return self._numbers[self._cell], {"room": "corridors"}

    def step(self, action: int) -> Transition:
        require_range("the action", action, 0, self.actions - 1)
        target = self._cell[0] + MOVES[action][0], self._cell[1] + MOVES[action][1]
        self._cell = target if target in self._marks else self._cell
        if self._marks[self._cell] == "N":
            return int(self.random.integers(PICTURES)), 0.0, False, False, {"room": "screen"}
        found = self._marks[self._cell] == "G"
        return self._numbers[self._cell], float(found), found, False, {"room": "corridors"}
