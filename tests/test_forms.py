"""Series as people ask them: fractions, decimals, letters, names and dates, with gaps."""

import json
import math
import pickle
import random
from datetime import date, timedelta
from decimal import Decimal
from fractions import Fraction

import pytest
from click.testing import CliRunner
from matplotlib.figure import Figure

import algoprob
from algoprob.cli.main import main
from algoprob.sequences.forms.question import read_question
from algoprob.sequences.forms.smoothness import completions
from algoprob.verbs import predict as verb

QUICK = algoprob.Search(algoprob.load_machine("recurrence", {"formulas": 2000}))


def predict(question, ahead=2, **options):
    return algoprob.predict(question, ahead, search=QUICK, **options)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("1/2,2/3,3/4", ["4/5", "5/6"]),
        ("1, 1/2, 1/3, …", ["1/4", "1/5"]),
        ("1/2,1,3/2,2", ["5/2", "3"]),
        ("1/3,1/2,3/5,2/3", ["5/7", "3/4"]),
        ("1/2,1/2,3/8,1/4,5/32", ["3/32", "7/128"]),
        ("1/2,2/4,3/8,4/16", ["5/32", "6/64"]),
        ("-1/2, -1, -1 1/2, -2", ["-2 1/2", "-3"]),
        ([Fraction(1, 2), Fraction(2, 3), Fraction(3, 4)], [Fraction(4, 5), Fraction(5, 6)]),
        ("0.5,0.25,0.125,0.0625", [0.03125, 0.015625]),
        ("0.1,0.01,0.001", [0.0001, 0.00001]),
        ("1.5,2.25,3.375", [5.0625, 7.59375]),
        ("1,-0.5,0.25", [-0.125, 0.0625]),
        ("3.2,1.6,0.8,0.4,0.2", [0.1, 0.05]),
        (list(map(Decimal, ["0.1", "0.2", "0.3"])), [Decimal("0.4"), Decimal("0.5")]),
        (list(map(Decimal, ["0.1", "0.01", "0.001"])), [Decimal("0.0001"), Decimal("0.00001")]),
        ("A,C,F,J,O", ["U", "B"]),
        ("a c e g ?", ["i", "k"]),
        ("Z,X,V", ["T", "R"]),
        ("X,Z,B,D", ["F", "H"]),
        ("C,B,A,Z", ["Y", "X"]),
        ("Tues,Thurs,Sat", ["Mon", "Wed"]),
        ("Fri Sat Sun Mon ?", ["Tue", "Wed"]),
        ("January, April, July, October?", ["January", "April"]),
        ("MAR,APR,MAY", ["JUN", "JUL"]),
        ("2024-01-31,2024-02-29,2024-03-31", ["2024-04-30", "2024-05-31"]),
        ("2024-11-01,2024-12-01,2025-01-01", ["2025-02-01", "2025-03-01"]),
        ("2024-01-03,2024-01-04,2024-01-05,2024-01-08", ["2024-01-09", "2024-01-10"]),
        ("2024-01,2024-04,2024-07,2024-10", ["2025-01", "2025-04"]),
        ([date(2024, 2, 12), date(2024, 2, 19), date(2024, 2, 26)], [date(2024, 3, 4), date(2024, 3, 11)]),
        ("2, 4, 6, 8, ..., ?", [10, 12]),
        ("2, 4, 6, 8...?", [10, 12]),
        ("Mon, Tue, Wed…", ["Thu", "Fri"]),
    ],
)
def test_the_answer_has_the_form_of_the_question(question, answer):
    result = predict(question)
    assert result.continuation == answer
    assert list(map(type, result.continuation)) == list(map(type, answer))
    assert result.chances[0] == pytest.approx(next(iter(result.probabilities.values())))
    assert result.probabilities["other"] > 0 and sum(result.probabilities.values()) == pytest.approx(1)


@pytest.mark.parametrize(
    ("question", "answer"),
    [
        ("2,4,?,16,32", {2: 8}),
        ("_,6,9,12,15", {0: 3}),
        ([1, 1, 2, "?", 5, 8, "??", 21], {3: 3, 6: 13}),
        ("W,Y,?,C,E", {2: "A"}),
        ("X,O,O,X,O,O,?,O,O,X,O,O", {6: "X"}),
        ("0.5,?,1.5,2", {1: 1.0}),
        ("?,110,121,133.1,146.41", {0: 100.0}),
        ([Fraction(1, 2), None, Fraction(3, 2), 2], {1: Fraction(1)}),
        ("2024-01-31,?,2024-03-31,2024-04-30", {1: "2024-02-29"}),
    ],
)
def test_gaps_are_filled_in_a_few_searches(question, answer, monkeypatch):
    calls, predicted = [], verb._predicted
    monkeypatch.setattr(
        verb, "_predicted", lambda *own, **more: calls.append(None) or predicted(*own, **more)
    )
    result = predict(question)
    assert {gap.position: gap.value for gap in result.filled} == answer
    assert all(0.4 < gap.probability < 1 for gap in result.filled)
    assert result.explanation and len(calls) <= 4


