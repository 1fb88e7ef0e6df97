import naive_machines as naive
import pytest

import algoprob
from algoprob.families.definitions import definition, machine_names

FLOWCHART = 'family = "flowchart"\n'
CODES = "[codes]\nprint = 1\njump = 2\n"
UNION = 'family = "union"\n[members]\n'


@pytest.mark.parametrize("name", machine_names())
def test_definition_loads_back(name):
    machine = algoprob.load_machine(name)
    assert algoprob.load_machine(definition(machine)) == machine


def test_a_variant_is_one_file_and_a_union_finds_it_beside_itself(tmp_path):
    (tmp_path / "mine.toml").write_text(FLOWCHART + "max_length = 12\n" + CODES + "copy = 2\n")
    (tmp_path / "both.toml").write_text(
        UNION + 'mine = { code = "0", machine = "mine.toml" }\necho = { code = "1", max_length = 9 }\n'
    )
    fields = {"family": "flowchart", "max_steps": 1000, "codes": {"print": 1, "jump": 2, "copy": 2}}
    expected = naive.by_length(naive.printing(fields, 2, [0, 1, 0], 12), 12)
    assert algoprob.complexity("010", tmp_path / "mine.toml").programs_by_length == expected
    both = algoprob.complexity("010", str(tmp_path / "both.toml"))
    assert {name: own["max_length"] for name, own in both.budgets.items()} == {"mine": 13, "echo": 10}


def test_settings_leave_the_shipped_machine_alone():
    changed = algoprob.load_machine("echo", {"codes.read": "010", "codes.halt": "011", "max_length": 7})
    assert (changed.can_halt, changed.max_length) == (True, 7)
    assert algoprob.load_machine("echo").codes == naive.shipped("echo")["codes"]
    member = algoprob.load_machine("default", {"members.tape.cells": 5}).members["tape"]
    assert member.machine.cells == 5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (FLOWCHART + "max_lenght = 3\n" + CODES, "max_lenght"),
        (FLOWCHART + 'max_steps = "many"\n' + CODES, "max_steps"),
        (FLOWCHART + "max_length = -1\n" + CODES, "max_length"),
        (FLOWCHART + 'tape = "circle"\n' + CODES, "tape"),
        (FLOWCHART + "cell_size = 1\n" + CODES, "cell_size"),
        (FLOWCHART + "format = 2\n" + CODES, "format 2"),
        (FLOWCHART, "codes"),
        (FLOWCHART + CODES + "read = 1\n", "Kraft's inequality"),
        (FLOWCHART + CODES + "reed = 2\n", "'reed'"),
        (FLOWCHART + "[codes]\njump = 1\n", "print"),
        ('family = "lisp"\n', "family"),
        ("family = \n", "TOML"),
        (UNION, "at least one"),
        (UNION + "echo = 1\nrelay = 1\ntape = 1\n", "Kraft's inequality"),
        (UNION + "ecco = 1\n", "'ecco'"),
        (UNION + "echo = { max_length = 3 }\n", "code"),
        (UNION + "echo = { code = 1, max_lenght = 3 }\n", "max_lenght"),
        (UNION + '"my echo" = { code = 1, machine = "echo" }\n', "one word"),
        (UNION + "echo = 1\nEcho = 1\n", "only in case"),
        (UNION + 'me = { code = 1, machine = "bad.toml" }\n', "itself"),
    ],
)
def test_a_bad_file_names_its_fault(text, message, tmp_path):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(algoprob.InputError, match=message):
        algoprob.load_machine(tmp_path / "bad.toml")


@pytest.mark.parametrize("key", ["colour", "max_steps.inner", "codes.sing"])
def test_a_bad_setting_is_named(key):
    with pytest.raises(algoprob.InputError, match=key.split(".")[-1]):
        algoprob.load_machine("echo", {key: 3})
