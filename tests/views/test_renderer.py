from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from skimage import data

import salcam
from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.views.renderer import Renderer
from salcam.views.settings import VIEWS
from tests.views.scenes import GREY, NOTHING, YELLOW, box, disc, renderer, result_of


def test_saliency_and_mask_are_the_results_own_maps():
    result, _ = disc()
    assert np.abs(renderer().render(result, "saliency") - 255 * result.saliency).max() <= 0.501
    assert np.array_equal(renderer(name="mask").render(result), np.where(result.mask, 255, 0))


def test_overlay_is_hot_on_the_object_and_cold_off_it():
    result, beyond = disc()
    drawn = renderer().render(result, "overlay").astype(int)
    warmth = drawn[..., 0] - drawn[..., 2]
    assert warmth[beyond < -0.01].min() > 50 > 0 > warmth[beyond > 0.02].max()
    assert (drawn[np.abs(beyond) < 0.01] == YELLOW).all(axis=1).sum() > 500


def test_compare_shows_the_four_views_under_labels():
    result, _ = disc(480, 360)
    sheet = renderer().render(result)
    plain = Renderer(Config().updated({"stimulation.send": "plain"}))
    assert (sheet[46:394, 6:474] == GREY).all()
    assert np.array_equal(sheet[40:400, 488:], renderer().render(result, "highlight"))
    for left, own in (60, plain), (548, renderer()):
        percept = cv2.resize(own.render(result, "phosphene"), (360, 360))
        assert np.abs(sheet[440:, left : left + 360].astype(int) - percept).max() <= 1
    labels = [sheet[y : y + 40, x : x + 480] for y in (0, 400) for x in (0, 488)]
    assert all((label > 200).sum() > 500 for label in labels)
    assert len({label.tobytes() for label in labels}) == 4


@pytest.mark.parametrize("framing", ["fit", "gaze", "zoom"])
@pytest.mark.parametrize("implant", ["argus2", "prima"])
def test_the_alone_panel_is_the_same_whatever_salcam_finds(framing, implant):
    config = Config().updated({"stimulation.framing": framing, "implant.name": implant})
    rgb = data.coffee()
    found, missed = (
        Renderer(config).draw(result_of(rgb, saliency))
        for saliency in (box(0.4, 0.4, 0.6, 0.6), NOTHING)
    )
    assert np.array_equal(found[-400:, :480], missed[-400:, :480])
    assert not np.array_equal(found[-360:, 488:], missed[-360:, 488:])


@pytest.mark.parametrize("framing", ["gaze", "zoom"])
def test_the_camera_panel_boxes_what_the_array_is_given(framing):
    own = Renderer(Config().updated({"stimulation.framing": framing}))
    own.gaze, (result, _) = (0.3, 0.6), disc(480, 360)
    rows, columns = np.nonzero(own.draw(result)[40:400, :480, 2] == 255)
    marked = columns.min() / 480, rows.min() / 360, columns.max() / 480, rows.max() / 360
    assert marked == pytest.approx(own.sight(result).window, abs=0.008)
    assert (result.frame.rgb == GREY).all()


def test_each_percept_states_its_width_and_magnification():
    def notes(framing):
        own = Renderer(Config().updated({"implant.name": "prima", "stimulation.framing": framing}))
        own.draw(result_of(data.astronaut(), box(0.45, 0.45, 0.55, 0.55)))
        return [panel.note for panel in own.layout.panels[2:]]

    assert notes("gaze") == ["8° wide, magnification 1.0"] * 2
    alone, zoomed = (float(note.split()[-1]) for note in notes("zoom"))
    assert alone == pytest.approx(7 / 60, abs=0.01)  # PRIMA's array is 7° across
    assert zoomed > 4 * alone


def test_reading_levels_does_not_change_the_picture():
    config = Config().updated({"stimulation.fading": True, "stimulation.rate_hz": 0})
    alone, beside = Renderer(config), Renderer(config)
    for index in range(5):
        result, _ = disc(64, 48, time_s=index / 5, still=False)
        assert beside.levels(result).shape == (len(beside.electrode_names),) == (60,)
        assert np.array_equal(alone.render(result), beside.render(result))


