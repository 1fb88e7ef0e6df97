import csv
import io
import json
import math
import random
import subprocess
import sys
from collections import Counter
from itertools import product

import numpy as np
import pytest
from test_cli import as_json, invoke, output

import algoprob
from algoprob import InputError, bdm, ctm


def write_table(path, alphabet, longest):
    """Random counts with no symmetry. A fifth of the longest strings are missing."""
    chance, counts = random.Random(longest), {}
    for length in range(1, longest + 1):
        for string in map("".join, product(alphabet, repeat=length)):
            if length < longest or chance.random() < 0.8:
                counts[string] = chance.randint(1, 10**6)
    path.write_text("output,count\n" + "".join(f"{string},{count}\n" for string, count in counts.items()))
    return {string: math.log2(sum(counts.values()) / count) for string, count in counts.items()}


@pytest.fixture(scope="module")
def tables(tmp_path_factory):
    folder = tmp_path_factory.mktemp("tables")
    return {
        alphabet: (folder / f"{alphabet}.csv", write_table(folder / f"{alphabet}.csv", alphabet, longest))
        for alphabet, longest in (("01", 5), ("0123", 4))
    }


def naive_cost(block, bits):
    return bits.get(block) or 1 + max(value for string, value in bits.items() if len(string) == len(block))


def naive_blocks(text, block, step, partition):
    blocks, covered = [], 0
    for start in range(0, len(text) - block + 1, step):
        blocks.append(text[start : (covered := start + block)])
    return blocks + [text[covered:]] * (partition == "recursive" and covered < len(text))


def naive_bdm(text, bits, **layout):
    counts = Counter(naive_blocks(text, **layout))
    return sum(naive_cost(block, bits) + math.log2(count) for block, count in counts.items())


@pytest.mark.parametrize("seed", range(60))
def test_bits_and_flips_match_the_definition(tables, seed, monkeypatch):
    monkeypatch.setattr("algoprob.tables.flips.BLOCKS_AT_ONCE", 16)
    chance = random.Random(seed)
    alphabet = ["01", "012", "0123"][seed % 3]
    path, bits = tables["01" if alphabet == "01" else "0123"]
    block = chance.randint(1, max(map(len, bits)))
    partition = chance.choice(["recursive", "ignore", "correlated"])
    layout = {"block": block, "step": chance.randint(1, block), "partition": partition}
    length = chance.randint(1 if partition == "recursive" else block, 40)
    text = "".join(chance.choices(alphabet, [1 + seed % 5 * 3] + [1] * (len(alphabet) - 1), k=length))

    result, expected = (
        bdm(text, table=path, alphabet=alphabet, flips=True, **layout),
        naive_bdm(text, bits, **layout),
    )
    assert result.bits == pytest.approx(expected)
    rows = result.columns()
    assert dict(zip(rows["block"], rows["count"], strict=True)) == Counter(naive_blocks(text, **layout))
    assert rows["bits"].sum() == pytest.approx(expected)
    lacking = set(naive_blocks(text, **layout)) - set(bits)
    assert result.missing_blocks == len(lacking) and set(result.missing_examples) == lacking
    for at, symbol in enumerate(text):
        changed = [text[:at] + other + text[at + 1 :] for other in alphabet if other != symbol]
        mean = np.mean([naive_bdm(one, bits, **layout) for one in changed])
        assert result.flips[at] == pytest.approx(mean - expected, abs=1e-9)


def test_blocks_whose_codes_pass_64_bits(tmp_path):
    (path := tmp_path / "long.csv").write_text(f"output,count\n{'1' * 70},5\n0{'1' * 69},3\n")
    bits, text = {"1" * 70: math.log2(8 / 5), "0" + "1" * 69: math.log2(8 / 3)}, "0" + "1" * 72
    layout = {"block": 70, "step": 1, "partition": "ignore"}
    result = bdm(text, table=path, flips=True, **layout)
    assert result.bits == pytest.approx(naive_bdm(text, bits, **layout))
    assert result.bits + result.flips[1] == pytest.approx(naive_bdm("00" + text[2:], bits, **layout))


@pytest.mark.parametrize("shipped", [False, True])
def test_published_values(shared, shipped):
    table = None if shipped else shared / "data/d5.csv.gz"
    for row in map(json.loads, (shared / "data/bdm.jsonl").read_text().splitlines()):
        options = {"table": table, "block": row["block"], "partition": row["partition"]}
        options |= {"step": row["params"].get("shift"), "min_length": row["params"].get("min_length")}
        if row["bdm"] is None:
            with pytest.raises(InputError, match="shorter than a block"):
                bdm(row["sequence"], **options)
        elif row["name"] == "block_and_complement":
            assert bdm(row["sequence"], **options).missing_blocks == 2
        else:
            assert bdm(row["sequence"], **options).bits == pytest.approx(row["bdm"], abs=1e-8)


