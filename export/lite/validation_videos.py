"""``python -m export.lite.validation_videos DUTS-TR OUT`` makes videos to tune the tracker on.

They are made from the validation photos and laid out for ``salcam eval``, so that no setting has
to be chosen on a test set. An object turns, sways and travels over a scene; in every other video
the camera pans after it, past other objects that stand still.
"""

from pathlib import Path

import click
import cv2
import numpy as np

from export.lite.duts import Photo, split
from export.lite.scenes import Scenes
from salcam.media.video_writer import VideoWriter

WIDTH, HEIGHT, FRAMES, FPS = 640, 384, 36, 24


def _cutout(photo: Photo, height: float) -> np.ndarray:
    rgb, mask = photo.read()
    x, y, across, down = cv2.boundingRect(mask)
    scale = height / max(across / 1.5, down)
    rgba = np.dstack([rgb, mask])[y : y + down, x : x + across]
    return cv2.resize(rgba, None, fx=scale, fy=scale, interpolation=cv2.INTER_AREA)


def _paste(scene: np.ndarray, rgba: np.ndarray, at: np.ndarray, turn: float = 0) -> np.ndarray:
    """Draw ``rgba`` centred on ``at``, sheared and turned by ``turn``; return its mask."""
    linear = np.array([[1 + turn, turn], [-turn, 1 - turn / 2]])
    matrix = np.column_stack([linear, at - linear @ rgba.shape[1::-1] / 2])
    layer = cv2.warpAffine(rgba, matrix, scene.shape[1::-1])
    alpha = layer[..., 3] / np.float32(255)
    scene[:] = cv2.blendLinear(layer[..., :3].copy(), scene, alpha, 1 - alpha)
    return layer[..., 3]


@click.command()
@click.argument("duts", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.argument("out", type=click.Path(file_okay=False, path_type=Path))
@click.option("--count", default=24, show_default=True)
def main(duts: Path, out: Path, count: int) -> None:
    """Write COUNT videos with their masks into the new folder OUT."""
    photos = split(duts)[1]
    rng = np.random.default_rng(0)
    scenes = Scenes(photos, rng)
    for number in range(count):
        pan = rng.uniform(4, 16) * (number % 2)
        world = np.hstack([cv2.resize(scenes.background(), (HEIGHT, HEIGHT)) for _ in range(4)])
        for _ in range(2 if pan else 0):
            other = _cutout(photos[rng.integers(len(photos))], rng.uniform(70, 150))
            _paste(world, other, rng.uniform((0, 60), (WIDTH + pan * FRAMES, HEIGHT - 60)))
        subject = _cutout(photos[rng.integers(len(photos))], rng.uniform(90, 230))
        reach, rate, phase = rng.uniform((40, 5, 0.03), (180, 50, 0.25)), *rng.random((2, 3))
        (out / f"{number:02}").mkdir(parents=True)
        with VideoWriter(out / f"{number:02}.mp4") as writer:
            for index in range(FRAMES):
                frame = world[:, round(pan * index) :][:, :WIDTH].copy()
                x, y, turn = reach * np.sin(rate * (0.15, 0.3, 0.6) * index + 6.28 * phase)
                mask = _paste(frame, subject, np.array([WIDTH / 2 + x, HEIGHT / 2 + y]), turn)
                writer.write(frame, index / FPS)
                cv2.imwrite(str(out / f"{number:02}" / f"{index:05}.png"), mask)


if __name__ == "__main__":
    main()
