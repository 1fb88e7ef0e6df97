"""The `--json` output of every command stays as it was recorded. A result may gain keys.

After a change that is meant to alter results, run this file as a script, and read the diff.
"""

import json
import shlex
from contextlib import chdir
from pathlib import Path
from tempfile import TemporaryDirectory

import pytest
from click.testing import CliRunner

from algoprob.cli.main import main

FOLDER = Path(__file__).parent / "recorded"
COMMANDS = (FOLDER / "commands.txt").read_text().splitlines()
FILES = {
    "loss.csv": "action,rain,sun\numbrella,1,1\nnothing,10,0\n",
    "net.csv": "p0,p1\n0.5,0.5\n0.2,0.8\n0.1,0.9\n0.7,0.3\n",
    "trials.csv": "id,choice\n007,L\n012,L\n007,R\n012,\n007,L\n012,L\n",
    "days.csv": "sky,wind,walk\nclear,calm,yes\ngrey,calm,no\nclear,strong,yes\nclear,calm,?\n",
}


def output_of(command):
    with TemporaryDirectory() as folder, chdir(folder):
        for name, text in FILES.items():
            Path(name).write_text(text)
        result = CliRunner().invoke(main, [*shlex.split(command), "--json"], catch_exceptions=False)
    assert result.exit_code == 0, f"{command}: {result.output}"
    return json.loads(
        result.stdout,
        object_hook=lambda fields: fields | {"seconds": None} if "seconds" in fields else fields,
    )


def assert_holds(now, recorded, place):
    if isinstance(recorded, dict):
        for key, value in recorded.items():
            assert key in now, f"{place}.{key}"
            assert_holds(now[key], value, f"{place}.{key}")
    elif isinstance(recorded, list):
        assert len(now) == len(recorded), place
        for number, (one, other) in enumerate(zip(now, recorded, strict=True)):
            assert_holds(one, other, f"{place}[{number}]")
    else:
        assert now == (
            pytest.approx(recorded, rel=1e-9, abs=1e-12) if isinstance(recorded, float) else recorded
        ), place


@pytest.mark.parametrize("number", range(len(COMMANDS)), ids=[command[:50] for command in COMMANDS])
def test_the_output_is_as_recorded(number):
    recorded = json.loads((FOLDER / "outputs.jsonl").read_text().splitlines()[number])
    assert_holds(output_of(COMMANDS[number]), recorded, "result")


if __name__ == "__main__":
    (FOLDER / "outputs.jsonl").write_text("".join(json.dumps(output_of(line)) + "\n" for line in COMMANDS))
