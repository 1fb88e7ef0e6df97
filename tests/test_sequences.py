import io
import random
import sys
from pathlib import Path

import numpy as np
import pytest

from algoprob.core.errors import InputError
from algoprob.sequences import files, read_lines, read_sequence, read_text, tokens
from algoprob.sequences.measurements import Measurements


def names(sequence):
    return [sequence.alphabet[place] for place in sequence.symbols]


@pytest.mark.parametrize(
    "source",
    [
        "01101001",
        "01101001…",
        "01101001...",
        "01101001.",
        '"01101001"',
        "“01101001”",
        "0110 1001",
        "0110\n1001",
        "\ufeff0110\r\n\r\n1001\r\n",
        "0 1 1 0 1 0 0 1",
        "0,1,1,0,1,0,0,1",
        "0; 1; 1; 0; 1; 0; 0; 1;",
        "0\t1\t1\t0\t1\t0\t0\t1",
        "[0, 1, 1, 0, 1, 0, 0, 1, ...]",
        "['0', '1', '1', '0', '1', '0', '0', '1']",
        "[0. 1. 1. 0. 1. 0. 0. 1.]",
        "0,1,1,0,\n1,0,0,1",
        "0 1 1\n0 1 0\n0 1",
        "0\n1\n1\n0\n1\n0\n0\n1\n",
        "# Thue-Morse\n0110 # half\n1001",
        "Thue-Morse sequence\n\nbit\n0\n1\n1\n0\n1\n0\n0\n1",
        "bits\n0110\n1001",
        [0, 1, 1, 0, 1, 0, 0, 1],
        np.array([0, 1, 1, 0, 1, 0, 0, 1], bool),
        np.array([[0.0, 1, 1, 0, 1, 0, 0, 1]]).T,
        list(np.array([0, 1, 1, 0, 1, 0, 0, 1])),
    ],
)
def test_every_spelling_gives_the_same_bits(source):
    assert read_sequence(source) == read_sequence("01101001")
    assert names(read_sequence(source, alphabet="10")) == list("01101001")
    assert read_sequence(source).symbols.dtype == np.int32


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("HTTH\nTHHT", list("HTTHTHHT")),
        ("Coin flips\nHTTH\nTH", list("HTTHTH")),
        ("toss\nH\nT\nT", list("HTT")),
        ("acgtACGT", list("ACGTACGT")),
        ("#..#...", list("#..#...")),
        ("(()())", list("(()())")),
        ("rain sun Sun sun", ["rain", "sun", "sun", "sun"]),
        ("rain\nsnow\nrain", ["rain", "snow", "rain"]),
        ("light rain, sun", ["light rain", "sun"]),
        ("light rain\nsun\nsun\nlight rain\nsun", ["light rain", "sun", "sun", "light rain", "sun"]),
        ("Aa AA aa", ["Aa", "AA", "aa"]),
        ("[red] $x$ =1+1 [red]", ["[red]", "$x$", "=1+1", "[red]"]),
    ],
)
def test_letters_and_words(source, expected):
    sequence = read_sequence(source)
    assert names(sequence) == expected
    assert sequence.numbers is None
    assert read_sequence(sequence.spell(sequence.symbols)) == sequence


@pytest.mark.parametrize(
    ("source", "given", "alphabet"),
    [
        ("", None, ("0", "1")),
        ([], None, ("0", "1")),
        ("", "abc", ("a", "b", "c")),
        ("0000", None, ("0", "1")),
        ("1 1", None, ("0", "1")),
        ("aaa", None, ("a", "other")),
        ("other other", None, ("other", "another")),
        ("TTH", None, ("H", "T")),
        ("10, -2, 9", None, ("-2", "9", "10")),
        ("01", "210", ("2", "1", "0")),
        ("Rain", "sun,rain", ("sun", "rain")),
        ("a b", ["a", "b", " "], ("a", "b", " ")),
        ([2], range(3), ("0", "1", "2")),
    ],
)
def test_alphabets(source, given, alphabet):
    assert read_sequence(source, alphabet=given).alphabet == alphabet


