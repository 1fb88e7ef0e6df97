"""A study gives each participant what the verb gives that sequence alone, over the alphabet of all."""

import csv
import io
import json
import os
import random
import shlex
from pathlib import Path

import pandas
import pytest
from click.testing import CliRunner

import algoprob
from algoprob import InputError
from algoprob.cli.main import main
from algoprob.core import processes

CHOICES = {"007": "0110100110", "7": "0000000000", "=1+1": "1202", "-1": "0110100110"}
LAYOUTS = {
    "--file long.csv --group-by id --keep age --column choice",
    "--file wide.csv --keep id,age",
    "--file wide.csv --group-by 1 --keep 2 --column t1:t10",
    "--file wide.csv --keep id --keep age --column t*",
    "--file cells.csv --keep id,age",
}
VERBS = {
    "predict --model kt": ("bits", lambda x: algoprob.predict(x, model="kt").bits),
    "compare --models kt,ppm": ("ppm_bits", lambda x: algoprob.compare(x, "ppm").models["ppm"].bits),
    "decide --model kt": ("loss", lambda x: algoprob.decide(x, model="kt").loss),
    "surprise --model kt": ("top_surprise", lambda x: max(algoprob.surprise(x, "kt").surprise)),
    "deficiency --model kt": ("max_bits", lambda x: algoprob.deficiency(x, model="kt").max_bits),
    "complexity --machine literal": ("km_bits_high", lambda x: algoprob.complexity(x, "literal").km_bits),
    "complexity --method bdm --block 2 --threads 1": ("bits", lambda x: algoprob.bdm(x, block=2).bits),
}


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    # The participants' trials are interleaved.
    long = [f"{id},30,{t},{own[t]}" for t in range(10) for id, own in CHOICES.items() if t < len(own)]
    write("long.csv", "id,age,trial,choice", *long)
    names = ",".join(f"t{number}" for number in range(1, 11))
    write("wide.csv", f"id,age,{names}", *(f"{id},30,{','.join(own)}" for id, own in CHOICES.items()))
    write("cells.csv", "id,age,responses", *(f"{id},30,{own}" for id, own in CHOICES.items()))


def write(name, *lines):
    Path(name).write_text("\n".join(lines) + "\n")


def run(command):
    return CliRunner().invoke(main, shlex.split(command), catch_exceptions=False)


def rows(command, status=0):
    assert (result := run(command)).exit_code == status, result.output
    return list(csv.DictReader(io.StringIO(result.stdout)))


@pytest.mark.parametrize("verb", VERBS)
def test_every_layout_gives_what_the_verb_gives_alone(verb):
    column, alone = VERBS[verb]
    expected = [alone(algoprob.read_sequence(own, alphabet="012")) for own in CHOICES.values()]
    for layout in LAYOUTS:
        found = rows(f"{verb} {layout}")
        assert [list(row.values())[:2] for row in found] == [[id, "30"] for id in ("007", "7", "'=1+1", "-1")]
        assert [float(row[column]) for row in found] == pytest.approx(expected)
        assert not any(
            cell.startswith(("[", "{", "(", "None", "nan")) for row in found for cell in row.values()
        )
    assert run(f"{verb} {layout} --out scores.csv").exit_code == 0
    assert Path("scores.csv").read_text() == run(f"{verb} {layout}").stdout


@pytest.mark.parametrize("seed", range(5))
def test_groups_are_those_of_pandas(seed):
    rng = random.Random(seed)
    trials = [(rng.randrange(4), rng.choice("AB"), rng.choice([1.0, 2.0, 5.0, None])) for _ in range(200)]
    frame = pandas.DataFrame(trials, columns=["id", "block", "rating"])
    found = algoprob.study("predict", frame, group_by=["id", "block"], model="kt")
    assert found.dtypes["id"] == frame.dtypes["id"] and len(found) == 8
    for (id, block), own in frame.groupby(["id", "block"])["rating"]:
        (row,) = found[(found["id"] == id) & (found["block"] == block)].itertuples()
        alone = algoprob.predict(own.dropna().astype(int), model="kt", alphabet="125")
        assert (row.bits, row.p_5, row.missing) == (alone.bits, alone.probabilities["5"], own.isna().sum())


