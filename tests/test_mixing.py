import math
import re
from collections import defaultdict

import numpy as np
import pytest
from naive_models import assert_streams_agree, repetitive

import algoprob
from algoprob.models.mixing import histories
from algoprob.models.mixing.model import ContextMixer

TEXT = list("The cat saw the Cat. Thé cat saw a dog; the cat saw the dog, and the cat saw the Cat.".encode())


def naive_contexts(past, size, width):
    words = re.findall(rb"[a-z\x80-\xff]+", bytes(past).lower()) if size == 256 else []
    inside = bool(words) and bytes(past).lower().endswith(words[-1])
    last_word = ([b"", b"", *words])[-2 if inside else -1]
    word = words[-1] if inside else (last_word, past[-1])
    shape = (past[-1], *(symbol >> max(width - 3, 0) for symbol in past[-7:-1]))
    orders = [tuple(past[len(past) - order :]) for order in (0, 1, 2, 3, 4, 6)]
    return [*orders, word, (word, last_word), tuple(past[-4:-2]), shape]


def naive_history(digits):
    counts = [0, 0]
    for digit in digits:
        counts[digit] += 1
        counts[1 - digit] = min(counts[1 - digit], 2 + int(max(counts[1 - digit] - 2, 0) ** 0.7))
        while counts[digit] * (counts[1 - digit] + 1) > 40:
            counts[1 - digit if counts[1 - digit] >= counts[digit] else digit] -= 1
    return (*counts, *digits[-1:]), (counts[1] + 0.15) / (sum(counts) + 0.3)


def naive_chances(symbols, size):
    """With dictionaries of whole contexts and of all the digits after each, and no hashing."""
    width, past, match, length, seen = (size - 1).bit_length(), [0] * 7, 0, 0, []
    followers, last, cells = defaultdict(list), {}, {}
    weights, squares = defaultdict(lambda: np.full(11, 0.2 / 3)), defaultdict(lambda: 1.0)
    for symbol in symbols:
        contexts, spelt = naive_contexts(past, size, width), f"{symbol:0{width}b}"
        candidate = next((last[contexts[place]] for place in (5, 4, 3) if contexts[place] in last), 0)
        agreed = max(
            n
            for n in range(min(candidate, 32) + 1)
            if past[candidate - n : candidate] == past[len(past) - n :]
        )
        if length < min(agreed, 16):
            match, length = candidate, agreed
        lessons, expected = [], f"{past[match]:0{width}b}"
        for place, digit in enumerate(map(int, spelt)):
            prefix = spelt[:place]
            if int(f"{prefix}1".ljust(width, "0"), 2) >= size:
                continue
            kind = length + 1 if length < 16 else min(13 + int(math.log2(length)), 24)
            kind *= match > 0 and expected.startswith(prefix)
            lists = [followers[source, context, prefix] for source, context in enumerate(contexts)]
            picked = [*map(naive_history, lists)]
            picked += [
                ((kind, expected[place]), abs(int(expected[place]) - 1 / (kind + 2))) if kind else (0, 0.5)
            ]
            own = [cells.setdefault((n, key), [np.float32(p), 48, 0]) for n, (key, p) in enumerate(picked)]
            levels = np.array([int(cell[0] * 4096) for cell in own])
            logits = np.log((levels + 0.5) / (4096.5 - levels))
            rows = {(0, prefix if place < 8 else None): 0.02, (1, past[-1] % 256): 0.02, (2, kind): 0.005}
            total = sum(weights[row] for row in rows) @ logits + sum(cell[2] for cell in own)
            lessons.append(
                (digit, digit - 1 / (1 + math.exp(-np.clip(total, -16, 16))), lists, own, logits, rows)
            )
        seen.append(math.prod(1 - abs(lesson[1]) for lesson in lessons))
        for digit, error, lists, own, logits, rows in lessons:
            for digits in lists:
                digits.append(digit)
            for cell in own:
                cell[:] = (
                    cell[0] + (digit - cell[0]) / cell[1],
                    min(cell[1] + 1, 1000),
                    cell[2] + 0.002 * error,
                )
            for row, step in rows.items() if abs(error) > 2**-10 else ():
                squares[row] += error**2
                weights[row] += error * (step / squares[row] ** 0.5 + 0.0003) * logits
        last |= dict.fromkeys(contexts[3:6], len(past))
        past.append(symbol)
        if match:
            match, length = match + 1, length + 1 if past[match] == symbol else 0
    return seen


@pytest.mark.parametrize("size", [2, 5, 17, 256, 1000])
def test_agrees_with_dictionaries(size):
    symbols = TEXT if size == 256 else repetitive(np.random.default_rng(size), size, 120)
    np.testing.assert_allclose(
        ContextMixer(size).observe(symbols).seen, naive_chances(symbols, size), rtol=1e-4
    )


@pytest.mark.parametrize("size", [2, 17, 256, 300])
@pytest.mark.parametrize("most_slots", [1 << 10, 1 << 24])
def test_streams_agree_also_when_the_table_forgets(size, most_slots, monkeypatch):
    monkeypatch.setattr(histories, "MOST_SLOTS", most_slots)
    rng = np.random.default_rng(size)
    assert_streams_agree(lambda: ContextMixer(size), repetitive(rng, size, 1500), rng)


def test_a_full_table_keeps_what_is_common(monkeypatch):
    monkeypatch.setattr(histories, "MOST_SLOTS", 1 << 14)
    noise, model = np.random.default_rng(0).integers(128, 256, 2000), ContextMixer(256)
    first = model.code_length(TEXT)
    model.observe(TEXT * 20 + noise.tolist())
    assert len(model._slots) == 1 << 14
    assert model.code_length(TEXT) < first / 4


@pytest.mark.parametrize("size", [20, 256, 1 << 14])
@pytest.mark.parametrize("period", [1, 7, 1000])
def test_continues_a_period(size, period):
    symbols = np.resize(np.random.default_rng(period).integers(size, size=period), period + 68)
    assert ContextMixer(size).reviewed(symbols[:-8]).predictor.extend(8) == symbols[-8:].tolist()


@pytest.mark.parametrize(("name", "lpaq1"), [("paper1", 2.095), ("bib", 1.665), ("alice29.txt", 1.957)])
def test_beats_lpaq1_on_text(shared, name, lpaq1):
    text = np.fromfile(shared / "data" / "corpus" / name, np.uint8)
    assert ContextMixer(256).code_length(text) / len(text) < lpaq1


def test_it_carries_the_default_model_on_text():
    model = algoprob.make_model("universal", 256, machine="literal")
    model.observe(list(algoprob.Predictor.__doc__.encode() + algoprob.Mixture.__doc__.encode()))
    assert model.posterior()["context-mixing"] > 0.99
