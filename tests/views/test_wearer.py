import numpy as np
import pytest
from scipy import ndimage
from skimage import data

from salcam.config import Config
from salcam.views.renderer import Renderer
from tests.views.scenes import NOTHING, result_of

PHOTO = data.astronaut()


def wearer(changes, gaze=(0.5, 0.5)):
    base = {"view.name": "wearer", "view.residual_blur_deg": 0, "implant.name": "prima"}
    base |= {"stimulation.framing": "gaze", "stimulation.send": "plain"}
    own = Renderer(Config().updated(base | changes))
    own.gaze = gaze
    return own


@pytest.mark.parametrize("loss, diameter", [("scotoma", 9), ("scotoma", 5), ("tunnel", 4)])
@pytest.mark.parametrize("right, up", [(0, 0), (64, -32)])
def test_it_is_pulse2percepts_scene_with_a_scotoma(loss, diameter, right, up):
    """Its scene is flat in degrees, which a pinhole camera's is only in a narrow field."""
    vision = pytest.importorskip("pulse2percept.vision")
    from pulse2percept.percepts import Percept
    from pulse2percept.topography import Grid2D

    changes = {"view.field_loss": loss, "view.field_loss_deg": diameter, "implant.field_deg": 8}
    own = wearer(changes | {"stimulation.camera_fov_deg": 14}, (0.5 + right / 512, 0.5 - up / 512))
    result = result_of(PHOTO, NOTHING)
    drawn = own.draw(result)[64 - up : 448 - up, 64 + right : 448 + right]

    pixel = np.degrees(np.tan(np.radians(7))) / 256
    disc = vision.Scotoma.circle(diameter / 2)
    scotoma = disc if loss == "scotoma" else vision.Scotoma(lambda x, y: 1 - disc(x, y))
    scene = vision.Scene(PHOTO / 255, fov=384 * pixel, extent=512 * pixel, scotoma=scotoma)
    grid = Grid2D((-4, 4), (-4, 4), step=8 / 255)
    percept = Percept(own.sight(result).percept[..., None], space=grid)
    expected = scene.render(percept, (right * pixel, up * pixel), vmax=1, shape=(384, 384))
    error = np.abs(drawn / 255 - expected.data[..., 0])
    assert error.max() < 0.04 and error.mean() < 0.003


@pytest.mark.parametrize("fov", [40, 110])
def test_the_scotoma_has_its_true_size_on_a_wide_camera(fov):
    own = wearer({"stimulation.camera_fov_deg": fov, "view.field_loss_deg": 30})
    row = own.draw(result_of(np.full((480, 640, 3), 255, np.uint8), NOTHING))[240, :, 0]
    radius = 320 * np.tan(np.radians(15)) / np.tan(np.radians(fov / 2))
    assert np.flatnonzero(row < 128)[[0, -1]] == pytest.approx([320 - radius, 319 + radius], abs=1)


@pytest.mark.parametrize("implant, offset", [("prima", 10), ("alpha-ams", 25)])
@pytest.mark.parametrize("gaze", [(0.5, 0.5), (0.25, 0.7)])
def test_the_percept_of_a_spot_lies_where_the_spot_is(implant, offset, gaze):
    x, y = round(640 * gaze[0]) + offset, round(480 * gaze[1]) - offset
    rgb = np.zeros((480, 640, 3), np.uint8)
    rgb[y - 6 : y + 7, x - 6 : x + 7] = 255
    drawn = wearer({"implant.name": implant}, gaze).draw(result_of(rgb, NOTHING))
    assert ndimage.center_of_mass(drawn[..., 0]) == pytest.approx((y, x), abs=1)
    assert not np.array_equal(drawn, rgb)


@pytest.mark.parametrize("blur_deg", [0.1, 0.25, 0.3, 1, 3])
def test_the_residual_vision_is_a_gaussian_blur_in_degrees(blur_deg):
    own = wearer({"view.residual_blur_deg": blur_deg, "view.field_loss_deg": 0})
    sigma = 256 / np.tan(np.radians(30)) * np.radians(blur_deg)
    expected = ndimage.gaussian_filter(PHOTO.astype(float), (sigma, sigma, 0), mode="mirror")
    assert np.abs(own.draw(result_of(PHOTO, NOTHING)) - expected).mean() < 2


def test_a_blink_keeps_the_scotoma_and_a_gaze_off_the_picture_takes_it_away():
    own = wearer({}, (0.2, 0.3))
    before = own.draw(result_of(PHOTO, NOTHING))
    own.gaze = np.nan, np.nan
    assert np.array_equal(own.draw(result_of(PHOTO, NOTHING)), before)
    own.gaze = -9, 9
    assert np.array_equal(own.draw(result_of(PHOTO, NOTHING)), PHOTO)
