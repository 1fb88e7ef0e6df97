"""How a state of the flowchart family holds its graph, and what its choices are called."""

from algoprob.families.machine import MOST_OUTPUT_SYMBOLS
from algoprob.families.tape import TAPE_HEADER

# The cells of a state:
#   NODES         how many nodes there are
#   NEXT_EDGE     the place of the edge that control follows next
#   UNREAD        the first symbol of its own output that the machine has not read
#   UNREAD_GIVEN  likewise, of the side information
#   SPARE         takes a write that is to change nothing, which is faster than a test
#   ENTRY         the edge that leads to the first node
#   GRAPH         the nodes, from here on
# A node is its instruction followed by its edges. An edge holds the place of a node, or 0 if it is unset.
NODES, NEXT_EDGE, UNREAD, UNREAD_GIVEN, SPARE, ENTRY, GRAPH = range(TAPE_HEADER, TAPE_HEADER + 7)

# An instruction below READ prints that symbol.
INSTRUCTION_NAMES = ("read", "copy", "successor", "left", "right", "flip", "given", "bit", "halt")
READ, COPY, SUCCESSOR, LEFT, RIGHT, FLIP, GIVEN, BIT, HALT = range(
    MOST_OUTPUT_SYMBOLS, MOST_OUTPUT_SYMBOLS + 9
)

# An action is a data bit, the place of a node to jump to, or NEW plus an instruction.
NEW = 1 << 30
BIT_MENU, FIRST_MENU = 1, 2  # with k nodes, an unset edge reads from menu FIRST_MENU + k
