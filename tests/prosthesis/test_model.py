import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pulse2percept.datasets.beyeler2019 import subject_params
from scipy.spatial import KDTree

from benchmarks.phosphenes import reference_implant, reference_model
from salcam import Config, PhospheneModel, SalcamError, Simulator
from salcam.prosthesis.implants import IMPLANTS
from salcam.prosthesis.implants.devices import is_cortical
from salcam.prosthesis.models.bundles import nearest, trace_axons
from salcam.prosthesis.models.spread import Spread

pytestmark = pytest.mark.filterwarnings("ignore:::pulse2percept")

LISTED = [{"name": f"e{i}", "x": 431.0 * i - 900, "y": 700.0 * (i % 3) - 500} for i in range(5)]
RETINAL = [name for name, each in IMPLANTS.items() if not each.layout and not is_cortical(name)]
DEVICES = {name: {} for name in RETINAL} | {"9x14": {}, "custom": {"electrodes": LISTED}}
MOVED = {"eye": "left", "rotation_deg": -28.4, "x_um": -1331, "y_um": -850}
KINDS = ("scoreboard", "axon-map")


def assert_matches_pulse2percept(name, model, **keys):
    reference = reference_model(name, model, **keys)
    count = len(model.electrode_names)
    random = np.random.default_rng(1).random(count)
    for currents in (30 * random, np.ones(count), np.eye(count)[count // 3]):
        expected = reference.predict_percept(currents).data[..., 0]
        percept = model.render(currents)
        assert percept.dtype == np.float32
        assert expected.max() > 0.1
        np.testing.assert_allclose(percept, expected, atol=0.002 * expected.max())


@pytest.mark.parametrize(
    ("name", "kind", "moved"),
    [(name, IMPLANTS[name].model, False) for name in RETINAL]
    + [(name, kind, True) for name in (*RETINAL[:6], "9x14", "custom") for kind in KINDS],
)
def test_every_device_matches_pulse2percept(name, kind, moved):
    keys = DEVICES[name] | (MOVED if moved else {})
    assert_matches_pulse2percept(name, PhospheneModel(name, kind, size=63, **keys), **keys)


@pytest.mark.parametrize("subject", subject_params)
def test_a_subjects_placement_is_that_of_pulse2percepts_data(subject):
    data = subject_params[subject]
    device = {"ArgusI": "argus1", "ArgusII": "argus2"}[data["implant_type_str"]]
    name = f"{device}-{subject}"
    placement = {"x_um": data["implant_x"], "y_um": data["implant_y"]}
    placement |= {"rotation_deg": data["implant_rot"], "disc": (data["loc_od_x"], data["loc_od_y"])}
    right, left = PhospheneModel(name, size=48), PhospheneModel(name, "scoreboard", eye="left")
    assert_matches_pulse2percept(device, right, **placement)
    order = [left.electrode_names.index(each) for each in right.electrode_names]
    np.testing.assert_allclose(left.electrode_xy[order] * (-1, 1), right.electrode_xy, atol=1e-6)


@pytest.mark.parametrize(
    ("kind", "rho", "lam", "size", "field_deg"),
    [
        ("scoreboard", 100, 500, 256, 30),
        ("axon-map", 300, 500, 256, 30),
        ("axon-map", 437, 1420, 64, 30),
        ("axon-map", 100, 20, 96, 22),
        ("axon-map", 300, 5000, 48, 100),
        ("axon-map", 1500, 500, 2, 5),
    ],
)
def test_argus2_matches_pulse2percept_across_parameters(kind, rho, lam, size, field_deg):
    model = PhospheneModel("argus2", kind, rho=rho, lam=lam, size=size, field_deg=field_deg)
    assert_matches_pulse2percept("argus2", model)


@pytest.mark.parametrize("kind", KINDS)
def test_currents_keep_their_sign(kind):
    model = PhospheneModel("argus2", kind, size=48)
    currents = np.random.default_rng(0).uniform(-1, 1, 60)
    expected = reference_model("argus2", model).predict_percept(currents).data[..., 0]
    np.testing.assert_allclose(model.render(currents), expected, atol=0.002)


@pytest.mark.parametrize("eye", ["right", "left"])
@pytest.mark.parametrize("name", [*RETINAL, "30x3"])
def test_names_order_and_positions_are_pulse2percepts(name, eye):
    model, reference = PhospheneModel(name, "scoreboard", eye=eye), reference_implant(name, eye)
    assert list(model.electrode_names) == list(reference.electrode_names)
    expected = reference.electrode_array.coordinates()[:, :2]
    np.testing.assert_allclose(model.electrode_xy, expected, atol=1e-3)


@given(st.integers(0, 10_000), st.integers(1, 40), st.floats(20, 3000))
def test_spread_is_the_sum_of_gaussians(seed, count, rho):
    random = np.random.default_rng(seed)
    electrodes = random.uniform(-1000, 1000, (count, 2))
    points = electrodes[random.integers(count, size=300)] + random.normal(0, 3 * rho, (300, 2))
    currents = random.uniform(-1, 1, count).astype(np.float32)
    gaussians = np.exp(-((points[:, None] - electrodes) ** 2).sum(axis=2) / (2 * rho**2))
    spread, values = Spread(electrodes, rho, points), np.zeros(300)
    values[spread.reached] = spread(currents)
    assert (np.abs(values - gaussians @ currents) <= 1e-4 * (1 + gaussians.sum(axis=1))).all()


@given(st.integers(0, 10_000), st.integers(1, 500), st.floats(1, 3000))
def test_nearest_agrees_with_a_kd_tree(seed, count, width):
    random = np.random.default_rng(seed)
    samples, points = random.normal(0, width, (count, 2)), random.normal(0, 3 * width, (200, 2))
    np.testing.assert_array_equal(nearest(samples, points), KDTree(samples).query(points)[1])


@pytest.mark.parametrize("kind", KINDS)
def test_no_current_or_an_array_out_of_sight_gives_no_light(kind):
    assert not PhospheneModel("argus2", kind).render(np.zeros(60)).any()
    assert not PhospheneModel("prima", kind, field_deg=2, y_um=9000).render(np.ones(378)).any()


def test_threads_can_share_a_model():
    model, currents = PhospheneModel(), np.random.default_rng(0).random((16, 60))
    with ThreadPoolExecutor(4) as pool:
        together = list(pool.map(model.render, currents))
    np.testing.assert_allclose(together, [model.render(row) for row in currents], atol=1e-6)


def test_the_largest_model_stays_under_500_mb():
    trace_axons.cache_clear()
    tracemalloc.start()
    model = PhospheneModel("128x128", "axon-map", rho=10, lam=5000, size=1024, pitch_um=90)
    model.render(np.ones(128 * 128))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 500e6


@pytest.mark.parametrize(
    ("keys", "message"),
    [
        ({"implant": "argus3"}, "'argus3'.*argus2, argus1, prima, alpha-ims, alpha-ams, bvt24"),
        ({"implant": "5000x5000"}, "1 to 128 rows"),
        ({"implant": "0x4"}, "1 to 128 rows"),
        ({"implant": "custom"}, "implant.electrodes"),
        ({"implant": "64x64", "pitch_um": 3000}, "limit of 22000 µm"),
        ({"implant": "64x64", "pitch_um": 400, "rho": 10}, "limit of 200 MB"),
        ({"size": 100_000}, "2 to 1024"),
        ({"size": 12.5}, "whole number"),
        ({"kind": "dots"}, "'scoreboard', 'axon-map', 'biphasic'"),
        ({"kind": "dynaphos"}, "cortex.*orion or utah"),
        ({"implant": "orion", "kind": "biphasic"}, "retina.*dynaphos"),
        ({"implant": "orion", "x_um": -10000}, "outside V1"),
        ({"rho": 0}, "rho.*10"),
        ({"lam": float("nan")}, "lam"),
        ({"rotation": 3}, "rotation"),
    ],
)
def test_a_bad_model_is_refused_with_its_cause(keys, message):
    with pytest.raises(SalcamError, match=message):
        PhospheneModel(**keys)


@pytest.mark.parametrize(
    ("currents", "message"),
    [(np.ones(59), "60 currents"), (np.ones((10, 6)), "flat list"), ([np.nan] * 60, "finite")],
)
def test_bad_currents_are_refused(currents, message):
    with pytest.raises(SalcamError, match=message):
        PhospheneModel(kind="scoreboard").render(currents)


@pytest.mark.parametrize(("typed", "count"), [("Argus2", 60), (" 8X4 ", 32), ("8×4", 32)])
def test_names_may_be_typed_loosely(typed, count):
    assert len(PhospheneModel(typed, "scoreboard").electrode_names) == count


@pytest.mark.parametrize("size", [2, 97, 512])
def test_the_percepts_size_is_a_setting(size):
    config = Config(implant={"size": size, "model": "scoreboard"}, stimulation={"send": "plain"})
    assert Simulator(config).step(np.full((9, 9), 255, np.uint8)).percept.shape == (size, size)
