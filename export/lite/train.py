"""Trains the encoder and the subject branch, or tunes the branch of a trained network."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cache
from itertools import cycle
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from export.lite.duts import Photo
from export.lite.layers import down, resize
from export.lite.loop import DEVICE, loader, optimisers_for, run
from export.lite.losses import FeatureLoss, cascade_loss
from export.lite.network import Encoder, SubjectBranch
from export.lite.objects.labels import LabelledPhoto
from export.lite.samples import Samples, plain_sample
from salcam.core.resize import ANALYSIS_SIZE, VIDEO_SIZE

ENCODER_RATE, BRANCH_RATE, TUNING_RATE = 5e-4, 2e-3, 3e-4
FEATURE_WEIGHT = 2.0
POOL_BATCHES = 100
SIDES = ANALYSIS_SIZE, VIDEO_SIZE
"""Steps take turns at the size of a full keyframe and at that of a glance."""


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch: int
    echo: int
    """How often a scene is used. The classical stages make scenes slower than a GPU takes them."""
    tuning: bool
    """Whether the network is trained already: its encoder and its statistics are then kept."""
    pretrained: bool = True


def train_subject(
    encoder: Encoder,
    branch: SubjectBranch,
    photos: list[Photo],
    validation: list[Photo],
    rooms: Sequence[LabelledPhoto],
    checkpoint: Path,
    recipe: Recipe,
) -> None:
    rates: dict[nn.Module, float] = {branch: TUNING_RATE}
    feature_loss = None if recipe.tuning else FeatureLoss(recipe.pretrained).to(DEVICE)
    if feature_loss:
        rates = {encoder: ENCODER_RATE, branch: BRANCH_RATE, feature_loss.head: BRANCH_RATE}
    encoder.eval().requires_grad_(not recipe.tuning)
    parts = nn.ModuleList(rates).train(not recipe.tuning)

    def losses(seed: int) -> Iterator[Tensor]:
        for packed, side in zip(_batches(Samples(photos, rooms, seed), recipe), cycle(SIDES)):
            picture, hints, truth = _unpack(packed, side)
            with torch.autocast(DEVICE, torch.bfloat16, enabled=DEVICE == "cuda"):
                logits, context = branch(encoder(_recolour(picture)), hints)
                imitation = feature_loss(context, picture) if feature_loss else 0
            yield cascade_loss(logits, truth) + FEATURE_WEIGHT * imitation

    @cache
    def held_out() -> Tensor:
        return torch.from_numpy(np.stack([plain_sample(photo) for photo in validation])).to(DEVICE)

    def validate() -> str:
        parts.eval()
        scores = "; ".join(_validate(encoder, branch, held_out(), side) for side in SIDES)
        parts.train(not recipe.tuning)
        return scores

    run(parts, optimisers_for(rates), losses, validate, checkpoint, recipe.minutes)


def _batches(samples: Samples, recipe: Recipe) -> Iterator[Tensor]:
    """Random, perhaps mirrored, batches from a pool of the most recent scenes."""
    fresh = max(1, recipe.batch // recipe.echo)
    pool, slots = None, POOL_BATCHES * recipe.echo
    for count, scenes in enumerate(loader(samples, fresh)):
        if pool is None:
            pool = torch.empty((slots, *scenes.shape), dtype=torch.uint8, device=DEVICE)
        pool[count % slots].copy_(scenes, non_blocking=True)
        if recipe.echo == 1:
            yield pool[count % slots]
            continue
        chosen = torch.randint(min(count + 1, slots) * fresh, (recipe.batch,), device=DEVICE)
        batch = pool.flatten(0, 1)[chosen]
        batch[::2] = batch[::2].flip(2)
        yield batch


def _unpack(packed: Tensor, side: int) -> tuple[Tensor, Tensor, Tensor]:
    picture, hints, truth = resize(packed.float().permute(0, 3, 1, 2), (side, side)).split(3, dim=1)
    return picture, down(hints, 4) / 255, truth / 255


def _recolour(picture: Tensor) -> Tensor:
    """Random saturation, contrast, exposure and white balance, new at each use of a scene."""

    def factor(spread: float, channels: int = 1) -> Tensor:
        return torch.randn(len(picture), channels, 1, 1, device=picture.device).mul(spread).exp()

    grey = picture.mean(1, keepdim=True)
    picture = torch.lerp(grey, picture, factor(0.3) * (factor(1) < 5.5))  # 4% become grey
    picture = torch.lerp(grey.mean((2, 3), keepdim=True), picture, factor(0.18))
    return (picture * factor(0.15) * factor(0.05, 3)).clamp(0, 255)


@torch.no_grad()
def _validate(encoder: Encoder, branch: SubjectBranch, held_out: Tensor, side: int) -> str:
    scores = []
    for packed in held_out.split(16):
        picture, hints, truth = _unpack(packed, side)
        with torch.autocast(packed.device.type, torch.bfloat16, enabled=packed.is_cuda):
            mask = branch(encoder(picture), hints)[0][1][0].float().sigmoid()
        found, true = mask >= 0.5, truth >= 0.5
        iou = (found & true).sum((1, 2, 3)) / (found | true).sum((1, 2, 3)).clamp(min=1)
        scores.append(torch.stack([iou, (mask - truth).abs().mean((1, 2, 3))], 1))
    return "at {}, IoU {:.4f}, MAE {:.4f}".format(side, *torch.cat(scores).mean(0).tolist())
