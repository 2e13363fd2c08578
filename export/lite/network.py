"""CascadePSP-lite: the design of Cheng et al. 2020 on a MobileNetV3 that runs only once.

The original runs its whole encoder in each of its three passes. Here the picture is encoded once,
the masks join it at stride 16, and only a thin decoder is cascaded.
"""

import timm
import torch
from torch import Tensor, nn
from torch.nn import functional as F

ENCODER = "mobilenetv3_large_100.ra_in1k"
CONTEXT_WIDTH = 96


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


def _conv(
    inputs: int, outputs: int, size: int = 1, stride: int = 1, groups: int = 1, relu: bool = True
) -> nn.Sequential:
    conv = nn.Conv2d(inputs, outputs, size, stride, size // 2, groups=groups, bias=False)
    return nn.Sequential(conv, nn.BatchNorm2d(outputs), nn.ReLU() if relu else nn.Identity())


def _resize(x: Tensor, side: int) -> Tensor:
    if x.shape[-1] > side:
        return F.avg_pool2d(x, x.shape[-1] // side)
    if x.shape[-1] == side:
        return x
    with torch.autocast(x.device.type, enabled=False):  # autocast would widen it to float32
        return F.interpolate(x, (side, side), mode="bilinear")


class _Block(nn.Module):
    """A residual block: one depthwise convolution, then two pointwise."""

    def __init__(self, width: int, size: int, hidden: int) -> None:
        super().__init__()
        self.layers = nn.Sequential(
            _conv(width, width, size, groups=width, relu=False),
            _conv(width, hidden),
            _conv(hidden, width, relu=False),
        )

    def forward(self, x: Tensor) -> Tensor:
        return x + self.layers(x)


class _Attention(nn.Module):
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


class _PyramidPooling(nn.Module):
    def __init__(self, inputs: int, outputs: int) -> None:
        super().__init__()
        self.bins = (1, 2, 3, 6)
        self.stages = nn.ModuleList(nn.Conv2d(inputs, 32, 1) for _ in self.bins)
        self.merge = _conv(inputs + 32 * len(self.bins), outputs)

    def forward(self, x: Tensor) -> Tensor:
        side = x.shape[-1]
        levels = [x]
        for bins, stage in zip(self.bins, self.stages, strict=True):
            stride = side // bins
            pooled = F.avg_pool2d(x, side - (bins - 1) * stride, stride)
            levels.append(_resize(stage(pooled).relu(), side))
        return self.merge(torch.cat(levels, 1))


class _Level(nn.Module):
    """One decoder level of one pass: features and three masks in, features and logits out."""

    def __init__(self, width: int, size: int, hidden: int) -> None:
        super().__init__()
        self.masks = nn.Conv2d(3, width, 3, padding=1)
        self.block = _Block(width, size, hidden)
        self.head = nn.Conv2d(width, 1, 1)

    def forward(self, x: Tensor, masks: list[Tensor]) -> tuple[Tensor, Tensor]:
        x = self.block(x + self.masks(torch.cat([_resize(m, x.shape[-1]) for m in masks], 1)))
        return x, self.head(x)


class CascadeLite(nn.Module):
    """Picture (B, 3, 256, 256) in [0, 255] and three masks in [0, 1] in; logits out."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.standardise = Standardise()
        encoder = timm.create_model(ENCODER, pretrained=pretrained, drop_path_rate=0.1)
        self.encoder = nn.ModuleList(
            [nn.Sequential(encoder.conv_stem, encoder.bn1), *encoder.blocks[:6]]  # type: ignore
        )
        self.hints16 = nn.Sequential(_conv(3, 16, 3, 2), _conv(16, 32, 3, 2))
        self.hints32 = _conv(32, 160, 3, 2, relu=False)
        self.attend32 = _Attention(160, 8, depth=2)
        self.pyramid = _PyramidPooling(160, CONTEXT_WIDTH)
        self.skip16 = _conv(112 + 32, CONTEXT_WIDTH, relu=False)
        self.mix16 = nn.Sequential(
            _Block(CONTEXT_WIDTH, 5, 192), _Attention(CONTEXT_WIDTH, 16, depth=1)
        )
        self.up8, self.skip8 = _conv(CONTEXT_WIDTH, 48, relu=False), _conv(40, 48, relu=False)
        self.up4, self.skip4 = _conv(48, 24, relu=False), _conv(24, 24, relu=False)
        self.up2, self.skip2 = _conv(24, 8, relu=False), _conv(16, 8, relu=False)
        self.levels8 = nn.ModuleList(_Level(48, 5, 96) for _ in range(3))
        self.levels4 = nn.ModuleList(_Level(24, 3, 48) for _ in range(2))
        self.head1 = nn.Sequential(
            nn.ReLU(), _conv(8, 8, 3), nn.Conv2d(8, 4, 1), nn.PixelShuffle(2)
        )

    def forward(self, picture: Tensor, hints: Tensor) -> tuple[dict[int, list[Tensor]], Tensor]:
        """Return each pass's logits by stride, and the stride-16 features."""
        x, features = self.standardise(picture), []
        for stage in self.encoder:
            features.append(x := stage(x))
        _, at2, at4, at8, _, at16, at32 = features

        hints = _resize(2 * hints - 1, 64)
        told = self.hints16(hints)
        context = self.pyramid(self.attend32(at32 + self.hints32(told)))
        context = self.mix16(_resize(context, 16) + self.skip16(torch.cat([at16, told], 1)))

        # The cascade: each pass's outputs replace input masks of the next.
        initial, histogram, tracked = hints.split(1, dim=1)
        x8, x4 = _resize(self.up8(context), 32) + self.skip8(at8), self.skip4(at4)
        x8, first8 = self.levels8[0](x8, [initial, histogram, tracked])
        masks = [initial, first8.tanh(), tracked]
        x8, second8 = self.levels8[1](x8, masks)
        x4, second4 = self.levels4[0](x4 + _resize(self.up4(x8), 64), masks)
        masks = [initial, second8.tanh(), second4.tanh()]
        x8, third8 = self.levels8[2](x8, masks)
        x4, third4 = self.levels4[1](x4, [initial, third8.tanh(), second4.tanh()])
        full = _resize(third4, 256) + self.head1(_resize(self.up2(x4), 128) + self.skip2(at2))
        return {8: [first8, second8, third8], 4: [second4, third4], 1: [full]}, context
