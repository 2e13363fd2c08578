"""The layers that the networks are built from."""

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


def resize(x: Tensor, side: int) -> Tensor:
    if x.shape[-1] > side:
        return F.avg_pool2d(x, x.shape[-1] // side)
    if x.shape[-1] == side:
        return x
    with torch.autocast(x.device.type, enabled=False):  # autocast would widen it to float32
        return F.interpolate(x, (side, side), mode="bilinear")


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
        self.place = nn.Parameter(0.02 * torch.randn(1, side * side, width))
        block = timm.models.vision_transformer.Block
        self.blocks = nn.Sequential(
            *(
                block(width, width // 32, mlp_ratio=2, init_values=0.1, act_layer=nn.ReLU)
                for _ in range(depth)
            )
        )

    def forward(self, x: Tensor) -> Tensor:
        return self.blocks(x.flatten(2).mT + self.place).mT.reshape(x.shape).to(x.dtype)


class PyramidPooling(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.bins = (1, 2, 3, 6)
        self.stages = nn.ModuleList(nn.Conv2d(inputs, 32, 1) for _ in self.bins)
        self.merge = conv(inputs + 32 * len(self.bins), outputs)

    def forward(self, x: Tensor) -> Tensor:
        side = x.shape[-1]
        levels = [x]
        for bins, stage in zip(self.bins, self.stages, strict=True):
            stride = side // bins
            pooled = F.avg_pool2d(x, side - (bins - 1) * stride, stride)
            levels.append(resize(stage(pooled).relu(), side))
        return self.merge(torch.cat(levels, 1))


class Level(nn.Module):
    """One decoder level of one pass: features and three masks in, features and logits out."""

    def __init__(self, width: int, size: int, hidden: int) -> None:
        super().__init__()
        self.masks = nn.Conv2d(3, width, 3, padding=1)
        self.block = Block(width, size, hidden)
        self.head = nn.Conv2d(width, 1, 1)

    def forward(self, x: Tensor, masks: list[Tensor]) -> tuple[Tensor, Tensor]:
        x = self.block(x + self.masks(torch.cat([resize(m, x.shape[-1]) for m in masks], 1)))
        return x, self.head(x)
