"""The official CascadePSP (Cheng et al. 2020), as ``python -m export.official`` writes it.

The global step refines the whole picture at a fixed size. For stills, the local step then refines
overlapping tiles at full size. Both give what the authors' ``segmentation-refinement`` gives.
"""

import itertools
import math

import cv2
import numpy as np

from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import enlarge
from salcam.refine.prompts import Hints
from salcam.refine.refiner import Refiner
from salcam.refine.runtime import Network

STILL_SIDE = 900
"""The authors' size for the global step and for a tile."""
VIDEO_SIDE = 224
"""The size it was trained at; at 900, a keyframe is 16 times the work."""
_STRIDE = 8  # the network takes multiples of this
_MARGIN = 16  # pixels of a tile's inner edges that are thrown away
_MEAN = np.array([0.485, 0.456, 0.406], np.float32)
_STD = np.array([0.229, 0.224, 0.225], np.float32)


class OfficialRefiner(Refiner):
    has_local_step = True

    def __init__(
        self, network: Network, still_side: int = STILL_SIDE, video_side: int = VIDEO_SIDE
    ) -> None:
        super().__init__(network)
        self._still_side, self._video_side = still_side, video_side

    @staticmethod
    def fits(network: Network) -> bool:
        """Whether the network has this model's inputs, with height and width left free."""
        fixed = {
            name: [size if isinstance(size, int) else None for size in shape]
            for name, shape in network.inputs.items()
        }
        plane = [1, 1, None, None]
        return fixed == {"image": [1, 3, None, None], "mask": plane, "coarse": plane, "local": []}

    def refine(self, frame: Frame, small_rgb: np.ndarray, hints: Hints) -> tuple[np.ndarray, None]:
        """Refine the initial mask, which is the only hint that this network takes."""
        mask = enlarge(hints.initial, frame.rgb) > 0.5
        if not frame.still:
            return self._global_step(frame.rgb, mask, self._video_side)[0], None
        whole = self._global_step(frame.rgb, mask, self._still_side)
        return self._local_step(frame.rgb, *whole), None

    def _global_step(self, rgb: np.ndarray, mask: np.ndarray, side: int) -> np.ndarray:
        picture = _with_long_side(rgb, side, cv2.INTER_CUBIC)
        return self._run(picture, _with_long_side(mask, side, cv2.INTER_LINEAR) * 2 - 1)

    def _local_step(self, rgb: np.ndarray, fine: np.ndarray, coarse: np.ndarray) -> np.ndarray:
        mask, coarse = enlarge(fine, rgb) > 0.5, enlarge(coarse, rgb) * 2 - 1
        total, votes = np.zeros(mask.shape, np.float32), np.zeros(mask.shape, np.uint16)
        for tiles in itertools.product(*(_tiles(size, self._still_side) for size in mask.shape)):
            tile, kept = zip(*tiles, strict=True)
            if 0.1 <= mask[tile].mean() <= 0.9:  # else it holds little of the object's edge
                refined = self._run(rgb[tile], mask[tile] * 2.0 - 1, coarse[tile])[0]
                total[tile][kept] += refined[kept]
                votes[tile][kept] += 1
        return np.divide(total, votes, out=mask.astype(np.float32), where=votes > 0)

    def _run(
        self, rgb: np.ndarray, mask: np.ndarray, coarse: np.ndarray | None = None
    ) -> np.ndarray:
        """Return the maps of strides 1 and 4, both at the picture's size. Masks are in ±1."""
        height, width = mask.shape
        # The authors' code pads both sides when either needs it, and padding changes the answer.
        uneven = height % _STRIDE or width % _STRIDE
        more = [(0, _STRIDE - size % _STRIDE if uneven else 0) for size in mask.shape]

        def padded(planes: np.ndarray, value: int) -> np.ndarray:
            planes = planes.astype(np.float32).reshape(1, -1, height, width)
            return np.pad(planes, [(0, 0), (0, 0), *more], constant_values=value)

        hint = padded(mask, -1)
        maps = self.network.run(
            image=padded(((rgb / np.float32(255) - _MEAN) / _STD).transpose(2, 0, 1), 0),
            mask=hint,
            coarse=hint if coarse is None else padded(coarse, -1),
            local=np.array(coarse is not None),
        )
        if maps.shape != (1, 2, *hint.shape[2:]):
            raise SalcamError(
                f"The refiner {self.network.path} gives maps of shape {maps.shape}, which "
                "CascadePSP does not. Export it again with `python -m export.official`."
            )
        return maps[0, :, :height, :width].clip(0, 1)


def _tiles(size: int, side: int) -> list[tuple[slice, slice]]:
    """Along one axis: each tile's span, and the part of the tile that is kept."""
    last = max(size - side, 0)
    starts = sorted({min(start, last) for start in range(0, size + 1, side // 2 - 2 * _MARGIN)})
    return [
        (slice(s, s + side), slice(_MARGIN if s else 0, -_MARGIN if s < last else None))
        for s in starts
    ]


def _with_long_side(values: np.ndarray, side: int, enlarging: int) -> np.ndarray:
    """Scale to ``float32`` as torch's ``interpolate`` does, in area mode if shrinking."""
    ratio = side / max(values.shape[:2])
    height, width = (max(1, math.floor(size * ratio)) for size in values.shape[:2])
    if ratio >= 1:
        values = values.astype(np.float32)
        return cv2.resize(values, None, fx=ratio, fy=ratio, interpolation=enlarging)[
            :height, :width
        ]
    for cells in height, width:  # unlike OpenCV's area filter, torch's counts part pixels whole
        size = len(values)
        spans = ((i * size // cells, math.ceil((i + 1) * size / cells)) for i in range(cells))
        values = np.stack([values[a:b].mean(axis=0, dtype=np.float32) for a, b in spans], axis=1)
    return values
