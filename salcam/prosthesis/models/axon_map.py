"""The axon-map model (Beyeler et al., 2019): current also excites the axons that pass by.

A pixel shows the strongest of wⱼ·F(qⱼ) over the samples j of its axon, where F is the spread of
current and wⱼ = exp(−(t − sⱼ)²/2), with t and sⱼ the distances of pixel and sample from the optic
disc in units of λ. In logarithms, that is the highest at t of the lines sⱼ·t + log|Fⱼ| − sⱼ²/2.
One pass along a bundle keeps their upper envelope and gives all of its pixels, so a frame
costs samples + pixels, not their product, whatever λ is.
"""

import numpy as np

from salcam.core.jit import kernel
from salcam.prosthesis.models.bundles import Axons
from salcam.prosthesis.models.spread import Spread
from salcam.prosthesis.retina import pixel_degrees

REACH = np.sqrt(-2 * np.log(0.001))
"""In λ: how far along an axon the weight stays over 0.001."""
_BLEND_DEG = 1.0
_DARK = -60.0  # stands for the logarithm of 0; its exponential is still a normal float32


class AxonMap:
    def __init__(self, electrodes: np.ndarray, rho: float, lam: float, axons: Axons) -> None:
        passed = axons.passed(REACH * lam)
        self._spread = Spread(electrodes, rho, axons.xy[passed])
        self._streaks = Streaks(axons, passed[self._spread.reached], lam)

    def __call__(self, currents: np.ndarray) -> np.ndarray:
        return self._streaks(self._spread(currents))


class Streaks:
    """Carries the current at the samples ``used`` along the axons, to the pixels."""

    def __init__(self, axons: Axons, used: np.ndarray, lam: float) -> None:
        start = np.searchsorted(axons.bundle[used], axons.bundle[axons.soma])
        stop = np.searchsorted(used, axons.soma, side="right")
        lit = stop > start
        self.paths = (
            axons.arc[used] / lam,
            np.stack([start[lit], stop[lit]], axis=1).astype(np.int32),
            axons.soma_arc[lit] / lam,
            axons.pixel[lit].astype(np.uint32),
        )
        """``arc``, ``runs``, ``soma_arc`` and ``pixel``, as ``_strongest`` takes them."""
        self.size = axons.size
        self._blend = _meridian_blend(axons.field_deg, axons.size)

    def __call__(self, spread: np.ndarray, stretch: float = 1.0) -> np.ndarray:
        """The percept, with λ² multiplied by ``stretch``."""
        strength = np.log(np.abs(spread) + np.float32(np.exp(_DARK - 1)))
        log_light = np.full(self.size**2, _DARK, np.float32)
        sign = np.zeros(self.size**2, np.float32)
        envelope = np.empty(len(spread), np.uint32), np.empty(len(spread))
        _strongest(spread, strength, stretch, *self.paths, *envelope, log_light, sign)
        return self.blended(sign * np.exp(log_light))

    def blended(self, light: np.ndarray) -> np.ndarray:
        """The pixels' light as a percept, with the seam along the meridian covered."""
        percept = light.reshape(self.size, self.size)
        rows, sources, mix = self._blend
        percept[rows] += mix @ percept[sources]
        return percept


def _meridian_blend(field_deg: float, size: int) -> tuple[slice, slice, np.ndarray]:
    """The rows near the horizontal meridian, the rows blended into them, and the weights.

    Bundles above and below the raphe never meet, which leaves a seam. As in pulse2percept, it
    is covered by a vertical blur whose weight falls with distance from it.
    """
    y = pixel_degrees(field_deg, size)
    sigma = _BLEND_DEG * (size - 1) / field_deg
    taps = np.arange(-int(4 * sigma + 0.5), int(4 * sigma + 0.5) + 1)
    blur = np.exp(-((taps / sigma) ** 2) / 2)
    skip = np.count_nonzero(y < -4.5 * _BLEND_DEG)
    rows = np.arange(skip, size - skip)
    mix = np.array([np.bincount(np.clip(row + taps, 0, size - 1), blur, size) for row in rows])
    mix = mix.reshape(-1, size) / blur.sum() - np.eye(size)[rows]
    mix *= np.exp(-((y[rows, None] / _BLEND_DEG) ** 2) / 2)
    unused = max(skip - taps[-1], 0)
    sources = slice(unused, size - unused)
    return slice(skip, size - skip), sources, mix[:, sources].astype(np.float32)


@kernel
def _strongest(
    spread: np.ndarray,
    strength: np.ndarray,
    stretch: float,
    arc: np.ndarray,
    runs: np.ndarray,
    soma_arc: np.ndarray,
    pixel: np.ndarray,
    line: np.ndarray,
    begins: np.ndarray,
    log_light: np.ndarray,
    sign: np.ndarray,
) -> None:
    """Pixel i's axon is the samples runs[i, 0] to runs[i, 1]; a bundle's pixels come in order.

    ``line`` is room for the envelope's samples, and ``begins`` for the t from which each leads.
    """
    bundle_start, sample, count, at = -1, 0, 0, 0
    for i in range(len(pixel)):
        if runs[i, 0] != bundle_start:
            bundle_start, sample, count, at = runs[i, 0], runs[i, 0], 0, 0
        while sample < runs[i, 1]:
            if strength[sample] > _DARK:
                crossing = 0.0
                while count:
                    top = line[count - 1]
                    crossing = (strength[top] - strength[sample]) / (arc[sample] - arc[top])
                    crossing = stretch * crossing + (arc[sample] + arc[top]) / 2
                    if crossing > begins[count - 1]:
                        break
                    count -= 1
                line[count], begins[count] = sample, crossing if count else -1.0
                count += 1
            sample += 1
        if count:
            t = soma_arc[i]
            at = min(at, count - 1)
            while at + 1 < count and begins[at + 1] <= t:
                at += 1
            while begins[at] > t:
                at -= 1
            best = line[at]
            level = strength[best] - (t - arc[best]) ** 2 / (2 * stretch)
            if level > _DARK / 2:
                log_light[pixel[i]] = level
                sign[pixel[i]] = 1 if spread[best] > 0 else -1
