"""Choosing, following and people are scored as defined, on a stand-in whose answers are known."""

import json
from types import SimpleNamespace

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image
from scipy.ndimage import distance_transform_edt

from salcam.core.errors import SalcamError
from salcam.core.masks import innermost_point
from salcam.evaluation.dataset import find_items
from salcam.evaluation.report import table
from salcam.evaluation.scores import score

RED, GREEN, BLUE = (255, 0, 0), (0, 255, 0), (0, 0, 255)


class ByColour:
    """The subject is the colour chosen, else blue. Red is a person."""

    def __init__(self):
        self.choices = []

    def reset(self):
        self.point, self.colour = None, BLUE

    def choose(self, x, y):
        self.point = x, y
        self.choices.append(self.point)

    def process(self, frame):
        if self.point:
            x, y = np.multiply(self.point, frame.rgb.shape[1::-1]).astype(int)
            self.point, self.colour = None, frame.rgb[y, x]
        mask, red = ((frame.rgb == colour).all(axis=2) for colour in (self.colour, RED))
        objects = [
            SimpleNamespace(kind="person", mask=red),
            SimpleNamespace(kind="object", mask=~red),
        ]
        return SimpleNamespace(frame=frame, mask=mask, saliency=np.float32(mask), objects=objects)


def save(path, picture):
    path.parent.mkdir(parents=True, exist_ok=True)
    Image.fromarray(picture).save(path)


def object_set(folder):
    """Each object is a square: (name, colour, side)."""
    photos = {
        "a": [("person", RED, 20), ("person", GREEN, 20), ("person", BLUE, 20)],
        "b": [("cup", RED, 20), ("cup", RED, 20), ("spoon", GREEN, 10)],
        "c": [("cup", RED, 10), ("book", BLUE, 20)],
        "d": [("person", RED, 10)],
        "e": [],
    }
    for name, objects in photos.items():
        rgb, labels = np.zeros((100, 100, 3), np.uint8), np.zeros((100, 100), np.uint8)
        for index, (_, colour, side) in enumerate(objects):
            square = np.s_[10 : 10 + side, 30 * index : 30 * index + side]
            rgb[square], labels[square] = colour, index + 1
        save(folder / "images" / f"{name}.png", rgb)
        save(folder / "objects" / f"{name}.png", labels)
    names = {name: [each[0] for each in objects] for name, objects in photos.items()}
    (folder / "objects.json").write_text(json.dumps(names), "utf-8-sig")
    return folder


def test_each_large_object_is_chosen_and_people_are_counted(tmp_path):
    scores = score(find_items(object_set(tmp_path)), {"it": ByColour()})
    assert scores["it"].iou_by_item == {
        **{f"a.png, {number} (person)": 1 for number in (1, 2, 3)},
        **{f"b.png, {number} (cup)": 0.5 for number in (1, 2)},
        "c.png, 2 (book)": 1,
    }
    summary = scores["it"].summary
    assert summary["iou"] == pytest.approx(5 / 6)
    assert summary["people_bright"] == pytest.approx(2 / 3)  # as a person, and as the subject
    assert summary["people_invented"] == pytest.approx(1 / 3)  # b, of b, c and e
    assert table(scores).split()[-2:] == ["66.7%", "33.3%"]


def test_following_gets_one_point_in_the_first_frame_that_has_the_object(tmp_path):
    for index in range(3):
        rgb = np.zeros((40, 100, 3), np.uint8)
        if index:
            rgb[10:21, 20 * index : 20 * index + 11] = GREEN
        save(tmp_path / "JPEGImages" / "walk" / f"{index}.png", rgb)
        save(tmp_path / "Annotations" / "walk" / f"{index}.png", rgb[..., 1])
    pipelines = {"it": ByColour()}
    assert score(find_items(tmp_path), pipelines)["it"].summary["j"] == pytest.approx(1 / 3)
    assert score(find_items(tmp_path), pipelines, choose=True)["it"].summary["j"] == 1
    assert pipelines["it"].choices == [(25.5 / 100, 15.5 / 40)]


@given(st.integers(0, 10**6))
def test_the_point_is_the_furthest_inside(seed):
    mask = np.random.default_rng(seed).random((20, 30)) > 0.03
    x, y = innermost_point(mask)
    depth = distance_transform_edt(np.pad(mask, 1))[1:-1, 1:-1]
    assert depth[int(y * 20), int(x * 30)] == pytest.approx(depth.max())


@pytest.mark.parametrize(
    ("text", "said"),
    [
        ("{", "Cannot read .*objects.json"),
        ("[]", "no list of names for a"),
        ('{"a": [1]}', "no list of names for a"),
        (json.dumps({name: ["cup"] for name in "abcde"}), "a.png has an object 3"),
    ],
)
def test_a_faulty_list_of_names_is_refused(tmp_path, text, said):
    (object_set(tmp_path) / "objects.json").write_text(text)
    with pytest.raises(SalcamError, match=said):
        score(find_items(tmp_path), {"it": ByColour()})


def test_a_set_with_nothing_to_choose_is_refused(tmp_path):
    with pytest.raises(SalcamError, match="No object covers over 1%"):
        score(find_items(object_set(tmp_path))[3:], {"it": ByColour()})