def test_defaults_drop_nothing(tables):
    path, bits = tables["01"]
    assert bdm("011", table=path).bits == ctm("011", table=path).bits == pytest.approx(bits["011"])
    whole = bdm("011010", table=path)
    assert (whole.block, whole.dropped_symbols) == (4, 0)
    assert whole.bits == pytest.approx(bits["0110"] + bits["10"])
    assert bdm("011010", table=path, min_length=3).dropped_symbols == 2
    assert bdm("0110101", table=path, overlap=3) == bdm("0110101", table=path, step=1) != whole


@pytest.mark.parametrize(("alphabet", "name"), [("01", "01"), ("012", "0123"), ("0123", "0123")])
def test_probability_random_is_bayes_rule(tables, alphabet, name):
    path, bits = tables[name]
    strings = list(map("".join, product(alphabet, repeat=3)))
    total = sum(2 ** -bits[string] for string in strings)
    for string in strings:
        coin, machine = 0.3 / len(strings), 0.7 * 2 ** -bits[string] / total
        result = ctm(string, table=path, alphabet=alphabet, prior_random=0.3)
        assert result.probability_random == pytest.approx(coin / (coin + machine))


def test_windows_and_missing_strings(tables):
    path, bits = tables["01"]
    text = "".join(random.Random(0).choices("01", k=60))
    windows, result = naive_blocks(text, 5, 1, "ignore"), ctm(text, table=path, window=5)
    assert result.bits is None
    assert result.local_bits == pytest.approx([bits.get(window, math.nan) for window in windows], nan_ok=True)
    lacking = [window for window in windows if window not in bits]
    assert (result.missing_windows, result.mean_local_bits) == (len(lacking), None)
    assert result == ctm(text, table=path, window=5)
    shorter = ctm(text, table=path, window=result.suggested_window)
    assert (shorter.window, shorter.suggested_window) == (4, None)
    expected = np.mean([bits[window] for window in naive_blocks(text, 4, 1, "ignore")])
    assert shorter.mean_local_bits == pytest.approx(expected)
    absent = ctm(lacking[0], table=path)
    assert (absent.in_table, absent.bits, absent.probability_random) == (False, None, None)


def test_commands_give_no_value_to_what_the_table_lacks(tables, tmp_path):
    path, bits = tables["01"]
    absent = next(string for string in map("".join, product("01", repeat=5)) if string not in bits)
    start = f"complexity --table {path} --method ctm"
    for options in (absent, f"{absent} --window 5"):
        shown = output(f"{start} {options}")
        assert "--window 4" in shown and "bits" not in shown
    text = absent + "".join(random.Random(0).choices("01", k=600))
    assert as_json(f"{start} {text} --window 5 --plot {tmp_path}/gaps.png")["local_bits"][0] is None
    (row,) = csv.DictReader(io.StringIO(output(f"{start} {absent} --window 5 --each-line")))
    assert (row["bits"], row["mean_local_bits"], json.loads(row["local_bits"])) == ("", "", [None])


def test_the_suggested_window_works_for_the_string_at_hand(tmp_path):
    table = algoprob.load_table("d5")
    absent = next(string for string in map("".join, product("01", repeat=12)) if string not in table)
    assert ctm(absent + "0", table="d5").suggested_window == 11
    with pytest.raises(InputError, match="--window 11"):
        ctm(absent * 20)
    (path := tmp_path / "zeros.csv").write_text("output,count\n0,2\n00,1\n")
    assert "algoprob enumerate" in output(f"complexity 01 --method ctm --table {path}")


@pytest.mark.parametrize(
    ("sequence", "name", "places"),
    [
        ("HTTH", "01", "0110"),
        ("sun rain rain", "01", "100"),
        (np.array([True, True, False]), "01", "110"),
        (np.array([-1, 1, 1]), "01", "011"),
        (np.array([1, 1, 1]), "01", "111"),
        ("ATT", "01", "011"),
        ("ATT", "0123", "033"),
        ("gua", "0123", "230"),
        ("RPS", "0123", "102"),
        ("313", "0123", "313"),
    ],
)
def test_symbols_find_their_places(tables, sequence, name, places):
    path, bits = tables[name]
    assert ctm(sequence, table=path).bits == pytest.approx(bits[places])