def test_bad_rows_lose_no_other():
    write("bad.csv", "id,seq", "a,", "b,01x0", "c,0110", "d,1")
    command = "decide --file bad.csv --keep id --alphabet 01 --model kt --positions 2"
    errors = [row["error"] for row in rows(command, status=1)]
    assert (
        "empty" in errors[0] and "'x' at position 3" in errors[1] and not errors[2] and "between" in errors[3]
    )
    result = run(f"{command} --out scores.csv")
    assert "3 of 4" in result.stderr and "row 1:" in result.stderr
    assert Path("scores.csv").read_text() == run(command).stdout and not Path("scores.csv.journal").exists()
    assert [own["kept"]["id"] for own in json.loads(run(f"{command} --json").stdout) if "loss" in own] == [
        "c"
    ]


def test_a_kept_column_may_be_typed_once_but_not_change():
    table = "id,age,choice\na,30,L\na,,R\nb,30,L\nb,31,R\n,30,L"
    first, second, third = algoprob.score_each("decide", table, group_by="id", keep="age", model="kt")
    assert (first.kept, first.error) == ({"id": "a", "age": "30"}, "")
    assert "'age' changes" in second.error and "no id" in third.error


def test_kept_names_win_and_stay_text():
    table = {"error": ["x"], "length": [9], "=A1": [1], "seq": ["0110"]}
    sheet = algoprob.score_each("decide", table, keep="error,length,=A1", model="kt")
    assert sheet.to_csv().startswith("error,length,'=A1,result_length,")
    assert [sheet.columns()[name] for name in ("length", "result_length", "result_error")] == [[9], [4], [""]]


def test_dates_and_na_of_a_dataframe_are_written_as_plain_values():
    kept = {"day": pandas.to_datetime(["2020-01-31"]), "age": pandas.array([None], "Int64")}
    sheet = algoprob.score_each("decide", pandas.DataFrame(kept | {"seq": "0110"}), keep=kept, model="kt")
    assert sheet.to_csv().splitlines()[1].startswith("2020-01-31 00:00:00,,4,")
    assert json.loads(sheet.to_json())[0]["kept"] == {"day": "2020-01-31 00:00:00", "age": None}


def test_long_rows_know_their_trials():
    write("gaps.csv", "id,t1,t2,t3,t4", "a,L,NA,R,R", "b,R,L,,")
    for verb in ("surprise", "decide"):
        found = rows(f"{verb} --file gaps.csv --keep id --model kt --long")
        assert [row["id"] + row["trial"] for row in found] == ["a1", "a3", "a4", "b1", "b2"]
    assert rows("decide --file gaps.csv --keep id --model kt --alphabet L,R,NA")[0]["length"] == "4"


def test_all_are_numbers_or_none_are():
    table = {"id": ["many"] * 40 + ["few"] * 8, "value": [*range(40), *[3, 5] * 4]}
    for case in algoprob.score_each("deficiency", table, group_by="id", model="literal"):
        assert case.result.alphabet == ()
    table["value"][:40] = [1, 2, 3, 4] * 10
    assert algoprob.score_each("predict", table, group_by="id", model="kt")[1].result.alphabet == tuple(
        "12345"
    )
    assert algoprob.score_each("predict", table, group_by="id", model="literal")[1].result.alphabet == ()


def test_measurements_keep_their_gaps():
    values = [1.5, 2.5, None, 1.25, 2.75, 1.5]
    (case,) = algoprob.score_each("predict", {"id": [1] * 6, "rt": values}, group_by="id", model="series")
    alone = algoprob.predict(values, model="series")
    assert case.result.bits == alone.bits and "1 missing value" in case.result.reading
    table = {"id": [1] * 7, "rt": [None, *values]}
    found = algoprob.study("surprise", table, group_by="id", model="series", long=True)
    assert found.dropna(subset="surprise")["trial"].tolist() == [2, 3, 5, 6, 7]


