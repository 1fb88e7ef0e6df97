import csv
import io
import json
import random
import re
import shlex
import statistics
import tomllib
from fractions import Fraction
from pathlib import Path

import naive_machines as naive
import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli.main import main
from algoprob.families import definitions as files
from algoprob.verbs import complexity as each
from algoprob.verbs.machines_compare import rank_correlation

DOCS = Path(__file__).parent.parent / "docs"
PAGES = "".join((DOCS / name).read_text("utf-8") for name in ("machines.md", "extending.md"))
PNG = b"\x89PNG"


@pytest.fixture(autouse=True)
def empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def block(language, containing):
    (text,) = (
        one for one in re.findall(rf"```{language}[^\n]*\n(.*?)```", PAGES, re.DOTALL) if containing in one
    )
    return text


def invoke(line):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False)


def output(line):
    result = invoke(line)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_json(line):
    command, _, rest = line.partition(" -- ")
    return json.loads(output(f"{command} --json {'--' * bool(rest)} {rest}"))


@pytest.mark.parametrize("name", files.machine_names())
def test_a_shown_machine_loads_back(name):
    assert re.search(rf"^{name} ", output("machines"), re.MULTILINE)
    Path("copy.toml").write_text(output(f"machines show {name}"), encoding="utf-8")
    assert algoprob.load_machine("copy.toml") == algoprob.load_machine(name)
    assert as_json("machines check copy.toml") == as_json(f"machines show {name}")


@pytest.mark.parametrize(("old", "new"), [("\n", "\r"), ("\n", "\r\n"), (" ", "\xa0")])
def test_files_as_people_save_them(old, new):
    variant, program = block("toml", "cells = 3"), "print:1  # a comment\njump:0\n"
    for name, text in (("ring.toml", variant), ("program.txt", program)):
        Path(name).write_bytes(text.replace(old, new).encode("utf-8-sig"))
    assert algoprob.load_machine("ring.toml") == algoprob.load_machine(
        tomllib.loads(variant), {"name": "ring"}
    )
    assert algoprob.run(Path("program.txt"), "ring.toml", length=3).output == list("111")


@pytest.mark.parametrize(
    ("command", "message"), [("run --file", "no program"), ("machines check", "missing")]
)
def test_an_empty_file_is_refused(command, message):
    Path("empty").write_text("# nothing\n")
    assert message in invoke(f"{command} empty").output


def test_code_tables():
    codes = as_json("machines show brainfuck")["codes"]["brainfuck"]
    words = naive.codewords(naive.shipped("brainfuck")["codes"])
    assert codes == [[name, words[name], f"1/{2 ** len(words[name])}"] for name, _, _ in codes]
    assert {code.probability for code in algoprob.show_machine("brainphoque").codes["brainphoque"]} == {
        Fraction(1, 7)
    }
    assert re.search(r"\(unused\) +1/8", output("machines show echo --set codes.jump=000"))


def test_a_ten_line_variant_works_everywhere():
    text = block("toml", "cells = 3")
    Path("ring.toml").write_text(text)
    fields = {"max_steps": 1000} | tomllib.loads(text)
    assert "ring" in output("machines check ring.toml")
    found = as_json("complexity 0101 --machine ring.toml --max-length 13 --max-steps 40")
    expected = naive.printing(fields | {"max_steps": 40}, 2, [0, 1, 0, 1], 13)
    assert found["programs_by_length"] == naive.by_length(expected, 13)
    program = found["witnesses"]["km"]["text"]
    assert as_json(f"run --machine ring.toml --length 4 {program}")["output"] == list("0101")
    predicted = as_json("predict 001001001001 --machine ring.toml --model solomonoff --ahead 3")
    assert predicted["continuation"] == list("001")
    assert (
        list(as_json("machines compare 01 00 --machines ring.toml,echo --max-length 9")["bits"])[0] == "ring"
    )
    assert 0 < as_json("machines omega ring.toml --max-length 12")["omega"][0] < 1


def test_the_union_on_the_page_loads():
    machine = algoprob.load_machine(tomllib.loads(block("toml", "[members]")))
    assert machine.members["small"].machine == algoprob.load_machine("tape", max_length=20)


def test_the_family_on_the_page(monkeypatch, capsys):
    monkeypatch.setattr(files, "_families", dict(files._families))
    names = {"__name__": "example"}
    exec(block("python", "class Periodic"), names)
    witness, continuation, printed = capsys.readouterr().out.splitlines()
    assert "print:0 print:1 print:1 repeat" in witness
    assert (continuation, printed) == (str(list("01101101")), str(list("010101")))
    # Each period of x that fits, at two bits a symbol and one for `repeat`.
    counts = algoprob.complexity("011" * 400, names["machine"] | {"max_steps": 2000}).programs_by_length
    assert counts == [int(length in (7, 13, 19)) for length in range(21)]
    assert [code.codeword for code in algoprob.show_machine(names["machine"]).codes["custom"]] == [
        "10",
        "11",
        "0",
    ]


