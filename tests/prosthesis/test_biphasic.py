"""The biphasic axon map, and levels coded as pulses."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.phosphenes import reference_model, reference_trains
from salcam import Config, PhospheneModel, SalcamError, Simulator
from salcam.prosthesis.models.gaussians import UnevenSpread

pytestmark = pytest.mark.filterwarnings("ignore:::pulse2percept")

RAMP = np.tile(np.linspace(0, 255, 200).astype(np.uint8), (120, 1))
WHITE = np.full((12, 20), 255, np.uint8)


def stimuli(count):
    """Amplitudes, frequencies and phase durations."""
    random = np.random.default_rng(0)
    some = random.uniform(0.1, 5, count) * (random.random(count) < 0.6)
    yield some, 20, 0.45
    yield random.uniform(0.25, 0.7, count), 6, 0.45  # around the least size
    yield 20 * np.eye(count)[count // 3], 40, 4
    yield np.full(count, 2), random.choice([0, 5, 120], count), 0.05
    yield some, random.uniform(5, 45, count), np.geomspace(0.01, 10, count)
    yield np.ones(count), 20, random.choice([0.45, 1], count)


def simulator(**keys):
    implant = {"model": "biphasic", "size": 48}
    return Simulator(Config(implant=implant, stimulation={"send": "plain"} | keys))


@pytest.mark.parametrize(
    ("name", "keys"),
    [
        ("argus2", {"rho": 300, "field_deg": 30}),
        ("argus2", {"rho": 100, "lam": 1420, "eye": "left", "rotation_deg": -28, "x_um": -1331}),
        ("argus1", {"rho": 437, "lam": 10, "field_deg": 60}),
        ("imie", {"rho": 15}),
    ],
)
def test_it_matches_pulse2percept(name, keys):
    model = PhospheneModel(name, "biphasic", size=40, **keys)
    reference = reference_model(name, model, **keys)
    for amplitudes, hz, ms in stimuli(len(model.electrode_names)):
        trains = reference_trains(model.electrode_names, amplitudes, hz, ms)
        expected = reference.predict_percept(trains).data[..., 0]
        percept = model.render(amplitudes, frequency_hz=hz, phase_ms=ms)
        assert percept.dtype == np.float32
        np.testing.assert_allclose(percept, expected, atol=0.01 * expected.max() + 1e-5)


@given(st.integers(0, 10_000), st.integers(1, 30), st.floats(10, 3000))
def test_uneven_spread_is_the_sum_of_gaussians(seed, count, rho):
    random = np.random.default_rng(seed)
    electrodes, heights = random.uniform(-1000, 1000, (count, 2)), random.random(count)
    sigma, near = rho * 10 ** random.uniform(-1.5, 0.7, count), random.integers(count, size=200)
    points = electrodes[near] + random.normal(0, 2, (200, 2)) * sigma[near, None]
    gaussians = np.exp(-((points[:, None] - electrodes) ** 2).sum(axis=2) / (2 * sigma**2))
    error = UnevenSpread(electrodes, rho, points)(heights, sigma) - gaussians @ heights
    assert (np.abs(error) <= 0.002 * (1 + gaussians.sum(axis=1))).all()


def test_no_pulses_or_an_array_out_of_sight_gives_no_light():
    model = PhospheneModel("argus2", "biphasic", size=32)
    assert not model.render(np.zeros(60)).any() and not model.render(np.ones(60), 0).any()
    aside = PhospheneModel("argus2", "biphasic", size=32, field_deg=2, y_um=9000)
    assert not aside.render(np.ones(60)).any()


@pytest.mark.parametrize(
    ("keys", "amplitude", "hz", "ms"),
    [
        ({}, (1, 3), (20, 20), 0.45),
        ({"min_amplitude": 0, "amplitude": 5, "frequency_hz": 6}, (0, 5), (6, 6), 0.45),
        ({"coding": "frequency"}, (3, 3), (0, 60), 0.45),
        ({"coding": "frequency", "min_frequency_hz": 8, "phase_ms": 1}, (3, 3), (8, 60), 1),
    ],
)
def test_levels_are_coded_over_the_set_range(keys, amplitude, hz, ms):
    sight, model = simulator(**keys).step(RAMP), PhospheneModel("argus2", "biphasic", size=48)
    levels = sight.levels
    assert levels.min() == 0 and len(np.unique(levels)) > 5
    coded = (levels > 0) * np.interp(levels, (0, 1), amplitude), np.interp(levels, (0, 1), hz)
    white = model.render(np.full(60, amplitude[1]), hz[1], ms).max()
    np.testing.assert_allclose(sight.percept, model.render(*coded, ms) / white, atol=1e-4)


def test_fading_dims_a_phosphene_and_keeps_its_shape():
    device = simulator(fading=True, fade_s=1)
    first, later = device.step(WHITE, time_s=0), device.step(WHITE, time_s=2)
    np.testing.assert_allclose(later.percept, first.percept * np.exp(-2), atol=1e-4)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ((-np.ones(60),), "negative"),
        ((np.zeros(60), 20, -1), "negative"),
        ((np.ones(60), np.ones(59)), "60 frequencies"),
        ((np.ones(60), -5), "frequency_hz must be from 0"),
        ((np.ones(60), "fast"), "must be numbers"),
        ((np.ones(60), 20, np.nan), "finite"),
        ((np.ones(60), 20, 450), "0.01 to 10 ms"),
        ((np.ones(60), 400, 2), "longer than the time between"),
    ],
)
def test_impossible_pulses_are_refused(arguments, message):
    with pytest.raises(SalcamError, match=message):
        PhospheneModel("argus2", "biphasic", size=32).render(*arguments)


def test_a_model_without_pulses_refuses_a_frequency():
    with pytest.raises(SalcamError, match="biphasic"):
        PhospheneModel(kind="scoreboard").render(np.ones(60), frequency_hz=20)


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"min_amplitude": 4}, r"min_amplitude \(4\) is above stimulation.amplitude \(3\)"),
        ({"coding": "frequency", "min_frequency_hz": 70}, r"frequency_hz \(60\)"),
        ({"frequency_hz": 2000}, "Lower frequency_hz or phase_ms"),
    ],
)
def test_an_impossible_range_is_refused_before_the_first_frame(keys, message):
    with pytest.raises(SalcamError, match=message):
        simulator(**keys)
