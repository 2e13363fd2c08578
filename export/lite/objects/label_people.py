"""Marks the people in DUTS-TR, whose masks do not say what their objects are.

The teacher is a small classifier on DINOv2's patches, fitted to the everyday photos' people. It is
coarse, but ten times as fast as DETR, and DUTS's annotators have drawn the outlines already.
"""

from collections.abc import Sequence

import cv2
import numpy as np
import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F
from tqdm import tqdm

from export.lite.duts import Photo
from export.lite.layers import Standardise
from export.lite.losses import TEACHER
from export.lite.objects.labels import PERSON, SALIENT, UNSURE, LabelledPhoto, Labels

_GRID, _PATCH = 12, 14
_EVERYDAY_EXAMPLES, _ANIMAL_EXAMPLES = 700, 300
_SURELY_NOT, _SURELY = 0.15, 0.7
_SMALLEST_PIECE = 100  # pixels


class PeopleTeacher:
    def __init__(self, everyday: Sequence[LabelledPhoto], duts: Sequence[Photo], pretrained: bool):
        self._dino = timm.create_model(TEACHER, pretrained=pretrained, img_size=_GRID * _PATCH)
        self._dino.eval()
        rng = np.random.default_rng(0)
        animals = [photo for photo in duts if _is_animal_or_food(photo)]
        examples = [
            (everyday[i].rgb(), everyday[i].labels().people)
            for i in rng.permutation(len(everyday))[:_EVERYDAY_EXAMPLES]
        ]
        for i in rng.permutation(len(animals))[:_ANIMAL_EXAMPLES]:
            rgb, mask = animals[i].read()
            examples.append((rgb, np.zeros_like(mask)))
        patches = torch.cat([self._patches(rgb) for rgb, _ in examples])
        truth = np.concatenate([_on_grid(people).ravel() for _, people in examples])
        self._classifier = _fit(patches, torch.from_numpy(truth)[:, None])

    @torch.no_grad()
    def label(self, photo: Photo) -> Labels:
        """The pieces of the photo's mask as objects, and where its people are."""
        rgb, mask = photo.read()
        chance = self._classifier(self._patches(rgb)).sigmoid().view(_GRID, _GRID).numpy()
        size, salient = mask.shape[::-1], mask >= 128
        # A patch on the outline is partly background, so the patches well inside speak for it.
        weight = _on_grid(mask) ** 4 + 1e-6
        spread = (cv2.GaussianBlur(plane, (0, 0), 0.6) for plane in (chance * weight, weight))
        inside, anywhere = cv2.resize(np.divide(*spread), size), cv2.resize(chance, size)
        people = salient & (inside > _SURELY)
        beside = cv2.dilate(people.view(np.uint8), np.ones((max(size) // 8,) * 2)) > 0
        nobody = np.where(salient, inside < _SURELY_NOT, (anywhere < _SURELY_NOT) | beside)

        pieces: np.ndarray = cv2.connectedComponents(salient.view(np.uint8))[1]
        numbers, classes = np.zeros_like(mask), []
        for piece in 1 + np.flatnonzero(np.bincount(pieces.ravel())[1:] >= _SMALLEST_PIECE)[:255]:
            classes.append(PERSON if people[pieces == piece].mean() > 0.8 else SALIENT)
            numbers[pieces == piece] = len(classes)
        return Labels(numbers, classes, np.select([people, nobody], [255, 0], UNSURE).astype("u1"))

    @torch.no_grad()
    def _patches(self, rgb: np.ndarray) -> Tensor:
        small = cv2.resize(rgb, (_GRID * _PATCH,) * 2, interpolation=cv2.INTER_AREA)
        picture = Standardise()(torch.from_numpy(small).permute(2, 0, 1)[None].float())
        return self._dino.forward_features(picture)[0, 1:]  # type: ignore[operator]


def label_people(
    duts: Sequence[Photo],
    labelled: Sequence[LabelledPhoto],
    everyday: Sequence[LabelledPhoto],
    pretrained: bool,
) -> None:
    """Write the label file in ``labelled`` of each photo in ``duts`` that has none yet."""
    waiting = [pair for pair in zip(duts, labelled, strict=True) if not pair[1].label_file.exists()]
    if waiting:
        teacher = PeopleTeacher(everyday, duts, pretrained)
        for photo, target in tqdm(waiting, "Labelling people", disable=None):
            target.save(teacher.label(photo))


def _is_animal_or_food(photo: Photo) -> bool:
    """Most DUTS photos are named after their ImageNet class."""
    name = photo.picture.name
    return "n014" <= name < "n027" or "n076" <= name < "n079"


def _on_grid(mask: np.ndarray) -> np.ndarray:
    return cv2.resize(mask, (_GRID, _GRID), interpolation=cv2.INTER_AREA) / np.float32(255)


def _fit(patches: Tensor, truth: Tensor, steps: int = 1500) -> nn.Module:
    torch.manual_seed(0)
    classifier = nn.Sequential(nn.Dropout(0.1), nn.Linear(384, 64), nn.GELU(), nn.Linear(64, 1))
    optimiser = torch.optim.AdamW(classifier.parameters(), weight_decay=0.1)
    schedule = torch.optim.lr_scheduler.OneCycleLR(optimiser, 3e-3, total_steps=steps)
    for batch in torch.randint(len(patches), (steps, 512)):
        optimiser.zero_grad()
        F.binary_cross_entropy_with_logits(classifier(patches[batch]), truth[batch]).backward()
        optimiser.step()
        schedule.step()
    return classifier.eval()
