"""`compare` on many sequences, and the Markov source."""

import itertools
import json
import math
from collections import Counter

import numpy as np
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.verbs import compare_batch


def echoes(**options):
    return algoprob.sample(40, length=9, seed=1, machine="echo", max_length=14, alphabet_size=3, **options)


def trees(count=30, length=12, depth=5, **options):
    return algoprob.sample(count, length=length, seed=1, source=f"voms:depth={depth}", **options)


def test_each_tree_is_complete_and_gives_its_samples_chances():
    batch = trees(200).whole()
    for text, output, chances, bits in zip(
        batch.programs, batch.outputs, batch.chances, batch.bits, strict=True
    ):
        leaves, past = dict(word.split(":") for word in text.split()), "00000"
        assert sum(2.0 ** -len(context) for context in leaves) == 1 and max(map(len, leaves)) <= 5
        for symbol, chance in zip(output, chances, strict=True):
            (one,) = (float(one) for context, one in leaves.items() if past.endswith(context))
            assert chance == pytest.approx(one if symbol else 1 - one)
            past += str(symbol)
        assert bits == pytest.approx(-sum(map(math.log2, chances)))


@pytest.mark.parametrize("depth", [0, 1, 3])
def test_strings_come_as_often_as_ctw_of_that_depth_says_and_of_no_other(depth):
    count = 40_000
    seen = Counter(map(tuple, trees(count, 6, depth).whole().outputs.tolist()))

    def chi_squared(depth):
        strings = itertools.product((0, 1), repeat=6)
        expected = {own: count * 2 ** -algoprob.CTW(2, depth).code_length(list(own)) for own in strings}
        return sum((seen[own] - many) ** 2 / many for own, many in expected.items())

    # With 63 degrees of freedom, one run in 4,000 passes 110.
    assert chi_squared(depth) < 110 < chi_squared(0 if depth == 1 else 1)


def test_a_sample_of_a_source_depends_only_on_its_number(tmp_path):
    whole, later = trees().whole(), trees(10, 20, start=20, batch_size=3).whole()
    assert later.programs == whole.programs[20:] and (later.outputs[:, :12] == whole.outputs[20:]).all()
    trees(batch_size=7).save(tmp_path / "s.npz")
    with np.load(tmp_path / "s.npz") as file:
        again = algoprob.sample(**json.loads(str(file["about"]))).whole()
        assert (file["chances"] == whole.chances).all() and again.programs == whole.programs


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"source": "ctw"}, "there are voms"),
        ({"source": "voms:depth=63"}, "depth"),
        ({"source": "voms:order=2"}, "no option"),
        ({"source": "voms", "alphabet_size": 3}, "two symbols"),
        ({"source": "voms", "machine": "echo"}, "no machine"),
        ({"source": "voms", "max_steps": 9}, "budgets"),
    ],
)
def test_a_bad_source_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        algoprob.sample(1, **options)


def test_a_batch_scores_as_its_sequences_do_one_by_one(monkeypatch):
    monkeypatch.setattr(compare_batch, "BLOCK_CELLS", 200)
    batch, calls = echoes().whole(), []
    result = algoprob.compare(batch, "ppm", watcher=lambda done, total: calls.append(done / total))
    losses, hits, totals = [[] for _ in range(9)], [[] for _ in range(9)], []
    for row, length in zip(batch.outputs, batch.lengths, strict=True):
        model = algoprob.make_model("ppm", 3)
        totals.append(model.copy().code_length(row[:length].tolist()))
        for position, symbol in enumerate(row[:length].tolist()):
            chances = model.distribution()
            losses[position].append(-math.log2(chances[symbol]))
            hits[position].append(chances.round(9).argmax() == symbol)
            model.update(symbol)
    score = result.models["ppm"]
    assert len(set(batch.lengths)) > 3 and result.counts.tolist() == list(map(len, losses))
    assert score.sequence_bits == pytest.approx(totals) and score.bits == pytest.approx(np.mean(totals))
    assert score.loss_by_position == pytest.approx(list(map(np.mean, losses)))
    assert score.accuracy_by_position == pytest.approx(list(map(np.mean, hits)))
    assert score.accuracy == pytest.approx(np.concatenate(hits).mean())
    assert result.columns()["cumulative_loss"][-1] == pytest.approx(score.bits)
    assert result.program_bits.value == batch.bits.mean() and calls == sorted(calls) and calls[-1] == 1


def test_predictions_are_scored_whatever_stands_on_padding(tmp_path):
    batch = echoes().whole()
    table = algoprob.distributions(batch, model="kt")
    table[~batch.mask] = np.nan
    came = np.take_along_axis(table, batch.outputs[..., np.newaxis].astype(int), 2)[..., 0]
    np.save(tmp_path / "net.npy", table.astype(np.float32))
    np.savez(tmp_path / "net.npz", table)
    outputs = np.where(batch.mask, batch.outputs.astype(int), -100)
    np.savez(tmp_path / "own.npz", outputs=outputs, mask=batch.mask)
    given = {"table": table, "came": came, "npy": tmp_path / "net.npy", "npz": str(tmp_path / "net.npz")}
    cases = [(batch, {}), (outputs, {"mask": batch.mask}), (outputs.tolist(), {"lengths": batch.lengths})]
    for sequences, padding in [*cases, (tmp_path / "own.npz", {})]:
        scores = algoprob.compare(sequences, "kt", probabilities=given, **padding).models
        for name in given:
            assert scores[name].sequence_bits == pytest.approx(scores["kt"].sequence_bits, abs=1e-5)
            assert scores[name].accuracy == (None if name == "came" else scores["kt"].accuracy)


