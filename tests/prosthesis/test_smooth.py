"""The smooth percept: a low-pass filter of the array's samples."""

import numpy as np
import pytest
from scipy.signal.windows import tukey
from scipy.special import j0

from salcam import PhospheneModel, SalcamError
from salcam.prosthesis.retina import pixel_positions


@pytest.mark.parametrize("name", ["prima", "huang-20", "alpha-ams", "24x24"])
def test_an_even_stimulus_shows_no_dots(name):
    smooth, dots = (PhospheneModel(name, kind, size=128) for kind in ("smooth", "scoreboard"))
    even, middle = np.ones(len(smooth.electrode_names)), np.s_[50:78, 50:78]
    np.testing.assert_allclose(smooth.render(even)[middle], 1, atol=0.03)
    assert name == "huang-20" or np.ptp(dots.render(even)[middle]) > 0.15


@pytest.mark.parametrize("keys", [{}, {"rotation_deg": 20, "x_um": 400}])
def test_it_is_the_sum_of_each_pixels_point_spread(keys):
    """The point spread is the Hankel transform of scipy's Tukey window."""
    model = PhospheneModel("prima", "smooth", size=48, **keys)
    frequency, radius = np.linspace(0, 0.65, 201), np.linspace(0, 50, 2000)
    window = tukey(401, 0.3)[200:]
    rings = 2 * np.pi * frequency * window * j0(2 * np.pi * np.outer(radius, frequency))
    pitches = (
        np.linalg.norm(pixel_positions(model.field_deg, 48)[:, None] - model.electrode_xy, axis=2)
        / 100
    )
    spread = np.interp(pitches, radius, np.trapezoid(rings, frequency)) * np.sqrt(3) / 2
    currents = np.random.default_rng(0).random(378)
    expected = np.maximum(spread @ currents, 0).reshape(48, 48)
    np.testing.assert_allclose(model.render(currents), expected, atol=0.04)


def test_an_array_too_wide_for_its_pitch_is_refused():
    listed = [{"name": str(x), "x": x, "y": 0} for x in (0, 10, 20, 9000)]
    with pytest.raises(SalcamError, match="900 pitches wide"):
        PhospheneModel("custom", "smooth", electrodes=listed)
