import itertools
import json
import math
import re
from collections import defaultdict
from pathlib import Path

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.models import copying
from algoprob.models.ppm import PPM


def bases(rng, length):
    return "".join(rng.choice(list("ACGT"), length))


def mutated(rng, text, rate):
    edits = [lambda base: "", lambda base: base + bases(rng, 2), *[lambda base: bases(rng, 1)] * 10]
    return "".join(rng.choice(edits)(base) if rng.random() < rate else base for base in text)


def statistics_of(condition, size):
    reader = PPM(size)
    reader.observe(condition)
    return reader.backoff()


def bits_given(condition, targets, size):
    """With a model that is uniform."""
    each = [np.array(own, np.int32) for own in targets]
    (batch,) = copying.in_batches(each, [np.full(len(own), math.log2(size)) for own in each])
    return copying.bits_given(np.array(condition, np.int32), statistics_of(condition, size), batch)


def learnt_chance(statistics, condition, past, symbol, size):
    """PPM's chance from its tables, by string search, and the longest match."""
    matched = max(k for k in range(len(past) + 1) if bytes(past[len(past) - k :]) in bytes(condition))
    states = []
    for k in range(matched, -1, -1):
        state = 1
        for own in past[len(past) - k :]:
            state = statistics.automaton.edges[state * size + own]["target"]
        states += [] if state in states else [state]
    chance = 1.0
    for state in states:
        if statistics.automaton.edges[state * size + symbol]["target"]:
            return chance * statistics.chances[state * size + symbol], matched
        chance *= statistics.escapes[state]
    return chance / size, matched


def slow_bits(condition, target, size):
    """The pair HMM by places of the condition, for a target that never moves the band."""
    statistics, weights, c = statistics_of(condition, size), defaultdict(lambda: 0.5), copying
    copies, inserts, errors, copied, bits = {0: 0.5}, {}, c.FIRST_ERRORS, c.FIRST_COPIED, 2.0
    for t, symbol in enumerate(target):
        learnt, matched = learnt_chance(statistics, condition, target[:t], symbol, size)
        new = weights[matched] * learnt + (1 - weights[matched]) / size
        weights[matched] += c.WEIGHT_RATE * weights[matched] * (learnt / new - 1)
        rate, outside = errors / copied, 1 - sum(copies.values()) - sum(inserts.values())
        hits = {place for place, own in enumerate(condition) if own == symbol}
        joint = {place: own * ((1 - rate) * (place in hits) + rate * new) for place, own in copies.items()}
        chance = sum(joint.values()) + (1 - sum(copies.values())) * new
        bits, share = bits - math.log2(chance), sum(joint.values()) / chance
        errors = errors * (1 - share / c.MEMORY) + sum(copies.values()) * rate * new / chance
        copied = copied * (1 - share / c.MEMORY) + share
        gap, band = c.GAP * rate, range(t + 1 - c.MIDDLE, t + 1 + c.MIDDLE)
        copies = {
            place: outside * new * c.ENTER / c.BAND
            + joint.get(place - 1, 0) * (1 - 2 * gap - c.LEAVE * rate)
            + inserts.get(place, 0) * new * (1 - c.LONGER)
            + sum(
                own * gap * (1 - c.LONGER) * c.LONGER ** (place - at - 2)
                for at, own in joint.items()
                if at < place - 1
            )
            for place in band
        }
        inserts = {
            place: joint.get(place - 1, 0) * gap + inserts.get(place, 0) * new * c.LONGER for place in band
        }
        copies, inserts = ({place: own / chance for place, own in row.items()} for row in (copies, inserts))
    return bits


def invoked(*words):
    return CliRunner().invoke(main, ["distance", *map(str, words)], catch_exceptions=False)


def test_the_kernel_is_the_forward_algorithm():
    rng = np.random.default_rng(0)
    condition = rng.integers(4, size=40).tolist()
    # The band is centred after the symbols 0, 8, 16, …, and the indels cancel between those.
    target = [*condition[:10], *condition[11:13], 3, *condition[13:27], 3 - condition[27], *condition[28:]]
    assert bits_given(condition, [target], 4)[0] == pytest.approx(slow_bits(condition, target, 4))


@pytest.mark.parametrize("size", [2, 5])
def test_conditional_code_lengths_are_those_of_a_semimeasure(size):
    condition = np.random.default_rng(size).integers(size, size=30).tolist()
    every = list(itertools.product(range(size), repeat=10 if size == 2 else 4))
    assert 0.9 < np.exp2(-bits_given(condition, every, size)).sum() <= 1


def test_what_ppm_has_learnt_is_a_distribution_in_every_context():
    condition = np.random.default_rng(1).choice(3, 60, p=[0.6, 0.3, 0.1]).tolist()
    statistics = statistics_of(condition, 3)
    for past in itertools.product(range(3), repeat=4):
        chances = [learnt_chance(statistics, condition, past, symbol, 3)[0] for symbol in range(3)]
        assert sum(chances) == pytest.approx(1)


