import cv2
import numpy as np
import pytest
from click.testing import CliRunner
from skimage import data

from salcam.core.resize import shrink
from salcam.evaluation.dataset import find_items
from salcam.refine.lite import SWITCHES
from salcam.refine.load import LITE_PATH
from salcam.refine.runtime import Network
from salcam.refine.settings import RefinerSettings
from tests.scenes import ground, iou, with_ball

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


@pytest.fixture
def rooms(duts, tmp_path):
    """Everyday photos whose labels are in the run's folder already: a person and another thing."""
    from export.lite.objects.labels import PERSON, LabelledPhoto, Labels

    (tmp_path / "everyday").mkdir()
    photos = []
    for number in range(4):
        picture, one = with_ball(ground(), 60 + 10 * number)
        picture, other = with_ball(picture, 240, colour=(30, 70, 230))
        photos.append(
            LabelledPhoto(tmp_path / f"everyday/{number}.jpg", tmp_path / "lite/everyday")
        )
        cv2.imwrite(str(photos[-1].picture), picture[..., ::-1])
        photos[-1].save(Labels.of_objects((one + 2 * other).astype(np.uint8), [PERSON, 47]))
    return photos


def test_one_command_resumes_and_writes_a_file_that_gives_torchs_answers(duts, rooms, tmp_path):
    from export.lite.__main__ import main
    from export.lite.onnx_file import read_onnx

    output, saved = tmp_path / "lite.onnx", tmp_path / "lite"
    command = [str(duts), str(tmp_path / "everyday"), "-o", str(output), "--from-scratch"]
    command += ["--batch", "3", "--echo", "1", "--minutes"]
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr("export.lite.__main__.write_onnx", lambda *_: None)  # slow, so done once
        CliRunner().invoke(main, [*command, "1e-9", "1e-9"], catch_exceptions=False)
    (_, subject_steps, _), (_, steps, spent_s) = (
        torch.load(saved / name) for name in ("subject.pt", "objects.pt")
    )
    more = str(spent_s / 60 + 0.001)
    CliRunner().invoke(main, [*command, "1e-9", more], catch_exceptions=False)
    assert torch.load(saved / "objects.pt")[1] > steps > 0
    assert torch.load(saved / "subject.pt")[1] == subject_steps > 0
    assert str(tmp_path.parent).encode() not in output.read_bytes()

    network = read_onnx(output).eval()
    for name, weight in torch.load(saved / "objects.pt")[0][0].items():
        if weight.is_floating_point():
            torch.testing.assert_close(
                network.objects.state_dict()[name], weight, atol=1e-3, rtol=1e-3
            )
    rng = np.random.default_rng(0)
    given = {
        "picture": rng.integers(0, 256, (192, 192, 3), np.uint8),  # not the size it was traced at
        "hints": rng.random((3, 48, 48), "f"),
        "prompts": rng.random((2, 48, 48), "f"),
        "memory": rng.uniform(-0.2, 0.2, (768, 65)).astype("f"),
    }
    picture, hints, prompts, memory = map(torch.tensor, given.values())
    with torch.no_grad():
        at2, at4, at8, at16, at32 = features = network.encode(picture)
        (description,) = network.describe(at16, at32)
        expected = (
            *network.find_subject(hints, *features),
            *network.find_people(description, at8, at4),
            *network.find_chosen(description, prompts, memory, at2, at4, at8),
        )
    file = Network(output, RefinerSettings(device="cpu"))
    found = file.run_all(list(file.outputs), **given, **dict.fromkeys(SWITCHES, np.array(True)))
    for ours, theirs in zip(found, expected, strict=True):
        np.testing.assert_allclose(ours, theirs, atol=2e-3)


def test_the_shipped_file_can_be_trained_on():
    from export.lite.onnx_file import read_onnx

    picture, ball = with_ball(ground(), 200)
    with torch.no_grad():
        network = read_onnx(LITE_PATH).eval()
        features = network.encode(torch.tensor(shrink(picture)))
        (found,) = network.find_subject(torch.zeros(3, 64, 64), *features)
    assert iou(found.numpy() > 0.5, shrink(np.float32(ball)) > 0.5) > 0.9


def test_prompts_name_the_true_object_and_some_views_lack_it(duts, rooms):
    from export.lite.duts import split
    from export.lite.objects.samples import TASKS, Batches
    from export.lite.scenes import Scenes

    shapes = Scenes(split(duts)[0], np.random.default_rng(0))
    batch = next(iter(Batches(rooms, rooms, shapes, pairs=60, seed=0)))
    task = np.array(list(TASKS))[batch["task"]]
    truth = batch["truth"][:, 2::4, 2::4, 0].reshape(120, -1) > 0
    points = batch["prompts"][:, 1].reshape(120, -1)
    at_point = truth[np.arange(120), np.abs(points).argmax(1)]
    assert at_point[points.max(1) > 0.5].mean() > 0.95
    assert at_point[points.min(1) < -0.5].mean() < 0.3
    remembers = batch["labels"].any(1)
    assert set(task[remembers]) == {"follow", "recall"}
    assert 0.1 < (~truth.any(1))[remembers].mean() < 0.5


def test_worker_processes_make_both_kinds_of_scene(duts, rooms, monkeypatch):
    from export.lite import loop
    from export.lite.duts import split
    from export.lite.objects.samples import Batches
    from export.lite.samples import Samples
    from export.lite.scenes import Scenes

    photos = split(duts)[0]
    shapes = Scenes(photos, np.random.default_rng(0))
    for dataset in Samples(photos, rooms, seed=0), Batches(rooms, rooms, shapes, pairs=1, seed=0):
        made = []
        for workers in 0, 1:
            monkeypatch.setattr(loop, "WORKERS", workers)
            made.append(next(iter(loop.loader(dataset, None))))
        torch.testing.assert_close(*made)


def test_the_teachers_mark_a_person():
    from export.lite.objects.label_objects import ObjectTeacher

    people = ObjectTeacher().label(data.astronaut()).people > 0
    assert people[[120, 350], [225, 200]].all()  # her face and her suit
    assert not people[[60, 60], [40, 420]].any()  # the flag and the model shuttle


def test_training_keeps_a_file_that_it_did_not_make(duts, tmp_path):
    from export.lite.__main__ import main

    (output := tmp_path / "mine.onnx").write_text("mine")
    done = CliRunner().invoke(main, [str(duts), str(duts), "-o", str(output)])
    assert (done.exit_code, output.read_text()) == (1, "mine")


def test_samples_hold_empty_scenes_and_every_kind_of_hint(duts):
    from export.lite.duts import split
    from export.lite.samples import Samples

    stream = iter(Samples(split(duts)[0], [], seed=0))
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
