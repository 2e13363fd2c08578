"""What is sent to the electrodes, and from which part of the picture."""

from typing import get_args

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from salcam.prosthesis.encoding.encoder import Encoder
from salcam.prosthesis.encoding.framing import span_deg
from salcam.prosthesis.encoding.settings import Send
from salcam.prosthesis.implants import IMPLANTS
from salcam.prosthesis.settings import ImplantSettings, StimulationSettings

DEVICES = (*IMPLANTS, "32x32")
FRAMINGS = ("fit", "stretch", "gaze", "zoom")
CENTRE = (0.5, 0.5)


def encoder(name="argus2", implant=None, **keys):
    settings = StimulationSettings(**{"levels": 256, "rate_hz": 0, "framing": "stretch"} | keys)
    return Encoder(ImplantSettings(name=name, **implant or {}), settings)


def square(x, y, side):
    """A map with one square object, placed in shares of the frame."""
    at = (np.arange(256) + 0.5) / 256
    return np.outer(np.abs(at - y) < side / 2, np.abs(at - x) < side / 2)


@pytest.mark.parametrize("size", [(640, 480), (333, 517), (1920, 1080), (3840, 2160)])
def test_each_electrode_takes_the_mean_of_its_patch(seen, size):
    random = np.random.default_rng(0)
    picture = cv2.resize(random.uniform(60, 195, (9, 13)), size, interpolation=cv2.INTER_CUBIC)
    picture = np.clip(picture + random.choice([-50, 50], picture.shape), 0, 255).astype(np.uint8)
    expected = cv2.resize(picture, (10, 6), interpolation=cv2.INTER_AREA).ravel() / 255
    levels = encoder(send="plain").step(seen(picture), CENTRE)
    np.testing.assert_allclose(levels, expected, atol=0.012)


@pytest.mark.parametrize("size", [(64, 48), (641, 479), (1280, 720), (3840, 2160)])
@pytest.mark.parametrize("axes", [(1, 0), (0, 1), (1, 1)], ids=["columns", "rows", "chequers"])
def test_one_pixel_stripes_give_even_levels(seen, size, axes):
    picture = 255 * ((np.arange(size[0]) * axes[0] + np.arange(size[1])[:, None] * axes[1]) % 2)
    result = seen(picture)
    for name in DEVICES:
        for framing in "stretch", "gaze":
            for send, level in (("plain", 4 / 7), ("edges", 0), ("object+edges", 3 / 7)):
                # With eight levels, mid-grey lies just between two of them.
                device = encoder(name, send=send, framing=framing, levels=8, fallback=True)
                levels = device.step(result, CENTRE)[device.array.driven_index]
                np.testing.assert_allclose(levels, level, atol=1e-6, err_msg=f"{name} {framing}")


def test_a_dark_object_is_bright_over_faint_edges(seen):
    picture = np.full((256, 256), 220)
    picture[:, 204:] = 90
    picture[square(0.25, 0.5, 0.25)] = 10
    result = seen(picture, square(0.25, 0.5, 0.25))

    def probe(send):
        """The levels inside the object, on the blank wall and on the wall's edge."""
        return encoder("16x16", send=send).step(result, CENTRE).reshape(16, 16)[8, [4, 9, 12]]

    np.testing.assert_allclose(probe("plain")[:2], [10 / 255, 220 / 255], atol=0.01)
    np.testing.assert_allclose(probe("object"), [1, 0, 0])
    np.testing.assert_allclose(probe("saliency"), [1, 0, 0])
    inside, wall, edge = probe("edges")
    assert inside == wall == 0 and edge > 0.4
    inside, wall, edge = probe("object+edges")
    assert inside == 1 and wall == 0 and 0.1 < edge < 0.26


def test_saliency_is_graded_where_the_object_is_not(seen):
    result = seen(np.zeros((48, 64)), np.tile(np.repeat([0.2, 0.8], 128), (256, 1)))
    graded = encoder(send="saliency").step(result, CENTRE)[[0, 9]]
    np.testing.assert_allclose(graded, [0.2, 0.8], atol=0.01)
    np.testing.assert_allclose(encoder(send="object").step(result, CENTRE)[[0, 9]], [0, 1])


def test_an_object_smaller_than_a_patch_reaches_full_level(seen):
    result = seen(np.zeros((48, 64)), square(0.375, 0.375, 0.15))
    assert encoder("argus1").step(result, CENTRE)[5] == 1


