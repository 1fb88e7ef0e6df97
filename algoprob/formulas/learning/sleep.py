"""Naming the subprograms that solutions share.

All solutions are spelled out in full, and equal parts become one node of a graph. A node gets a name if calls
to it save more bits than its definition takes. So does a whole solution that a wake could not shorten, since
new sequences are often one step away from a known one.
"""

import math
from collections import Counter
from collections.abc import Container, Sequence
from typing import NamedTuple

from algoprob.formulas.compiled import row_of
from algoprob.formulas.evaluation import stands_alone
from algoprob.formulas.finders.atlas import FEWEST_VALUES
from algoprob.formulas.grammar import ANYWHERE, Grammar, contexts_of
from algoprob.formulas.learning.naming import name_for
from algoprob.formulas.learning.respelling import respelled
from algoprob.formulas.library import DEEPEST_CALL
from algoprob.formulas.operators import CALL, OPERATORS, Formula, head_of, operands_of

# These are choices, not tuned.
CALL_BITS = 2  # a guess at the codeword of `call`
LARGEST_SUBPROGRAM = 96  # words, spelled out in full; a larger one is slow to run
WRAPPERS = "+", "-", "*", "div", "ahead", "delay"  # with a number, these add nothing to what a lookup finds


class Solved(NamedTuple):
    formula: Formula
    is_settled: bool


class _Node(NamedTuple):
    head: Formula
    operands: tuple[int, ...]


class _Graph:
    """A node's operands come before it."""

    def __init__(self, grammar: Grammar) -> None:
        self._grammar = grammar
        self.nodes: list[_Node] = []
        self.uses = Counter[int]()  # by other nodes, and as solutions
        self._places: dict[_Node | str, int] = {}

    def add(self, formula: Formula) -> int:
        if formula[0] == CALL:
            if formula[1] not in self._places:
                self._places[formula[1]] = self.add(formula[2])
            return self._places[formula[1]]
        node = _Node(head_of(formula), tuple(map(self.add, operands_of(formula))))
        if node in self._places:
            return self._places[node]
        if node.operands and stands_alone(formula) and (plain := respelled(formula, self._grammar)):
            self._places[node] = self.add(plain)
        else:
            self._places[node] = len(self.nodes)
            self.nodes.append(node)
        return self._places[node]

    def count_uses(self, roots: list[int]) -> None:
        self.uses.update(roots)
        for place in reversed(range(len(self.nodes))):
            if place in self.uses:  # what was respelled has left its operands behind
                self.uses.update(set(self.nodes[place].operands))

    def is_wrapper(self, node: _Node, named: dict[int, Formula]) -> bool:
        """Whether it is a subprogram on a line or after a shift."""
        inner = [place for place in node.operands if self.nodes[place].head[0] not in ("number", "zero")]
        if node.head[0] not in WRAPPERS or len(inner) != 1:
            return False
        return inner[0] in named or self.is_wrapper(self.nodes[inner[0]], named)


class _Spelling(NamedTuple):
    formula: Formula  # with calls for the nodes that have names
    inner_bits: int  # of its operands
    words: int  # spelled out in full; infinite in effect if it reads terms
    depth: int  # of calls


def with_subprograms(
    solved: Sequence[Solved], grammar: Grammar, most: int
) -> tuple[list[Formula], list[Formula]]:
    """The solutions again, calling up to `most` new subprograms; and a call of each of those."""
    graph = _Graph(grammar)
    roots = [graph.add(one.formula) for one in solved]
    graph.count_uses(roots)
    settled = {root for root, one in zip(roots, solved, strict=True) if one.is_settled}
    spellings, named = _spelled(graph, grammar, settled, allowed=graph.uses)
    if len(named) > most:
        ranked = sorted(named, key=lambda place: (-graph.uses[place], spellings[place].words))
        spellings, named = _spelled(graph, grammar, settled, allowed=set(ranked[:most]))
    return [spellings[root].formula for root in roots], list(named.values())


def _spelled(
    graph: _Graph, grammar: Grammar, settled: set[int], allowed: Container[int]
) -> tuple[list[_Spelling], dict[int, Formula]]:
    """A spelling of each node, and the calls of those that get names. Only the `allowed` may."""
    spellings: list[_Spelling] = []
    named: dict[int, Formula] = {}
    call_bits: dict[int, float] = {}
    rows, names = set[bytes](), set[str]()
    shared = [uses for place, uses in graph.uses.items() if uses > 1 and graph.nodes[place].operands]
    all_calls = sum(shared) + len(settled)

    def bits_of(place: int, context: str) -> float:
        return (
            call_bits.get(place)
            or grammar.bits_of(graph.nodes[place].head, context) + spellings[place].inner_bits
        )

    for place, node in enumerate(graph.nodes):
        parts, name = [spellings[operand] for operand in node.operands], node.head[0]
        words = 1 + sum(part.words for part in parts)
        if not OPERATORS[name].stands_alone:  # then neither it nor what holds it may be a subprogram
            words += LARGEST_SUBPROGRAM
        inner_bits = round(sum(map(bits_of, node.operands, contexts_of(name))))
        depth = max((part.depth for part in parts), default=0)
        spellings.append(_Spelling((*node.head, *(part.formula for part in parts)), inner_bits, words, depth))
        if not parts or words > LARGEST_SUBPROGRAM or depth >= DEEPEST_CALL // 2 or place not in allowed:
            continue
        uses, bits = graph.uses[place], bits_of(place, ANYWHERE)
        call = CALL_BITS + math.log2(all_calls / uses) if all_calls else math.inf
        is_kept = place in settled and bits > call and not graph.is_wrapper(node, named)
        if not (is_kept or uses * (bits - call) > bits):
            continue
        body = spellings[place].formula
        row = row_of(body)
        if len(row) < FEWEST_VALUES or row.min() == row.max() or (uses == 1 and row.tobytes() in rows):
            continue
        rows.add(row.tobytes())
        own = name_for(body)
        own = own if own and own not in names else f"f{len(named) + 1}"
        names.add(own)
        named[place], call_bits[place] = (CALL, own, body), call
        spellings[place] = _Spelling(named[place], 0, words, depth + 1)
    return spellings, named
