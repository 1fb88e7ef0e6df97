"""Tables, numbers and files give what was written in them, or a message that says why not."""

import csv
import gzip
import io
import json
import random
from fractions import Fraction
from pathlib import Path

import networkx
import numpy as np
import openpyxl
import pandas as pd
import pytest
from test_cli import as_json, invoke

import algoprob
from algoprob import InputError, read_sequence
from algoprob.sequences import read_lines
from algoprob.sequences.named import read_named
from algoprob.sequences.table import Table

PIECES = [
    *"abcxyzé#,;\t \"'“”‘’\n\r\\|=-.…>@[]{}",
    "\r\n",
    "# ",
    "Line #",
    "Total",
    "90s",
    "\xa0",
    "```",
    "7",
]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def names(source, **options):
    sequence = read_sequence(source, **options)
    return [sequence.alphabet[place] for place in sequence.symbols]


def random_cell(rng):
    """Any text without padding, which is no number and does not stand for a missing one."""
    while not (cell := "".join(rng.choices(PIECES, k=rng.randint(1, 7))).strip()) or "7" in cell[:4]:
        pass
    return cell


def written(rng, header, rows):
    delimiter, text = rng.choice(",;\t"), io.StringIO()
    quoting = rng.choice([csv.QUOTE_MINIMAL, csv.QUOTE_MINIMAL, csv.QUOTE_ALL])
    if rng.random() < 0.5:
        csv.writer(text, delimiter=delimiter, quoting=quoting).writerows([header, *rows])
    else:
        frame = pd.DataFrame(rows, columns=header)
        frame.to_csv(text, sep=delimiter, quoting=quoting, index=rng.random() < 0.5, lineterminator="\r\n")
    return text.getvalue()


@pytest.mark.parametrize("seed", range(3))
def test_any_table_reads_back_cell_for_cell(seed):
    rng, path = random.Random(seed), Path("table.csv")
    for _ in range(100):
        header = [
            f"{rng.choice(['name', 'my note', 'n#', 'a,b', 'x;y'])}{n}" for n in range(rng.randint(1, 5))
        ]
        rows = [[random_cell(rng) for _ in header] for _ in range(rng.randint(1, 8))]
        path.write_bytes((text := written(rng, header, rows)).encode())
        for name, cells in zip(header, zip(*rows, strict=True), strict=True):
            assert names(path, column=name) == list(cells), text


@pytest.mark.parametrize("seed", range(12))
def test_any_table_reads_back_by_number(seed):
    rng = random.Random(seed)
    for _ in range(150):
        header, text = [f"name{n}" for n in range(rng.randint(2, 5))], io.StringIO()
        rows = [[random_cell(rng) for _ in header] for _ in range(rng.randint(1, 8))]
        csv.writer(text, delimiter=rng.choice(",;\t")).writerows([header, *rows])
        for number, cells in enumerate(zip(*rows, strict=True), 1):
            assert names(text.getvalue(), column=number, header=True) == list(cells), text.getvalue()


@pytest.mark.parametrize(
    ("text", "column", "cells"),
    [
        ("id,state\n#1001,paid\n#1002,due\n1003,paid", "state", ["paid", "due", "paid"]),
        ("id,state\n#1001,paid\n#1002,due", "id", ["#1001", "#1002"]),
        ("day,machine\n1,Line #1\n2,Line #2", "machine", ["Line #1", "Line #2"]),
        ('note,x,y\nfine,1,7\n"said “no”, twice",2,8', "y", ["7", "8"]),
        ("from,to,x\n80s,90s,1\n'90s,'00s,2", "x", ["1", "2"]),
        ("id,tags,y\n1,a;b,7\n2,c;d,8", "y", ["7", "8"]),
        ("1,a;b,7\n2,c;d,8", 3, ["7", "8"]),
        ('a,b\n1,"x\ny"', "b", ["x\ny"]),
        ('"a" , "b"\n"1" , "2"', "b", ["2"]),
        ("'a','b'\n'1','x, y'", "b", ["x, y"]),
        ("Sky\nday,sky\n1,sun\n2,rain", "sky", ["sun", "rain"]),
        ("Station,Oslo\nday,sky\n1,sun\n2,rain", "sky", ["sun", "rain"]),
        ("# x y\n1 2\n3 4", 2, ["2", "4"]),
        ("# x,y\n1,2\n3,4", "x", ["1", "3"]),
        ("a b\n1 x 5\n2 y 6", "b", ["5", "6"]),
        (",0,1\n0,5,6\n1,7,8", 3, ["6", "8"]),
        ("fuel,n\nShell,2\nEsso,3\nTotal,9", "fuel", ["Shell", "Esso", "Total"]),
        ("id,op\n1,add\n2,mul\n3,sum", "op", ["add", "mul", "sum"]),
        ("# made by me, today\nx,y\n1,2\n3,4", 2, ["2", "4"]),
        ("id,dna\n1," + "A" * 200_000 + "\n2,C", "id", ["1", "2"]),
    ],
    ids=lambda value: str(value)[:30],
)
def test_a_row_that_fits_is_data(text, column, cells):
    assert names(text, column=column) == cells