def test_lines_that_differ_only_in_a_missing_end_keep_their_own_positions():
    lines = ["NA,1.5,2.5", "1.5,2.5,NA", "1.5,2.5"]
    found = [case.result.symbols for case in algoprob.score_each("surprise", lines, model="literal")]
    assert found == [[None, 1.5, 2.5], [1.5, 2.5, None], [1.5, 2.5]]


def test_a_verb_for_symbols_names_whose_decimal_it_refuses():
    with pytest.raises(InputError, match=r"^id 'b: 1': '0\.5' at position 2"):
        algoprob.score_each("ctm", "id,x\na,1\na,0\nb: 1,1\nb: 1,0.5", group_by="id")


def test_bit_strings_are_not_numbers():
    text = "id,seq\n1,1011010010\n2,1100000001\n"
    for table in (text, pandas.read_csv(io.StringIO(text)), {"id": [1, 2], "seq": [[0, 1] * 5, [1] * 10]}):
        assert algoprob.score_each("predict", table, keep="id", model="uniform").columns()["bits"] == [10, 10]
    assert algoprob.read_sequence(text, column="seq").numbers is None
    assert algoprob.read_sequence("1,10,11,100000000").numbers
    with pytest.raises(InputError, match="dtype=str"):
        algoprob.study("predict", pandas.read_csv(io.StringIO(f"{text}3,0010000001")), keep="id")


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--file wide.csv --keep id", "which of 'age', 't1'"),
        ("--file long.csv --group-by id", "which of 'age', 'trial', 'choice'"),
        ("--file long.csv --keep id --column choice", "--group-by"),
        ("--file long.csv --group-by name", "no column 'name'"),
        ("--file wide.csv --keep id --column t3:t1", "backwards"),
        ("--file cells.csv --keep 1:3", "none is left"),
        ("--file cells.csv --keep id,age --every 0 --out new.csv", "Error: every must"),
        ("--file cells.csv --keep id,age --out cells.csv", "exists"),
        ("--file cells.csv --keep id --bytes", "--bytes"),
        ("0110 --keep id", "give --file"),
        ("0110 --out new.csv", "--out goes with"),
    ],
)
def test_refusals(options, message):
    result = run(f"decide --model kt {options}")
    assert result.exit_code and message in result.stderr and not list(Path().glob("new*"))


def test_other_processes_give_the_same_rows_and_take_a_local_model(monkeypatch):
    class Spy(algoprob.Predictor):
        def conditional(self):
            Path(f"{os.getpid()}.pid").touch()
            return [0.25, 0.75]

        def update(self, symbol):
            pass

    lines = [*(f"{number:b}" for number in range(2, 30)), "1"]
    here = algoprob.score_each("decide", lines, model=Spy, positions=[2], threads=1)
    monkeypatch.setattr(processes, "TRIAL_SECONDS", 0)
    monkeypatch.setattr(processes, "START_SECONDS", 0)
    assert algoprob.score_each("decide", lines, model=Spy, positions=[2], threads=2) == here
    assert here[-1].error and len(list(Path().glob("*.pid"))) > 1


def test_decide_shows_its_hit_rate_beside_chance():
    result = algoprob.decide("0001", model="kt", alphabet="0123")
    assert (result.hit_rate, result.chance_rate) == (0.75, 0.25)
    assert "75.0%, against 25.0% by chance" in str(result)
    assert algoprob.decide("0001", {"stay": {"0": 0, "1": 3}, "go": {"0": 1, "1": 1}}, "kt").hit_rate is None


def test_words_in_a_row_a_trial_are_not_scored_by_their_letters():
    write("words.csv", "id,choice", "a,left", "a,right", "b,left", "b,left")
    assert "--group-by" in run("decide --file words.csv --keep id --model kt").output
    write("tosses.csv", "id,tosses", "a,HHT", "b,HHT", "c,HTH", "d,HTH")
    assert len(rows("decide --file tosses.csv --keep id --model kt")) == 4


