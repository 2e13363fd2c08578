"""The public Simulator, given what a researcher would give it."""

import doctest
import inspect
from itertools import islice

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from hypothesis import given
from hypothesis import strategies as st
from PIL import Image

import salcam
from salcam import Config, PhospheneModel, SalcamError, Simulator
from salcam.cli.main import main
from salcam.media.demo import Demo

BLACK = np.zeros((120, 200, 3), np.uint8)
WHITE = BLACK + 255
MASK = np.zeros((120, 200), bool)
MASK[:60, :60] = True
LIT = MASK[10::20, 10::20].ravel()  # Argus II's electrodes under the mask


def config(**stimulation):
    return Config(implant={"model": "scoreboard"}, stimulation={"send": "object"} | stimulation)


@pytest.mark.parametrize("name", ["Simulator", "draw", "PhospheneModel"])
def test_the_docstrings_examples_hold(name):
    failed, tried = doctest.testmod(inspect.getmodule(getattr(salcam, name)))
    assert tried and not failed


@pytest.mark.parametrize("framing", ["fit", "zoom"])
def test_replay_gives_the_same_numbers(tmp_path, monkeypatch, framing):
    frames = Demo._frames
    monkeypatch.setattr(Demo, "_frames", lambda self: (f for f in islice(frames(self), 14)))
    monkeypatch.chdir(tmp_path)
    (tmp_path / "trial.yaml").write_text(config(fading=True, framing=framing).to_yaml())
    command = "replay demo -o out/ --view phosphene --config trial.yaml --stimulus levels.csv"
    outcome = CliRunner().invoke(main, command.split())
    assert outcome.exit_code == 0, outcome.output
    table = np.genfromtxt("levels.csv", delimiter=",", names=True)
    pictures = sorted((tmp_path / "out").glob("*.png"))

    given_results, given_frames = Simulator("trial.yaml"), Simulator("trial.yaml")
    assert table.dtype.names == ("time_s", *given_results.electrode_names)
    with salcam.Pipeline() as pipeline:
        for frame, row, path in zip(salcam.open_source("demo"), table, pictures, strict=True):
            for sight in given_results.step(pipeline.process(frame)), given_frames.step(frame):
                np.testing.assert_allclose(row.tolist(), [sight.time_s, *sight.levels], atol=1e-6)
                drawn = np.asarray(Image.open(path))[..., 0]
                np.testing.assert_array_equal(np.rint(255 * sight.percept), drawn)
    assert sight.levels.max() == 1 and set(sight.levels * 8) <= set(range(9))


@pytest.mark.parametrize(
    "mask",
    [
        MASK,
        MASK.tolist(),
        MASK.astype(np.uint8),
        MASK * np.uint8(255),
        MASK * 1,
        MASK * 255,
        MASK * 255.0,
        MASK.astype(np.float16),
        MASK * 1.0001 - 0.00005,
        MASK[..., None],
        MASK[None],
        np.dstack([MASK * np.uint8(255)] * 3),
        np.asfortranarray(MASK),
        Image.fromarray(MASK),
        MASK[::20, ::20],
        MASK[::2, ::4],
        MASK.repeat(9, 0).repeat(7, 1),
    ],
)
def test_every_form_of_a_mask_lights_the_same_electrodes(mask, seen):
    before = np.array(mask)
    for sight in (
        Simulator(config()).step(BLACK, mask=mask),
        Simulator(config()).step(seen(BLACK, 1 - MASK), mask=mask),
        Simulator(config(), send=lambda result: mask).step(seen(BLACK)),
    ):
        assert sight.levels.dtype == sight.percept.dtype == np.float32
        np.testing.assert_array_equal(sight.levels, LIT)
    np.testing.assert_array_equal(mask, before)


@given(st.integers(0, 99), st.integers(1, 70), st.integers(1, 70), st.booleans())
def test_a_strategy_gives_each_electrode_the_mean_of_its_patch(seen, seed, down, across, as_bytes):
    cells = np.random.default_rng(seed).integers(0, 256, (6, 10), np.uint8)
    own = cells.repeat(down, 0).repeat(across, 1)
    simulator = Simulator(
        config(levels=256, framing="stretch"), send=lambda result: own if as_bytes else own / 255
    )
    levels = simulator.step(seen(np.zeros((9, 9)))).levels
    np.testing.assert_allclose(levels, cells.ravel() / 255, atol=0.06)


