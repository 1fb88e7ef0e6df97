import cmath
import itertools
import math
import re

import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image, ImageDraw, ImageFilter, ImageOps

from algoprob import InputError, draw
from algoprob.cli.main import main
from algoprob.curiosity.drawing.circles import LEVELS, Arc, arcs_of
from algoprob.curiosity.drawing.code import arc_bits, decode, encode

FACE = "1@0,0:0+6 4@-4,4:0+6 4@0,4:0+6 2@0,0:4+1"


def random_arcs(seed, count):
    random = np.random.default_rng(seed)
    levels = random.integers(LEVELS, size=count).tolist()
    return [Arc(level, *random.choice(arcs_of(level)).tolist()) for level in levels]


def sixths(arcs):
    return {(arc.level, arc.x, arc.y, (arc.start + n) % 6) for arc in arcs for n in range(arc.sixths)}


def centre(arc):
    return (arc.x + arc.y * cmath.rect(1, math.pi / 3)) / 2**arc.level


def rounded(point):
    return complex(round(point.real, 5), round(point.imag, 5))


def house():
    image = Image.new("L", (300, 200), "white")
    ImageDraw.Draw(image).polygon([(5, 195), (295, 195), (295, 80), (150, 5), (5, 80)], None, "black", 3)
    return image


def test_the_lattice_is_what_the_papers_rule_makes():
    centres = {0: 0j, -1: -1 + 0j}
    for level in range(2):
        radius, count = 2.0**-level, 0
        while count < (count := len(centres)):
            for one, other in itertools.combinations(list(centres.values()), 2):
                if (apart := abs(other - one)) < 2 * radius + 1e-9:
                    height = math.sqrt(max(round(radius**2 - apart**2 / 4, 12), 0))
                    for side in (1j, -1j):
                        point = (one + other) / 2 + side * height * (other - one) / apart
                        if abs(point) < 2.1:
                            centres.setdefault(rounded(point), point)
        made = {
            (key, start)
            for key, point in centres.items()
            for start in range(6)
            if all(abs(point + cmath.rect(radius, end * math.pi / 3)) < 1.001 for end in (start, start + 1))
        }
        arcs = [Arc(level, *row) for row in arcs_of(level).tolist()]
        assert made == {(rounded(centre(arc)), arc.start) for arc in arcs if arc.sixths == 1}


@pytest.mark.parametrize("seed", range(10))
def test_bits_is_the_length_of_a_prefix_code_that_decodes_to_the_drawing(seed):
    drawing = draw(arcs := random_arcs(seed, 2 * seed))
    assert drawing.bits == len(drawing.code) and decode(drawing.code) == arcs
    for other in (*(drawing.code[:end] for end in range(drawing.bits)), drawing.code + "0"):
        with pytest.raises(InputError):
            decode(other)


def test_stored_bits_keep_their_meaning_and_small_circles_cost_more():
    assert [arc_bits(level) for level in range(LEVELS)] == [8, 12, 14, 16, 18]
    assert draw(FACE).code == "1000100000111110100100111100001110110011110011111010101000111000"


@pytest.mark.parametrize("seed", range(6))
def test_the_search_recovers_a_drawing_in_no_more_bits(seed):
    made = draw(random_arcs(seed, 20 - 3 * seed))
    found = draw(made.image(), budget=made.bits if seed % 2 else 1000)
    assert sixths(found.arcs) == sixths(made.arcs) and found.bits <= made.bits and found.likeness > 0.99


def test_the_search_joins_arcs_that_touch():
    assert draw(draw("1@0,0:5+2 1@0,0:1+1").image()).arcs == (Arc(1, 0, 0, 5, 3),)


def test_an_image_may_be_scaled_inverted_lossy_or_transparent(tmp_path):
    made = draw(FACE)
    image = made.image()
    clear = Image.new("RGBA", image.size)
    clear.putalpha(ImageOps.invert(image))
    image.convert("RGB").save(tmp_path / "face.JPG", quality=40)
    chalk = Image.new("RGBA", image.size, "white")
    chalk.putalpha(ImageOps.invert(image))
    sizes = (image.resize((side, side)) for side in (256, 1100))
    for source in (*sizes, np.asarray(image) < 128, clear, chalk, tmp_path / "face.JPG"):
        assert sixths(draw(source).arcs) == sixths(made.arcs)


@pytest.mark.parametrize("margins", [(0, 0, 0, 0), (40, 40, 40, 40), (300, 10, 25, 90)])
def test_a_drawing_is_recovered_whatever_its_margins(margins):
    made = draw(f"{FACE} 2@-1,3:5+1")  # an ear, so that the head is not in the middle of the ink
    image = made.image()
    found = draw(ImageOps.expand(image.crop(ImageOps.invert(image).getbbox()), margins, "white"), budget=100)
    assert sixths(found.arcs) == sixths(made.arcs)


def test_a_circle_anywhere_is_one_arc():
    image = Image.new("L", (640, 480), "white")
    ImageDraw.Draw(image).ellipse((70, 150, 371, 451), None, "black", 5)
    assert draw(image, budget=50).arcs == (Arc(0, 0, 0, 0, 6),)


