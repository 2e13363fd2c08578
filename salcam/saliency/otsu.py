"""Exact multi-level Otsu thresholds, by dynamic programming."""

import numpy as np

from salcam.core.jit import kernel


def otsu_levels(counts: np.ndarray, levels: int) -> np.ndarray:
    """Split a histogram into ``levels`` runs of bins with the least variance within runs.

    Returns each bin's level as ``uint8``. With fewer used bins than levels, each gets its own.
    """
    used = np.flatnonzero(counts)
    levels = min(levels, len(used))
    sums = np.zeros((2, len(used) + 1))
    np.cumsum([counts[used], counts[used] * used], axis=1, dtype=float, out=sums[:, 1:])
    shape = levels, len(used) + 1
    table = np.zeros(len(counts), np.uint8)
    if levels:
        _fill_levels(used, *sums, np.zeros(shape), np.zeros(shape, np.int64), table)
    return table


@kernel
def _fill_levels(
    used: np.ndarray,
    weight: np.ndarray,
    moment: np.ndarray,
    best: np.ndarray,
    start: np.ndarray,
    table: np.ndarray,
) -> None:
    # best[k, j]: the greatest Σ moment²/weight of the first j used bins in k + 1 runs, the last of
    # which starts at start[k, j]. That start never falls as j grows, so halving a stride over j
    # brackets each search between two neighbours already known.
    n, levels = len(used), len(best)
    for j in range(1, n + 1):
        best[0, j] = moment[j] * moment[j] / weight[j]
    for k in range(1, levels):
        stride = 1
        while 2 * stride <= n - k:
            stride *= 2
        while stride:
            for j in range(k + stride, n + 1, 2 * stride):
                last = start[k, j + stride] if j + stride <= n else n
                for i in range(max(k, start[k, j - stride]), min(j - 1, last) + 1):
                    run = moment[j] - moment[i]
                    score = best[k - 1, i] + run * run / (weight[j] - weight[i])
                    if score > best[k, j] or start[k, j] == 0:
                        best[k, j], start[k, j] = score, i
            stride //= 2

    end = n
    for k in range(levels - 1, 0, -1):
        end = start[k, end]
        for value in range(used[end], len(table)):
            table[value] += 1