@pytest.mark.parametrize(
    ("wrong", "cause"),
    [
        ("mask.png", "not str"),
        (np.ones(60), r"shape \(60,\)"),
        (0.5, r"shape \(\)"),
        (np.ones((0, 4)), "shape"),
        ([[1], [1, 0]], r"shape \(H, W\)"),
        (MASK * 1j, "complex"),
        (MASK.T, "Transpose"),
        (MASK[..., None] * [1, 0, 0], "colour"),
        (np.where(MASK, np.nan, 0), "NaN"),
        (np.where(MASK, np.inf, 0), "0 to inf"),
        (MASK - 0.5, "-0.5 to 0.5"),
        (MASK * 3, "labels > 0"),
        (MASK * np.uint16(4000), "uint16 from 0 to 4000"),
    ],
)
def test_a_wrong_mask_or_map_is_refused_with_its_cause(seen, wrong, cause):
    with pytest.raises(SalcamError, match=f"^mask .*{cause}"):
        Simulator(config()).step(BLACK, mask=wrong)
    with pytest.raises(SalcamError, match=f"^What send returns .*{cause}"):
        Simulator(config(), send=lambda result: wrong).step(seen(BLACK))


@pytest.mark.parametrize(
    ("call", "cause"),
    [
        (lambda: Simulator(send="plain"), "stimulation.send"),
        (lambda: Simulator({"implant.name": "prima"}), "Config"),
        (lambda: Simulator(send=lambda result: None).step(BLACK, mask=MASK), "NoneType"),
        (lambda: Simulator().step(BLACK / 255), "uint8"),
        (lambda: Simulator().step(None), "uint8"),
        (lambda: Simulator().step(BLACK, gaze=(320, 240)), "not pixels"),
        (lambda: Simulator().step(BLACK, gaze=(np.inf, 0)), "far off"),
        (lambda: Simulator().step(BLACK, gaze=0.5), "two numbers"),
        (lambda: Simulator().step(BLACK, gaze="up"), "two numbers"),
        (lambda: Simulator().step(BLACK, time_s=np.nan), "seconds"),
        (lambda: Simulator().step(BLACK, time_s="1"), "seconds"),
        (lambda: Simulator().step(BLACK, time_s=1.7e12), "seconds"),
    ],
)
def test_other_wrong_arguments_are_refused_with_their_cause(call, cause):
    with pytest.raises(SalcamError, match=cause):
        call()


def test_a_strategy_is_called_at_the_devices_rate_and_its_faults_lose_nothing():
    times = []

    def send(result):
        times.append(result.frame.time_s)
        if len(times) == 2:
            raise KeyError("the user's own")
        return result.mask

    simulator = Simulator(config(fading=True, fade_s=1, dropout=0.5), send=send)
    for _ in range(5):
        simulator.step(WHITE, mask=[[True]])
    with pytest.raises(KeyError):
        simulator.step(WHITE, mask=[[True]])
    sight = simulator.step(WHITE, mask=[[True]])
    np.testing.assert_allclose(times, [0, 1 / 6, 1 / 6])
    assert sight.levels.sum() == 30 and sight.percept.max() < np.exp(-1 / 6)


def test_plain_pictures_and_masks_need_no_pipeline(monkeypatch):
    monkeypatch.delattr("salcam.pipeline.Pipeline")
    assert Simulator(config(send="plain")).step(WHITE[..., 0]).levels.all()
    assert Simulator(config(framing="zoom")).step(BLACK, mask=MASK).levels.sum() > 2 * LIT.sum()


def test_gaze_may_leave_the_picture_and_holds_through_a_blink():
    simulator = Simulator(config(send="plain", framing="gaze", rate_hz=0))

    def lit(gaze):
        return simulator.step(WHITE, gaze=gaze).levels.sum()

    assert lit((np.nan, np.nan)) == 60
    assert lit(np.float32([0, 1])) == lit((np.nan, 0.5)) == lit(None) == lit([None, None]) == 15
    assert 0 < lit((1.05, 0.5)) < 30 and lit((-10, 10)) == 0
    simulator.reset()
    assert lit(None) == 60


