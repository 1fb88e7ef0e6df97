import pytest

import algoprob


@pytest.mark.parametrize(
    ("source", "model", "machine", "kind"),
    [
        ("uniform", "M", "recurrence", "lower bound"),
        ("uniform", "M", "echo", "lower bound"),
        ("uniform", "speed:phases=8", "echo", "lower bound"),
        ("uniform", "universal", "recurrence", "lower bound"),
        ("uniform", "universal", "literal", "lower bound"),  # it still looks for recurrences
        ("uniform", "M", "literal", "exact"),
        ("uniform", "markov-mixture", "recurrence", "exact"),
        ("solomonoff", "kt", "recurrence", "estimate"),
        ("solomonoff", "M", "echo", "estimate"),
    ],
)
@pytest.mark.parametrize("repeats", [1, 10])  # before and after the finders' first look
def test_a_search_is_never_called_exact(source, model, machine, kind, repeats):
    assert algoprob.deficiency("01" * repeats, source, model, machine=machine, max_length=16).kind == kind


def test_series_is_not_tested_against_itself_in_the_name_of_universal():
    with pytest.raises(algoprob.InputError, match="20,000"):
        algoprob.deficiency([n + 0.5 for n in range(20_001)])
