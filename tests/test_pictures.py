"""`bdm` and `ctm` of pictures, against the definition on nested lists."""

import functools
import json
import math
from collections import Counter
from itertools import product
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from test_cli import as_json, invoke, output

import algoprob
from algoprob import InputError, bdm, ctm
from algoprob.sequences.pictures import read_picture

ROWS = [[0, 1, 1, 0, 0], [0, 0, 1, 0, 1], [1, 1, 1, 0, 0], [0, 0, 0, 0, 0]]
ARRAY = np.array(ROWS)


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def spelt(rows):
    return "/".join("".join(map(str, row)) for row in rows)


@functools.cache
def random_table(alphabet="01", side=3):
    """Random counts with no symmetry, and their bits. A fifth of the largest pictures are missing."""
    chance, outputs = np.random.default_rng(0), []
    for height, width in product(range(1, side + 1), repeat=2):
        for rows in product(product(alphabet, repeat=width), repeat=height):
            if height * width < side**2 or chance.random() < 0.8:
                outputs.append(spelt(rows))
    counts = chance.integers(1, 10**6, len(outputs))
    table = algoprob.OutputTable(tuple(alphabet), outputs, counts, counts / counts.sum(), "exact")
    bits = {one: math.log2(counts.sum() / count) for one, count in zip(outputs, counts, strict=True)}
    lacking = 1 + max(value for one, value in bits.items() if len(one) == side * side + side - 1)
    return table, bits, lacking


def naive_blocks(rows, block, step, partition, min_length=None):
    def pieces(total):
        full = [(start, start + block) for start in range(0, total - block + 1, step)]
        end = full[-1][1] if full else 0
        return full + [(end, total)] * (partition == "recursive" and total - end >= (min_length or 1))

    return Counter(
        spelt(row[left:right] for row in rows[top:bottom])
        for top, bottom in ([(0, 1)] if len(rows) == 1 else pieces(len(rows)))
        for left, right in pieces(len(rows[0]))
    )


def naive_bdm(rows, known, **layout):
    _, bits, lacking = known
    return sum(bits.get(one, lacking) + math.log2(n) for one, n in naive_blocks(rows, **layout).items())


def random_layout(chance, longest):
    block = int(chance.integers(1, longest + 1))
    partition = ["recursive", "recursive", "ignore", "correlated"][chance.integers(4)]
    layout = {"block": block, "step": int(chance.integers(1, block + 1)), "partition": partition}
    return layout | ({"min_length": int(chance.integers(1, 3))} if partition == "recursive" else {})


@pytest.mark.parametrize("seed", range(40))
def test_bits_and_flips_match_the_definition(seed, monkeypatch):
    monkeypatch.setattr("algoprob.tables.flips.BLOCKS_AT_ONCE", 32)
    chance = np.random.default_rng(seed)
    alphabet, side = ("012", 2) if seed % 4 == 0 else ("01", 3)
    known, layout = random_table(alphabet, side), random_layout(chance, side)
    shape = 1 if seed % 10 == 1 else chance.integers(3, 8), chance.integers(3, 9)
    rows = (chance.integers(len(alphabet), size=shape) * (chance.random(shape) < 0.7)).tolist()

    result = bdm(rows, table=known[0], alphabet=alphabet, flips=True, **layout)
    assert result.bits == pytest.approx(expected := naive_bdm(rows, known, **layout))
    blocks, columns = naive_blocks(rows, **layout), result.columns()
    assert dict(zip(columns["block"], columns["count"], strict=True)) == blocks
    assert result.missing_blocks == len(set(blocks) - set(known[1]))
    for row, column in np.ndindex(shape):
        values, was = [], rows[row][column]
        for rows[row][column] in set(range(len(alphabet))) - {was}:
            values.append(naive_bdm(rows, known, **layout))
        rows[row][column] = was
        assert result.flips[row, column] == pytest.approx(np.mean(values) - expected, abs=1e-9)