@pytest.mark.parametrize(
    ("source", "numbers"),
    [
        ("1,1,2,3,5,8,…", (1, 1, 2, 3, 5, 8)),
        ("-1 +2 −3 4.0", (-1, 2, -3, 4)),
        ("10\n11\n12", (10, 11, 12)),
        ("1\n10\n11\n100", (1, 10, 11, 100)),
        ("# A000045\n0 0\n1 1\n2 1\n3 2\n\n", (0, 1, 1, 2)),
        ([2**70, -1], (2**70, -1)),
        pytest.param("1, 1" + "0" * 5000, (1, 10**5000), id="huge"),
        ("112358", None),
    ],
)
def test_numbers(source, numbers):
    assert read_sequence(source).numbers == numbers


def test_a_given_alphabet_makes_numbers_symbols():
    sequence = read_sequence("1,2,1")
    assert read_sequence(sequence) is sequence
    again = read_sequence(sequence, alphabet="321")
    assert (again.symbols.tolist(), again.numbers, again.spell([0, 2])) == ([2, 1, 2], None, "3, 1")


@pytest.mark.parametrize("delimiter", [",", ";", "\t", " "])
@pytest.mark.parametrize("column", ["state", "State", 2, "2"])
def test_columns(delimiter, column):
    text = 'Weather\r\n\r\nday,"state"\r\n1,rain\r\n,\r\n2,"sun"\r\n3,sun\r\n'.replace(",", delimiter)
    sequence = read_sequence(text, column=column)
    assert names(sequence) == ["rain", "sun", "sun"]
    assert (
        sequence.reading
        == "3 values of column 'state', 1 title line skipped, 2 empty rows skipped, header skipped"
    )


def test_a_total_is_not_data():
    sequence = read_sequence("day,n\nmon,2\ntue,3\nTotal,5", column="n")
    assert sequence.numbers == (2, 3)
    assert sequence.reading.endswith("total skipped")


def test_a_doubtful_header_is_the_users_choice():
    text = "weather\nrain\nsun\nrain"
    assert names(read_sequence(text, header=True)) == ["rain", "sun", "rain"]
    assert len(read_sequence(text, header=False)) == 4


def test_bins():
    for source in ("13.52, 14.07, 12.9, 15", "13,52; 14,07; 12,9; 15", np.array([13.52, 14.07, 12.9, 15])):
        sequence = read_sequence(source, bins=2)
        assert sequence.symbols.tolist() == [0, 1, 0, 1]
        assert sequence.reading == "4 values, in 2 bins, cut after 13.52"
    assert read_sequence([0, 0, 0, 0, 0.5], bins=4).symbols.tolist() == [0, 0, 0, 0, 1]


def test_fasta():
    sequence = read_sequence(">x1 a gene\r\nACca\r\nAC\r\n")
    assert (names(sequence), sequence.alphabet) == (list("ACCAAC"), tuple("ACGT"))
    assert sequence.reading == "6 bases of FASTA record x1"
    two = ">a\nAC\n>b\nGGT\n"
    assert names(read_sequence(two, column="b")) == list("GGT")
    assert [(name, len(sequence)) for name, sequence in read_lines(two)] == [("a", 2), ("b", 3)]


def test_published_files(shared):
    assert len(read_sequence(shared / "data/corpus/lambda_phage.fa")) == 48_502
    assert len(read_lines(shared / "data/classics.txt", column=2, header=False)) == 13


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("0120", {"alphabet": "01"}, "'2' at position 3 is not in the alphabet"),
        ("0", {"alphabet": "00"}, "more than once"),
        ("0", {"alphabet": "0"}, "2 to"),
        ("13.52, 14.07", {}, "--bins"),
        ("1, 1.23457E+11", {}, "--bins"),
        ("1,,2", {}, "position 2 is a missing value"),
        ([1.0, float("nan")], {"bins": 2}, "position 2 is a missing value"),
        ([1, None], {}, "missing"),
        ("value\nn/a\n1\n2", {}, "position 1 is a missing value"),
        ('value\n""\n1\n2', {}, "position 1 is a missing value"),
        ("value\n#DIV/0!\n1\n2\n3", {}, "position 1 is a missing value"),
        ("value\nabout 1\n1\n2\n3\n4\n5\n6", {}, "'about 1' may be a header"),
        ([np.inf, np.inf, 1], {}, "not a finite number"),
        ("13.5kg 14.2kg", {}, "unit.*--bins"),
        ('a,b\n1,"x\n2,y', {"column": "b"}, "quote is not closed"),
        ("1 2 3 O 5", {}, "'O' at position 4 is not a number"),
        ("1,000; 2,000", {}, "one number or several"),
        ("1,000, 2,000", {}, "commas"),
        ("1 2, 3 4", {}, "one separator"),
        ("weather\nrain\nsun\nrain", {}, "--header.*--no-header"),
        ("day,state\n1,rain\n2,sun", {}, "'day', 'state'.*--column"),
        ("1,rain\n2,sun\n3,sun", {}, "--column"),
        ("day,state\n1,rain", {"column": "sky"}, "no column 'sky'.*'day', 'state'"),
        ("1 1\n2 1\n3 2\n4 3\n6 8", {}, "term 5"),
        (">a\nAC\n>b\nGT", {}, "record.*'a', 'b'"),
        ("[[0, 1], [1, 0]]", {}, "nested"),
        ([[0, 1]], {}, "flat list"),
        (np.eye(2), {}, "shape"),
        ({0, 1}, {}, "not set"),
        (range(10**12), {}, "limit"),
        ("1 2", {"bins": 1}, "--bins"),
    ],
)
def test_errors_name_the_cause(source, options, message):
    with pytest.raises(InputError, match=message):
        read_sequence(source, **options).as_symbols()


