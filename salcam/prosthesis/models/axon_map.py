"""The axon-map model (Beyeler et al., 2019): current also excites the axons that pass by.

A pixel shows the strongest of wⱼ·F(qⱼ) over the samples j of its axon, where F is the spread of
current and wⱼ = exp(−(t − sⱼ)²/2), with t and sⱼ the distances of pixel and sample from the optic
disc in units of λ. In logarithms, that is the highest at t of the lines sⱼ·t + log|Fⱼ| − sⱼ²/2.
One pass along a bundle keeps their upper envelope and gives all of its pixels, so a frame
costs samples + pixels, not their product, whatever λ is.
"""

import numpy as np

from salcam.core.jit import kernel
from salcam.prosthesis.models.bundles import trace_axons
from salcam.prosthesis.models.spread import Spread
from salcam.prosthesis.retina import pixel_degrees

_REACH = np.sqrt(-2 * np.log(0.001))  # in λ: how far along an axon the weight stays over 0.001
_BLEND_DEG = 1.0
_DARK = -60.0  # stands for the logarithm of 0; its exponential is still a normal float32


class AxonMap:
    def __init__(
        self,
        electrodes: np.ndarray,
        rho: float,
        lam: float,
        field_deg: float,
        size: int,
        left_eye: bool,
    ) -> None:
        axons = trace_axons(field_deg, size, left_eye)
        # Only samples that some pixel's axon passes, and that the current reaches, are kept.
        of_pixel = axons.bundle[axons.soma]
        first, last = np.full(axons.bundle[-1] + 1, np.inf), np.full(axons.bundle[-1] + 1, -1.0)
        np.minimum.at(first, of_pixel, axons.soma_arc - _REACH * lam)
        np.maximum.at(last, of_pixel, axons.arc[axons.soma])
        used = np.flatnonzero(
            (axons.arc >= first[axons.bundle]) & (axons.arc <= last[axons.bundle])
        )
        self._spread = Spread(electrodes, rho, axons.xy[used])
        used = used[self._spread.reached]
        self._arc = axons.arc[used] / lam

        start = np.searchsorted(axons.bundle[used], of_pixel)
        stop = np.searchsorted(used, axons.soma, side="right")
        lit = stop > start
        self._runs = np.stack([start[lit], stop[lit]], axis=1).astype(np.int32)
        self._soma_arc = axons.soma_arc[lit] / lam
        self._pixel = axons.pixel[lit].astype(np.uint32)
        self._size = size
        self._blend = _meridian_blend(field_deg, size)

    def __call__(self, currents: np.ndarray) -> np.ndarray:
        spread = self._spread(currents)
        strength = np.log(np.abs(spread) + np.float32(np.exp(_DARK - 1)))
        log_light = np.full(self._size**2, _DARK, np.float32)
        sign = np.zeros(self._size**2, np.float32)
        _strongest(
            spread, strength, self._arc, self._runs, self._soma_arc, self._pixel, log_light, sign
        )
        percept = (sign * np.exp(log_light)).reshape(self._size, self._size)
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
    arc: np.ndarray,
    runs: np.ndarray,
    soma_arc: np.ndarray,
    pixel: np.ndarray,
    log_light: np.ndarray,
    sign: np.ndarray,
) -> None:
    """Pixel i's axon is the samples runs[i, 0] to runs[i, 1]; a bundle's pixels come in order."""
    line = np.empty(len(arc), np.uint32)  # the envelope: its samples,
    begins = np.empty(len(arc))  # and the t from which each is the highest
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
                    crossing += (arc[sample] + arc[top]) / 2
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
            level = strength[best] - (t - arc[best]) ** 2 / 2
            if level > _DARK / 2:
                log_light[pixel[i]] = level
                sign[pixel[i]] = 1 if spread[best] > 0 else -1
