"""CascadePSP-lite: the design of Cheng et al. 2020 on a MobileNetV3 that runs only once.

The original runs its whole encoder in each of its three passes. Here the picture is encoded once,
the masks join it at stride 16, and only a thin decoder is cascaded.
"""

from typing import NamedTuple

import timm
import torch
from torch import Tensor, nn

from export.lite.layers import Attention, Block, Level, PyramidPooling, Standardise, conv, down, up

ENCODER = "mobilenetv3_large_100.ra_in1k"
CONTEXT_WIDTH = 96


class Features(NamedTuple):
    """The encoder's maps, named by their stride."""

    at2: Tensor
    at4: Tensor
    at8: Tensor
    at16: Tensor
    at32: Tensor


class Encoder(nn.Module):
    """Picture (B, 3, 256, 256) in [0, 255] in; the features that every branch reads out."""

    def __init__(self, pretrained: bool = False) -> None:
        super().__init__()
        self.standardise = Standardise()
        encoder = timm.create_model(ENCODER, pretrained=pretrained, drop_path_rate=0.1)
        self.stages = nn.ModuleList(
            [nn.Sequential(encoder.conv_stem, encoder.bn1), *encoder.blocks[:6]]  # type: ignore
        )

    def forward(self, picture: Tensor) -> Features:
        x, maps = self.standardise(picture), []
        for stage in self.stages:
            maps.append(x := stage(x))
        _, at2, at4, at8, _, at16, at32 = maps
        return Features(at2, at4, at8, at16, at32)


class Context(nn.Module):
    """Stride-16 features that have seen the whole picture, and 32 planes of hints."""

    def __init__(self) -> None:
        super().__init__()
        self.hints32 = conv(32, 160, 3, 2, relu=False)
        self.attend32 = Attention(160, 8, depth=2)
        self.pyramid = PyramidPooling(160, CONTEXT_WIDTH)
        self.skip16 = conv(112 + 32, CONTEXT_WIDTH, relu=False)
        self.mix16 = nn.Sequential(
            Block(CONTEXT_WIDTH, 5, 192), Attention(CONTEXT_WIDTH, 16, depth=1)
        )

    def forward(self, at16: Tensor, at32: Tensor, hints: Tensor) -> Tensor:
        coarse = self.pyramid(self.attend32(at32 + self.hints32(hints)))
        hints = hints.expand(at16.shape[0], -1, -1, -1)
        return self.mix16(up(coarse) + self.skip16(torch.cat([at16, hints], 1)))


class SubjectBranch(nn.Module):
    """Features and three stride-4 masks in [0, 1] in; the logits of what stands out."""

    def __init__(self) -> None:
        super().__init__()
        self.hints16 = nn.Sequential(conv(3, 16, 3, 2), conv(16, 32, 3, 2))
        self.context = Context()
        self.up8, self.skip8 = conv(CONTEXT_WIDTH, 48, relu=False), conv(40, 48, relu=False)
        self.up4, self.skip4 = conv(48, 24, relu=False), conv(24, 24, relu=False)
        self.up2, self.skip2 = conv(24, 8, relu=False), conv(16, 8, relu=False)
        self.levels8 = nn.ModuleList(Level(48, 5, 96) for _ in range(3))
        self.levels4 = nn.ModuleList(Level(24, 3, 48) for _ in range(2))
        self.head1 = nn.Sequential(nn.ReLU(), conv(8, 8, 3), nn.Conv2d(8, 4, 1), nn.PixelShuffle(2))

    def forward(self, features: Features, hints: Tensor) -> tuple[dict[int, list[Tensor]], Tensor]:
        """Return each pass's logits by stride, and the stride-16 context."""
        at2, at4, at8, at16, at32 = features
        hints = 2 * hints - 1
        context = self.context(at16, at32, self.hints16(hints))

        # The cascade: each pass's outputs replace input masks of the next.
        initial4, _, tracked4 = hints.split(1, dim=1)
        initial8, histogram8, tracked8 = down(hints).split(1, dim=1)
        x8, x4 = up(self.up8(context)) + self.skip8(at8), self.skip4(at4)
        x8, first8 = self.levels8[0](x8, [initial8, histogram8, tracked8])
        x8, second8 = self.levels8[1](x8, [initial8, first8.tanh(), tracked8])
        x4, second4 = self.levels4[0](
            x4 + up(self.up4(x8)), [initial4, up(first8.tanh()), tracked4]
        )
        x8, third8 = self.levels8[2](x8, [initial8, second8.tanh(), down(second4.tanh())])
        x4, third4 = self.levels4[1](x4, [initial4, up(third8.tanh()), second4.tanh()])
        full = up(third4, 4) + self.head1(up(self.up2(x4)) + self.skip2(at2))
        return {8: [first8, second8, third8], 4: [second4, third4], 1: [full]}, context
