import random
from fractions import Fraction
from itertools import permutations

import naive_machines as naive
import pytest

from algoprob import InputError
from algoprob.core.codes import prefix_code, truncated_binary, unused_codewords


def assert_complete(words):
    assert sum(Fraction(1, 2 ** len(word)) for word in words) == 1
    assert not any(first.startswith(second) for first, second in permutations(words, 2))


def test_truncated_binary():
    assert [truncated_binary(index, 5) for index in range(5)] == ["00", "01", "10", "110", "111"]
    for count in range(1, 40):
        words = [truncated_binary(index, count) for index in range(count)]
        assert_complete(words)
        assert [naive.Process(word, 2, [], []).index(count) for word in words] == list(range(count))


@pytest.mark.parametrize("seed", range(20))
def test_random_codes_are_completed(seed):
    given = naive.random_variant(random.Random(seed))["codes"]
    code = prefix_code(given)
    assert code == naive.codewords(given)
    assert_complete([*code.values(), *unused_codewords(code.values())])


def test_unused_codewords_are_fewest():
    assert unused_codewords(["000", "01"]) == ["001", "1"]
    assert unused_codewords(["0", "1"]) == []


@pytest.mark.parametrize(
    ("code", "message"),
    [
        ({"a": 1, "b": 1, "c": 2}, "Kraft's inequality.*5/4"),
        ({"a": "01", "b": "11", "c": "011"}, "'a' is a prefix of the code for 'c'"),
        ({"a": "01", "b": "01"}, "prefix"),
        ({"a": "0", "b": 1}, "every code"),
        ({"a": "0", "b": "121"}, "'b' must be made of 0 and 1"),
        ({"a": ""}, "length of the code for 'a'"),
        ({"a": 1000}, "length of the code for 'a'"),
    ],
)
def test_bad_codes(code, message):
    with pytest.raises(InputError, match=message):
        prefix_code(code)