@pytest.mark.parametrize("start", [0, -1.5, 1.8e9])
def test_a_photo_given_times_fades_in_the_percept_and_not_in_the_levels(seen, start):
    for photo in WHITE, seen(WHITE, still=True):
        simulator = Simulator(config(send="plain", fading=True, fade_s=1))
        times = np.array([0, 0.1, 0.7, 2])
        sights = [simulator.step(photo, time_s=start + time) for time in times]
        assert all((sight.levels == 1).all() for sight in sights)
        np.testing.assert_allclose([s.percept.max() for s in sights], np.exp(-times), atol=1e-5)


def test_the_percept_is_rendered_only_if_read_and_is_the_callers_own(monkeypatch):
    simulator, calls, render = Simulator(config(send="plain")), [], PhospheneModel.render
    monkeypatch.setattr(PhospheneModel, "render", lambda *args: calls.append(1) or render(*args))
    first, second, *_, last = (simulator.step(picture) for picture in [WHITE] * 2 + [BLACK] * 5)
    first.levels[:] = 0
    assert not calls
    first.percept[:] = 0
    assert second.levels.all() and second.percept.max() == pytest.approx(1) and len(calls) == 1
    assert not last.percept.any()


def test_the_percept_is_the_models_on_a_fixed_scale():
    simulator, model = Simulator(), PhospheneModel()
    expected = model.render(LIT) / model.render(np.ones(60)).max()
    np.testing.assert_allclose(simulator.step(BLACK, mask=MASK).percept, expected, atol=1e-6)
    assert simulator.field_deg == model.field_deg


@pytest.fixture
def faded():
    """A simulator that has seen white for ten seconds, and its settings."""
    settings = config(send="plain", fading=True, fade_s=1)
    simulator = Simulator(settings)
    simulator.step(WHITE)
    assert not simulator.step(WHITE, time_s=10).grey.any()
    return simulator, settings


@pytest.mark.parametrize(
    ("changes", "peak"),
    [
        ({"view.outline_width": 3}, 0),
        ({"pipeline.stage": "histogram"}, 0),
        ({"implant.rho": 150}, 0),
        ({"stimulation.levels": 4, "stimulation.fade_s": 3}, 0),
        ({"stimulation.fading": False}, 255),
        ({"implant.x_um": 300}, 255),
        ({"implant.name": "prima"}, 255),
    ],
)
def test_fading_outlasts_every_change_but_one_of_the_electrodes(faded, changes, peak):
    simulator, settings = faded
    simulator.configure(settings.updated(changes))
    sight = simulator.step(WHITE)
    assert sight.grey.max() == peak and sight.time_s == pytest.approx(10 + 1 / 30)
    assert sight.levels.shape == (len(simulator.electrode_names),)


def test_only_a_change_of_the_simulation_cuts_the_hold_short(faded):
    simulator, settings = faded
    simulator.configure(settings.updated({"view.strength": 1}))
    assert simulator.step(BLACK).levels.all()
    simulator.configure(settings.updated({"stimulation.dropout": 0.5}))
    assert simulator.step(WHITE).levels.sum() == 30


def test_refused_settings_leave_the_trial_running(faded):
    simulator, settings = faded
    with pytest.raises(SalcamError, match="fovea"):
        simulator.configure(settings.updated({"implant.name": "99x99", "implant.pitch_um": 3000}))
    sight = simulator.step(WHITE)
    assert sight.levels.sum() == 60 and not sight.grey.any()


def test_reset_starts_a_new_trial(faded):
    simulator, _ = faded
    simulator.reset()
    sight = simulator.step(WHITE)
    assert sight.time_s == 0 and sight.grey.max() == 255


def test_a_picture_of_another_size_starts_afresh(faded):
    assert faded[0].step(cv2.resize(WHITE, (64, 48))).grey.max() == 255