@pytest.mark.parametrize("seed", range(12))
def test_omega_against_every_program(seed):
    rng = random.Random(seed)
    fields = naive.shipped("tape") if seed == 0 else {"codes": {}}
    while "halt" not in fields["codes"]:
        fields = naive.random_variant(rng)
    size, length = rng.choice([2, 3]), rng.choice([1, 3, 6])
    leaves = naive.leaves(fields, size, [None] * length, 11)
    halted, silent = ([leaf for leaf in leaves if leaf.fate == fate] for fate in ("halted", "silent"))
    looping = naive.mass(leaf for leaf in leaves if leaf.fate == "timeout")
    result = algoprob.omega(fields, alphabet_size=size, output_length=length, max_length=11)
    assert (result.low, result.halting_programs) == (naive.mass(halted), len(halted))
    assert 1 - naive.mass(silent) - looping <= result.high <= 1 - naive.mass(silent)


@pytest.mark.parametrize("name", ["tape", "brainfuck", "turing"])
def test_omega_closes_in_on_any_number_of_threads(name):
    small = algoprob.omega(name, max_length=12, output_length=4)
    large = algoprob.omega(name, max_length=21, threads=1)
    assert 0 < small.low < large.low < large.high <= small.high <= 1
    assert algoprob.omega(name, max_length=21, threads=3) == large


def test_members_that_cannot_halt_add_nothing_to_omega():
    tape, union = algoprob.omega("tape", max_length=12), as_json("machines omega --max-length 15")
    assert (Fraction(union["low"]), Fraction(union["high"])) == (tape.low / 8, tape.high / 8)
    assert union["omega"][0] <= tape.low / 8 and tape.high / 8 <= union["omega"][1]


def test_omega_is_tight_with_no_loops():
    fields = {"family": "flowchart", "codes": {"halt": 1, "read": 2, "print": 8}}
    assert algoprob.omega(fields | {"codes": {"halt": 1, "print": 1}}).high == 1
    result = algoprob.omega(fields, max_length=40)
    assert Fraction(1, 2) < result.low <= result.high < result.low + Fraction(1, 2**20)


@pytest.mark.parametrize("seed", range(10))
def test_rank_correlation_with_ties(seed):
    rng = random.Random(seed)
    first, second = ([0, 1, *rng.choices(range(5), k=9)] for _ in range(2))

    def ranks(values):
        return [sum((other < value) + (other == value) / 2 for other in values) for value in values]

    assert rank_correlation(first, second) == pytest.approx(
        statistics.correlation(ranks(first), ranks(second))
    )
    assert rank_correlation(first, [3] * len(first)) is None


def test_compare():
    strings = ["000000", "010101", "001001", "0110100010111", "000111"]
    Path("strings.txt").write_text("\n".join(strings))
    options = "--machines echo,relay,literal --max-length 18"
    result = as_json(f"machines compare --file strings.txt {options} --plot plot.png")
    assert result == as_json(f"machines compare {' '.join(strings)} {options}")
    for name, column in result["bits"].items():
        assert column == [list(algoprob.complexity(one, name, max_length=18).km_bounds) for one in strings]
    pairs = [(a, b) for (_, a), (_, b) in zip(result["bits"]["echo"], result["bits"]["relay"], strict=True)]
    found = [pair for pair in pairs if None not in pair]
    assert len(found) < len(strings)
    assert result["correlations"][0][2:4] == [rank_correlation(*zip(*found, strict=True)), len(found)]
    assert Path("plot.png").read_bytes().startswith(PNG)
    assert "no program found" in output(f"machines compare --file strings.txt {options}")


def test_each_line(monkeypatch):
    lines, searched = ["0000", "0102", "0000", "1111"], []
    Path("lines.txt").write_text("\r\n".join(lines) + "\r\n\r\n")
    verb = algoprob.complexity
    monkeypatch.setattr(
        each, "complexity", lambda *given, **named: searched.append(1) or verb(*given, **named)
    )
    table = output("complexity --each-line --file lines.txt --max-length 16")
    assert len(searched) == len(set(lines))
    for line, row in zip(lines, csv.DictReader(io.StringIO(table)), strict=True):
        alone = algoprob.complexity(line, alphabet="012", max_length=16)
        assert (row["sequence"], row["km_witness"]) == (line, alone.witnesses["km"].text)
        assert (float(row["prior_bits_low"]), float(row["prior_bits_high"])) == alone.prior_bits
        assert (row["k_bits_high"], row["k_kind"]) == (str(alone.k_bits or ""), alone.kinds["k_bounds"])
    command = f"complexity --each-line {' '.join(lines)} --max-length 16 --out scores.csv"
    assert output(command) == "" and Path("scores.csv").read_text() == table
    assert "--overwrite" in invoke(command).output
    output(command + " --overwrite")


def test_each_line_searches_the_machine_that_complexity_does():
    lines = ["2,4,8,16", "2,4,2,4,2,4", "2,4,8", "248"]
    scores = algoprob.complexity_each("\n".join(lines), max_length=12)
    assert [one.complexity.machine for one in scores] == ["recurrence", "default", "recurrence", "default"]
    assert algoprob.complexity_each(lines[:1])[0].complexity == algoprob.complexity(lines[0])
    for line, (_, _, result) in zip(lines[:3], scores, strict=False):
        alone = algoprob.complexity(line, alphabet=result.alphabet or None, max_length=12)
        assert (result.machine, result.prior_bits) == (alone.machine, alone.prior_bits)
    rows = list(csv.DictReader(io.StringIO(scores.to_csv())))
    assert [bool(row["k_kind"]) for row in rows] == [False, True, False, True]


