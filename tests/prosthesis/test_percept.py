import cv2
import numpy as np
import pytest

from salcam import Config, Pipeline, Simulator
from salcam.prosthesis.implants import IMPLANTS
from salcam.prosthesis.implants.devices import is_cortical


def simulator(implant, **keys):
    return Simulator(Config(implant=implant, stimulation=keys))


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
    percept = cropped(simulator(implant, framing=framing, camera_fov_deg=6.5).step(result).grey)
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
            percepts.append(simulator({"name": name}).step(pipeline.process(picture)).grey)
    assert percepts[0].shape == (256, 256) and percepts[0].dtype == np.uint8
    assert percepts[0].max() > 100
    assert (percepts[0] == percepts[1]).all() and (percepts[0] == percepts[2]).all()


@pytest.mark.parametrize("name", IMPLANTS)
def test_the_brightness_scale_is_fixed_and_the_field_holds_the_array(seen, name):
    plain = simulator({"name": name}, send="plain", framing="stretch")
    drawn = [
        plain.step(seen(np.full((48, 64), grey), still=True)).grey for grey in (0, 64, 128, 255)
    ]
    step = 3 if is_cortical(name) else 1  # the cortex is not linear between off and full
    peaks = [picture.max() for picture in drawn[::step]]
    np.testing.assert_allclose(peaks, [0, 64, 128, 255][::step], atol=1)
    assert max(drawn[-1][[0, -1]].max(), drawn[-1][:, [0, -1]].max()) < 64
