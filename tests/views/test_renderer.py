from concurrent.futures import ThreadPoolExecutor

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import salcam
from salcam.config import Config
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.views import highlight
from salcam.views.renderer import Renderer
from salcam.views.settings import VIEWS, ViewSettings

GREY, YELLOW = 200, (255, 230, 0)
NOTHING = np.zeros((256, 256), np.float32)


def result_of(rgb, saliency, time_s=0.0, still=True):
    return Result(Frame(rgb, time_s, still), shrink(rgb), saliency, True, 0)


def disc(width=640, height=480, **timing):
    """A grey frame whose object is a disc, with each pixel's distance from its rim in widths."""

    def beyond(columns, rows):
        y, x = (np.mgrid[:rows, :columns] + 0.5) / [[[rows]], [[columns]]]
        return np.hypot(x - 0.4, (y - 0.55) * height / width) - 0.15

    saliency = np.clip(0.5 - 100 * beyond(256, 256), 0, 1).astype(np.float32)
    rgb = np.full((height, width, 3), GREY, np.uint8)
    return result_of(rgb, saliency, **timing), beyond(width, height)


def renderer(**view):
    return Renderer(Config().updated({f"view.{key}": value for key, value in view.items()}))


@pytest.mark.parametrize("size", [(320, 240), (640, 480), (1280, 720), (1921, 1081)])
def test_highlight_keeps_the_object_rings_it_and_dims_the_rest(size):
    result, beyond = disc(*size)
    drawn = renderer().render(result, "highlight")
    assert (drawn[beyond < -0.005] == GREY).all()
    assert (drawn[(beyond > 0.008) & (beyond < 0.011)] == YELLOW).all()
    assert (drawn[beyond > 0.022] == round(0.3 * GREY)).all()
    outline = drawn[..., 0].astype(int) - drawn[..., 2] > 127
    assert outline.sum() / size[0] ** 2 / (2 * np.pi * 0.159) == pytest.approx(0.012, rel=0.15)


def test_the_outline_is_round_and_smoothed():
    result, beyond = disc(1280, 720)
    red = renderer().render(result, "highlight")[..., 0]
    blended = (beyond > 0.009) & (red > 80) & (red < 235)
    assert blended.sum() > 1000
    assert beyond[blended].std() * 1280 < 1  # pixels, where the grid's cells are 5 wide


def test_colours_and_strength_are_settable():
    result, beyond = disc()
    drawn = renderer(
        strength=1, background_colour="white", outline_colour="red", outline_width=5
    ).render(result, "highlight")
    assert (drawn[(beyond > 0.012) & (beyond < 0.048)] == (255, 0, 0)).all()
    assert (drawn[beyond > 0.07] == 255).all()
    assert (renderer(strength=0, outline_width=0).render(result, "highlight") == GREY).all()


def test_a_thin_limb_is_not_covered_by_its_outline():
    saliency = NOTHING.copy()
    saliency[40:200, 100:103] = 1
    drawn = renderer().render(result_of(disc(512, 512)[0].frame.rgb, saliency), "highlight")
    assert (drawn[100:380, 202:204] == GREY).all()


def test_with_nothing_in_view_the_scene_is_untouched():
    rgb = np.random.default_rng(0).integers(0, 256, (120, 160, 3), np.uint8)
    assert np.array_equal(renderer().render(result_of(rgb, NOTHING), "highlight"), rgb)


@pytest.mark.parametrize("fps", [15, 60])
def test_the_background_fades_in_and_out_without_a_flash(fps):
    seen, draw = disc(160, 120)[0], renderer().render
    corner = []
    for index in range(3 * fps):
        saliency = seen.small_saliency if fps <= index < 2 * fps else NOTHING
        result = result_of(seen.frame.rgb, saliency, index / fps, still=False)
        draw(result, "highlight")  # a second look at one result does not hurry the fade
        corner.append(int(draw(result, "highlight")[0, 0, 0]))
    assert [corner[0], corner[fps * 3 // 2], corner[fps * 5 // 2]] == [GREY, 60, GREY]
    assert np.abs(np.diff(corner)).max() <= 140 / (0.4 * fps) + 3


@given(st.integers(1, 400), st.integers(1, 400), st.integers(0, 99))
def test_the_kernel_is_a_table_lookup_at_the_interpolated_distance(height, width, seed):
    rng = np.random.default_rng(seed)
    rgb = rng.integers(0, 256, (height, width, 3), np.uint8)
    saliency = rng.random((4, 4), np.float32)
    settings = ViewSettings(background_colour="#ff2040", outline_width=seed % 6)
    scale = 256 / max(height, width)
    grid = max(2, round(width * scale)), max(2, round(height * scale))
    distance = cv2.resize(highlight._distance(saliency, grid).astype(np.float32), (width, height))
    table = highlight._blend_table(settings, seed / 99, scale) / 256
    drawn = highlight.outlined(rgb, saliency, settings, seed / 99)
    errors = []
    for rounded in np.floor(distance), np.ceil(distance):
        blend = table[rounded.clip(0, 255).astype(int)]
        errors.append(np.abs(drawn - (rgb * blend[..., :1] + blend[..., 1:])).max(axis=2))
    assert np.minimum(*errors).max() <= 2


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
    assert (sheet[40:400, :480] == GREY).all()
    assert np.array_equal(sheet[40:400, 488:], renderer().render(result, "highlight"))
    for left, own in (60, plain), (548, renderer()):
        percept = cv2.resize(own.render(result, "phosphene"), (360, 360))
        assert np.abs(sheet[440:, left : left + 360].astype(int) - percept).max() <= 1
    labels = [sheet[y : y + 40, x : x + 480] for y in (0, 400) for x in (0, 488)]
    assert all((label > 200).sum() > 500 for label in labels)
    assert len({label.tobytes() for label in labels}) == 4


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
    assert drawn["highlight"].shape == drawn["overlay"].shape == rgb.shape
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