def test_equal_lines_keep_their_own_reading():
    first, second = algoprob.complexity_each("a,b,a\naba", "literal")
    assert first.complexity.reading != second.complexity.reading == algoprob.read_sequence("aba").reading


def test_a_comparison_searches_the_machine_that_complexity_does():
    lines = "2,4,8,16\n2,4,2,4,2,4"
    result = algoprob.compare_machines(lines, "default,literal", max_length=12)
    scores = algoprob.complexity_each(lines, max_length=12)
    assert result.bits["default/recurrence"] == [one.complexity.km_bounds for one in scores]
    assert result.budgets["default/recurrence"] == scores[1].complexity.budgets
    with pytest.raises(algoprob.InputError, match="recurrence has no halt"):
        algoprob.compare_machines(lines, "default,tape", figure="k", max_length=12)


def test_each_line_keeps_formulas_as_text():
    (row,) = csv.DictReader(io.StringIO(algoprob.complexity_each(["=a=a"], "literal").to_csv()))
    assert row["sequence"] == "'=a=a"
    row = next(csv.DictReader(io.StringIO(output("complexity --each-line 11 --machine brainphoque"))))
    assert row["km_witness"] in ("'+..", "'-..")


@pytest.mark.parametrize(
    ("sequence", "options"),
    [
        ("0100101001001", "--max-length 16"),
        ("0 1 2 0 1 2", "--max-length 16"),
        ("rain,sun,rain,sun", "--machine echo --max-length 12"),
        ("$a$a$a", "--alphabet 'a$' --machine turing --max-length 14"),
        ("2121", "--alphabet 012 --machine brainphoque --max-length 8"),
        ("1001011", "--machine tape --given 0110100 --max-length 17"),
        (
            "00000000",
            """--machine echo --set 'codes={print="0",jump="1"}' --set max_steps=2 --max-steps 20""",
        ),
    ],
)
def test_the_printed_command_reruns_the_witness(sequence, options):
    line = f"complexity {shlex.quote(sequence)} {options}"
    rerun = as_json(re.search(r"Rerun Km +algoprob (.*)", output(line))[1])
    assert rerun["output"] == (re.split("[ ,]", sequence) if re.search("[ ,]", sequence) else list(sequence))
    assert rerun["program"]["code"] == as_json(line)["witnesses"]["km"]["code"]


@pytest.mark.parametrize("options", ["--machine echo --max-length 12", "--time 0.2", "--machine literal"])
def test_bounds_plot(options):
    assert as_json(f"complexity 01101001 {options} --plot bounds.png")["history"]
    assert Path("bounds.png").read_bytes().startswith(PNG)


def test_flowchart():
    program = "print:0 read print:1 jump:1 jump:1"
    graph = algoprob.run(program, "echo").graph()
    assert dict(graph.nodes(data="label")) == {0: "print 0", 1: "read", 2: "print 1"}
    assert set(graph.edges(data="label")) == {(0, 1, ""), (1, 2, "0"), (2, 1, ""), (1, 1, "1")}
    options = r"""--machine echo --alphabet '$\frac$,<b>\'"""
    output(f"run {program} {options} --draw chart.dot")
    assert r'1 -> 1 [label="<b>\\"];' in Path("chart.dot").read_text()
    output(f"run {program} {options} --plot chart.svg")
    assert r"print $\frac$" in Path("chart.svg").read_text()
    turing = algoprob.run("1RB 1LA 1LB halt", "turing").graph()
    assert turing.nodes[2]["label"] == "halt" and " | " in turing.edges[0, 1]["label"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("machines show nothing", "'nothing'"),
        ("machines check echo --set codes.halt='\"1\"'", "Kraft"),
        ("machines omega echo", "no halt"),
        ("machines omega tape --output-length 0", "output_length"),
        ("machines compare 01 --machines echo", "two machines"),
        ("machines compare 01 --figure size", "'size'"),
        ("machines compare 01 --figure k", "echo has no halt"),
        ("machines compare 01 --plot plot.gif", ".png"),
        ("complexity 01 --out scores.csv", "--each-line"),
        ("complexity 01 --each-line --out scores.xlsx", "must end in .csv"),
        ("complexity 01 --each-line --method ctm --out scores.csv.gz", "must end in .csv"),
        ("complexity 01 --each-line --plot plot.png", "one sequence"),
        ("complexity '' --each-line", "no sequence"),
        ("run --machine literal 0110 --draw chart.svg", "no flowchart"),
        ("run echo print:0 --draw chart.gif", ".dot"),
        ("run echo print:0 --draw missing/chart.dot", "missing"),
    ],
)
def test_bad_input_names_its_cause(line, message):
    result = invoke(line)
    assert result.exit_code and message in result.output