def test_files_and_bytes(tmp_path, monkeypatch):
    path = tmp_path / "data"
    path.write_bytes(b"\xff\x00")
    assert read_sequence(path, raw_bytes=True) == read_sequence(b"\xff\x00")
    assert names(read_sequence("é", raw_bytes=True)) == ["195", "169"]
    for bad, message in ((path, "--bytes"), (tmp_path, "folder"), (tmp_path / "absent", "No such file")):
        with pytest.raises(InputError, match=message):
            read_text(bad)
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"\xef\xbb\xbf0110\n")))
    assert names(read_sequence(Path("-"))) == list("0110")
    monkeypatch.setattr(files, "MAX_FILE_BYTES", 1)
    monkeypatch.setattr(tokens, "MAX_SYMBOLS", 3)
    for large in (path, "0110", "0,1,1,0", b"0110", iter([0] * 4)):
        with pytest.raises(InputError, match="limit"):
            read_sequence(large)


def test_lines_share_an_alphabet_and_errors_name_the_line():
    text = "string\n000\n\n# more\n012\n"
    lines = read_lines(text)
    assert [(line, sequence.alphabet) for line, sequence in lines] == [
        (x, tuple("012")) for x in ("000", "012")
    ]
    assert "header 'string' skipped" in lines[0][1].reading
    with pytest.raises(InputError, match="line 5: '2' at position 3"):
        read_lines(text, alphabet="01")
    assert [sequence.numbers for _, sequence in read_lines("1,2,3\n10,20,30")] == [(1, 2, 3), (10, 20, 30)]


def test_fuzzed_input_raises_only_input_errors():
    rng = random.Random(0)
    pieces = [
        *"0011 ,,;\t\n\n\n\r\"'[](){}#>.-−…eaA²٣ß\x0c\x85\ud800",
        "rain",
        "1.5",
        "nan",
        "1e999",
        "0110",
        "...",
    ]
    choices = {
        "alphabet": ["01", "a,rain", "a, "],
        "column": [1, 2, "a"],
        "header": [True, False],
        "bins": [2, 5],
    }
    for _ in range(4000):
        text = "".join(rng.choices(rng.sample(pieces, 6), k=rng.randrange(25)))
        options = {key: rng.choice(values) for key, values in choices.items() if rng.random() < 0.2}
        for read in (read_sequence, read_lines):
            try:
                result = read(text, **options)
            except InputError:
                continue
            for sequence in [result] if read is read_sequence else [sequence for _, sequence in result]:
                if isinstance(sequence, Measurements):
                    assert all(0 < gap < len(sequence) for gap in sequence.gaps)
                    continue
                assert len(set(sequence.alphabet)) == len(sequence.alphabet) >= 2
                assert all(0 <= place < len(sequence.alphabet) for place in sequence.symbols)


def test_a_word_for_missing_is_a_word_in_running_text():
    words = [first + second for first in "bcdfghjklmnp" for second in "aeiouyxzw"] * 2
    assert "na" in read_sequence(" ".join(words)).alphabet