def test_the_names_of_columns_are_never_a_participant():
    with pytest.raises(InputError, match="needs --keep"):
        algoprob.study("decide", pandas.DataFrame([[1, 2], [2, 2]], columns=[1, 2]), model="kt")


def test_a_pandas_column_of_strings_is_a_list_of_sequences():
    assert algoprob.study("decide", pandas.Series(["0110", "001"]), model="kt")["length"].tolist() == [4, 3]


def test_rows_for_each_trial_keep_columns_that_change():
    write(
        "times.csv", "id,age,rt,key", "a,30,510,L", "a,,520,", "a,,530,R", "b,40,,L", "b,,550,L", "c,50,560,"
    )
    for verb in "surprise", "decide":
        found = rows(f"{verb} --file times.csv --group-by id --keep age,rt --column key --model kt --long", 1)
        kept = [" ".join(row[name] for name in ("id", "age", "rt")) for row in found]
        assert kept == ["a 30 510", "a 30 530", "b 40 ", "b 40 550", "c 50 "]


@pytest.mark.parametrize(
    "source",
    [
        "--file tunes.csv --group-by id --column note --after corpus.txt",
        "--file tunes.csv --group-by id --column note --after corpus.csv",
        "--file tunes.txt --each-line --after corpus.txt",
    ],
)
def test_a_corpus_shares_the_alphabet_of_the_whole_study(source):
    write("tunes.csv", "id,note", "a,C4", "a,D4", "b,G5", "b,A5")
    write("tunes.txt", "C4 D4", "G5 A5")
    write("corpus.txt", "C4 E4 C4")
    write("corpus.csv", "id,note", "x,C4", "x,E4", "x,C4")
    found = rows(f"surprise {source} --model laplace --long")
    chances = [3 / 8, 1 / 9, 1 / 8, 1 / 9]  # Laplace's rule over five notes
    assert [2 ** -float(row["surprise"]) for row in found] == pytest.approx(chances)


def test_a_corpus_shares_the_bins_of_the_study():
    trials = {"id": list("aabb"), "rt": [510, 520, 910, 920]}
    options = {"group_by": "id", "bins": 2, "after": [500, 930], "model": "laplace"}
    assert algoprob.study("surprise", trials, **options)["bits"].tolist() == pytest.approx([1.737] * 2, 1e-3)


@pytest.mark.parametrize(
    ("line", "model"),
    [("5.1,4.9,NA,5.0,7.9,8.1", "series"), ("1,4,9,16,25,37", "universal"), ("abcabd", "ppm")],
)
def test_a_summary_of_surprise_is_the_same_without_entropies(line, model, monkeypatch):
    [expected] = algoprob.score_each("surprise", [line], model=model).to_pandas().to_dict("records")
    monkeypatch.setattr("algoprob.verbs.surprise._with_entropies", pytest.fail)
    assert algoprob.study("surprise", [line], model=model).to_dict("records") == [pytest.approx(expected)]


def test_a_sequence_with_no_position_that_counts_keeps_a_row():
    for lines, positions in (["0110", "01"], [4, None]), (["011", "01"], None):
        found = algoprob.score_each("decide", lines, model="kt", long=True, every=4).columns()
        assert (found["sequence"], found.get("position")) == (lines, positions)


def test_a_kept_list_keeps_its_words():
    table = pandas.DataFrame({"likes": [["banana"]], "choices": ["0110"]})
    assert "['banana']" in algoprob.score_each("decide", table, keep="likes", model="kt").to_csv()


def test_the_command_finds_entropies_only_where_it_shows_them(monkeypatch):
    command = "surprise --each-line 0110 01 --model uniform"
    assert json.loads(run(f"{command} --json").stdout)[1]["entropy"] == [1, 1]
    assert rows(f"{command} --long")[0]["entropy"] == "1.0"
    monkeypatch.setattr("algoprob.verbs.surprise._with_entropies", pytest.fail)
    assert rows(command)[0]["bits"] == "4.0"
