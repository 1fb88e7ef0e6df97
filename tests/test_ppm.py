import numpy as np
import pytest
from naive_models import assert_streams_agree, ppm_table, repetitive

from algoprob.core.errors import InputError
from algoprob.models.ppm import PPM, first_weights


@pytest.mark.parametrize("size", [2, 3, 4, 5, 256])
@pytest.mark.parametrize(("contexts", "learning_rate"), [(32, 0.3), (2, 0.3), (32, 0)])
def test_agrees_with_string_search(size, contexts, learning_rate):
    symbols = repetitive(np.random.default_rng([size, contexts]), size, 80)
    expected = ppm_table(symbols, size, first_weights(size), contexts, learning_rate)
    table = PPM(size, contexts, learning_rate).observe(symbols, table=True).table
    np.testing.assert_allclose(table, expected, rtol=1e-4)  # counts are single precision


@pytest.mark.parametrize("size", [2, 4, 5, 256])
def test_streams_agree(size):
    rng = np.random.default_rng(size)
    assert_streams_agree(lambda: PPM(size), repetitive(rng, size, 6000), rng)


@pytest.mark.parametrize("size", [2, 4, 256, 1 << 20])
@pytest.mark.parametrize("period", [1, 3, 40, 1000])
def test_continues_a_period(size, period):
    symbols = np.resize(np.random.default_rng(period).integers(size, size=period), period + 68)
    model = PPM(size)
    model.observe(symbols[:-8])
    assert model.extend(8) == symbols[-8:].tolist()


@pytest.mark.parametrize("size", [2, 256])
def test_a_long_run_is_cheap_and_so_is_its_end(size):
    losses = PPM(size).observe([0] * 20_000 + [1]).losses(size)
    assert losses[:-1].sum() < 30
    assert losses[-1] <= 24 + np.log2(size)


def test_coin_flips_cost_about_a_bit():
    losses = PPM(2).observe(np.random.default_rng(0).integers(2, size=20_000)).losses(2)
    assert losses[:256].mean() < 1.03
    assert losses.mean() < 1.002


@pytest.mark.parametrize(("name", "ppmd"), [("paper1", 2.202), ("bib", 1.735), ("alice29.txt", 2.039)])
def test_beats_ppmd_on_text(shared, name, ppmd):
    text = np.fromfile(shared / "data" / "corpus" / name, np.uint8)
    assert PPM(256).code_length(text) / len(text) < ppmd


@pytest.mark.parametrize("option", [{"contexts": 0}, {"learning_rate": -1.0}, {"learning_rate": np.nan}])
def test_bad_options(option):
    with pytest.raises(InputError, match=next(iter(option))):
        PPM(2, **option)
