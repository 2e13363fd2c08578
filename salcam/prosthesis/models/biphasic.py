"""The biphasic axon map (Granley and Beyeler, 2021), with pulse2percept's refitted constants.

Each electrode's pulses scale its brightness, its ρ² and its λ². Where all share one phase duration
they share one λ, and the axon map's single pass gives the percept. Otherwise each axon is searched.
"""

import numpy as np
from numpy.polynomial import chebyshev

from salcam.core.jit import kernel
from salcam.prosthesis.models.axon_map import REACH, Streaks
from salcam.prosthesis.models.bundles import Axons
from salcam.prosthesis.models.gaussians import UnevenSpread
from salcam.prosthesis.models.pulses import Pulses

_LEAST_UM = 10  # neither ρ nor λ is scaled below this
_TERMS = 4
_STEPS_PER_LAM = 512


def brightness(pulses: Pulses) -> np.ndarray:
    """Each electrode's own peak."""
    peak = 0.1492147 * _strength(pulses) + 0.0163851 * pulses.frequency_hz
    return peak * pulses.gain * pulses.on


def _strength(pulses: Pulses) -> np.ndarray:
    """The amplitude in thresholds at its own phase duration; it is given in those at 0.45 ms."""
    return pulses.amplitude * (2.095 * pulses.phase_ms + 0.054326)


class BiphasicAxonMap:
    def __init__(self, electrodes: np.ndarray, rho: float, lam: float, axons: Axons) -> None:
        self._rho, self._lam = rho, lam
        # A soma is always kept, so that there are samples even where no axon reaches the field.
        passed = np.union1d(axons.passed(REACH * lam), axons.soma[:1])
        self._spread = UnevenSpread(electrodes, rho, axons.xy[passed])
        self._streaks = Streaks(axons, passed, lam)

    def __call__(self, pulses: Pulses) -> np.ndarray:
        heights = brightness(pulses)
        size = self._rho**2 * (1.0812 * _strength(pulses) - 0.35338)
        sigma = np.sqrt(np.maximum(size, _LEAST_UM**2))
        stretch = np.maximum(1.56 - 0.54 * pulses.phase_ms**0.21, (_LEAST_UM / self._lam) ** 2)
        used = np.unique(stretch[heights > 0])
        if len(used) > 1:
            return self._with_many_lengths(heights, sigma, 1 / stretch.clip(used[0], used[-1]))
        return self._streaks(self._spread(heights, sigma), float(used[0]) if len(used) else 1.0)

    def _with_many_lengths(
        self, heights: np.ndarray, sigma: np.ndarray, steepness: np.ndarray
    ) -> np.ndarray:
        """An electrode's weight at distance s along an axon is exp(−steepness·s²/2).

        As a short Chebyshev series in the steepness, it is a sum of terms that each are a factor
        of the electrode times a factor of s. So a few spreads serve all electrodes.
        """
        middle, half = (steepness.max() + steepness.min()) / 2, np.ptp(steepness) / 2
        of_electrode = chebyshev.chebvander((steepness - middle) / half, _TERMS - 1)
        spreads = np.stack([self._spread(heights * term, sigma) for term in of_electrode.T], axis=1)
        s = (np.arange(int(REACH * _STEPS_PER_LAM)) + 0.5) / _STEPS_PER_LAM
        nodes = chebyshev.chebpts1(_TERMS)
        weights = np.exp(-np.outer(middle + half * nodes, s**2 / 2))
        of_distance = chebyshev.chebfit(nodes, weights, _TERMS - 1).T.astype(np.float32, order="C")
        bound = np.exp(-steepness.min() * s**2 / 2).astype(np.float32)
        light = np.zeros(self._streaks.size**2, np.float32)
        _search(spreads, of_distance, bound, *self._streaks.paths, light)
        return self._streaks.blended(light)


@kernel
def _search(
    spreads: np.ndarray,
    of_distance: np.ndarray,
    bound: np.ndarray,
    arc: np.ndarray,
    runs: np.ndarray,
    soma_arc: np.ndarray,
    pixel: np.ndarray,
    light: np.ndarray,
) -> None:
    """Walk each axon from its soma, until the strongest current further on could not win."""
    strongest = np.empty(len(arc), np.float32)  # of a bundle's samples up to each
    bundle_start, sample, so_far = -1, 0, np.float32(0)
    for i in range(len(pixel)):
        if runs[i, 0] != bundle_start:
            bundle_start, sample, so_far = runs[i, 0], runs[i, 0], np.float32(0)
        while sample < runs[i, 1]:
            so_far = max(so_far, spreads[sample, 0])
            strongest[sample] = so_far
            sample += 1
        best = np.float32(0)
        for back in range(runs[i, 1] - runs[i, 0]):
            j = np.uint64(runs[i, 1] - 1 - back)
            step = np.uint64(max(soma_arc[i] - arc[j], 0.0) * _STEPS_PER_LAM)
            if step >= len(bound) or strongest[j] * bound[step] <= best:
                break
            value = np.float32(0)
            for term in range(_TERMS):
                value += spreads[j, term] * of_distance[step, term]
            best = max(best, value)
        light[pixel[i]] = best
