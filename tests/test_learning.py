"""`learn`, its corpus, and the machine that it made."""

import gzip
import itertools
import json
import math
import random
from fractions import Fraction
from pathlib import Path

import pytest

import algoprob
from algoprob import InputError
from algoprob.families.definitions import SHIPPED
from algoprob.formulas.compiled import row_of
from algoprob.formulas.evaluation import evaluate
from algoprob.formulas.learning.fitting import code_lengths
from algoprob.formulas.learning.respelling import respelled
from algoprob.formulas.values import NO_TERMS
from algoprob.formulas.words import formula_of, text_of
from algoprob.sequences.collection import read_collection


def sigma(m):
    return sum(d for d in range(1, m + 1) if m % d == 0)


CORPUS = [[k * sigma(m) + c * m for m in range(1, 25)] for k in range(1, 5) for c in range(4)]
QUICK = {"indexed": 3000, "sample": 0, "threads": 1}


@pytest.fixture(scope="module")
def learned():
    return algoprob.learn([*CORPUS, [1, 2, 3]], rounds=2, **QUICK)


def test_a_shared_part_gets_a_name_and_a_new_sequence_gets_shorter(learned):
    assert (learned.sequences, learned.too_short, learned.rounds[-1].solved) == (16, 1, 16)
    assert text_of(learned.machine.grammar.library.call("sigma")[2]) == "divisors n+1"
    new, small = [sigma(m) + 5 * m for m in range(1, 25)], {"formulas": 3000, "indexed": 0}
    before = algoprob.complexity(new, "general", settings=small)
    machine = algoprob.load_machine(learned.machine, small | {"indexed": 3000})
    after = algoprob.complexity(new, machine)
    assert after.km_bits < before.km_bits
    assert algoprob.run(after.witnesses["km"].code, machine, length=24).output == new


def test_json_names_the_figures_of_a_round(learned):
    assert [own["solved"] for own in json.loads(learned.to_json())["rounds"]] == [0, 16, 16]


def test_the_start_costs_what_literals_do(learned):
    literals = {
        "family": "recurrence",
        "formulas": 0,
        "codes": {"?": algoprob.load_machine("general").codes["?"]},
    }
    assert learned.rounds[0].bits == sum(algoprob.complexity(terms, literals).km_bits for terms in CORPUS)
    assert learned.rounds[1].bits < learned.rounds[0].bits / 4


def test_a_stopped_run_goes_on_to_the_same_machine(learned, tmp_path):
    def stop_in_round_two(done, total):
        if done > total / 2:
            raise KeyboardInterrupt

    out, told = tmp_path / "mine.toml", []
    with pytest.raises(KeyboardInterrupt):
        algoprob.learn(CORPUS, out, rounds=2, watcher=stop_in_round_two, **QUICK)
    assert not out.exists()
    with pytest.raises(InputError, match="another corpus"):
        algoprob.learn(CORPUS[1:], out, rounds=2, **QUICK)
    algoprob.learn(CORPUS, out, rounds=2, watcher=lambda done, total: told.append(done / total), **QUICK)
    assert min(told) == 1 / 2
    assert algoprob.load_machine(out).grammar.definition == learned.machine.grammar.definition
    with pytest.raises(InputError, match="exists"):
        algoprob.learn(CORPUS, out, rounds=2, **QUICK)


def test_a_watcher_that_stops_a_wake_stops_its_processes(monkeypatch):
    stopped = []

    def spread(job, job_on, tasks, cores):
        try:
            yield from map(job, tasks)
        finally:
            stopped.append(True)

    def stop(done, total):
        if done:
            raise KeyboardInterrupt

    monkeypatch.setattr("algoprob.formulas.learning.rounds.spread", spread)
    with pytest.raises(KeyboardInterrupt) as caught:  # which keeps the frames alive, as a notebook does
        algoprob.learn(CORPUS, watcher=stop, **QUICK)
    assert stopped and caught.traceback


