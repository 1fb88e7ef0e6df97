import json
import re
import shlex
import subprocess
import sys

import pytest
from click.testing import CliRunner

from algoprob.cli.main import main

THUE_MORSE = "01101001100101101001011001101001"


def invoke(line, **options):
    return CliRunner().invoke(main, shlex.split(line), catch_exceptions=False, **options)


def output(line, **options):
    result = invoke(line, **options)
    assert result.exit_code == 0, result.output
    return result.stdout


def as_json(line, **options):
    return json.loads(output(line + " --json", **options), parse_constant=pytest.fail)


def test_predict_json():
    result = as_json(f"predict {THUE_MORSE} --ahead 4 --max-length 28")
    assert result["continuation"] == list("1001")
    assert result["probabilities"]["1"] == pytest.approx(1 - result["probabilities"]["0"])
    assert 0 < result["bits"] < 32


def test_predict_explains_with_a_program_that_can_be_pasted():
    word = "0100101001001010010100100101001001"
    lines = output(f"predict {word} --max-length 28").splitlines()
    program = next(line for line in lines if line.startswith("Explanation")).partition("bits: ")[2]
    assert word in output(f"run {program}")


def test_a_formulas_words_can_be_pasted_for_the_machine_that_it_names():
    machine, words = re.search(
        r"bits on (\w+): (.*)", output(f"predict {THUE_MORSE} --max-length 28")
    ).groups()
    assert THUE_MORSE in output(f"run {words} --machine {machine} --alphabet 01")


def test_input_from_words_a_file_and_standard_input(tmp_path):
    text, path = "rain sun sun " * 6, tmp_path / "weather.txt"
    path.write_text(text)
    for source in (text, f"--file {shlex.quote(str(path))}", "--file -", "-"):
        result = as_json(f"predict {source} --model ppm --ahead 3", input=text)
        assert result["continuation"] == ["rain", "sun", "sun"]


def test_complexity_json():
    result = as_json("complexity 0000 --machine echo --max-length 6")
    assert (result["programs_by_length"][:5], result["km_bits"]) == ([0, 0, 0, 0, 1], 4)
    low, high = result["prior_bits"]
    assert low < high <= 4


def test_complexity_without_a_program_gives_its_bound():
    line = f"complexity {THUE_MORSE} --machine echo --set max_length=10"
    result = as_json(line)
    assert (result["km_bits"], result["prior_bits"][1]) == (None, None)
    assert "at least 11 " in output(line)


def test_complexity_says_when_the_speed_error_is_not_met():
    line = "complexity 0101 --machine echo --max-length 12 --speed-error"
    assert "raise --max-length" in output(f"{line} 1e-9")
    assert "raise --max-length" not in output(f"{line} 10")


def test_run_json_and_trace():
    result = as_json("run print:0 print:1 jump:0 --machine echo --length 5 --trace")
    assert (result["output"], result["steps"], result["status"]) == (list("01010"), 5, "output_limit")
    assert [line[-8:] for line in result["trace"]] == [f"prints {symbol}" for symbol in "01010"]
    assert as_json("run 1011 --machine echo")["status"] == "needs_more_program"


@pytest.mark.parametrize(
    "line",
    [
        "predict '' --max-length 12",
        "predict 0 --max-length 0",
        "predict -1,1,-1,1 --alphabet -1,1 --max-length 12",
        "predict 0101 --model speed:phases=14",
        "predict 0110 --model solomonoff --machine echo --max-length 3",
        "predict 0110 --machine literal",
        "complexity '' --max-length 12",
        "complexity '' --machine literal",
        "complexity 0110 --machine literal --speed-error 0.1 --time 0.01",
        "complexity 0110 --max-length 0 --speed-error 0.1",
        "complexity 0110 --max-length 12 --given 012",
        "complexity abab --max-length 12 --time 5",
        "run literal data:0110",
        "run tape halt --trace",
    ],
)
def test_edge_cases_print_both_ways(line):
    assert "nan" not in output(line).lower().split()
    assert as_json(line)


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("predict", "give a sequence"),
        ("predict 0120 --alphabet 01", "position 3"),
        ("predict 01 --model oracle", "'oracle'"),
        ("predict 01 --ahead -1", "ahead"),
        ("predict 01 --ahaed 3", "--ahead"),
        ("predict 01 --threads 0", "threads"),
        ("predict --file missing.txt", "missing.txt"),
        ("complexity 01 --machine nothing", "'nothing'"),
        ("complexity 01 --max-length -1", "max_length"),
        ("complexity 01 --max-length 1000", "not 1,000"),
        ("complexity 01 --max-steps 0", "max_steps"),
        ("complexity 01 --time nan", "time"),
        ("complexity 01 --set max_length", "KEY=VALUE"),
        ("complexity 01 --machine echo --set codes.halt=0001", "Kraft"),
        ("complexity 01 --machine echo --given 01", "side information"),
        ("run", "give a program"),
        ("run echo print:2", "'print:2'"),
        ("run 111", "picking one of"),
        ("run echo print:0 --length 0", "length"),
    ],
)
def test_errors_name_their_cause(line, message, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    result = invoke(line)
    assert result.exit_code in (1, 2)
    assert message in result.stderr
    assert not result.stdout


def test_help_and_usage_errors_do_not_import_numba():
    script = """
import sys
from click.testing import CliRunner
from algoprob.cli.main import main
for words in (["--help"], ["predict"], *([name, "--help"] for name in main.commands)):
    assert "Usage" in CliRunner().invoke(main, words).output
print([name for name in ("numba", "numpy") if name in sys.modules])
"""
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"