def test_whatever_is_skipped_is_counted():
    text = "Sales\n# by day\nday,n\nmon,2\n\n# closed\ntue,3\nTotal,5\nSource: the shop\n"
    assert read_sequence(text, column="n").reading == (
        "2 whole numbers of column 'n', 2 title lines skipped, 1 empty row skipped, header skipped, "
        "1 comment skipped, 1 note skipped, total skipped"
    )
    assert (
        read_sequence("# a\n# b\n1\n\n2").reading
        == "2 whole numbers, 2 comments skipped, 1 empty row skipped"
    )
    table = Table('Losses;;\r\n;rain;sun\r\n# costs\r\n"a; b"; 0,5 ;1\r\n;;\r\nc;2\r\n')
    assert table.rows == [("", "rain", "sun"), ("a; b", "0,5", "1"), ("c", "2", "")]


def test_every_kind_of_table_keeps_its_rows_and_counts_the_rest():
    Path("loss.csv").write_text("Costs\naction,0,1\n#1 wait,0,9\n'90s plan,1,1\n")
    result = algoprob.decide("01", "loss.csv", "kt")
    assert list(result.taken) == ["#1 wait", "'90s plan"]
    assert result.reading.endswith("; losses, 1 title line skipped")
    Path("net.csv").write_text("id,p0,p1\n#1,0.5,0.5\n\n#2,0.75,0.25\n")
    score = algoprob.compare("01", [], probabilities="net.csv").models["net.csv"]
    assert score.bits == 3 and "1 empty row skipped" in score.reading
    Path("days.csv").write_text('Days\ncolour,y\n#ff0000,win\n"“blue”, dark",lose\n')
    result = algoprob.classify("days.csv", "y")
    assert result.labelled == 2 and "1 title line skipped" in result.reading
    Path("counts.csv").write_text("Counts\noutput,count\n#.,1\n.#,3\nTotal,4\n")
    result = algoprob.ctm("#.", table="counts.csv")
    assert result.bits == 2 and result.reading.endswith("; table, 1 title line skipped, total skipped")


LONG = [10**30 + 7 * n for n in range(5)]
HUGE = ["1" + "0" * 9999 + str(n) for n in range(5)]


