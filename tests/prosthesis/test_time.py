"""Brightness steps, dropout, rate and fading."""

import numpy as np
import pytest

from export import fit_fading
from salcam import Config, Simulator
from salcam.prosthesis.models.fading import FITTED, Curve

WHITE = np.full((12, 20), 255)


def simulator(name="argus2", **keys):
    implant = {"name": name, "model": "scoreboard"}
    return Simulator(
        Config(implant=implant, stimulation={"send": "plain", "framing": "stretch"} | keys)
    )


@pytest.fixture
def play(seen):
    """The percept's peak at each time, for an even picture of ``brightness(time)``."""

    def run(device, times, brightness):
        results = (seen(WHITE * brightness(time), time_s=time) for time in times)
        return np.array([device.step(result).percept.max() for result in results])

    return run


@pytest.mark.parametrize("count", [2, 4, 9])
def test_a_ramp_has_as_many_levels_as_asked(seen, count):
    ramp = seen(np.tile(np.arange(256), (16, 1)))
    levels = simulator("alpha-ams", levels=count).step(ramp).levels
    np.testing.assert_allclose(np.unique(levels), np.linspace(0, 1, count), atol=1e-6)


def test_dropout_is_exact_seeded_and_nested(seen):
    def dead(name="argus2", **keys):
        return set(np.flatnonzero(simulator(name, **keys).step(seen(WHITE)).levels == 0))

    assert not dead()
    assert len(dead(dropout=0.25)) == 15 and len(dead(dropout=1)) == 60
    assert dead(dropout=0.25) == dead(dropout=0.25) != dead(dropout=0.25, seed=1)
    assert dead(dropout=0.25) < dead(dropout=0.5)
    assert len(dead("bvt24", dropout=0.5)) == 15 + 10


@pytest.mark.parametrize("fps", [12, 25, 30, 60])
@pytest.mark.parametrize(("rate_hz", "updates"), [(None, 12), (2, 4), (0, None)])
def test_the_rate_sets_how_often_levels_change(play, fps, rate_hz, updates):
    times = np.round(np.arange(2 * fps) / fps, 3)
    peaks = play(simulator(rate_hz=rate_hz, levels=256), times, lambda t: t / 2)
    assert len(np.unique(peaks)) == (updates or len(times))


def test_nothing_fades_by_default(play):
    assert play(simulator(), range(20), lambda t: 1) == pytest.approx(1)


@pytest.mark.parametrize("fps", [6, 30, 60])
def test_fading_and_recovery_follow_their_time_constants_at_any_frame_rate(play, fps):
    device, times = simulator(fading=True, fade_s=0.5, recovery_s=2), np.arange(5 * fps + 1) / fps
    peaks = play(device, times, lambda t: not 3 <= t < 5)
    np.testing.assert_allclose(peaks[: 3 * fps], np.exp(-times[: 3 * fps] / 0.5), atol=1e-5)
    assert not peaks[3 * fps : -1].any()
    assert peaks[-1] == pytest.approx(1 - (1 - np.exp(-6)) * np.exp(-1), abs=1e-5)


def test_a_photo_or_a_new_source_starts_afresh(seen, play):
    device = simulator(fading=True, fade_s=1)
    np.testing.assert_allclose(play(device, [0, 9, 0], lambda t: 1), [1, 0, 1], atol=0.001)
    for brightness in (1, 0, 1, 1):
        photo = seen(WHITE * brightness, time_s=0.01, still=True)
        assert (device.step(photo).levels == brightness).all()
    assert play(device, [0.02], lambda t: 0.5) == pytest.approx(0.5)


@pytest.fixture(scope="module")
def wearers():
    return fit_fading.by_wearer(fit_fading.load_traces())


@pytest.mark.parametrize("name", FITTED)
def test_the_fading_constants_are_the_fit_to_the_wearers_curves(wearers, name):
    assert wearers.keys() == FITTED.keys()
    assert len(wearers[name]) == (45 if name == "all" else 5)
    np.testing.assert_allclose(fit_fading.fit(wearers[name]), FITTED[name], rtol=0.05)


def test_the_fit_finds_a_known_curve():
    time_s = np.arange(120) / 2
    trace = fit_fading.Trace("s1", time_s, 0.3 * np.exp(-time_s / 2) + 0.7 * np.exp(-time_s / 40))
    assert fit_fading.fit([trace]) == Curve(0.3, 2, 40)


@pytest.mark.parametrize(
    ("keys", "name"),
    [({}, "all"), ({"fade_like": "s9"}, "s9"), ({"fade_like": "s6", "fade_s": 1}, "s6")],
)
def test_a_steady_picture_fades_along_the_fitted_curve(play, keys, name):
    times, (share, fast_s, slow_s) = np.array([0, 0.2, 0.5, 1, 3, 10, 60]), FITTED[name]
    expected = share * np.exp(-times / fast_s) + (1 - share) * np.exp(-times / slow_s)
    peaks = play(simulator(fading=True, **keys), times, lambda t: 1)
    np.testing.assert_allclose(peaks, expected, atol=1e-5)