def test_rows_of_text_are_a_picture_only_with_grid():
    Path("stripes.txt").write_text("0000\n1111\n0000\n1111\n")
    command = "complexity --method bdm --file stripes.txt"
    assert "--grid for a picture, or --no-grid" in invoke(command).stderr
    assert "--grid" in invoke("complexity --method bdm --file -", input=FRAME.to_csv()).stderr
    expected = algoprob.load_table("d5-2d")["0000/1111/0000/1111"].bits
    assert as_json(f"{command} --grid")["bits"] == as_json(f"{command} --table d5-2d")["bits"] == expected


def test_edges_are_kept_unless_the_partition_drops_them():
    picture = np.zeros((9, 11), int)
    whole = bdm(picture)
    assert (whole.table, whole.block, whole.shape, whole.dropped_symbols) == ("d5-2d", 4, (9, 11), 0)
    parts = {(4, 4): 4, (4, 3): 2, (1, 4): 2, (1, 3): 1}
    expected = sum(ctm(np.zeros(shape), grid=True).bits + math.log2(n) for shape, n in parts.items())
    assert whole.bits == pytest.approx(expected)
    assert bdm(picture, partition="ignore").dropped_symbols == 99 - 64
    assert bdm(picture, min_length=2).dropped_symbols == 11


def test_windows_and_the_coin():
    table, bits, _ = random_table()
    rows = np.random.default_rng(1).integers(2, size=(5, 7))
    result = ctm(rows, table=table, window=3)
    expected = [[bits.get(spelt(rows[i : i + 3, j : j + 3]), math.nan) for j in range(5)] for i in range(3)]
    assert result.local_bits == pytest.approx(np.array(expected), nan_ok=True)
    assert (result.missing_windows, result.suggested_window) == (np.isnan(expected).sum(), 2)
    assert [result.columns()[name][6] for name in ("row", "column")] == [2, 2]
    total = sum(2 ** -bits[spelt(one)] for one in product(product("01", repeat=3), repeat=2))
    coin, machine = 1 / 64, 2 ** -bits["011/001"] / total
    assert ctm("011/001", table=table).probability_random == pytest.approx(coin / (coin + machine))


def table_text(rows, mark=",", end="\n"):
    return "".join(mark.join(map(str, row)) + end for row in rows)


FRAME = pd.DataFrame(ROWS, list("wxyz"), list("abcde"))
TEXTS = [
    *(table_text(ROWS, mark) for mark in ("", " ", ",", ", ", ";", "\t")),
    *(table_text(ROWS, ",", end) for end in ("\r\n", ",\n", "\n\n")),
    *(table_text(np.array(list(marks))[ARRAY], mark) for marks in ("#.", " #") for mark in ("",)),
    table_text(np.array(list("#."))[ARRAY], " "),
    table_text(np.array(["off", "on"])[ARRAY]),
    table_text(ARRAY * 255),
    table_text([["", *row] for row in ROWS]),
    table_text([[f"{cell:.18e}" for cell in row] for row in ROWS], " "),
    "\ufeffMy picture\n\n" + table_text(ROWS, ""),
    "My picture\n# from the lab\n" + table_text(ROWS),
    spelt(ROWS),
    spelt(ROWS).replace("/", " "),
    json.dumps(ROWS),
    str(ARRAY),
    repr(ARRAY),
    FRAME.to_csv(),
    FRAME.to_csv(index=False),
    FRAME.to_csv(header=False),
    FRAME.to_csv(index_label="name"),
    FRAME.to_csv(index_label=False, sep=" "),
    pd.DataFrame(ROWS).to_csv(),
    pd.DataFrame(ROWS).to_csv(index=False),
]
OBJECTS = [
    ROWS,
    ARRAY > 0,
    ARRAY * 1.0,
    2 * ARRAY - 1,
    np.asfortranarray(ARRAY),
    FRAME,
    spelt(ROWS).split("/"),
]


@pytest.mark.parametrize("source", TEXTS + OBJECTS, ids=range(len(TEXTS + OBJECTS)))
def test_every_form_gives_the_same_picture(source):
    picture = read_picture(source)
    assert picture.cells.symbols.reshape(picture.shape).tolist() == ROWS


@pytest.mark.parametrize("text", ["XXXX\n....\n....", "####\n#oo#\n####", "X   X\n X X \nX   X"])
def test_no_row_of_a_drawing_is_taken_for_a_title_or_a_comment(text):
    picture = read_picture(text)
    cells = np.array(picture.cells.alphabet)[picture.cells.symbols].reshape(picture.shape)
    assert spelt(cells) == text.replace("\n", "/")