@pytest.mark.parametrize(
    ("source", "expected"),
    [
        ("\n".join(map(str, LONG)), list(map(str, LONG))),
        (",".join(HUGE), HUGE),
        (["01", "1", "01"], ["01", "1", "01"]),
        ("001,010,100", ["001", "010", "100"]),
        ("08,09,10", ["8", "9", "10"]),
        ("0.000 1.000 2.000", ["0", "1", "2"]),
        ([2.0**53 - 1, 1.0], [str(2**53 - 1), "1"]),
        ([Fraction(10**30 + 1), 1], [str(10**30 + 1), "1"]),
        ([(0, 1), (1, 0), (0, 1)], ["(0, 1)", "(1, 0)", "(0, 1)"]),
        (np.array(["2026-01-01", "2026-01-02"], "datetime64[D]"), ["2026-01-01", "2026-01-02"]),
        ("#ff0000\nblue\n#ff0000", ["#ff0000", "blue", "#ff0000"]),
        ("Line #1, Line #2", ["Line #1", "Line #2"]),
        ("'90s, '00s, it’s", ["'90s", "'00s", "it’s"]),
        ("[“a b”, “c”]", ["a b", "c"]),
        (">a\nAC1GT 5\n", list("AC1GT")),
        ("1,2" + "…" * 5000, ["1", "2"]),
        ("10 010 110", list("10010110")),
        ("#tosses\n0110 #half\n1001", list("01101001")),
        ("100 200 300\n400 500 600\n700", [str(100 * n) for n in range(1, 8)]),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_values_stay_as_they_were(source, expected):
    assert names(source) == expected


def test_long_numbers_are_numbers():
    assert read_sequence("\n".join(map(str, LONG))).numbers == tuple(LONG)
    assert len(read_sequence(",".join(HUGE)).numbers) == 5


@pytest.mark.parametrize(
    ("source", "options", "message"),
    [
        ("250\n500\n1.000\n2.000", {}, "'1.000' at position 3 may be thousands"),
        ("250\n500\n1.125\n2.375", {"bins": 2}, "'1.125' at position 3 may be thousands"),
        ("n;x\n1;5\n2;1.000", {"column": "x"}, "may be thousands"),
        ("1.234,50; 1.250", {}, "'1.250' at position 2 may be thousands"),
        ("1,234.50; 1,250", {"bins": 2}, "'1,250' at position 2 may be thousands"),
        ("1, 1.000", {"alphabet": "1,1000"}, "not in the alphabet"),
        ("250\n500\n1 000\n2 000", {}, "'1 000' may be one number or several"),
        ("250\n500\n1 250\n2 500", {}, "'1 250' may be one number or several"),
        ("2 500\n1 250\n750", {}, "'2 500' may be one number or several"),
        ("@a\nAC\n+\nII\n@b\nGT", {}, "FASTQ file has '@b' outside"),
        ("1 000\n2 000\n3 000", {}, "one number or several"),
        ("250 500 1\u202f250", {}, "one number or several"),
        ("250,500,1,000", {}, "'1,000' may be one number or several"),
        ("999.50, 1,234.50", {}, "'1,234.50' may be one number or several"),
        ("750, 1,250, 2,500", {}, "'1,250' may be one number or several"),
        ("n;x\n1;5\n2;1 000", {"column": "x"}, "one number or several"),
        ("\n".join(map(str, [LONG[1], LONG[0], LONG[2]])), {}, "numbers or one run of digits"),
        ([1.0, 2.0**53], {}, "position 2 is a float that may have lost digits"),
        (np.array([1, 2**24 + 2], np.float32), {}, "lost digits"),
        ("1, 12345678901234568.0", {}, "lost digits"),
        ([(1,), "(1,)"], {}, "two different symbols"),
        ("a,b\n1,2\n3,4,5\n6,7", {"column": "b"}, "'3', '4', '5' does not have the 2 cells"),
        ("a,b\n1,2\na,b\n3,4", {"column": "b"}, "comes again"),
        ("day,sky\n1,sun\n2,rain", {"column": "sun"}, "no column 'sun'"),
        ("day,sky\n", {"column": "sky"}, "no rows"),
        ("1,rain\n2,sun", {}, "--column"),
        (pd.DataFrame({"a": [1], "b": [2]}), {}, "pick a column.*'a', 'b'"),
        (networkx.path_graph(4), {}, "graph"),
        (Path("net.graphml"), {}, "graph"),
    ],
    ids=lambda value: repr(value)[:30],
)
def test_what_has_two_readings_is_refused(source, options, message):
    with pytest.raises(InputError, match=message):
        read_sequence(source, **options).as_symbols()


@pytest.mark.parametrize(("group", "point"), [".,", ",.", " ,", "\xa0,", "'."])
def test_a_number_with_both_marks_has_one_reading(group, point):
    values = [999.5, 1234.5, -1234567.25, 1000.0]
    cells = [f"{value:,.2f}".translate({44: group, 46: point}) for value in values]
    frame = pd.DataFrame({"n": range(4), "x": cells})
    for source in frame, frame.to_csv(), frame.to_csv(sep=";"):
        assert read_sequence(source, column="x") == read_sequence(values)
        assert read_sequence(source, column="x", bins=4) == read_sequence(values, bins=4)


def test_thousands_in_a_list_of_decimals():
    for text in (
        "999,50; 1.234,50",
        "Preis\n999,50\n1.234,50\n",
        "999.50\n1,234.50",
        "price\n999.50\n1,234.50",
    ):
        assert read_sequence(text) == read_sequence([999.5, 1234.5])


def test_files_by_suffix():
    words, frame = ["été", "hiver", "été"], pd.DataFrame({"n": [4, 5, 6], "season": ["été", "hiver", "été"]})
    Path("list.json").write_text(json.dumps(words))
    np.save("list.npy", words)
    Path("list.txt.gz").write_bytes(gzip.compress(" ".join(words).encode()))
    for name in ("list.json", "list.npy", "list.txt.gz"):
        with open(name, "rb") as file:
            assert names(Path(name)) == names(file) == words
    with gzip.open("list.txt.gz", "rt", encoding="utf-8") as file:
        assert names(file) == names(io.StringIO("été hiver été")) == words
    frame.to_csv("table.csv.gz")
    with pd.ExcelWriter("table.xlsx") as book:
        pd.DataFrame({"notes": ["none"]}).to_excel(book, sheet_name="About")
        frame.to_excel(book, sheet_name="Data", startrow=2)
    frame.to_json("columns.json")
    frame.to_json("records.json", orient="records")
    for source in (frame, *map(Path, ("table.csv.gz", "table.xlsx", "columns.json", "records.json"))):
        assert names(source, column="season") == words
        assert read_sequence(source, column="n").numbers == (4, 5, 6)
        assert [text for text, _ in read_lines(source, column="season")] == words
    assert (
        algoprob.classify("table.xlsx", "season").labelled
        == algoprob.classify("records.json", 2).labelled
        == 3
    )
    assert names(pd.DataFrame([[7, 8], [9, 10]]), column=1) == ["8", "10"]  # a label, as in pandas


def test_files_that_cannot_be_read(monkeypatch):
    for name in ("a.json", "a.npy", "a.xlsx", "a.gz"):
        Path(name).write_text("{0110")
        with pytest.raises(InputError, match=f"cannot read {name}"):
            read_sequence(Path(name))
    np.save("objects.npy", np.array([{}, {}]))
    book = openpyxl.Workbook()
    book.active["A1"] = book.create_sheet()["A1"] = 1
    book.save("two.xlsx")
    Path("large.gz").write_bytes(gzip.compress(b"0" * 10**6))
    monkeypatch.setattr("algoprob.sequences.files.MAX_FILE_BYTES", 10**5)
    for name, message in (("objects.npy", "pickle"), ("two.xlsx", "2 of its sheets"), ("large.gz", "limit")):
        with pytest.raises(InputError, match=message):
            read_sequence(Path(name))


@pytest.mark.parametrize(
    ("name", "text"),
    [("a.txt", ""), ("a.txt", "\n \n"), ("a.txt", "# a note\n"), ("a.json", "[]"), ("a.fa", ">a\n;\n")],
)
def test_a_file_with_no_data(name, text):
    Path(name).write_text(text)
    assert "holds no data" in invoke(f"predict --file {name} --model kt").stderr


@pytest.mark.parametrize(
    "text",
    [
        "@r1 first\nACGTTG\n+\n@IIII>\n",
        "LOCUS       r1   6 bp    DNA\nDEFINITION  a/b\nORIGIN\n        1 acgt tg\n//\n",
        "ORIGIN\n        1 acgt tg\n//\n",
        ">r1\r\nACGT\r\nTG\r\n",
    ],
)
def test_records(text):
    assert names(text) == list("ACGTTG")


def test_a_record_without_letters_takes_none_from_the_next():
    for text in (
        "LOCUS a 9 bp\n//\nLOCUS b 2 bp\nORIGIN\n 1 ac\n//\n",
        "ID   a;\nXX\n//\nID   b;\nSQ   2 BP\n ac 2\n//\n",
    ):
        assert [(name, len(sequence)) for name, sequence in read_lines(text)] == [("b", 2)]


@pytest.mark.parametrize(
    ("start", "piece", "end"),
    [(">,,", "a", "\n0,1"), ("1,1", " ", "x,2,3"), ("", "LOCUS a 1 bp\n", ""), ("", "ID   a;\nXX\n", "")],
)
def test_long_faulty_input_is_refused(start, piece, end):
    """A pattern that backtracks would take hours over these."""
    with pytest.raises(InputError):
        read_sequence(start + piece * 500_000 + end, header=False)


def test_a_single_value_is_no_column_of_digits():
    Path("one.json").write_text('{"id": 1234}')
    with pytest.raises(InputError, match="list of cells"):
        read_lines(Path("one.json"))


def test_a_field_of_a_structured_array_is_a_column():
    assert names(np.array([(1, 2), (3, 4)], [("x", int), ("y", int)]), column="y") == ["2", "4"]


def test_a_records_name_wins_over_its_number():
    text = ">1\nAA\n>10\nCC\n>2\nGT\n"
    assert names(text, column="2") == names(text, column=2) == names(text, column=3) == list("GT")
    assert [name for name, _ in read_lines("@a\nAC\n+\n@I\n@b\nGT\n+\nII\n")] == ["a", "b"]


@pytest.mark.parametrize(
    "text",
    [
        "The rain fell all day, the river rose, and the town\n"
        "waited quietly, as before, for the night,\nwhile the mill, now idle, stood still.",
        "Well, yes, it is so.",
        '"Stop," she said, and the dog did not stop at all',
    ],
)
def test_prose_is_words(text):
    assert [word.lower() for word in names(text)] == text.lower().split()


@pytest.mark.parametrize(
    "name", ["dta.csv", "my data.txt", "results/run1", "../a1", "C:\\data\\bits", "reads.fastq"]
)
def test_a_files_name_is_never_characters(name):
    with pytest.raises(InputError, match="looks like a file's name"):
        algoprob.predict(name, model="kt")
    with pytest.raises(InputError, match="looks like a file's name"):
        algoprob.complexity("01", "tape", given=name)
    assert names(name, alphabet=sorted(set(name))) == list(name)


@pytest.mark.parametrize("text", ["H.T.T.H", "a/b/a", "#..#", "/\\/\\", "a.com, b.org", "it ends at a.com"])
def test_dots_and_slashes_may_be_data(text):
    assert len(read_sequence(text)) > 1


def test_an_existing_file_is_never_characters():
    Path("corpus").write_text("0110")
    assert "--file corpus" in invoke("predict corpus").stderr
    for command in ("complexity 01", "run read"):
        assert "--given-file corpus" in invoke(f"{command} --machine tape --given corpus").stderr


def test_side_information_is_read_as_the_sequence_is():
    Path("side.csv").write_text("x\nrain\nsun\nrain\n")
    Path("main.csv").write_text("x\nrain\nsun\nrain\n")
    search = "--machine tape --max-length 16"
    plain = as_json(f"complexity 010 --given 010 {search}")["prior_bits"]
    assert plain != as_json(f"complexity 010 {search}")["prior_bits"]
    for line in (
        "--file main.csv --column x --given-file side.csv",
        "1.5,2.5,1.5 --bins 2 --given 1.1,2.7,1.2",
    ):
        assert as_json(f"complexity {line} {search}")["prior_bits"] == plain
    as_bytes = as_json(f"complexity aba --bytes --given aba {search}")
    assert len(as_bytes["alphabet"]) == 256
    assert as_bytes["prior_bits"] == list(
        algoprob.complexity(b"aba", "tape", given=b"aba", max_length=16).prior_bits
    )
    assert (
        as_json(f"complexity --each-line aba ab --bytes --given aba {search}")[0]["prior_bits"]
        == as_bytes["prior_bits"]
    )


@pytest.mark.parametrize("method", ["bdm", "ctm"])
@pytest.mark.parametrize(
    "text",
    ["000\n111\n000\n", "0 0 0\n1 1 1\n0 0 0", "0,0,0\r\n1,1,1\r\n0,0,0\r\n", "A picture\n...\n###\n..."],
)
def test_rows_of_equal_length_may_be_a_picture(method, text):
    Path("rows.txt").write_text(text)
    command, verb = f"complexity --method {method} --file rows.txt", getattr(algoprob, method)
    assert "--grid for a picture, or --no-grid" in invoke(command).stderr
    assert as_json(f"{command} --no-grid")["bits"] == verb("000111000").bits


def test_other_rows_are_one_sequence():
    assert (
        algoprob.bdm("0110\n10").bits == algoprob.bdm("0\n1\n1\n0\n1\n0").bits == algoprob.bdm("011010").bits
    )
    for rows in (np.eye(3, dtype=int), np.eye(3, dtype=int).tolist()):
        assert algoprob.bdm(rows, grid=False).bits == algoprob.bdm("100010001").bits
    with pytest.raises(InputError, match="graph"):
        algoprob.ctm(networkx.path_graph(4))


def test_items_of_a_list_stay_numbers():
    scores = algoprob.complexity_each(["2,4,8,16", "1,2,3,4"])
    assert [one.complexity.machine for one in scores] == ["recurrence"] * 2


@pytest.mark.parametrize(
    ("source", "options", "expected"),
    [
        ("Wert\n1,1\n1,9\n1,2\n2,5\n", {"bins": 2}, "0101"),
        ("Wert\n1,1\n1,9\n1,2\n2,5\n", {"bins": 2, "column": 1}, "0101"),
        ([2**60 + n for n in (0, 3, 1, 2)], {"bins": 2}, "0101"),
        ('"x"\n"1" 5\n"2" 7\n"3" 9\n', {"column": "x"}, "579"),
        ("x\n1\t5\n2\t7\n3\t9\n", {"column": "x"}, "579"),
        ("# x y\n1 5\n2 7\n3 9\n", {"column": "y"}, "579"),
        ("# x y\nx y\n1 5\n2 7\n3 9\n", {"column": "y"}, "579"),
        ("c(5, 7, 9)", {}, "579"),
        ("array([5, 7, 9], dtype=int32)", {}, "579"),
    ],
)
def test_what_other_programs_write(source, options, expected):
    assert names(source, **options) == list(expected)


def test_json_lines_and_a_series():
    pd.DataFrame({"s": ["a", "b"], "n": [1, 2]}).to_json("rows.jsonl", orient="records", lines=True)
    pd.Series([5, 7, 9]).to_json("series.json")
    assert names(Path("rows.jsonl"), column="s") == ["a", "b"]
    assert read_sequence(Path("series.json")).numbers == (5, 7, 9)
    Path("late.jsonl").write_text('{"day": 1}\n{"day": 2, "x": 5}\n{"day": 3, "x": 6}')
    assert read_sequence(Path("late.jsonl"), column="x").steps == (5, 6)


def test_a_sheets_cells_are_whole_and_computed():
    pd.Series([1000, 1001, 1010]).to_excel("cells.xlsx", index=False, header=False)
    assert read_sequence(Path("cells.xlsx")).numbers == (1000, 1001, 1010)
    Path("cells.xlsx.gz").write_bytes(gzip.compress(Path("cells.xlsx").read_bytes()))
    for sequence in read_named([Path("cells.xlsx"), Path("cells.xlsx.gz")])[0].values():
        assert sequence.numbers == (1000, 1001, 1010)
    pd.Series([1, "=A1+1"]).to_excel("formulas.xlsx", index=False, header=False)
    with pytest.raises(InputError, match="formulas have no stored values"):
        read_sequence(Path("formulas.xlsx"))


def test_years_may_be_a_header():
    with pytest.raises(InputError, match="may be a header"):
        read_sequence("place,2020,2021\nx,1,2\ny,3,4\n", column=2)


def test_sentences_have_no_comments():
    text = "He said so. Issue # 5 was fixed, and so on."
    assert names(text) == text.split()


def test_a_frame_of_probabilities_goes_by_its_names():
    frames = {
        "both": pd.DataFrame({"1": [0.5, 0.75], "0": [0.5, 0.25]}),
        "one": pd.DataFrame({"p0": [0.5, 0.25]}),
    }
    assert [score.bits for score in algoprob.compare("10", [], probabilities=frames).models.values()] == [
        3,
        3,
    ]


@pytest.mark.parametrize("rows", [[(0, 1), (1, 1)], ["01", "11"], pd.DataFrame([[0, 1], [1, 1]])])
def test_other_forms_of_a_picture(rows):
    assert algoprob.bdm(rows, grid=False).bits == algoprob.bdm("0111").bits
