"""Trains the object branch on the frozen encoder."""

from collections.abc import Iterator
from functools import cache
from itertools import islice
from pathlib import Path

import torch
from torch import Tensor
from torch.nn import functional as F
from torch.utils.data import DataLoader

from export.lite.loop import DEVICE, loader, optimisers_for, run
from export.lite.losses import overlap
from export.lite.network import Encoder
from export.lite.objects.network import ObjectBranch
from export.lite.objects.samples import TASKS, Batches

CONTEXT_RATE, HEAD_RATE = 6e-4, 2.5e-3
_VALIDATION_BATCHES = 16


def train_objects(
    encoder: Encoder,
    branch: ObjectBranch,
    training: Batches,
    validation: Batches,
    checkpoint: Path,
    minutes: float,
) -> None:
    encoder.eval()

    def start_training() -> None:
        branch.train()
        branch.describer.context.eval()  # it starts as the subject's, and keeps those statistics

    def losses(seed: int) -> Iterator[Tensor]:
        training.seed = seed
        for batch in loader(training, None):
            yield _step(encoder, branch, batch)[0]

    @cache
    def held_out() -> list[dict[str, Tensor]]:
        return list(islice(DataLoader(validation, None), _VALIDATION_BATCHES))

    @torch.no_grad()
    def validate() -> str:
        branch.eval()
        sums = torch.stack([_step(encoder, branch, batch)[1] for batch in held_out()]).sum(0)
        start_training()
        scores = zip([*TASKS, "people"], sums, strict=True)
        return "IoU for " + ", ".join(f"{name} {a / b:.3f}" for name, (a, b) in scores)

    start_training()
    rates = {branch.describer: CONTEXT_RATE, branch.people: HEAD_RATE, branch.chooser: HEAD_RATE}
    run(branch, optimisers_for(rates), losses, validate, checkpoint, minutes)


def _step(
    encoder: Encoder, branch: ObjectBranch, batch: dict[str, Tensor]
) -> tuple[Tensor, Tensor]:
    """The loss; and for each task and for people, the two terms of the mean IoU."""
    batch = {name: values.to(DEVICE) for name, values in batch.items()}
    picture, truth, marks = (
        batch[name].permute(0, 3, 1, 2).float() for name in ("picture", "truth", "people")
    )
    truth, (people, known) = truth / 255, (marks / 255).split(1, dim=1)
    prompts, labels = batch["prompts"], batch["labels"]
    with torch.no_grad():
        features = encoder(picture)
    chosen, found = branch(features, prompts, labels)

    remembers = labels.abs().amax(1) > 0
    named = (remembers | (prompts.abs().amax((1, 2, 3)) > 0.1)).float()
    present = truth.amax((1, 2, 3)) > 0.5
    loss = truth.new_zeros(())
    for stride, outputs in chosen.logits.items():
        target = F.avg_pool2d(truth, stride)
        for output in outputs:
            entropy = F.binary_cross_entropy_with_logits(output, target, reduction="none")
            each = entropy.mean((1, 2, 3)) + 1 - overlap(output.sigmoid(), target)
            loss = loss + (each * named).mean() / len(outputs)
    iou = overlap((chosen.logits[1][0] > 0).float(), truth)
    loss = loss + F.binary_cross_entropy_with_logits(chosen.confidence, iou * present, named)

    # The keys learn from the memory's own vote, too, in which the object counts three times.
    coarse, vote = F.avg_pool2d(truth, 16), 0.5 + 0.499 * chosen.recalled
    wrong = -3 * coarse * vote.log() - (1 - coarse) * (1 - vote).log()
    loss = loss + 1.5 * (wrong.mean((1, 2, 3)) * remembers).mean()
    loss = loss + _people_loss(found[0], found[1], people, known)

    with torch.no_grad():
        tasks = F.one_hot(batch["task"], len(TASKS)).T * named
        lit = (found[1] > 0) * known
        both = (lit * people).sum()
        shared = torch.stack([both, lit.sum() + people.sum() - both])
        return loss, torch.vstack([torch.stack([tasks @ iou, tasks.sum(1)], 1), shared])


def _people_loss(coarse: Tensor, fine: Tensor, people: Tensor, known: Tensor) -> Tensor:
    """Cross-entropy and IoU where it is known who is there; the IoU makes small people count."""
    entropy = F.binary_cross_entropy_with_logits(fine, people, known)
    entropy = entropy + F.binary_cross_entropy_with_logits(
        coarse, F.avg_pool2d(people, 4), F.avg_pool2d(known, 4)
    )
    peopled = people.amax((1, 2, 3)) > 0.5
    return 3 * entropy + 2 * ((1 - overlap(fine.sigmoid() * known, people)) * peopled).mean()