@pytest.mark.parametrize(
    "sequence",
    ["0110", "11", "0 1", "0/", [1, 0, 0], (True, False), [1, 2], [0.0, 1.0], np.ones((3, 1), int)],
)
def test_plain_bits_are_read_as_the_general_reader_reads_them(tables, sequence):
    quick, general = (bdm(one, table=tables["01"][0]) for one in (sequence, algoprob.read_sequence(sequence)))
    assert (quick.bits, quick.alphabet) == (general.bits, general.alphabet)


def test_the_alphabet_picks_the_shipped_table():
    assert bdm("HTTH").table == bdm("ATTA", alphabet="AT").table == "d5"
    assert bdm("ATTA").table == bdm("RPSR").table == "d4x4"
    assert ctm("01010101").probability_random < 0.5 < ctm("01001110").probability_random
    with pytest.raises(InputError, match="algoprob enumerate"):
        bdm("abcdefghij")


def test_a_rewritten_table_is_read_again(tmp_path):
    for longest in (3, 4):
        bits = write_table(tmp_path / "table.csv", "01", longest)
        assert ctm("01", table=tmp_path / "table.csv").bits == pytest.approx(bits["01"])


def test_the_verb_dispatches_without_numba(tables):
    path, _ = tables["01"]
    assert algoprob.complexity("0110", method="bdm", table=path) == bdm("0110", table=path)
    assert algoprob.complexity("0110", method="ctm", table=path) == ctm("0110", table=path)
    for options in ({"method": "bdm", "machine": "echo"}, {"block": 3}, {"method": "zip"}):
        with pytest.raises(InputError, match="method"):
            algoprob.complexity("0110", **options)
    code = f"import sys, algoprob; algoprob.complexity('01', method='bdm', table={str(path)!r})"
    subprocess.run([sys.executable, "-c", code + "; sys.exit('numba' in sys.modules)"], check=True)


def test_commands(tables, tmp_path):
    path, bits = tables["0123"]
    start = f"complexity --table {path} --method"
    assert as_json(f"{start} bdm ATT")["bits"] == pytest.approx(bits["033"])
    assert as_json(f"{start} ctm ATT --alphabet TA")["bits"] == pytest.approx(bits["100"])
    assert "Flips" in output(f"{start} bdm GATTACA --plot {tmp_path}/flips.png")
    assert "Local" in output(f"{start} ctm {'GATTACA' * 99} --window 3 --plot {tmp_path}/local.png")
    assert len(list(tmp_path.glob("*.png"))) == 2
    rows = csv.DictReader(io.StringIO(output(f"{start} bdm --each-line --file -", input="=zz\nzyz\n")))
    assert {row["sequence"]: float(row["bits"]) for row in rows} == pytest.approx(
        {"'=zz": bits["022"], "zyz": bits["212"]}
    )
    assert as_json(f"{start} ctm --each-line 01 312")[1]["bits"] == pytest.approx(bits["312"])


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ("0110 --method bdm --window 3", "--window goes with --method ctm"),
        ("0110 --method ctm --max-length 3", "--max-length goes with --method search"),
        ("0110", "--table goes with --method bdm or ctm"),
        ("0110 --method bdm --block 0", "block must be between"),
        ("0110 --method bdm --step 1 --overlap 1", "not both"),
        ("0110 --method ctm --window 5", "longer than the sequence"),
        ("0110 --method ctm --prior-random nan", "prior_random"),
        ("0110 --method ctm --plot a.png", "needs --window"),
        ("0120 --method bdm", "has 2 symbols"),
        ("0110110 --method ctm", "--method bdm"),
        ("0110110 --method bdm --block 6", "no string of length 6"),
    ],
)
def test_refusals_name_the_cause(tables, options, cause):
    result = invoke(f"complexity --table {tables['01'][0]} {options}")
    assert result.exit_code and cause in result.output


def test_only_the_sequences_with_unknown_bases_go_without_a_value():
    rows = algoprob.score_each("bdm", ["GATTACA", "GANTACA"]).columns()
    assert rows["bits"] == [bdm("GATTACA").bits, None] and "has 1 N" in rows["error"][1]


@pytest.mark.parametrize(("name", "blocks"), [("d4x4", ["0123", "1100", "32"]), ("d4x9", ["8172635", "440"])])
def test_a_sampled_table_gives_the_standard_error_of_its_values(name, blocks):
    rows = map(algoprob.load_table(name).__getitem__, blocks)
    errors = [row.standard_error / row.probability / math.log(2) for row in rows]
    result = bdm(blocks[0] + "".join(blocks), table=name, block=len(blocks[0]))
    assert result.table_error == pytest.approx(np.mean(errors))
    assert f"standard error of {result.table_error:.2g} bits" in str(result)
    assert ctm(blocks[0], table=name).table_error == pytest.approx(errors[0])
    assert bdm("0110").table_error is ctm("0110").table_error is None