@pytest.mark.parametrize("send", ["auto", "saliency", "object", "object+edges"])
@pytest.mark.parametrize("name", DEVICES)
def test_the_scene_shows_when_no_object_is_on_the_array(seen, name, send):
    dim_wall = np.full((120, 160), 15)
    keys = {"send": send, "levels": 9, "fallback": send != "auto"}
    assert encoder(name, **keys).step(seen(dim_wall), CENTRE)[:16].all()
    looking_away = encoder(name, **keys, framing="gaze")
    assert looking_away.step(seen(dim_wall, square(0.05, 0.05, 0.1)), CENTRE)[:16].all()
    assert not encoder(name, **keys).step(seen(0 * dim_wall), CENTRE).any()


@pytest.mark.parametrize("send", ["saliency", "object"])
@pytest.mark.parametrize("doubt", [0, 0.45])
def test_without_the_fallback_nothing_found_is_nothing_sent(seen, send, doubt):
    result = seen(np.full((48, 64), 200), doubt * square(0.5, 0.5, 0.4))
    assert not result.mask.any() and not encoder(send=send).step(result, CENTRE).any()


@pytest.mark.parametrize("size", [(640, 360), (300, 500), (400, 400)])
@pytest.mark.parametrize("name", ["32x32", "24x40"])
@pytest.mark.parametrize("framing", ["fit", "zoom"])
def test_a_ball_stays_round(seen, size, name, framing):
    ball = cv2.circle(np.zeros(size[::-1]), (size[0] // 2, size[1] // 2), 130, 1, -1)
    levels = encoder(name, send="plain", framing=framing).step(seen(255 * ball, ball), CENTRE)
    moments = cv2.moments(levels.reshape(int(name[:2]), -1))
    assert np.sqrt(moments["mu20"] / moments["mu02"]) == pytest.approx(1, abs=0.02)


@pytest.mark.parametrize(("size", "share"), [((400, 300), 3 / 4), ((20, 400), 1 / 20)])
def test_fit_shows_all_of_the_frame_and_nothing_beside_it(seen, size, share):
    device = encoder("argus1", send="plain", framing="fit")
    levels = device.step(seen(np.full(size[::-1], 255)), CENTRE)
    assert levels.mean() == pytest.approx(share, abs=0.005)
    assert max(device.window[:2]) == 0 and min(device.window[2:]) == 1


@pytest.mark.parametrize("send", ["auto", "object+edges"])
def test_the_scene_comes_in_by_degrees_as_the_object_goes(seen, send):
    device, wall = encoder(send=send, fallback=True), np.full((48, 64), 200)
    steps = [
        device.step(seen(wall, strength * square(0.5, 0.5, 0.4)), CENTRE)
        for strength in np.linspace(1, 0, 101)
    ]
    assert np.abs(np.diff(steps, axis=0)).max() < 0.1
    assert np.max(steps, axis=1).min() > 0.25


@pytest.mark.parametrize("fov", [40, 90])
@pytest.mark.parametrize("gaze", [CENTRE, (0.4, 0.55)])
def test_gaze_shows_true_angular_size(seen, fov, gaze):
    # A disc 3° in radius, 2° right of and 1° above the gaze point.
    focal = 640 / np.tan(np.radians(fov / 2))
    x = np.degrees(np.arctan((np.arange(1280) + 0.5 - 1280 * gaze[0]) / focal))
    y = np.degrees(np.arctan((np.arange(720) + 0.5 - 720 * gaze[1]) / focal))
    picture = 255 * (np.hypot(x - 2, y[:, None] + 1) < 3)
    device = encoder("alpha-ams", send="plain", framing="gaze", camera_fov_deg=fov)
    levels = device.step(seen(picture), gaze).reshape(40, 40)
    pitch_deg, moments = 70 / 276, cv2.moments(levels)
    assert np.sqrt(moments["m00"] / np.pi) * pitch_deg == pytest.approx(3, abs=0.08)
    centre = (np.array([moments["m10"], moments["m01"]]) / moments["m00"] - 19.5) * pitch_deg
    np.testing.assert_allclose(centre, [2, -1], atol=0.08)


def test_the_window_at_true_size_is_as_wide_as_the_array(seen):
    device = encoder("alpha-ams", send="plain", framing="gaze", camera_fov_deg=40)
    device.step(seen(np.zeros((100, 200))), (0, 0.5))
    np.testing.assert_allclose(span_deg(device.array), 40 * 70 / 276, atol=0.1)
    half = np.tan(np.radians(40 * 70 / 276 / 2)) / np.tan(np.radians(20)) / 2
    expected = -half, 0.5 - 2 * half, half, 0.5 + 2 * half
    np.testing.assert_allclose(device.window, expected, atol=0.003)


def test_electrodes_past_the_frame_are_off(seen):
    device = encoder(send="plain", framing="gaze", levels=9)
    levels = device.step(seen(np.full((480, 640), 255)), (0, 1)).reshape(6, 10)
    assert (levels[:3, 5:] == 1).all() and levels.sum() == 15


def test_a_turned_array_still_sees_an_upright_picture(seen):
    top_half = np.repeat([255, 0], 60)[:, None] * np.ones(120)
    device = encoder("4x4", {"rotation_deg": 90}, send="plain")
    levels = device.step(seen(top_half), CENTRE).reshape(4, 4)
    np.testing.assert_allclose(levels, np.tile([1, 1, 0, 0], (4, 1)), atol=0.03)


def test_zoom_glides_to_the_object_and_back_at_any_frame_rate(seen):
    picture, small = np.zeros((64, 64)), square(0.75, 0.3, 0.2)

    def lit_shares(fps):
        device = encoder("32x32", send="object", framing="zoom", fallback=True)
        device.step(seen(picture), CENTRE)
        times = np.arange(1, 3 * fps + 1) / fps
        shares = [device.step(seen(picture, small, t), CENTRE).mean() for t in times]
        left_half = np.tile(np.repeat([255, 0], 32), (64, 1))
        back = device.step(seen(left_half, None, 10), CENTRE).reshape(32, 32)
        assert back[:, :15].all() and not back[:, 17:].any()
        return np.array(shares)

    slow, fast = lit_shares(10), lit_shares(60)
    assert fast[0] < 0.05 and fast[-1] > 0.5
    assert np.abs(np.diff(fast)).max() < 0.02
    np.testing.assert_allclose(slow, fast[5::6], atol=0.005)


def test_zoom_holds_every_object_of_the_subject_but_not_a_speck(seen):
    def lit(found):
        device = encoder("32x32", send="object", framing="zoom")
        return (device.step(seen(np.zeros((64, 64)), found), CENTRE) > 0.5).reshape(32, 32)

    one = square(0.3, 0.3, 0.2)
    assert lit(one).mean() == pytest.approx(1 / 1.3**2, abs=0.05)
    np.testing.assert_array_equal(lit(one | square(0.9, 0.9, 0.02)), lit(one))
    both = lit(one | square(0.6, 0.3, 0.1))
    assert cv2.connectedComponents(both.view(np.uint8))[0] == 3 and not both[:, [0, -1]].any()


@given(
    seed=st.integers(0, 1000),
    shape=st.tuples(st.integers(1, 300), st.integers(1, 300)),
    name=st.sampled_from([*DEVICES, "1x1", "1x128", "128x2", "custom"]),
    rotation=st.floats(-360, 360),
    shift=st.floats(-10_000, 10_000),
    send=st.sampled_from(get_args(Send)),
    framing=st.sampled_from(FRAMINGS),
    fov=st.floats(5, 170),
    gaze=st.tuples(st.floats(0, 1), st.floats(0, 1)),
)
def test_levels_are_always_valid(
    seen, seed, shape, name, rotation, shift, send, framing, fov, gaze
):
    random = np.random.default_rng(seed)
    sites = random.normal(0, random.choice([0, 0.01, 500], (seed % 7 + 1, 1)), (seed % 7 + 1, 2))
    listed = [{"name": i, "x": x, "y": y} for i, (x, y) in enumerate(sites)]
    implant = {"rotation_deg": rotation, "x_um": shift, "electrodes": listed}
    device = encoder(name, implant, send=send, framing=framing, camera_fov_deg=fov)
    result = seen(random.integers(0, 256, shape), random.random(shape) ** (seed % 9))
    levels = device.step(result, gaze)
    assert levels.dtype == np.float32 and levels.shape == (len(device.array.names),)
    assert ((levels >= 0) & (levels <= 1)).all()
