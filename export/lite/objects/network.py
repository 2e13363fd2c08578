"""The branch that finds people, and one object named by points, a rough mask or a memory."""

from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn import functional as F

from export.lite.layers import Attention, Block, Level, conv, down, resize, up
from export.lite.network import CONTEXT_WIDTH as WIDTH
from export.lite.network import Context, Features

KEY_WIDTH = 64
_DESCRIPTION = WIDTH + 112 + 160


class Describer(nn.Module):
    """What is at each of 16 × 16 places, whatever is asked. People and choosing both read it."""

    def __init__(self) -> None:
        super().__init__()
        self.context = Context()
        self.no_hints = nn.Parameter(torch.zeros(1, 32, 16, 16))
        self.scale = nn.BatchNorm2d(_DESCRIPTION)

    def forward(self, at16: Tensor, at32: Tensor) -> Tensor:
        context = self.context(at16, at32, resize(self.no_hints, at16.shape[2:]))
        return self.scale(torch.cat([context, at16, up(at32)], 1))


class PeopleHead(nn.Module):
    """The logits of "a person is here", at strides 16 and 4."""

    def __init__(self) -> None:
        super().__init__()
        self.at16 = nn.Sequential(
            conv(_DESCRIPTION, WIDTH), Block(WIDTH, 5, 192), Block(WIDTH, 5, 192)
        )
        self.up8, self.skip8 = conv(WIDTH, 40, relu=False), conv(40, 40, relu=False)
        self.up4, self.skip4 = conv(40, 16, relu=False), conv(24, 16, relu=False)
        self.at8, self.at4 = Block(40, 5, 80), Block(16, 3, 32)
        self.head16, self.head4 = nn.Conv2d(WIDTH, 1, 1), nn.Conv2d(16, 1, 1)

    def forward(self, description: Tensor, at8: Tensor, at4: Tensor) -> tuple[Tensor, Tensor]:
        x16 = self.at16(description)
        x8 = self.at8(up(self.up8(x16)) + self.skip8(at8))
        x4 = self.at4(up(self.up4(x8)) + self.skip4(at4))
        coarse = self.head16(x16)
        return coarse, up(coarse, 4) + self.head4(x4)


class Chosen(NamedTuple):
    logits: dict[int, list[Tensor]]
    """Each pass's mask, by stride."""
    confidence: Tensor
    """The logit of the IoU that the mask is expected to have; that is 0 if the object is absent."""
    recalled: Tensor
    """At stride 16, from -1 to 1: what the memory alone says."""


class ChooserHead(nn.Module):
    """Finds the object that the prompts and the memory name.

    ``prompts`` is (B, 2, 64, 64): a rough mask, and a bump at each point, positive to add and
    negative to take away. ``memory`` is (B, M, 65): the keys of earlier views, each followed by a
    label from +1 on the object to -1 off it. Zeros stand for none of either.
    """

    def __init__(self) -> None:
        super().__init__()
        self.to_keys = conv(_DESCRIPTION, KEY_WIDTH, relu=False)
        self.context = conv(_DESCRIPTION, WIDTH, relu=False)
        self.prompts16 = nn.Sequential(conv(2, 16, 3, 2), conv(16, 32, 3, 2))
        self.prompt = nn.Conv2d(32 + 6, WIDTH, 1)
        self.decide = nn.Sequential(
            Block(WIDTH, 7, 192), Attention(WIDTH, 16, depth=2), Block(WIDTH, 5, 192)
        )
        self.up8, self.skip8 = conv(WIDTH, 48, relu=False), conv(40, 48, relu=False)
        self.up4, self.skip4 = conv(48, 24, relu=False), conv(24, 24, relu=False)
        self.up2, self.skip2 = conv(24, 8, relu=False), conv(16, 8, relu=False)
        self.levels8 = nn.ModuleList(Level(48, 5, 96) for _ in range(2))
        self.level4 = Level(24, 3, 48)
        self.head1 = nn.Sequential(nn.ReLU(), conv(8, 8, 3), nn.Conv2d(8, 4, 1), nn.PixelShuffle(2))
        self.confidence = nn.Sequential(nn.Linear(2 * WIDTH + 7, 64), nn.ReLU(), nn.Linear(64, 1))

    def keys(self, description: Tensor) -> Tensor:
        """(B, 256, 64): a unit vector for each place, which later views are matched against."""
        return F.normalize(self.to_keys(description).flatten(2).mT.float(), dim=2)

    def forward(
        self,
        description: Tensor,
        keys: Tensor,
        fine: tuple[Tensor, Tensor, Tensor],
        prompts: Tensor,
        memory: Tensor,
    ) -> Chosen:
        at2, at4, at8 = fine
        likeness = _likeness(keys, prompts, memory)
        asked = self.prompt(torch.cat([self.prompts16(prompts), likeness], 1))
        x16 = self.decide(self.context(description) + asked)

        halved = down(prompts)
        x8 = up(self.up8(x16)) + self.skip8(at8)
        x8, first = self.levels8[0](x8, [halved, up(likeness[:, :1])])
        x8, second = self.levels8[1](x8, [halved, first.tanh()])
        x4 = self.skip4(at4) + up(self.up4(x8))
        x4, third = self.level4(x4, [prompts, up(second.tanh())])
        full = up(third, 4) + self.head1(up(self.up2(x4)) + self.skip2(at2))

        mask = second.detach().sigmoid()
        evidence = torch.cat([x16, likeness, down(mask * mask)], 1)
        weight = down(mask)
        on_mask = (evidence * weight).sum((2, 3)) / (weight.sum((2, 3)) + 0.1)
        confidence = self.confidence(torch.cat([x16.mean((2, 3)), on_mask], 1))[:, 0]
        return Chosen({8: [first, second], 4: [third], 1: [full]}, confidence, likeness[:, :1])


def _likeness(keys: Tensor, prompts: Tensor, memory: Tensor) -> Tensor:
    """Six stride-16 planes: how like the remembered, masked and pointed-at object each place is."""
    label = memory[:, None, :, KEY_WIDTH]
    alike = keys @ memory[..., :KEY_WIDTH].mT
    planes = [
        ((alike * 20).softmax(2) * label).sum(2),
        (alike * label.relu()).amax(2) * 2,
        (alike * (-label).relu()).amax(2) * 2,
        label.abs().amax(2).expand(-1, keys.shape[1]),
    ]
    weights = down(prompts, 4)
    for weight in weights.flatten(2).split(1, dim=1):
        mean_key = weight @ keys / (weight.abs().sum(2, keepdim=True) + 1e-3)
        planes.append(2 * (keys * mean_key).sum(2))
    return torch.stack(planes, 1).unflatten(2, weights.shape[2:])


class ObjectBranch(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.describer, self.people, self.chooser = Describer(), PeopleHead(), ChooserHead()

    def forward(
        self, features: Features, prompts: Tensor, labels: Tensor
    ) -> tuple[Chosen, tuple[Tensor, Tensor]]:
        """One training batch: people in every view, and the chosen object in the first views.

        Those come in pairs, and each remembers the other's keys with its own row of ``labels``.
        """
        description, count = self.describer(features.at16, features.at32), len(prompts)
        keys = self.chooser.keys(description[:count])
        partners = keys.unflatten(0, (-1, 2)).flip(1).flatten(0, 1)
        remembers = labels.abs().amax(1) > 0
        memory = torch.cat([partners * remembers[:, None, None], labels[..., None]], 2)
        fine = features.at2[:count], features.at4[:count], features.at8[:count]
        chosen = self.chooser(description[:count], keys, fine, prompts, memory)
        return chosen, self.people(description, features.at8, features.at4)
