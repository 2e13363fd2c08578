"""Cortical arrays under the Dynaphos equations."""

import numpy as np
import pytest
from pulse2percept.stimuli import Stimulus
from pulse2percept.units import uA

from benchmarks.phosphenes import reference_model, reference_sequence, reference_trains
from salcam import Config, PhospheneModel, SalcamError, Simulator
from salcam.prosthesis.retina import to_degrees

WHITE = np.full((12, 20), 255, np.uint8)
PLACEMENTS = [
    ("orion", {}),
    ("orion", {"hemisphere": "left"}),
    ("orion", {"x_um": 9000, "y_um": -2000, "rotation_deg": 25}),
    ("utah", {}),
    ("utah", {"hemisphere": "left", "x_um": -10000, "y_um": 9000, "rotation_deg": -70}),
]


def simulator(name="orion", **keys):
    stimulation = {"send": "plain"} | keys
    return Simulator(Config(implant={"name": name, "size": 128}, stimulation=stimulation))


@pytest.mark.parametrize(("name", "keys"), PLACEMENTS)
def test_a_sequence_matches_pulse2percept(name, keys):
    model, random = PhospheneModel(name, size=97, **keys), np.random.default_rng(0)
    reference = reference_model(name, model, **keys)
    assert model.electrode_names == tuple(reference.implant.electrode_names)
    shape = 8, len(model.electrode_names)
    currents = (random.uniform(20, 200, shape) * (random.random(shape) < 0.7)).repeat(5, axis=0)
    expected = reference_sequence(reference, currents)()
    assert expected.max() > 0.9
    np.testing.assert_allclose(model.render_sequence(currents), expected, atol=0.002)


@pytest.mark.filterwarnings("ignore:Time points")
def test_each_electrodes_own_pulse_train_matches_pulse2percept():
    model, random = PhospheneModel("orion", size=64), np.random.default_rng(0)
    currents, hz, ms = random.uniform((60, 100, 0.1), (150, 400, 0.3), (60, 3)).T
    trains = reference_trains(model.electrode_names, currents, hz, ms, uA)
    expected = reference_model("orion", model).predict_percept(trains, t_percept=[100, 900]).data
    percepts = model.render_sequence([currents] * 45, frequency_hz=hz, phase_ms=ms)
    np.testing.assert_allclose(np.dstack(percepts[[4, 44]]), expected, atol=0.002)


@pytest.mark.parametrize("fps", [12, 30, 50, 144])
def test_the_simulator_habituates_as_pulse2percept_does_at_any_frame_rate(fps):
    device, random = simulator(fading=True), np.random.default_rng(fps)
    pictures = 255 * random.integers(0, 3, (fps // 2, 6, 6)) // 2
    sights = [device.step(np.uint8(each), time_s=i / fps) for i, each in enumerate(pictures)]
    levels = np.array([sight.levels for sight in sights])
    currents = (levels > 0) * (40 + 60 * levels)
    # Each frame's current, sampled just after its own start and just after that of every step.
    ms = np.unique([*(1000 * np.arange(len(sights)) / fps + 0.01), *np.arange(0.1, 500, 20)])
    samples = currents[np.minimum(ms * fps // 1000, len(sights) - 1).astype(int)]
    dither = (
        1e-3 * (np.arange(len(ms)) % 2)[:, None] * (samples > 0)
    )  # or equal samples are dropped
    stimulus = Stimulus(
        np.vstack([0 * samples[0], samples + dither]).T,
        electrodes=list(device.electrode_names),
        time=[0, *ms],
    )
    reference = reference_model("orion", PhospheneModel("orion", size=128))
    expected = reference.predict_percept(stimulus, t_percept=np.arange(0, 500, 20)).data
    assert expected.max() > 0.9
    for i, sight in enumerate(sights):
        np.testing.assert_allclose(sight.percept, expected[..., i * 50 // fps], atol=0.005)


def test_only_fading_habituates_and_any_gap_in_time_is_bridged():
    steady, fading = simulator(), simulator(fading=True)
    peaks = [
        [device.step(WHITE, time_s=time_s).percept.max() for time_s in (0, 0.5, 10, 1e9)]
        for device in (steady, fading)
    ]
    np.testing.assert_allclose(peaks, [[1, 1, 1, 1], [0, 1, 0, 0]], atol=0.05)


@pytest.mark.parametrize("fading", [False, True])
def test_a_photo_shows_the_steady_percept(seen, fading):
    percept = simulator(fading=fading, framing="stretch").step(seen(WHITE, still=True)).percept
    expected = PhospheneModel("orion", size=128).render(np.full(60, 100))
    assert expected.max() > 0.9
    np.testing.assert_allclose(percept, expected, atol=1e-6)


@pytest.mark.parametrize("name", ["orion", "utah"])
def test_each_electrode_samples_the_picture_where_its_phosphene_appears(name):
    model, device = (
        PhospheneModel(name, size=512),
        simulator(name, framing="gaze", camera_fov_deg=16),
    )
    places = to_degrees(model.electrode_xy)
    for electrode in range(0, len(places), 13):
        percept = model.render(100 * np.eye(len(places))[electrode])
        peak = np.array(np.unravel_index(percept.argmax(), percept.shape))[::-1]
        np.testing.assert_allclose(
            (peak / 511 - 0.5) * model.field_deg, places[electrode], atol=0.02
        )
    top_half = np.repeat([255, 0], 200).astype(np.uint8)[:, None].repeat(400, axis=1)
    levels = device.step(top_half).levels
    assert (levels[places[:, 1] < -0.2] == 1).all() and not levels[places[:, 1] > 0.2].any()
    assert 0.3 < levels.mean() < 0.7


@pytest.mark.parametrize("currents", [5, np.ones(60), np.ones((60, 5))])
def test_a_sequence_of_the_wrong_shape_is_refused(currents):
    with pytest.raises(SalcamError, match="a row of 60 currents for each step"):
        PhospheneModel("orion", size=8).render_sequence(currents)
