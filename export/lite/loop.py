"""The training loop of either branch. It runs for a set time, and carries on from a checkpoint."""

import os
import time
from collections.abc import Callable, Iterable, Iterator
from pathlib import Path
from typing import Any

import cv2
import torch
from timm.optim.muon import zeropower_via_newtonschulz
from torch import Tensor, nn
from torch.utils.data import DataLoader, IterableDataset

DEVICE = "cuda" if torch.cuda.is_available() else "cpu"
WORKERS = max(0, (os.cpu_count() or 1) - 2)
"""Processes that make scenes. On a small machine the training process makes its own."""
SAVE_EVERY_S, REPORT_EVERY_S = 60, 300
_NEWTON_SCHULZ = [(3.4445, -4.775, 2.0315)]


def run(
    parts: nn.Module,
    optimisers: list[torch.optim.Optimizer],
    losses: Callable[[int], Iterator[Tensor]],
    validate: Callable[[], str],
    checkpoint: Path,
    minutes: float,
) -> None:
    """Lower ``losses(seed)`` until ``minutes`` are spent, counting those in ``checkpoint``.

    Each of the optimisers' groups names its ``peak`` rate, which is held and then falls to zero.
    """
    states: list[Any] = [parts, *optimisers]
    step, spent_s, total_s = 0, 0.0, 60 * minutes
    if checkpoint.exists():
        saved, step, spent_s = torch.load(checkpoint, map_location=DEVICE)
        for part, state in zip(states, saved, strict=True):
            part.load_state_dict(state)
    if spent_s >= total_s:
        return

    saved_s, reported_s, started = spent_s, spent_s, None
    for loss in losses(step):
        progress = spent_s / total_s
        parts.zero_grad()
        loss.backward()
        nn.utils.clip_grad_norm_(parts.parameters(), 5)
        for optimiser in optimisers:
            for group in optimiser.param_groups:
                group["lr"] = group["peak"] * min(1, 0.02 + progress / 0.02, (1 - progress) / 0.7)
            optimiser.step()

        started = started or time.monotonic() - spent_s  # the first step is mostly set-up
        step, spent_s = step + 1, time.monotonic() - started
        if spent_s >= min(saved_s + SAVE_EVERY_S, total_s):
            draft, saved_s = checkpoint.with_suffix(".new"), spent_s
            torch.save(([part.state_dict() for part in states], step, spent_s), draft)
            draft.replace(checkpoint)
        if spent_s >= min(reported_s + REPORT_EVERY_S, total_s):
            print(f"{spent_s / 60:.1f} min, step {step}, validation: {validate()}", flush=True)
            reported_s = spent_s
        if spent_s >= total_s:
            return


def loader(dataset: IterableDataset, batch: int | None) -> DataLoader:
    on_gpu = DEVICE == "cuda"
    return DataLoader(dataset, batch, num_workers=WORKERS, pin_memory=on_gpu, worker_init_fn=_alone)


def _alone(_: int) -> None:
    cv2.setNumThreads(1)  # each core has a worker of its own


def optimisers_for(rates: dict[nn.Module, float]) -> list[torch.optim.Optimizer]:
    """Muon for the matrices of each module, and AdamW for its other weights, at its peak rate."""
    matrices, others = [], []
    for module, peak in rates.items():
        layers = (m for m in module.modules() if isinstance(m, nn.Linear | nn.Conv2d))
        dense = {m.weight for m in layers if min(m.weight.shape[:2]) >= 8}
        weights = list(module.parameters())
        matrices.append({"params": [w for w in weights if w in dense], "peak": peak})
        others.append({"params": [w for w in weights if w not in dense], "peak": peak})
    return [_Muon(matrices), torch.optim.AdamW(others, weight_decay=0, fused=True)]


class _Muon(torch.optim.Optimizer):
    """Muon (Jordan et al. 2024). torch's and timm's work in bfloat16, which most CPUs crawl in."""

    def __init__(self, groups: Iterable[dict[str, Any]]) -> None:
        super().__init__(groups, {"lr": 0.0, "momentum": 0.93, "weight_decay": 0.03})

    @torch.no_grad()
    def step(self) -> None:  # type: ignore[override]
        for group in self.param_groups:
            for weight in group["params"]:
                mean = self.state[weight].setdefault("mean", torch.zeros_like(weight))
                mean.lerp_(weight.grad, 1 - group["momentum"])
                ahead = weight.grad.lerp(mean, group["momentum"]).flatten(1)
                update = zeropower_via_newtonschulz(ahead, 5, _NEWTON_SCHULZ, dtype=torch.float32)
                size = 0.2 * max(ahead.shape) ** 0.5  # makes the step about as long as AdamW's
                weight.mul_(1 - group["lr"] * group["weight_decay"])
                weight.sub_(update.reshape(weight.shape), alpha=group["lr"] * size)
