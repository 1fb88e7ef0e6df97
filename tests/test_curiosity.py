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
from algoprob.curiosity.compressors import Chains
from algoprob.curiosity.network import UNITS, loss_and_gradient
from algoprob.curiosity.rewards import REWARDS, make_reward
from algoprob.curiosity.rooms import Rooms

THUE_MORSE = "".join(str(i.bit_count() % 2) for i in range(512))
BINARY = ("0", "1")


def array(text):
    return np.array(list(text), np.int32)


@pytest.mark.parametrize("name", ["search", "models", "chains", "network", "search,chains"])
def test_sizes_obey_krafts_inequality(name):
    compressor = algoprob.make_compressor(name, BINARY)
    for length in (3, 3) if "chains" in name else (200,) * 6:
        compressor = compressor.improved(array("01" * 100)[:length])
    total = sum(2 ** -compressor.bits(array(word)) for word in itertools.product("01", repeat=7))
    assert 0 < total <= 1 + 1e-9


@pytest.mark.parametrize("taught", [0, 1, 17, 60])
def test_chains_match_counting_by_hand(taught):
    history = np.random.default_rng(taught).choice(3, 60, p=[0.7, 0.2, 0.1]).tolist()
    chances = [3.0**-60]
    for order in range(6):
        counts, chance = Counter(), 3.0**-order
        for t in range(order, 60):
            context = tuple(history[t - order : t])
            chance *= (counts[context, history[t]] + 1 / 3) / (sum(counts[context, a] for a in range(3)) + 1)
            counts[context, history[t]] += t < taught
        chances.append(chance)
    size = Chains(tuple("abc"), taught).size(np.array(history, np.int32))
    assert size.data == pytest.approx(-math.log2(np.mean(chances)))


def test_network_gradient_matches_differences():
    random = np.random.default_rng(0)
    weights, windows = random.normal(size=(6 + UNITS) * UNITS + 3), random.integers(3, size=(2, 9))
    windows[1, 6:] = -1
    loss, gradient = loss_and_gradient(weights, windows, 3)
    moved = [loss_and_gradient(weights + step, windows, 3)[0] for step in 1e-7 * np.eye(len(weights))]
    assert gradient == pytest.approx((np.array(moved) - loss) / 1e-7, abs=1e-3)


def test_network_learns_a_pattern_but_not_noise():
    assert algoprob.progress("0011" * 256, "network", rounds=12).bits < 512
    assert algoprob.progress_drawn("uniform", 500, 2, compressor="network", rounds=8).largest == 0


def test_noise_and_darkness_are_boring():
    assert algoprob.progress_drawn("uniform", seeds=5).progress_bits < 5
    gains = [one.gain for one in algoprob.progress("0" * 1000).rounds]
    assert gains[0] > 0 and not any(gains[1:])


@pytest.mark.parametrize("timed", [False, True])
def test_thue_morse_is_discovered(timed):
    result = algoprob.progress(THUE_MORSE, timed=timed)
    program = result.discoveries[-1].explanation
    assert "".join(algoprob.run(program.text, "echo", length=512).output) == THUE_MORSE
    assert (result.bits > program.bits + math.log2(512)) == timed


def test_ranking():
    noise = "".join(map(str, np.random.default_rng(1).integers(2, size=512)))
    ranking = algoprob.progress_each([noise, THUE_MORSE, "0" * 512])
    assert ranking.by_beauty == (2, 1, 0) and ranking.by_interestingness == (1, 2, 0)


def test_late_and_asynchronous_rewards_are_the_same_rewards():
    def arrivals(**options):
        reward = make_reward("progress", 2, 1, 0, channels=np.zeros((2, 1), int), **options)
        paid = {
            step: (now, amount)
            for now, symbol in enumerate(THUE_MORSE)
            for step, amount in reward.feed(0, 0, int(symbol))
        }
        reward.close()
        return np.array([paid[step] for step in range(400)])

    prompt, late = arrivals(), arrivals(delay=5)
    assert prompt[:, 1].sum() > 0 and (late[100:, 0] == prompt[100:, 0] + 5).all()
    assert (late[:, 1] == prompt[:, 1]).all() and (arrivals(asynchronous=True)[:, 1] == prompt[:, 1]).all()


