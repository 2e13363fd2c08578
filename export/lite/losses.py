"""CascadePSP's losses with an IoU term, and a teacher for the encoder's features."""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

from export.lite.layers import Standardise
from export.lite.network import CONTEXT_WIDTH

TEACHER = "vit_small_patch14_dinov2.lvd142m"
_TEACHER_PATCH = 14
_GRADIENT_WEIGHT = 5


def cascade_loss(logits: dict[int, list[Tensor]], truth: Tensor) -> Tensor:
    """Cross-entropy at stride 8, L1 + L2 and the gradient loss at stride 1, half of each at 4."""
    total = truth.new_zeros(())
    for stride, outputs in logits.items():
        target = F.avg_pool2d(truth, stride)
        entropy_share = {8: 1, 4: 0.5, 1: 0}[stride]
        for output in outputs:
            mask = output.float().sigmoid()
            entropy = F.binary_cross_entropy_with_logits(output.float(), target)
            distance = F.l1_loss(mask, target) + F.mse_loss(mask, target)
            loss = entropy_share * entropy + (1 - entropy_share) * distance
            loss = loss + 1 - overlap(mask, target).mean()
            if stride == 1:
                loss = loss + _GRADIENT_WEIGHT * F.l1_loss(_sobel(mask), _sobel(target))
            total = total + loss / len(outputs)
    return total


def overlap(mask: Tensor, target: Tensor) -> Tensor:
    """Each picture's soft IoU."""
    both = (mask * target).mean((1, 2, 3))
    either = (mask + target).mean((1, 2, 3)) - both
    return (both + 0.001) / (either + 0.001)  # the constant defines it when both are empty


def _sobel(mask: Tensor) -> Tensor:
    smooth = F.avg_pool2d(mask, 3, 1)
    across, down = smooth[..., 2:] - smooth[..., :-2], smooth[..., 2:, :] - smooth[..., :-2, :]
    across = across[..., 2:, :] + 2 * across[..., 1:-1, :] + across[..., :-2, :]
    down = down[..., 2:] + 2 * down[..., 1:-1] + down[..., :-2]
    return torch.sqrt(across**2 + down**2 + 1e-6) / 4


class FeatureLoss(nn.Module):
    """Asks the stride-16 features to predict those of a frozen DINOv2.

    Ten thousand masks alone teach little about what things are. The teacher is not exported.
    """

    def __init__(self, pretrained: bool) -> None:
        super().__init__()
        self.standardise = Standardise()
        self.teacher = timm.create_model(TEACHER, pretrained, img_size=224, dynamic_img_size=True)
        self.teacher.requires_grad_(False)
        self.head = nn.Sequential(nn.Linear(CONTEXT_WIDTH, 384), nn.GELU(), nn.Linear(384, 384))

    def forward(self, features: Tensor, picture: Tensor) -> Tensor:
        side = _TEACHER_PATCH * features.shape[-1]
        small = self.standardise(F.interpolate(picture, (side, side), mode="bilinear"))
        tokens = self.teacher.forward_features(small)[:, 1:]  # type: ignore[operator]
        return 1 - F.cosine_similarity(self.head(features.flatten(2).mT), tokens, dim=2).mean()
