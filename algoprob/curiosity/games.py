"""Two games of Veness et al. (2011), "A Monte-Carlo AIXI Approximation". Neither ever ends."""

from algoprob.core.errors import require_range
from algoprob.curiosity.maze import MOVES
from algoprob.curiosity.worlds import Info, Transition, World

ROCK, PAPER, SCISSORS = range(3)

CHEESE = (2, 2)
OPEN_CELLS = [(row, column) for row in range(3) for column in range(5) if row == 0 or column % 2 == 0]
STARTS = [cell for cell in OPEN_CELLS if cell != CHEESE]
BUMP_REWARD, MOVE_REWARD, MEAL_REWARD = -10.0, -1.0, 10.0


class CheeseMaze(World):
    """A corridor with three dead ends, and cheese in the middle one. Several cells look alike.

    The mouse sees a bit for each wall beside it. After a meal it is put on any other cell, at random.
    """

    observations, actions = 16, len(MOVES)
    reward_values = (BUMP_REWARD, MOVE_REWARD, MEAL_REWARD)

    def start(self) -> tuple[int, Info]:
        self.cell = STARTS[self.random.integers(len(STARTS))]
        return self._view()

    def step(self, action: int) -> Transition:
        require_range("the action", action, 0, self.actions - 1)
        target = self._beside(action)
        if target == CHEESE:
            reward = MEAL_REWARD
            self.start()
        elif target in OPEN_CELLS:
            reward, self.cell = MOVE_REWARD, target
        else:
            reward = BUMP_REWARD
        walls, info = self._view()
        return walls, reward, False, False, info

    def _beside(self, action: int) -> tuple[int, int]:
        return self.cell[0] + MOVES[action][0], self.cell[1] + MOVES[action][1]

    def _view(self) -> tuple[int, Info]:
        # Four bits, of which the highest is the wall above, and the others follow clockwise.
        walls = sum(8 >> action for action in range(self.actions) if self._beside(action) not in OPEN_CELLS)
        return walls, {"room": "dead ends" if self.cell[0] else "corridor"}


class RockPaperScissors(World):
    """The opponent plays rock again after winning with it, and otherwise at random.

    The observation is its last move. A win earns 1, a draw 0 and a loss -1.
    """

    observations, actions = 3, 3
    reward_values = (-1.0, 0.0, 1.0)

    def start(self) -> tuple[int, Info]:
        self.repeats = False
        return PAPER, {"room": "table"}

    def step(self, action: int) -> Transition:
        require_range("the action", action, 0, self.actions - 1)
        move = ROCK if self.repeats else int(self.random.integers(3))
        self.repeats = move == ROCK and action == SCISSORS
        # Each move beats the one before it, round the circle.
        reward = (0.0, 1.0, -1.0)[(action - move) % 3]
        return move, reward, False, False, {"room": "table"}