@pytest.mark.parametrize("reward", REWARDS)
def test_a_seed_fixes_a_run(reward):
    first, again, other = (algoprob.explore(reward=reward, steps=150, seed=seed) for seed in (1, 1, 2))
    assert first == again != other
    assert (first.curiosity == 0) == (reward == "none")


def test_error_seeks_noise_and_progress_does_not():
    assert algoprob.explore(reward="error", steps=3000).time_share["noise"] > 0.5
    curious = algoprob.explore_seeds(seeds=3, steps=6000)
    random = algoprob.explore_seeds("rooms", "none", "random", seeds=3)
    assert curious.time_share["noise"] < 0.15
    assert curious.all_learned_at.mean < 0.6 * random.all_learned_at.mean


def test_curiosity_shortens_the_maze():
    curious, plain = (
        algoprob.explore_seeds("maze", reward, seeds=2, until_reward=True) for reward in ("progress", "none")
    )
    assert curious.first_reward_at.mean < plain.first_reward_at.mean / 2


def test_external_reward_competes_with_curiosity(tmp_path):
    path = tmp_path / "paid.toml"
    path.write_text('[rooms]\ndark = {kind = "dark", reward = 1}\nnoise = {kind = "noise"}')
    low, high = (algoprob.explore(path, "error", steps=1000, weight=w).time_share["dark"] for w in (0.1, 10))
    assert low > 0.8 and high < 0.2


def test_a_room_is_one_stream_however_long_it_is_watched():
    world = Rooms()
    world.reset(3)
    for action, name in enumerate(world.names):
        seen = [world.step(action)[0] for _ in range(1500)]
        assert seen == world.rooms[name].stream(1500, 4, world._seeds[name])[0].tolist()


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ('format = 2\n[rooms]\na = {kind = "dark"}', "format"),
        ('[rooms]\na = {kind = "cellar"}', "room a.*cellar"),
        ('[rooms]\na = {kind = "repeat", word = "012"}', "digit"),
        ('[rooms]\na = {kind = "program", program = "print:0"}', "stops printing"),
        pytest.param(
            f'[rooms]\na = {{kind = "program", machine = "literal", program = "{"01" * 300}"}}',
            "room a.*after 600 symbols",
            id="stops late",
        ),
        ("[rooms", "Expected"),
    ],
)
def test_bad_rooms_name_the_cause(tmp_path, text, cause):
    (tmp_path / "bad.toml").write_text(text)
    with pytest.raises(InputError, match=cause):
        Rooms(tmp_path / "bad.toml")


@pytest.mark.parametrize(
    ("command", "key"),
    [("progress 0101010101010101", "progress_bits"), ("explore --steps 99", "time_share")],
)
def test_commands(tmp_path, command, key):
    result = CliRunner().invoke(main, [*command.split(), "--json", "--plot", str(tmp_path / "plot.svg")])
    assert key in json.loads(result.stdout) and (tmp_path / "plot.svg").exists()


def test_drawn_progress_refuses_a_seed_that_is_not_whole():
    with pytest.raises(algoprob.InputError, match="seed must be a whole number"):
        algoprob.progress_drawn("uniform", 10, 2, seed=1.5)


@pytest.mark.parametrize(("world", "panels"), [("cheese-maze", 2), ("rock-paper-scissors", 1)])
def test_a_plot_shares_out_time_only_among_several_rooms(world, panels):
    assert len(algoprob.explore(world, "none", "random", steps=200).plot_panels()) == panels


def test_progress_through_several_sequences_never_starts_again():
    told = []
    options = {"compressor": "models", "rounds": 2, "watcher": lambda *shares: told.append(shares)}
    algoprob.progress_drawn("uniform", 10, 2, seed=5, alphabet=np.arange(2), **options)
    algoprob.progress_each(["0110", "0000"], **options)
    assert told == [(1, 4), (2, 4), (3, 4), (4, 4)] * 2
