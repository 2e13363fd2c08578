"""The layers that the networks are built from."""

from collections.abc import Sequence

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F


class Standardise(nn.Module):
    """ImageNet's scaling of a (B, 3, H, W) batch in [0, 255]."""

    def __init__(self) -> None:
        super().__init__()
        self.mean = nn.Buffer(
            255 * torch.tensor([0.485, 0.456, 0.406]).view(3, 1, 1), persistent=False
        )
        self.std = nn.Buffer(
            255 * torch.tensor([0.229, 0.224, 0.225]).view(3, 1, 1), persistent=False
        )

    def forward(self, picture: Tensor) -> Tensor:
        return (picture - self.mean) / self.std


def conv(
    inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
) -> nn.Sequential:
    layer = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(layer, nn.BatchNorm2d(outputs), nn.ReLU() if relu else nn.Identity())


def up(x: Tensor, times: int = 2) -> Tensor:
    with torch.autocast(x.device.type, enabled=False):  # autocast would widen it to float32
        return F.interpolate(x, scale_factor=times, mode="bilinear")


def down(x: Tensor, times: int = 2) -> Tensor:
    return F.avg_pool2d(x, times)


def resize(x: Tensor, size: Sequence[int]) -> Tensor:
    with torch.autocast(x.device.type, enabled=False):
        return F.interpolate(x, tuple(size), mode="bilinear")


class Block(nn.Module):
    """A residual block: one depthwise convolution, then two pointwise."""

    def __init__(self, width: int, size: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            conv(width, width, size, groups=width, relu=False),
            conv(width, hidden),
            conv(hidden, width, relu=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class Attention(nn.Module):
    """Lets every place weigh itself against all others, which is what makes one object salient."""

    def __init__(self, width: int, side: int, depth: int) -> None:
        super().__init__()
        self.side = side
        self.place = nn.Parameter(0.02 * torch.randn(1, side * side, width))
        block = timm.models.vision_transformer.Block
        self.blocks = nn.Sequential(
            *(
                block(width, width // 32, mlp_ratio=2, init_values=0.1, act_layer=nn.ReLU)
                for _ in range(depth)
            )
        )

    def forward(self, x: Tensor) -> Tensor:
        place = resize(self.place.mT.unflatten(2, (self.side, self.side)), x.shape[2:])
        return self.blocks(x.flatten(2).mT + place.flatten(2).mT).mT.reshape(x.shape).to(x.dtype)


class PyramidPooling(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.bins = (1, 2, 3, 6)
        self.stages = nn.ModuleList(nn.Conv2d(inputs, 32, 1) for _ in self.bins)
        self.merge = conv(inputs + 32 * len(self.bins), outputs)

    def forward(self, x: Tensor) -> Tensor:
        side = 8
        levels, square = [x], resize(x, (side, side))
        for bins, stage in zip(self.bins, self.stages, strict=True):
            stride = side // bins
            pooled = F.avg_pool2d(square, side - (bins - 1) * stride, stride)
            levels.append(resize(stage(pooled).relu(), x.shape[2:]))
        return self.merge(torch.cat(levels, 1))


class Level(nn.Module):
    """One decoder level of one pass: features and three masks in, features and logits out."""

    def __init__(self, width: int, size: int, hidden: int) -> None:
        super().__init__()
        self.masks = nn.Conv2d(3, width, 3, padding=1)
        self.block = Block(width, size, hidden)
        self.head = nn.Conv2d(width, 1, 1)

    def forward(self, x: Tensor, masks: list[Tensor]) -> tuple[Tensor, Tensor]:
        x = self.block(x + self.masks(torch.cat(masks, 1)))
        return x, self.head(x)