def test_a_gap_in_noise_or_with_two_answers_is_unsure():
    assert predict("170,931,?,412,83,655").filled[0].probability < 0.05
    assert predict("2,?,8").filled[0].probability < 0.7


def test_tracks_multiply_and_add_their_bits():
    whole, parts = predict("1/2,4/3,9/5,16/7"), [predict([1, 4, 9, 16]), predict([2, 3, 5, 7])]
    assert whole.bits == pytest.approx(sum(part.bits for part in parts))
    assert whole.chances[1] == pytest.approx(math.prod(part.chances[1] for part in parts))
    assert list(whole.tracks.values()) == [part.explanation for part in parts]


def test_a_rival_names_its_track():
    result = predict("3/101,5/101,7/101")
    assert {rival.track for rival in result.rivals} == {"numerator"}
    assert "numerator:" in str(result).partition("Rivals")[2]


@pytest.mark.parametrize(
    "question",
    [
        "A,C,G,T",
        "H,T,T,H",
        "R,G,B",
        "A,a,B,b",
        "1/2,1/4,1/2,1/2",
        "1/0,1/2,1/3",
        "H,?,T,H,?,T,H,?",
        "y,n,?,y,y,n,y",
        "01/2024,02/2024,03/2024",
        "Is it so ?",
    ],
)
def test_symbols_keep_their_meaning(question):
    assert predict(question) == predict(algoprob.sequences.read_sequence(question))


def test_other_readings_are_left_alone():
    assert predict("A,B,C", alphabet="ABCD").alphabet == ("A", "B", "C", "D")
    assert predict("A,B,C", model="ppm").alphabet == ("A", "B", "C")
    assert "1 missing value skipped" in predict([2, 4, None, 8]).reading
    assert predict("20.1,24.8,31.0,22.45").intervals
    assert predict("rain,sun,rain,sun,?", model="kt") == predict("rain,sun,rain,sun", model="kt")
    assert predict("0110?", model="kt") == predict("0110", model="kt")


def test_a_continuation_stops_where_there_is_no_term():
    result = predict("9999-12-27,9999-12-28,9999-12-29,9999-12-30", 3)
    assert result.continuation == ["9999-12-31"] and "Stopped after 1 of 3" in str(result)
    with pytest.raises(algoprob.InputError, match="8 gaps"):
        predict([1, *"?" * 9, 11])


def test_a_result_shows_itself_in_every_way():
    arguments = [
        "predict",
        "1/2,?,3/4,4/5,5/6",
        "--ahead",
        "1",
        "--machine",
        "recurrence",
        "--set",
        "formulas=2000",
    ]
    lines = CliRunner().invoke(main, arguments).stdout.splitlines()
    assert lines[0].endswith("4 fractions and 1 gap, as numerators and denominators")
    assert lines[1].split()[:4] == ["Filled", "term", "2:", "2/3"]
    result = predict([Fraction(1, 2), None, Fraction(3, 4), Fraction(4, 5), Fraction(5, 6)], 1)
    printed = json.loads(result.to_json())
    assert (printed["continuation"], printed["filled"][0]["value"]) == (["6/7"], "2/3")
    assert pickle.loads(pickle.dumps(result)) == result
    axes = Figure().subplots(2)
    result.plot(axes)
    assert axes[1].get_yticklabels()[0].get_text() == "1/2"
    assert json.loads(predict([Decimal("0.5"), 1, Decimal("1.5")], 1).to_json())["continuation"] == [2.0]


def test_every_reading_gives_back_the_question():
    rng = random.Random(0)
    for _ in range(40):
        start = date(2020, 1, 1) + timedelta(rng.randrange(2000))
        questions = [
            [start + timedelta(step) for step in rng.sample(range(70), 4)],
            list({Fraction(rng.randrange(-9, 9), rng.randrange(1, 9)) for _ in range(5)}),
            rng.sample("BDEFHWXYZ", 4),
        ]
        for question in questions:
            for reading in read_question(question).form.readings:
                terms = map(reading.term, *reading.tracks.values())
                assert [term.item for term in terms] == question


@pytest.mark.parametrize(
    "term",
    [lambda n: 7 * n * n - 300 * n, lambda n: 5 * 3**n, lambda n: math.factorial(n + 1), lambda n: n % 3],
)
def test_the_series_is_among_the_two_smoothest_completions(term):
    terms = tuple(map(term, range(8)))
    for gap in range(1, 7):
        assert terms in completions([*terms[:gap], None, *terms[gap + 1 :]])[:2]
