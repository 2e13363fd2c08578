import functools
import hashlib
import http.server
import re
import shlex
import threading
from pathlib import Path

import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from skimage import data

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.refine.load import load_refiner
from salcam.refine.official import OfficialRefiner
from salcam.refine.prompts import Hints
from salcam.refine.settings import RefinerSettings

torch = pytest.importorskip("torch", reason="needs the export group")
package = pytest.importorskip("segmentation_refinement", reason="needs the export group")
official = pytest.importorskip("export.official", reason="needs the export group")


@pytest.fixture(scope="module")
def served(tmp_path_factory):
    """A folder, and the address at which a local server offers its files."""
    folder = tmp_path_factory.mktemp("served")
    handler = functools.partial(http.server.SimpleHTTPRequestHandler, directory=folder)
    with (
        http.server.HTTPServer(("127.0.0.1", 0), handler) as server,
        pytest.MonkeyPatch.context() as patch,
    ):
        patch.setenv("no_proxy", "127.0.0.1")
        patch.setattr(official, "URL", f"http://127.0.0.1:{server.server_port}/model")
        threading.Thread(target=server.serve_forever).start()
        yield folder, f"http://127.0.0.1:{server.server_port}"
        server.shutdown()


@pytest.fixture(scope="module")
def exported(served):
    """The package's refiner and salcam's network, from one seeded checkpoint that is downloaded."""
    folder, _ = served
    state = {f"module.{key}": value for key, value in official.seeded().state_dict().items()}
    torch.save(state, folder / "model")
    page = (Path(__file__).parents[2] / "docs" / "export.md").read_text("utf-8")
    args = shlex.split(re.search(r"python -m export\.official (.*)", page)[1])
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        patch.setattr(official, "MD5", hashlib.md5((folder / "model").read_bytes()).hexdigest())
        assert CliRunner().invoke(official.main, args, catch_exceptions=False).exit_code == 0
    ours = load_refiner(RefinerSettings(model=str(folder / "cascadepsp.onnx")))
    theirs = package.Refiner(model_folder=folder, download_and_check_model=False)
    for name in "model", "cascadepsp.onnx":  # 270 MB each
        (folder / name).unlink()
    return theirs, ours.network


def scene(height, width):
    rgb = cv2.resize(data.chelsea(), (width, height), interpolation=cv2.INTER_AREA)
    mask = np.zeros((height, width), np.float32)
    mask[height // 4 :, width // 5 : width // 2] = 1
    return rgb, mask


def both_results(theirs, model, network, shape, side, still):
    """The package's map before it is rounded to 8 bits, and salcam's."""
    rgb, mask = scene(*shape)
    inputs = theirs.im_transform(rgb)[None], torch.from_numpy(2 * mask - 1)[None, None]
    steps = package.eval_helper
    with torch.no_grad():
        step = steps.process_high_res_im if still else steps.process_im_single_pass
        expected = step(model, *inputs, side)[0, 0].numpy()
    ours, _ = OfficialRefiner(network, side, side).refine(
        Frame(rgb, still=still), rgb, Hints(mask, mask, None)
    )
    if not still:  # the pipeline takes any size, so salcam leaves out the package's last resize
        mode = (
            {"mode": "area"} if max(shape) < side else {"mode": "bilinear", "align_corners": True}
        )
        ours = torch.nn.functional.interpolate(torch.tensor(ours)[None, None], shape, **mode)[0, 0]
    return expected, np.asarray(ours)


@pytest.mark.parametrize("still", [False, True], ids=["global", "global+local"])
@pytest.mark.parametrize("shape", [(37, 75), (50, 27)])
def test_the_onnx_path_matches_the_package(exported, shape, still):
    theirs, network = exported
    expected, ours = both_results(theirs, theirs.model, network, shape, 72, still)
    assert np.abs(ours - expected).max() < 1e-3
    # Neither a flat map nor a binary one, which is what skipping every tile leaves.
    assert expected.std() > 0.1
    assert ((expected > 0.01) & (expected < 0.99)).mean() > 0.5


class Sketch:
    """A cheap network for both sides, which heeds each input and each pixel's place in its tile."""

    path, device = Path("sketch"), "CPU"

    def run(self, image, mask, coarse, local):
        ramp = np.linspace(-1, 1, mask.shape[3], dtype=np.float32)
        logit = 2 * mask + 0.3 * image[:, :1] + ramp + local * coarse
        return 1 / (1 + np.exp(-np.concatenate([logit, logit / 2], axis=1)))

    def __call__(self, image, mask, coarse, _):
        given = mask if coarse is None else coarse
        maps = self.run(image.numpy(), mask.numpy(), given.numpy(), coarse is not None)
        fine, coarse = torch.from_numpy(maps).split(1, dim=1)
        return {"pred_224": fine, "pred_56_2": coarse, "pred_28_3": coarse}


@pytest.mark.parametrize("shape", [(413, 655), (700, 190), (200, 200), (201, 99), (31, 47)])
def test_pictures_are_scaled_and_tiled_as_the_package_does(exported, shape):
    expected, ours = both_results(exported[0], Sketch(), Sketch(), shape, 200, still=True)
    assert np.abs(ours - expected).max() < 1e-3


@pytest.mark.parametrize("shape", [(1, 1), (2, 90)])
def test_a_tiny_frame_gives_a_valid_map(exported, shape):
    rgb, mask = scene(*shape)
    refiner = OfficialRefiner(exported[1], 72, 16)
    values, _ = refiner.refine(Frame(rgb), rgb, Hints(mask, mask, None))
    assert 0 <= values.min() <= values.max() <= 1


def test_a_download_is_checked(served, tmp_path):
    folder, address = served
    (folder / "small").write_bytes(b"weights")
    with pytest.raises(SalcamError, match=hashlib.md5(b"weights").hexdigest()):
        official.download(f"{address}/small", official.MD5, tmp_path / "saved")
    with pytest.raises(SalcamError, match=r"404.*\n.*--weights"):
        official.download(f"{address}/gone", official.MD5, tmp_path / "saved")


@pytest.mark.parametrize(("output", "said"), [("new.onnx", "does not hold"), ("other.pt", "input")])
def test_a_failed_export_leaves_nothing_and_harms_nothing(served, tmp_path, output, said):
    torch.save({"weight": torch.ones(3)}, weights := tmp_path / "other.pt")
    args = ["--weights", weights, "-o", tmp_path / output, "--overwrite"]
    done = CliRunner().invoke(official.main, args, catch_exceptions=False)
    assert done.exit_code == 1
    assert said in done.stderr
    assert list(tmp_path.iterdir()) == [weights]
    assert torch.load(weights)["weight"].sum() == 3