@pytest.mark.parametrize(
    "text", ["0" * 100, "01" * 50, bases(np.random.default_rng(0), 100), "to be or not " * 8]
)
def test_a_sequence_is_near_itself(text):
    assert 0 < algoprob.distance([text, text]).matrix[0, 1] < 0.1


def test_copying_survives_errors_long_gaps_and_moved_blocks():
    rng = np.random.default_rng(2)
    text = bases(rng, 3000)
    moved = text[2000:] + text[:1000] + text[1100:2000]
    others = [
        moved,
        mutated(rng, text, 0.1),
        mutated(rng, moved, 0.1),
        mutated(rng, text, 0.3),
        bases(rng, 3000),
    ]
    row = algoprob.distance([text, *others]).matrix[0, 1:]
    assert (row < [0.1, 0.42, 0.48, 0.8, 1.01]).all() and row[-1] > 0.98 and (np.diff(row) > 0).all()


def test_the_tree_is_the_true_one_with_any_threads_and_batches(monkeypatch):
    rng = np.random.default_rng(3)
    root = bases(rng, 300)
    left, right = mutated(rng, root, 0.1), mutated(rng, root, 0.1)
    leaves = {name: mutated(rng, own, 0.05) for name, own in zip("abcd", [left, right] * 2, strict=True)}
    result = algoprob.distance(leaves, threads=1)
    assert re.sub(r":[\d.]+", "", result.newick) in ("((a,c),(b,d));", "((b,d),(a,c));")
    assert f"(a:{result.matrix[0, 2] / 2:.6f},c:" in result.newick
    given, alone = result.conditional_bits, result.bits
    assert result.matrix[1, 0] == result.matrix[0, 1] == max(given[0, 1], given[1, 0]) / max(alone[:2])
    monkeypatch.setattr(copying, "BATCH", 500)
    assert algoprob.distance(leaves, threads=2) == result


def test_files_records_and_lines_give_one_matrix(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    rng = np.random.default_rng(4)
    texts = [mutated(rng, "ACGGTCATTGCA" * 8, 0.2) for _ in range(3)]
    for name, text in zip("xyz", texts, strict=True):
        Path(name).write_text(text + "\n")
    Path("all.fa").write_text(
        "".join(f">r it is\r\n{text[:50].lower()}\r\n{text[50:]}\r\n" for text in texts)
    )
    Path("all.txt").write_text("\n".join(texts))
    for words, names in [("x y z", "x y z"), ("all.fa", "r r-2 r-3"), ("--each-line all.txt", "1 2 3")]:
        result = json.loads(invoked(*words.split(), "--json").stdout)
        assert (result["names"], result["matrix"]) == (
            names.split(),
            algoprob.distance(texts).matrix.tolist(),
        )
    assert "--each-line" in invoked("all.txt").output and "no file 'w'" in invoked("x", "w").output


def test_words_are_characters_but_labels_and_numbers_are_symbols():
    words = algoprob.distance(["it's (a) cat", "kitten"])
    assert words.reading == "2 sequences of 6 to 12 characters" and "('it''s (a) cat':" in words.newick
    assert algoprob.distance(["rain sun sun rain", "sun sun sun rain"]).alphabet == ("rain", "sun")
    assert algoprob.distance(["10, 20, 30", [20, 40]]).alphabet == ("10", "20", "30", "40")


def test_no_line_of_words_is_lost_or_refused():
    for lines in (
        ["the cat", "kitten", "sitting", "mitten"],
        ["The cat sat.", "It cost 1,000 dollars", "NA"],
    ):
        assert algoprob.distance("\n".join(lines)).names == lines
    result = algoprob.distance("my genes\n# from Ann\nACGTAC\nACGGAC")
    assert result.reading == "2 sequences of 6 characters, 1 comment skipped, header 'my genes' skipped"


@pytest.mark.parametrize(
    ("sequences", "options", "complaint"),
    [
        (["01", ""], {}, "2 holds no data"),
        (["0.5, 1.5", "1, 2"], {}, "--bins"),
        (["11", "10"], {"model": "bernoulli:p=1"}, "rules out '10'"),
        ([[0]] * 5001, {}, "5,000"),
        (7, {}, "not int"),
    ],
)
def test_bad_input(sequences, options, complaint):
    with pytest.raises(InputError, match=complaint):
        algoprob.distance(sequences, **options)


def test_the_tree_is_saved_in_newick_form(tmp_path):
    texts, out = ["0110" * 5, "0111" * 5, "0" * 20], tmp_path / "tree.nwk"
    command = ["distance", "--each-line", *texts, "--out", str(out)]
    assert CliRunner().invoke(main, command).exit_code == 0
    assert out.read_text() == algoprob.distance(texts).newick + "\n"
    assert "exists" in CliRunner().invoke(main, command).output
