"""Every example program does what its comments say."""

import json
import re
import shlex
from pathlib import Path

import pytest
from click.testing import CliRunner

import algoprob
from algoprob.cli.main import main

PROGRAMS = sorted((Path(__file__).parent.parent / "programs").glob("*.txt"))


def header(path):
    return dict(re.findall(r"^# (\w+): (.*)$", path.read_text(encoding="utf-8"), re.MULTILINE))


def run(stated, *source):
    options = ["--machine", stated["machine"], *shlex.split(stated.get("options", ""))]
    result = CliRunner().invoke(main, ["run", "--json", *options, *source], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return json.loads(result.stdout)


@pytest.mark.parametrize("path", PROGRAMS, ids=lambda path: path.stem)
def test_size_and_output(path):
    stated = header(path)
    result = run(stated, "--file", str(path))
    program, unit = result["program"], algoprob.load_machine(stated["machine"]).unit
    assert f"{program['length']} {unit}" == stated["size"]
    assert ("".join(map(str, result["output"])), result["status"]) == (stated["output"], stated["status"])
    assert result["unread"] == 0
    assert run(stated, program["code"]) == run(stated, program["text"]) == result


def test_every_monotone_machine_has_an_example():
    shipped = {info.name for info in algoprob.list_machines() if info.monotone}
    assert {header(path)["machine"] for path in PROGRAMS} == shipped


@pytest.mark.parametrize(
    ("name", "images"),
    [
        ("echo-fibonacci", ("01", "0")),
        ("echo-thue-morse", ("01", "10")),
        ("relay-period-doubling", ("01", "00")),
    ],
)
def test_fixed_points_are_what_they_claim(name, images):
    output = header(PROGRAMS[0].with_stem(name))["output"]
    assert "".join(images[int(symbol)] for symbol in output).startswith(output)


@pytest.mark.parametrize("trace", [False, True])
@pytest.mark.parametrize(
    ("machine", "program"),
    [
        ("tape", "print:1 print:0 right halt"),
        ("default", "tape print:1 print:0 halt"),
        ("brainfuck", "+.-.+[-]!"),
        ("turing", "1RB:1 1LA:0 1LB:1 halt"),
        ("rado", "1RB1LB_1LA1RZ"),
    ],
)
def test_a_halt_at_the_output_limit_is_reported(machine, program, trace):
    whole = algoprob.run(program, machine, trace=trace)
    assert whole.status == "halted"
    assert algoprob.run(program, machine, length=len(whole.output), trace=trace) == whole
    cut = algoprob.run(program, machine, length=len(whole.output) - 1)
    assert cut.output == whole.output[:-1]
    assert (cut.status, cut.truncated) == (("halted", True) if machine == "rado" else ("output_limit", False))


@pytest.mark.parametrize("rest", ["", "print:0 halt", "right jump:1", "no-such-name"])
def test_looking_for_a_halt_changes_no_other_run(rest):
    result = algoprob.run(f"print:1 {rest}", "tape", length=1, trace=True)
    assert (result.status, result.steps, result.program.text) == ("output_limit", 1, "print:1")
    assert (result.unread, len(result.trace), len(result.flowchart)) == (len(rest.split()), 1, 1)


def test_a_halt_past_the_step_budget_is_not_reported():
    statuses = [algoprob.run("print:1 right halt", "tape", length=1, max_steps=n).status for n in (2, 3)]
    assert statuses == ["output_limit", "halted"]
