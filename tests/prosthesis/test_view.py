import cv2
import numpy as np
import pytest

from salcam import Config, Pipeline
from salcam.prosthesis.implants import IMPLANTS
from salcam.prosthesis.settings import ImplantSettings, StimulationSettings
from salcam.views.phosphene import PhospheneView


def view(implant=None, **keys):
    return PhospheneView(ImplantSettings(**implant or {}), StimulationSettings(**keys))


def letter_f(side):
    letter = np.zeros((10, 10), np.uint8)
    letter[1:9, 2:4] = letter[1:3, 2:8] = letter[4:6, 2:7] = 255
    return cv2.resize(letter, (side, side), interpolation=cv2.INTER_NEAREST)


@pytest.mark.parametrize("framing", ["fit", "gaze", "zoom"])
@pytest.mark.parametrize(
    "implant",
    [
        {"name": "alpha-ams"},
        {"name": "alpha-ims", "eye": "left"},
        {"name": "prima", "rotation_deg": 180},
        {"name": "32x32", "model": "axon-map", "lam": 100},
    ],
    ids=lambda implant: implant["name"],
)
def test_an_f_reads_as_an_f(seen, implant, framing):
    def cropped(picture):
        x, y, width, height = cv2.boundingRect((picture > 100).astype(np.uint8))
        return cv2.resize(picture[y : y + height, x : x + width], (48, 48))

    result = seen(letter_f(400), letter_f(256) / 255)
    percept = cropped(view(implant, framing=framing, camera_fov_deg=6.5).draw(result))
    f = cropped(letter_f(400))
    right, *wrong = (
        np.corrcoef(percept.ravel(), form.ravel())[0, 1]
        for form in (f, f[::-1], f[:, ::-1], f[::-1, ::-1], f.T)
    )
    assert right > 0.75
    assert max(wrong) < 0.6


@pytest.mark.parametrize("name", [*IMPLANTS, "5x7"])
def test_grey_rgb_and_rgba_give_the_same_percept(name):
    grey, percepts = letter_f(100), []
    for picture in (grey, np.dstack([grey] * 3), np.dstack([grey] * 4)):
        with Pipeline(Config().updated({"pipeline.stage": "histogram"})) as pipeline:
            percepts.append(view({"name": name}).draw(pipeline.process(picture)))
    assert percepts[0].shape == (256, 256) and percepts[0].dtype == np.uint8
    assert percepts[0].max() > 100
    assert (percepts[0] == percepts[1]).all() and (percepts[0] == percepts[2]).all()


@pytest.mark.parametrize("name", IMPLANTS)
def test_the_brightness_scale_is_fixed_and_the_field_holds_the_array(seen, name):
    plain = view({"name": name}, send="plain")
    drawn = [plain.draw(seen(np.full((48, 64), grey), still=True)) for grey in (0, 64, 128, 255)]
    np.testing.assert_allclose([picture.max() for picture in drawn], [0, 64, 128, 255], atol=1)
    assert max(drawn[-1][[0, -1]].max(), drawn[-1][:, [0, -1]].max()) < 64


def test_a_result_advances_the_simulation_once(seen):
    gazing, result = view(send="plain", framing="gaze"), seen(letter_f(400))
    levels, picture = gazing.levels(result), gazing.draw(result)
    expected = levels.copy(), picture.copy()
    levels[:], picture[:] = 0, 0  # what a caller does with its copies changes nothing
    np.testing.assert_array_equal(gazing.levels(result, (0.1, 0.1)), expected[0])
    np.testing.assert_array_equal(gazing.draw(result, (0.1, 0.1)), expected[1])
    assert (gazing.levels(seen(letter_f(400), time_s=1), (0.1, 0.1)) != expected[0]).any()
