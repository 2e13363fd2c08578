"""The training loop. It runs for a set time, and carries on from its checkpoint."""

import math
import os
import time
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import cv2
import numpy as np
import torch
from torch import Tensor, nn
from torch.utils.data import DataLoader

from export.lite.duts import Photo
from export.lite.losses import FeatureLoss, cascade_loss
from export.lite.network import CascadeLite
from export.lite.samples import Samples, plain_sample

ENCODER_RATE, DECODER_RATE, WEIGHT_DECAY = 5e-4, 2e-3, 0.05
FEATURE_WEIGHT = 2.0
SAVE_EVERY_S = 60
POOL_BATCHES = 100


@dataclass(frozen=True)
class Recipe:
    minutes: float
    batch: int
    echo: int
    """How often a scene is used. The classical stages make scenes slower than a GPU takes them."""
    pretrained: bool = True


def train(
    photos: list[Photo], validation: list[Photo], checkpoint: Path, recipe: Recipe
) -> CascadeLite:
    """Train until ``recipe.minutes`` are spent, counting those in ``checkpoint``."""
    device = "cuda" if torch.cuda.is_available() else "cpu"
    torch.backends.cudnn.benchmark = True
    torch.manual_seed(0)
    cv2.setNumThreads(1)  # a forked worker would hang on OpenCV's thread pool
    network, feature_loss = CascadeLite(recipe.pretrained), FeatureLoss(recipe.pretrained)
    parts = nn.ModuleList([network, feature_loss]).to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]
    optimiser = _optimiser(parts)
    step, spent_s = 0, 0.0
    if checkpoint.exists():
        saved = torch.load(checkpoint, map_location=device)
        network.load_state_dict(saved["network"])
        feature_loss.head.load_state_dict(saved["head"])
        optimiser.load_state_dict(saved["optimiser"])
        step, spent_s = saved["step"], saved["spent_s"]
    total_s = 60 * recipe.minutes
    if spent_s >= total_s:
        return network

    held_out = torch.from_numpy(np.stack([plain_sample(photo) for photo in validation])).to(device)
    saved_s, started = spent_s, None
    for packed in _batches(Samples(photos, seed=step), recipe, device):
        progress = spent_s / total_s
        scale = min(1, 0.02 + progress / 0.03) * (1 + math.cos(math.pi * progress)) / 2
        for group in optimiser.param_groups:
            group["lr"] = scale * group["peak"]
        picture, hints, truth = _unpack(packed)
        with torch.autocast(device, torch.bfloat16, enabled=device == "cuda"):
            logits, features = network(_recolour(picture), hints)
            imitation = feature_loss(features, picture)
        loss = cascade_loss(logits, truth) + FEATURE_WEIGHT * imitation
        optimiser.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parts.parameters(), 5)
        optimiser.step()

        started = started or time.monotonic() - spent_s  # the first step is mostly set-up
        step, spent_s = step + 1, time.monotonic() - started
        if spent_s >= min(saved_s + SAVE_EVERY_S, total_s):
            state = {"network": network, "head": feature_loss.head, "optimiser": optimiser}
            saved = {name: part.state_dict() for name, part in state.items()}  # type: ignore[attr-defined]
            torch.save({**saved, "step": step, "spent_s": spent_s}, checkpoint.with_suffix(".new"))
            checkpoint.with_suffix(".new").replace(checkpoint)
            saved_s = spent_s
            report = f"{spent_s / 60:.1f} min, step {step}, loss {loss.item():.3f}"
            print(f"{report}, validation {_validate(network, held_out)}", flush=True)
        if spent_s >= total_s:
            break
    return network


def _optimiser(parts: nn.Module) -> torch.optim.AdamW:
    groups: dict[tuple[float, float], list[Tensor]] = {}
    for name, weight in parts.named_parameters():
        if weight.requires_grad:
            peak = ENCODER_RATE if ".encoder." in name else DECODER_RATE
            groups.setdefault((peak, WEIGHT_DECAY * (weight.ndim > 1)), []).append(weight)
    return torch.optim.AdamW(
        [{"params": w, "peak": peak, "weight_decay": decay} for (peak, decay), w in groups.items()],
        fused=True,
    )


def _batches(samples: Samples, recipe: Recipe, device: str) -> Iterator[Tensor]:
    """Random, perhaps mirrored, batches from a pool of the most recent scenes."""
    fresh = max(1, recipe.batch // recipe.echo)
    workers = max(1, (os.cpu_count() or 1) - 2)
    pool, slots = None, POOL_BATCHES * recipe.echo
    loader = DataLoader(samples, fresh, num_workers=workers, pin_memory=device == "cuda")
    for count, scenes in enumerate(loader):
        if pool is None:
            pool = torch.empty((slots, *scenes.shape), dtype=torch.uint8, device=device)
        pool[count % slots].copy_(scenes, non_blocking=True)
        chosen = torch.randint(min(count + 1, slots) * fresh, (recipe.batch,), device=device)
        batch = pool.flatten(0, 1)[chosen]
        batch[::2] = batch[::2].flip(2)
        yield batch


def _unpack(packed: Tensor) -> tuple[Tensor, Tensor, Tensor]:
    picture, hints, truth = (part.float().permute(0, 3, 1, 2) for part in packed.split(3, dim=3))
    return picture, hints / 255, truth / 255


def _recolour(picture: Tensor) -> Tensor:
    """Random saturation, contrast, exposure and white balance, new at each use of a scene."""

    def factor(spread: float, channels: int = 1) -> Tensor:
        return torch.randn(len(picture), channels, 1, 1, device=picture.device).mul(spread).exp()

    grey = picture.mean(1, keepdim=True)
    picture = torch.lerp(grey, picture, factor(0.3) * (factor(1) < 5.5))  # 4% become grey
    picture = torch.lerp(grey.mean((2, 3), keepdim=True), picture, factor(0.18))
    return (picture * factor(0.15) * factor(0.05, 3)).clamp(0, 255)


@torch.no_grad()
def _validate(network: CascadeLite, held_out: Tensor) -> str:
    network.eval()
    scores = []
    for packed in held_out.split(48):
        picture, hints, truth = _unpack(packed)
        with torch.autocast(packed.device.type, torch.bfloat16, enabled=packed.is_cuda):
            mask = network(picture, hints)[0][1][0].float().sigmoid()
        found, true = mask >= 0.5, truth >= 0.5
        iou = (found & true).sum((1, 2, 3)) / (found | true).sum((1, 2, 3)).clamp(min=1)
        scores.append(torch.stack([iou, (mask - truth).abs().mean((1, 2, 3))], 1))
    network.train()
    return "IoU {:.4f}, MAE {:.4f}".format(*torch.cat(scores).mean(0).tolist())