def test_files_that_can_only_be_pictures_need_no_grid():
    ink = Image.fromarray(np.uint8(255 - 255 * ARRAY))
    ink.convert("1").save("p.pbm")
    ink.convert("P").save("p.gif")
    ink.save("p.jpg", quality=95)
    Image.fromarray(np.uint16(60000 - 30000 * ARRAY)).save("deep.png")
    Image.fromarray(np.uint8(np.dstack([0 * ARRAY] * 3 + [255 * ARRAY]))).save("clear.png")
    np.save("p.npy", ARRAY)
    Path("p.json").write_text(json.dumps(ROWS))
    expected = bdm(ARRAY, flips=True)
    for path in Path().iterdir():
        assert as_json(f"complexity --method bdm --flips --file {path}")["flips"] == expected.flips.tolist()
        assert bdm(path).columns()["block"] == expected.columns()["block"]
    assert bdm(ink).bits == expected.bits
    assert bdm(Path("p.gif"), grid=False).bits == bdm(ARRAY.ravel()).bits


@pytest.mark.parametrize("command", ["complexity", "predict --model kt"])
def test_an_image_given_as_a_sequence_is_sent_to_its_method(command):
    Image.fromarray(np.uint8(255 * ARRAY)).save("p.png")
    assert "`complexity --method bdm`" in invoke(f"{command} --file p.png").stderr
    assert "bytes" in output("predict --model kt --file p.png --bytes")


def test_a_picture_never_passes_for_a_string():
    with pytest.raises(InputError, match="--grid"):
        ctm("010/111")
    assert ctm("010/111", alphabet="01/").table == ctm("01/111").table == "d4x4"
    with pytest.raises(InputError, match="a picture has rows and columns"):
        bdm(np.zeros((4, 4, 3)))


def test_grey_needs_bins():
    Image.fromarray(np.uint8([[0, 100], [130, 255]])).save("grey.png")
    start = "complexity --method ctm --file grey.png"
    assert "2 grey pixels" in invoke(start).stderr
    assert as_json(f"{start} --bins 2")["bits"] == ctm("00/11", grid=True).bits


def test_commands_draw_heat_maps():
    start = f"complexity {spelt(ROWS)} --grid --method"
    assert "+0.37 +0.83" in output(f"{start} bdm --plot flips.png")
    assert as_json(f"{start} ctm --window 2 --plot local.png")["shape"] == [4, 5]
    axes = bdm(ARRAY, flips=True).plot()
    assert np.array_equal(axes.images[0].get_array(), bdm(ARRAY, flips=True).flips)


def test_many_pictures():
    expected = [ctm([[0, 1], [1, 1]]).bits, ctm(ARRAY[:2, :3]).bits]
    assert [
        one["bits"] for one in as_json("complexity 01/11 011/001 --method ctm --grid --each-line")
    ] == expected
    assert algoprob.estimate_each([[[0, 1], [1, 1]], ARRAY[:2, :3]], "ctm").columns()["bits"] == expected


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("0110\n011\n0110", {}, "row 2 has 3 cells"),
        ("1 0 0\n0 0\n0 0 1", {}, "row 2 has 2 cells"),
        ([[0, [1]], [1, 1]], {}, "flat list"),
        ([[0, 1], [0, 1], [1]], {}, "row 3 has 1 cell"),
        ("0,1,1\n0,,1\n1,1,0", {}, "row 2, column 2"),
        ([[0, 1], [np.nan, 1]], {}, "row 2, column 1"),
        ("012/120", {}, "2 symbols"),
        (np.zeros((2, 2, 3)), {}, r"shape \(2, 2, 3\)"),
        ("", {}, "empty"),
        (ROWS, {"table": "d5"}, "strings, not pictures"),
        (ROWS, {"block": 5, "partition": "ignore"}, "shorter than a block"),
        (np.eye(5), {"block": 5}, "no picture of 5 × 5"),
        (ROWS, {"orders": 3}, "--graph"),
    ],
)
def test_refusals_name_the_cause(source, options, cause):
    with pytest.raises(InputError, match=cause):
        bdm(source, grid=True, **options)
