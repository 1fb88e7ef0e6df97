"""Symbols that have not come yet."""

import pytest

import algoprob


@pytest.mark.parametrize(
    ("source", "options", "is_open"),
    [
        ("A,B,C", {}, True),
        ("aaa", {}, True),
        ([3, 5, 9], {}, True),
        ("ABC", {"alphabet": "ABCD"}, False),
        ("01", {}, False),
        ([1, 1], {}, False),
        (b"abc", {}, False),
        (">one\nACGT\n", {}, False),
        (">one\nACGTN\n", {}, False),
        ([0.5, 1.5, 2.5], {"bins": 3}, False),
    ],
)
def test_only_an_inferred_alphabet_is_open(source, options, is_open):
    assert algoprob.read_sequence(source, **options).open_alphabet == is_open
