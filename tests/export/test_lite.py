import cv2
import numpy as np
import pytest
from click.testing import CliRunner

from salcam.evaluation.dataset import find_items
from salcam.refine.runtime import Network
from salcam.refine.settings import RefinerSettings
from tests.scenes import ground, with_ball

torch = pytest.importorskip("torch", reason="needs the export group")


@pytest.fixture
def duts(tmp_path):
    for kind in "Image", "Mask":
        (tmp_path / f"DUTS-TR-{kind}").mkdir()
    for number in range(4):
        picture, ball = with_ball(ground(), 70 + 50 * number)
        cv2.imwrite(str(tmp_path / "DUTS-TR-Image" / f"{number}.jpg"), picture)
        cv2.imwrite(str(tmp_path / "DUTS-TR-Mask" / f"{number}.png"), 255 * ball.view(np.uint8))
    return tmp_path


def test_training_resumes_and_its_onnx_file_gives_torchs_masks(duts, tmp_path):
    from export.lite.__main__ import main
    from export.lite.duts import split
    from export.lite.train import Recipe, train

    output, checkpoint = tmp_path / "lite.onnx", tmp_path / "lite.pt"
    train(*split(duts), checkpoint, Recipe(1e-9, batch=2, echo=1, pretrained=False))
    before = torch.load(checkpoint)
    minutes = str(before["spent_s"] / 60 + 0.001)
    options = ["--minutes", minutes, "--batch", "2", "--from-scratch"]
    done = CliRunner().invoke(main, [str(duts), "-o", str(output), *options])
    assert done.exit_code == 0, done.output
    assert torch.load(checkpoint)["step"] > before["step"] > 0

    network = train(*split(duts), checkpoint, Recipe(1e-9, 2, 1, pretrained=False)).eval()
    rng = np.random.default_rng(0)
    picture, hints = rng.integers(0, 256, (256, 256, 3), np.uint8), rng.random((3, 256, 256), "f")
    with torch.no_grad():
        logits, _ = network(torch.tensor(picture).permute(2, 0, 1)[None], torch.tensor(hints)[None])
    ours = Network(output, RefinerSettings(device="cpu")).run(picture=picture, hints=hints)
    np.testing.assert_allclose(ours, logits[1][0].sigmoid()[0, 0], atol=2e-3)
    assert str(duts.parent).encode() not in output.read_bytes()


def test_training_keeps_a_file_that_it_did_not_make(duts, tmp_path):
    from export.lite.__main__ import main

    (output := tmp_path / "mine.onnx").write_text("mine")
    done = CliRunner().invoke(main, [str(duts), "-o", str(output)])
    assert (done.exit_code, output.read_text()) == (1, "mine")


def test_samples_hold_empty_scenes_and_every_kind_of_hint(duts):
    from export.lite.duts import split
    from export.lite.samples import Samples

    stream = iter(Samples(split(duts)[0], seed=0))
    initial, _, tracked, truth = np.stack([next(stream) for _ in range(120)]).transpose(3, 0, 1, 2)[
        3:
    ]
    for share in (~initial.any((1, 2)), (tracked == 128).all((1, 2)), ~truth.any((1, 2))):
        assert 0.03 < share.mean() < 0.8


def test_the_loss_is_least_for_the_true_mask():
    from export.lite.losses import cascade_loss

    truth = torch.zeros(1, 1, 64, 64)
    truth[..., 16:48, 8:32] = 1

    def loss(mask):
        logits = {s: [40 * torch.nn.functional.avg_pool2d(mask, s) - 20] for s in (8, 4, 1)}
        return cascade_loss(logits, truth).item()

    assert loss(truth) < 1e-3 < loss(truth.roll(2, 3)) < loss(1 - truth)


def test_validation_videos_are_a_data_set(duts, tmp_path):
    from export.lite.validation_videos import main

    done = CliRunner().invoke(main, [str(duts), str(tmp_path / "videos"), "--count", "2"])
    assert done.exit_code == 0, done.output
    for frame, truth in find_items(tmp_path / "videos")[0].frames():
        assert frame.rgb[truth][:, 2].mean() > 150  # the ball, which OpenCV saved as blue
