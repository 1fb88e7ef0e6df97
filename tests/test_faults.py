"""Bad input gives a clear error, and users' text stays text."""

import json
import random
import shlex
import sys
from contextlib import suppress
from pathlib import Path
from xml.etree import ElementTree

import click
import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.core.workers import Workers
from algoprob.families.definitions import SHIPPED
from algoprob.search import shards
from algoprob.search.tree import program_tree
from algoprob.search.walk import Question

SMALL = {"machine": "echo", "max_length": 8}
ROWS = "a,b,y\n1,2,x\n1,3,z\n2,2,x\n"
COMMANDS = [
    "predict 0101 --machine echo --max-length 8",
    "compare --source uniform --models kt --length 20",
    "deficiency 0101 --model kt",
    "decide 0101 --model kt",
    "bet 0101 --model kt",
    "classify rows.csv --label y",
    "complexity 0101 --machine echo --max-length 8",
    "tree 01 --max-length 6",
    "tree --max-length 6",
    "enumerate --machine echo --max-length 8 --shards 2",
    "run 0101 --machine echo",
    "sample --count 3 --length 8 --out drawn.npz --overwrite --machine echo",
    "progress 01010101 --rounds 2 --compressor chains",
    "explore --steps 5 --compressor chains --world rock-paper-scissors",
]


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("rows.csv").write_text(ROWS)


def invoke(line, *more):
    """Any exception that would be a traceback fails the test."""
    return CliRunner().invoke(main, [*shlex.split(line), *more], catch_exceptions=False)


@pytest.mark.parametrize("line", COMMANDS)
def test_odd_option_values_give_valid_json_or_an_error(line):
    assert invoke(line).exit_code == 0
    for option in main.commands[line.split()[0]].params:
        if isinstance(option, click.Option) and not option.is_flag and option.name != "scheduler":
            for value in ("-1", "0", "nan", "", "9" * 30, "name=1", "name=" + "[" * 2000):
                result = invoke(line, "--json", f"{option.opts[0]}={value}")
                if result.exit_code:
                    assert "Error: " in result.stderr and not result.stdout
                else:
                    json.loads(result.stdout, parse_constant=pytest.fail)


@pytest.mark.parametrize(
    ("verb", "good", "names"),
    [
        ("predict", {"sequence": "01", **SMALL}, "ahead settings max_length max_steps threads watcher"),
        ("complexity", {"sequence": "01", **SMALL}, "max_survivors speed_error time on_stage"),
        ("decide", {"sequence": "01", "model": "kt"}, "delay every positions"),
        ("classify", {"table": Path("rows.csv"), "label": "y"}, "features together"),
        ("run", {"program": "01"}, "program length alphabet_size settings"),
        ("enumerate", SMALL, "out shards"),
        ("ctm", {"sequence": "01"}, "prior_random window"),
        ("progress", {"sequence": "01"}, "compressor rounds"),
        ("explore_seeds", {"steps": 5}, "world controller seed seeds steps weight delay settings"),
    ],
)
def test_arguments_of_the_wrong_type(verb, good, names):
    for name in names.split():
        for value in (object(), 2.5j):
            with pytest.raises(InputError):
                getattr(algoprob, verb)(**good | {name: value})


def mutated(rng, text):
    pieces = [*"01,;=\"'[]{}#:.-+ \n\t\0é", "nan", "1e999", "9" * 5000, "[" * 2000, "true", ""]
    for _ in range(rng.randint(1, 3)):
        start = rng.randrange(len(text) + 1)
        text = text[:start] + rng.choice(pieces) + text[start + rng.choice([0, 1, 1, 4]) :]
    return text


def uncommented(path):
    lines = path.read_text().splitlines(keepends=True)
    return "".join(line for line in lines if not line.startswith(("#", "description")))