@pytest.mark.parametrize("dark", [np.s_[20, 20], np.s_[20, 5:40]])
def test_ink_without_a_circle_is_still_drawn(dark):
    shades = np.ones((50, 50))
    shades[dark] = 0
    assert draw(shades, budget=20).likeness > 0


def test_likeness_is_what_it_is_defined_to_be():
    drawing = draw(house(), budget=200)
    ink = np.argwhere(drawing.ink) @ [-1j, 1] + (0.5 - 256) * (1 - 1j)
    lines = np.array(
        [
            248 * centre(arc)
            + cmath.rect(248 * arc.radius, arc.start * math.pi / 3 + (n + 0.5) / (248 * arc.radius))
            for arc in drawing.arcs
            for n in range(round(248 * arc.radius * arc.sixths * math.pi / 3))
        ]
    )
    edges = sum((drawing.ink != np.roll(drawing.ink, 1, axis)).sum() for axis in (0, 1))
    length, gaps = edges * math.pi / 8, abs(ink[:, np.newaxis] - lines)
    missed = np.sqrt(((gaps.min(axis=1) - len(ink) / length / 2 - 0.75) / 8).clip(0, 1))
    stray = np.sqrt(((gaps.min(axis=0) - 0.75) / 8).clip(0, 1))
    # The search gives an arc no credit for ink beyond its ends.
    assert -0.01 < 1 - missed.mean() - stray.sum() / length - drawing.likeness < 0.06


def test_any_image_is_fitted_into_the_frame_and_more_bits_buy_more_likeness():
    small, large = (draw(house(), budget=budget) for budget in (100, 1500))
    assert 80 < small.bits <= 100 and large.bits <= 1500 and small.likeness < 0.5 < large.likeness
    assert np.hypot(*(np.argwhere(large.ink) - 255.5).T).max() < 250
    assert (np.diff(large.curve, axis=0) > 0).all() and large.curve[-1] == (large.bits, large.likeness)
    assert draw(house(), budget=2).arcs == ()


def test_svg_and_png_show_the_same_arc(tmp_path):
    drawing = draw("1@0,0:0+1").save(tmp_path / "a.svg").save(tmp_path / "a.png")
    # From the right, up and to the left: with y down, that is SVG's sweep 0.
    assert re.findall(r' d="(.*)"', (tmp_path / "a.svg").read_text()) == [
        "M380.00 256.00 A124 124 0 0 0 318.00 148.61"
    ]
    dark = np.argwhere(np.asarray(Image.open(tmp_path / "a.png")) < 128) + 0.5
    assert abs(np.hypot(*(dark - 256).T) - 124).max() < 1.5
    assert [*dark.min(axis=0), *dark.max(axis=0)] == pytest.approx([148.6, 318, 256, 380], abs=1.5)
    assert draw(drawing.save(tmp_path / "a.txt").code) == draw(tmp_path / "a.txt") == drawing


@pytest.mark.parametrize("name", ["face@2x.txt", "face #2.txt", "1.txt"])
def test_a_file_is_told_from_a_drawing_with_a_comment(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    face = draw(FACE).save(name)
    assert draw(name) == draw(f"{FACE} # see {name}") == draw(f"{face.code} # see {name}") == face


def test_a_likeness_from_a_sample_of_the_ink_is_an_estimate():
    image = draw("0@0,0:0+6").image()
    thick = image.filter(ImageFilter.MinFilter(9))
    assert [draw(one, budget=10).figures["likeness"].kind for one in (image, thick)] == ["exact", "estimate"]


def test_text_may_be_loosely_written():
    loose = "\ufeff# a face\r\nformat = 1\r\n1 @ 0, 0 : 0 + 6, 4@−4,4:0+6; 4@0,4:0+6  # eyes\r\n2@0,0:4+1"
    assert draw(loose) == draw(FACE)


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("", "empty"),
        ("5@0,0:0+1", "level"),
        ("1@0,0:6+1", "start"),
        ("1@0,0:1+6", "whole circle"),
        ("0@-1,0:0+6", "leaves the frame"),
        ("1@0,0:0+11@0,0:0+1", "not an arc"),
        ("format = 2", "format"),
        ("0111111100", "no arc number 63"),
        ("absent.png", "cannot read"),
        ("a.svg", "export"),
        (7, "a drawing or an image"),
        (np.ones((9, 9)), "blank"),
        (np.ones(9), "rows and columns"),
    ],
)
def test_bad_input_is_refused_by_its_cause(source, cause):
    with pytest.raises(InputError, match=cause):
        draw(source)


def test_the_command_replaces_a_file_only_when_asked(tmp_path):
    (out := tmp_path / "face.png").write_text("mine")
    command = ["draw", *FACE.split(), "--out", str(out)]
    assert "exists" in CliRunner().invoke(main, command).output and out.read_text() == "mine"
    assert CliRunner().invoke(main, [*command, "--overwrite"]).exit_code == 0
    assert f"{len(encode(draw(FACE).arcs))} bits" in CliRunner().invoke(main, ["draw", str(out)]).output
