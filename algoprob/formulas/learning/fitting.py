"""Code lengths that suit the words of the solutions, each in its context."""

import heapq
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence

from algoprob.formulas.grammar import ANYWHERE, ELSE, START, Codes, Definition, contexts_of
from algoprob.formulas.library import library_text
from algoprob.formulas.operators import CALL, Formula, head_of, operands_of
from algoprob.formulas.words import word_of

# These are choices, not tuned.
WORDS_A_VOTE = 8  # a longer solution counts as this many words, or a few long ones would outvote the rest
RARE = 1 / 4000  # the share of all words that an operator is given, if it has less
OWN_WORD = 1 / 3000  # a word with this share gets a codeword of its own
OWN_IN_CONTEXT, FEWEST_IN_CONTEXT = 1 / 150, 6  # likewise in a context, where it must have come so often too
LEAST_ELSE = 1 / 50  # of a context is kept for what has not been seen there
UNCALLED = 0.5  # uses, that every subprogram is credited with


class _Tally:
    def __init__(self) -> None:
        self.by_context: dict[str, dict[Formula, float]] = defaultdict(lambda: defaultdict(float))

    def add(self, formula: Formula, context: str, weight: float) -> None:
        words = list(_words_of(formula, context))
        for head, own in words:
            self.by_context[own][head] += weight * min(1, WORDS_A_VOTE / len(words))


def _words_of(formula: Formula, context: str) -> Iterable[tuple[Formula, str]]:
    yield head_of(formula), context
    for operand, own in zip(operands_of(formula), contexts_of(formula[0]), strict=True):
        yield from _words_of(operand, own)


def fitted(
    solutions: Sequence[tuple[Formula, float]], calls: Sequence[Formula], operators: Iterable[str]
) -> Definition:
    """From the solutions with their weights, a call of each subprogram, and the operators to keep.

    A subprogram's first use counts as its definition and not as a call, since a new sequence would have had
    to spell it out. Without that, the codes would learn that every sequence is in the library already.
    """
    tally, undefined = _Tally(), {call[1]: call[2] for call in calls}
    for formula, weight in solutions:
        tally.add(undefined.pop(formula[1], formula) if formula[0] == CALL else formula, START, weight)
    for body in undefined.values():
        tally.add(body, ANYWHERE, 1)
    totals: dict[Formula, float] = defaultdict(float)
    for counts in tally.by_context.values():
        for head, count in counts.items():
            totals[head] += count
    names = [name for name in operators if name != CALL] + [CALL] * bool(calls)
    contexts = {
        name: own
        for name, counts in sorted(tally.by_context.items())
        if name and (own := _in_context(counts))
    }
    uses = {call[1]: totals.get(call[:2], 0) + UNCALLED for call in calls}
    bits, ranked = code_lengths(uses), sorted(calls, key=lambda call: -uses[call[1]])
    library = library_text((bits[name], name, body) for _, name, body in ranked)
    return Definition(dict(_general(totals, names)), contexts, library, "delta")


def _general(counts: Mapping[Formula, float], operators: Sequence[str]) -> Codes:
    total = sum(counts.values()) + 1
    weights = dict.fromkeys(operators, 0.0)
    for head, count in counts.items():
        key = (
            word_of(head)
            if head[0] != CALL and count >= max(OWN_WORD * total, FEWEST_IN_CONTEXT)
            else head[0]
        )
        weights[key] = weights.get(key, 0) + count
    # A small corpus says little about the operators that it has not used, so each is credited with one use.
    return code_lengths({key: max(weight, RARE * total) + 1 for key, weight in weights.items()})


def _in_context(counts: Mapping[Formula, float]) -> Codes:
    total = sum(counts.values())
    fewest = max(OWN_IN_CONTEXT * total, FEWEST_IN_CONTEXT)
    pooled: dict[str, float] = defaultdict(float)
    for head, count in counts.items():
        pooled[word_of(head) if count >= fewest else head[0]] += count
    weights = {key: count for key, count in pooled.items() if count >= fewest}
    others = max(total - sum(weights.values()), LEAST_ELSE * total) + FEWEST_IN_CONTEXT
    return code_lengths(weights | {ELSE: others}) if weights else {}


def code_lengths(weights: Mapping[str, float]) -> dict[str, int]:
    """Those of Huffman's code, shortest first.

    >>> code_lengths({"a": 1, "b": 5, "c": 2})
    {'b': 1, 'c': 2, 'a': 2}
    """
    keys = sorted(weights, key=lambda key: (-weights[key], key))
    heap, parents = sorted((weights[key], node) for node, key in enumerate(keys)), list(range(len(keys)))
    while len(heap) > 1:
        (one_weight, one), (other_weight, other) = heapq.heappop(heap), heapq.heappop(heap)
        parents[one] = parents[other] = len(parents)
        heapq.heappush(heap, (one_weight + other_weight, len(parents)))
        parents.append(len(parents))
    depths = [0] * len(parents)
    for node in reversed(range(len(parents) - 1)):
        depths[node] = depths[parents[node]] + 1
    return {key: max(depth, 1) for key, depth in zip(keys, sorted(depths[: len(keys)]), strict=True)}
