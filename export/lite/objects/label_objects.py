"""Model-labels everyday photos: SAM 2.1 outlines DETR's boxes, and things at scattered points."""

from collections.abc import Iterator, Sequence

import cv2
import numpy as np
import torch
from torch import Tensor
from torch.nn import functional as F
from tqdm import tqdm

from export.lite.layers import Standardise
from export.lite.loop import DEVICE
from export.lite.objects.labels import UNNAMED, LabelledPhoto, Labels

DETECTOR, OUTLINER = "facebook/detr-resnet-50", "facebook/sam2.1-hiera-tiny"
_DETECTOR_SIZE, _OUTLINER_SIDE = (448, 544), 1024
_SURE_BOX, _MOST_BOXES = 0.85, 12
_POINTS_ACROSS = 4
_TIE = 32  # COCO's number; a tie is part of its wearer
_FURNITURE = {15, 63, 65, 67}  # bench, couch, bed and table, on which other things lie


class ObjectTeacher:
    def __init__(self) -> None:
        from transformers import DetrForObjectDetection, Sam2Model

        self._detr = DetrForObjectDetection.from_pretrained(DETECTOR).eval()
        self._sam = Sam2Model.from_pretrained(OUTLINER, dtype=torch.float32).eval()
        torch.nn.ModuleList([self._detr, self._sam]).to(DEVICE)

    @torch.no_grad()
    def label(self, rgb: np.ndarray) -> Labels:
        picture = Standardise()(torch.from_numpy(rgb).permute(2, 0, 1)[None].float()).to(DEVICE)
        square = F.interpolate(picture, _OUTLINER_SIDE, mode="bilinear")
        embedding = self._sam.get_image_embeddings(square)
        numbers, classes = np.zeros(rgb.shape[:2], np.uint8), []
        taken = np.zeros(rgb.shape[:2], bool)

        def full_size(logits: Tensor) -> np.ndarray:
            return cv2.resize(logits.cpu().numpy(), rgb.shape[1::-1]) > 0

        named = [(full_size(logits), name) for logits, name in self._named(picture, embedding)]
        for mask, name in sorted(named, key=lambda pair: -pair[0].sum()):  # small ones on top
            classes.append(name)
            numbers[mask] = len(classes)
            taken |= mask & (name not in _FURNITURE)
        for mask in map(full_size, self._unnamed(embedding)):
            if mask.any() and taken[mask].mean() < 0.15:
                classes.append(UNNAMED)
                numbers[mask & ~taken] = len(classes)
                taken |= mask
        return Labels.of_objects(numbers, classes)

    def _named(self, picture: Tensor, embedding: list[Tensor]) -> Iterator[tuple[Tensor, int]]:
        """The outline and class of each thing that DETR is sure of."""
        found = self._detr(pixel_values=F.interpolate(picture, _DETECTOR_SIZE, mode="bilinear"))
        scores, names = found.logits[0].softmax(1)[:, :-1].max(1)
        best = scores.topk(_MOST_BOXES).indices
        best = best[(scores[best] > _SURE_BOX) & (names[best] != _TIE)]
        if len(best):
            centres, sizes = found.pred_boxes[0, best].split(2, dim=1)
            boxes = torch.cat([centres - sizes / 2, centres + sizes / 2], 1).clamp(0, 1)
            outlined = self._sam(
                image_embeddings=embedding,
                input_boxes=boxes[None] * (_OUTLINER_SIDE - 1),
                multimask_output=False,
            )
            yield from zip(outlined.pred_masks[0, :, 0], names[best].tolist(), strict=True)

    def _unnamed(self, embedding: list[Tensor]) -> Tensor:
        """Sure, sharp outlines that are no wall or floor, largest first: wholes before parts."""
        steps = (torch.arange(_POINTS_ACROSS, device=DEVICE) + 0.5) / _POINTS_ACROSS
        points = torch.cartesian_prod(steps, steps)[None, :, None] * _OUTLINER_SIDE
        outlined = self._sam(
            image_embeddings=embedding,
            input_points=points,
            input_labels=torch.ones_like(points[..., 0], dtype=torch.long),
        )
        logits = outlined.pred_masks.flatten(0, 2)
        lit = logits > 0
        area = lit.sum((1, 2))
        sharp = (logits > 1).sum((1, 2)) > 0.88 * (logits > -1).sum((1, 2))
        on_border = lit[:, [2, -3]].sum((1, 2)) + lit[:, :, [2, -3]].sum((1, 2))
        sized = (area > 120) & (area < 0.3 * lit[0].numel()) & (on_border < 1.1 * area.sqrt())
        good = (outlined.iou_scores.flatten() > 0.8) & sharp & sized
        return logits[good][area[good].argsort(descending=True)]


def label_objects(photos: Sequence[LabelledPhoto]) -> None:
    """Write the label file of each photo that has none yet."""
    if waiting := [photo for photo in photos if not photo.label_file.exists()]:
        teacher = ObjectTeacher()
        for photo in tqdm(waiting, "Labelling objects", disable=None):
            photo.save(teacher.label(photo.rgb()))