def test_what_only_the_slow_finders_reach_gets_shorter_codes():
    corpus = [[start, 7] for start in range(20, 32)]
    for terms in corpus:
        while len(terms) < 20:
            terms.append(3 * terms[-1] - 5 * terms[-2])
    result = algoprob.learn(corpus, rounds=1, indexed=500, sample=8, threads=1)
    formula = formula_of("- * 3 back:1 * 5 back:2", None)
    assert result.rounds[-1].solved == 8
    assert result.machine.grammar.length_of(formula) < algoprob.load_machine("general").grammar.length_of(
        formula
    )


@pytest.mark.parametrize("seed", range(6))
def test_code_lengths_are_the_best_that_keep_krafts_inequality(seed):
    rng = random.Random(seed)
    weights = {name: rng.randint(1, 50) for name in "abcde"}
    own = code_lengths(weights)
    allowed = [bits for bits in itertools.product(range(1, 5), repeat=5) if sum(2**-b for b in bits) <= 1]
    assert tuple(own[name] for name in weights) in allowed
    best = min(sum(map(math.prod, zip(bits, weights.values(), strict=True))) for bits in allowed)
    assert sum(own[name] * weights[name] for name in weights) == best


@pytest.mark.parametrize(
    ("text", "plain"),
    [
        ("binomials 1", "^ 2 n"),
        ("select n", "+ n 2"),
        ("sum:1 n", "div * n n+1 2"),
        ("length:16 + 300 n", None),
    ],
)
def test_only_true_polynomials_and_powers_are_respelled(text, plain):
    own = respelled(formula_of(text, None), algoprob.load_machine("general").grammar)
    assert (own and text_of(own)) == plain


LISTS = [[0, 1, 4, 9], [-1, 8, 27]]


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("plain.txt", "0 1 4 9\n\n-1, 8, 27, ...\n"),
        ("stripped.gz", "# The 2 sequences\nA000290 ,0,1,4,9,\nA000578 ,-1,8,27,\n"),
        ("sheet.csv", '\ufeffMy sequences\r\nname;terms\r\nsquares;"0,1,4,9"\r\ncubes;"-1,8,27"\r\n;\r\n'),
        ("lists.json", json.dumps(LISTS)),
        ("records.jsonl", "".join(json.dumps({"id": "A", "Terms": own}) + "\n" for own in LISTS)),
        ("object.json", json.dumps({"checked": True, "terms": LISTS})),
        ("huge.txt", f"0,1,4,9,{'9' * 5000},5\n-1,8,27"),
    ],
)
def test_a_corpus_as_people_save_it(name, text, tmp_path):
    (tmp_path / name).write_bytes(gzip.compress(text.encode()) if name.endswith("gz") else text.encode())
    assert read_collection(tmp_path / name) == LISTS


@pytest.mark.parametrize(
    ("corpus", "options", "fault"),
    [
        ("1,2,3\n1,2.5,3", {}, "line 2 has '2.5'"),
        ("1,2.5,3,4\n1,2,3", {}, "line 1 has '2.5'"),
        ("odd primes 3 5 7\nsquares 1 4 9", {}, "line 1 has 'primes'"),
        ({"terms": None}, {}, "not NoneType"),
        ([1, 2, 3], {}, "sequence 1 is not a list"),
        ([[1, 2, 3]], {}, "no sequence of 8"),
        ({"id": ["A"], "data": [[1]]}, {}, "under `terms`"),
        (CORPUS, {"machine": "echo"}, "machine of formulas"),
        (CORPUS, {"rounds": 0}, "rounds"),
    ],
)
def test_refusals(corpus, options, fault):
    with pytest.raises(InputError, match=fault):
        algoprob.learn(corpus, **options)


def test_the_shipped_machine_is_small_sound_and_credited():
    machine = algoprob.load_machine("learned")
    assert Path(SHIPPED, "learned.toml").stat().st_size <= 2_000_000 and "OEIS" in machine.description
    for table in machine.code_tables("learned").values():
        assert sum(Fraction(1, 2 ** len(word)) for word in table.values()) <= 1
    library = machine.grammar.library
    assert sum(Fraction(1, 2**bits) for bits in library.bits) <= 1
    for name in random.Random(0).sample(list(library.places), 60):
        row = row_of(library.call(name))[:24].tolist()
        assert evaluate(library.call(name), NO_TERMS, 0, len(row))[0].tolist() == row and len(row) >= 12