@pytest.mark.parametrize("suffix", [".npz", ".jsonl"])
@pytest.mark.parametrize("samples", [echoes, trees, lambda: trees(alphabet="ab")])
def test_a_file_scores_as_its_samples_do(samples, suffix, tmp_path):
    path = samples().save(tmp_path / f"s{suffix}").path
    assert algoprob.compare(path, "kt") == algoprob.compare(samples(), "kt")


def test_the_report_says_how_an_array_with_no_axis_of_symbols_was_read():
    given = {"flat": np.full((2, 3), 0.5), "whole": np.full((2, 3, 2), 0.5)}
    report = str(algoprob.compare([[0, 1, 1], [1, 0, 0]], "kt", probabilities=given))
    assert "flat as the probability of each symbol that came" in report and "whole as" not in report


def test_regret_is_counted_from_the_trees():
    batch = trees().whole()
    result = algoprob.compare(batch, "uniform")
    assert result.informed.sequence_bits == pytest.approx(batch.bits) and result.program_bits is None
    assert result.models["uniform"].regret.value == pytest.approx(12 - batch.bits.mean())
    assert result.informed.accuracy == (batch.chances > 0.5).mean()


def test_samples_bring_their_machine_unless_one_is_named(tmp_path):
    path = algoprob.sample(2, 3, machine="literal").save(tmp_path / "s.npz").path
    for words, machine in ([], "literal"), (["--machine", "default", "--max-length", "6"], "default"):
        command = ["compare", "--file", path, "--models", "universal", "--json", *words]
        assert json.loads(CliRunner().invoke(main, command).stdout)["machine"] == machine


def test_a_sequence_that_is_ruled_out_is_counted():
    result = algoprob.compare(np.eye(2, dtype=int), [], probabilities=[[1, 0], [1, 0.5]])
    assert (result.models["given"].bits, result.models["given"].ruled_out) == (None, 1)
    assert "unbounded on 1" in str(result)


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"probabilities": np.full((2, 2, 2), 0.5)}, "3 or more"),
        ({"probabilities": np.full((2, 3, 2), -0.7)}, r"given\[0, 0\] is not a probability"),
        ({"probabilities": np.full((2, 3, 2), 0.6)}, "does not sum to 1"),
        ({"probabilities": "net.csv"}, "numpy.save"),
        ({"probabilities": "absent.npy"}, "cannot read absent.npy"),
        ({"mask": [[0, 1, 1], [1, 1, 1]]}, "unlike row 0"),
        ({"mask": np.ones((2, 3)), "lengths": [3, 2]}, "disagree"),
        ({"lengths": [4, 1]}, "from 0 to 3"),
        ({"lengths": [0, 0]}, "all empty"),
    ],
)
def test_bad_input_is_refused(options, cause):
    with pytest.raises(InputError, match=cause):
        algoprob.compare(np.array([[0, 1, 1], [1, 0, 0]]), "kt", **options)


def test_the_order_of_named_symbols_is_not_guessed(tmp_path):
    samples = trees(alphabet="ba")
    path, table = samples.save(tmp_path / "s.jsonl").path, algoprob.distributions(samples.whole(), model="kt")
    with pytest.raises(InputError, match="give --alphabet"):
        algoprob.compare(path, "kt", probabilities=table)
    scores = algoprob.compare(path, "kt", probabilities=table, alphabet="ba").models
    assert scores["given"].bits == pytest.approx(scores["kt"].bits)


def test_a_damaged_file_is_refused(tmp_path):
    path = tmp_path / "s.npz"
    trees().save(path)
    path.write_bytes(path.read_bytes()[:500])
    with pytest.raises(InputError, match="cannot read"):
        algoprob.compare(path)


def test_distributions_use_the_machine_of_the_samples_as_compare_does():
    samples = algoprob.sample(6, length=6, seed=1, machine="echo")
    batch, model = samples.whole(), "solomonoff:samples=256"
    table = algoprob.distributions(samples, model=model)
    scores = algoprob.compare(batch, model, probabilities=table).models
    assert scores["given"].bits == pytest.approx(scores[model].bits)
    assert (table != algoprob.distributions(batch.outputs, batch.lengths, model)).any()


def test_a_warning_names_the_model_and_the_row_of_the_whole_batch(monkeypatch, caplog):
    monkeypatch.setattr("algoprob.verbs.compare_batch.BLOCK_CELLS", 1)
    rows = np.zeros((3, 41), int)
    rows[2, 40] = 1
    algoprob.compare(rows, {"few": "solomonoff:samples=16"}, machine="echo")
    assert len(caplog.messages) == 1 and caplog.messages[0].startswith("few: ")
    assert "[2, 40]" in caplog.text


def test_a_list_of_lists_is_a_batch():
    padded = algoprob.compare(np.array([[0, 2, 1], [2, 9, 9]]), "kt", lengths=[3, 1])
    assert algoprob.compare([[0, 2, 1], [2]], "kt") == padded
    assert algoprob.compare([np.array([0, 2, 1]), np.array([2])], "kt") == padded
    assert algoprob.compare([(0, 2), (2, 1), (0, 2)], "kt").length == 3  # each tuple is a symbol
    for rows in [list("aab"), list("ba")], [[0.5, 1.5], [2.5, 1.5]]:
        with pytest.raises(InputError, match="places in the alphabet.*score_each"):
            algoprob.compare(rows, "kt")