PARSERS = {
    "flowchart": ("print:0 read jump:0", lambda file: algoprob.run(file, "echo", max_steps=99)),
    "brainfuck": ("+[.>+]", lambda file: algoprob.run(file, "brainfuck", max_steps=99)),
    "rado": ("1RB1LB_1LA1RZ", lambda file: algoprob.run(file, "rado", max_steps=99)),
    "formula": (
        uncommented(SHIPPED.parent / "programs/recurrence-fibonacci.txt"),
        lambda file: algoprob.run(file, "recurrence", length=8),
    ),
    "machine": (uncommented(SHIPPED / "tape.toml"), algoprob.check_machine),
    "union": (uncommented(SHIPPED / "default.toml"), algoprob.load_machine),
    "model": ("markov:order=2,pseudocount=1/2", lambda file: algoprob.make_model(file.read_text(), 2)),
    "loss": ("act,0,1\nstay,0,1\ngo,2,0.5\n", lambda file: algoprob.decide("01", model="kt", loss=file)),
    "probabilities": (
        "0,1\n0.5,0.5\n0.25,0.75\n",
        lambda file: algoprob.compare("01", models="kt", probabilities={"mine": file}),
    ),
    "rows": (ROWS, lambda file: algoprob.classify(file, label="y")),
    "table": ("output,count\n0,4\n1,4\n00,2\n01,1\n", lambda file: algoprob.bdm("0001", table=file, block=2)),
    "rooms": (
        'symbols = 2\n[rooms.a]\nkind = "rule"\norder = 2\n[rooms.b]\nkind = "repeat"\nword = "01"\n',
        lambda file: algoprob.explore(file, "none", "random", steps=2, compressor="chains"),
    ),
}


@pytest.mark.parametrize("name", PARSERS)
def test_parsers_raise_only_input_errors(name):
    (text, parse), rng, file = PARSERS[name], random.Random(name), Path("input.csv")
    file.write_text(text)
    parse(file)
    for _ in range(150):
        file.write_text(mutated(rng, text), encoding="utf-8")
        with suppress(InputError):
            parse(file)


def test_markdown_fences_are_not_data():
    Path("pasted.csv").write_text(f"```csv\n{ROWS}```\n")
    pasted, clean = (algoprob.classify(Path(name), label="y") for name in ("pasted.csv", "rows.csv"))
    assert (pasted.bits, pasted.predictions) == (clean.bits, clean.predictions)
    assert algoprob.read_sequence("```\n0110\n```") == algoprob.read_sequence("0110")
    Path("pasted.toml").write_text(f"```toml\n{uncommented(SHIPPED / 'echo.toml')}```\n")
    assert algoprob.load_machine("pasted.toml").codes == algoprob.load_machine("echo").codes


@pytest.mark.parametrize(
    ("text", "names"),
    [("[a],b", ("[a]", "b")), ("[a],[b]", ("[a]", "[b]")), ("a,{b}", ("a", "{b}")), ("[a, b]", ("a", "b"))],
)
def test_brackets_in_an_alphabet(text, names):
    assert algoprob.read_sequence("", alphabet=text).alphabet == names


def test_control_characters_reach_neither_plots_nor_errors():
    Path("rooms.toml").write_text('[rooms."$x^$[/b]\\u001b"]\nkind = "dark"\n[rooms.b]\nkind = "noise"\n')
    result = invoke("explore --world rooms.toml --steps 9 --compressor chains --plot plot.svg")
    assert r"$x^$[/b]\x1b" in result.stdout
    ElementTree.parse("plot.svg")
    assert r"a\x1b" in invoke("predict --file a\x1b").stderr


def test_an_encoding_that_lacks_our_letters():
    result = CliRunner(charset="cp1252").invoke(main, ["machines", "--help"], catch_exceptions=False)
    assert r"\u03a9" in result.stdout


def test_terms_with_thousands_of_digits():
    limit, terms = sys.get_int_max_str_digits(), [n * 10**5000 for n in range(1, 8)]
    sys.set_int_max_str_digits(4300)  # Python's own limit, which the command line lifts
    try:
        assert f"continuation=[8{'0' * 5000}]" in repr(algoprob.predict(terms, 1))
    finally:
        sys.set_int_max_str_digits(limit)


def test_the_roots_of_a_wide_machine_fit_in_memory(monkeypatch):
    tree = program_tree(algoprob.load_machine("tape", {"cells": 1000}, 20), 16)
    monkeypatch.setattr(shards, "ROOT_CELLS", 100 * len(tree.engine.start))
    split = shards.Split(tree, tree.root(8), Question(np.zeros(0, np.int32), 8), Workers(1))
    list(split)
    assert 0 < split.roots.states.size <= 2 * shards.ROOT_CELLS


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("explore --set foo=1", "no option 'foo'"),
        ("explore --set seed=1", "no option 'seed'"),
        ("run 1RB1LB_1LA*** --machine rado", "write one in its place"),
        ("progress 0101 --seeds 3", "go with --draw"),
    ],
)
def test_errors_name_their_cause(line, cause):
    assert cause in invoke(line).stderr