def test_gaze_steers_the_phosphenes():
    looking = Renderer(Config().updated({"stimulation.framing": "gaze"}))
    looking.gaze = 0.4, 0.55
    at_it = looking.levels(disc()[0])
    looking.gaze = 0.9, 0.1
    assert at_it.mean() > 0.5 > looking.levels(disc()[0]).mean()


def test_an_unknown_view_lists_the_views():
    with pytest.raises(SalcamError, match="compare, highlight"):
        renderer().render(disc()[0], "heat")


@given(*[st.sampled_from([1, 2, 7, 255, 641, 3000])] * 2, st.sampled_from([0, 0.5, 1, None]))
def test_every_view_takes_any_frame(height, width, level):
    rng = np.random.default_rng(0)
    width = min(width, 10**6 // height)
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    rgb.flags.writeable = False
    saliency = rng.random((128, 128), np.float32) if level is None else NOTHING + level
    drawn = {view: renderer().render(result_of(rgb, saliency), view) for view in VIEWS}
    assert {picture.dtype.name for picture in drawn.values()} == {"uint8"}
    assert drawn["highlight"].shape == drawn["overlay"].shape == drawn["wearer"].shape == rgb.shape
    assert drawn["saliency"].shape == drawn["mask"].shape == rgb.shape[:2]
    assert drawn["phosphene"].shape == (256, 256, 3)
    assert drawn["compare"].shape[1:] == (968, 3)
    assert drawn["compare"].shape[0] in range(442, 801, 2)


@pytest.mark.parametrize("view", VIEWS)
def test_draw_gives_every_view_as_rgb(view):
    result, _ = disc(64, 48)
    drawn, rendered = salcam.draw(result, view), renderer().render(result, view)
    assert drawn.dtype == np.uint8 and drawn.shape == (*rendered.shape[:2], 3)
    assert (drawn == np.atleast_3d(rendered)).all() and drawn.flags.writeable
    assert np.array_equal(salcam.draw(result, config=Config(view={"name": view})), drawn)


def test_a_bare_picture_is_refused():
    with pytest.raises(SalcamError, match=r"pipeline\.process"):
        salcam.draw(np.zeros((4, 4, 3), np.uint8), "highlight")


def test_a_views_settings_change_in_place_and_a_faded_percept_stays_faded():
    fading = Config().updated({"stimulation.fading": True, "stimulation.fade_s": 1})
    own = Renderer(fading)
    results = [disc(480, 360, time_s=time_s, still=False)[0] for time_s in (0, 10, 10.1)]
    percepts = np.s_[440:, 60:420], np.s_[440:, 548:908]
    first, _ = own.draw(results[0]), own.draw(results[1])
    assert all(first[panel].max() > 150 for panel in percepts)
    own.configure(fading.updated({"view.outline_colour": "#00ff00"}))
    sheet = own.draw(results[2])
    assert not any(sheet[panel].any() for panel in percepts)
    assert (sheet == (0, 255, 0)).all(axis=2).any()
    own.reset()
    assert own.draw(results[2], "phosphene").max() > 150


def test_a_result_is_simulated_once_unless_gaze_or_settings_change():
    calls, (result, _) = [], disc(64, 48, still=False)
    gazing = Config().updated({"stimulation.framing": "gaze"})
    own = Renderer(gazing, send=lambda result: calls.append(1) or result.mask)
    for view in VIEWS:
        own.draw(result, view)
    own.configure(gazing.updated({"view.strength": 1}))
    assert own.levels(result).any() and len(calls) == 1
    own.gaze = 0.9, 0.1
    assert not own.levels(result).any()
    own.configure(Config().updated({"implant.name": "prima"}))
    assert own.levels(result).shape == (378,) and len(calls) == 3


def test_a_model_prepared_on_another_thread_is_not_built_again(monkeypatch):
    own, (result, _) = renderer(), disc(64, 48)
    before, wanted = own.draw(result), Config().updated({"implant.lam": 777})
    with ThreadPoolExecutor() as pool:
        pool.submit(Renderer.prepare, wanted).result()
    monkeypatch.delattr(salcam.PhospheneModel, "__init__")
    own.configure(wanted)
    assert (own.draw(result) != before).any()
