"""``python -m export.fit_fading`` fits the fading to the wearers of Pérez Fornos et al. (2012).

Nine Argus II users traced a steady phosphene's brightness with a joystick, under five conditions
each. pulse2percept bundles those 45 curves. The script prints the table of docs/implants.md, whose
constants are ``FITTED`` in salcam/prosthesis/models/fading.py.
"""

from dataclasses import dataclass

import click
import numpy as np
from pulse2percept.datasets import load_perezfornos2012
from scipy.optimize import least_squares

from salcam.prosthesis.models.fading import Curve

_FULL_SCALE = 10
# The data do not say how long each stimulus lasted. These are where the curves show it ending.
_DURATION_S = {"fig3": 10, "fig4": 10, "fig5": 10, "fig6": 1, "fig7": 60}
_MOST_SAMPLES = 20  # a longer trace counts as this many, which is 10 s
_RISE_S = 3  # the hand has brought the joystick to its peak by then
_FASTEST_S, _SLOWEST_S = 0.25, 600  # samples are 0.5 s apart
_STARTS = [Curve(0.5, 0.5, 20), Curve(0.2, 2, 100), Curve(0.8, 4, 10)]


@dataclass(frozen=True)
class Trace:
    """One curve, from its first peak to the end of the stimulus."""

    wearer: str
    time_s: np.ndarray
    brightness: np.ndarray
    """In [0, 1]. Some wearers saw a patch darker than the background, which counts as 0."""


def load_traces() -> list[Trace]:
    traces = []
    for figure, subject, values in load_perezfornos2012().itertuples(index=False):
        time_s = np.arange(len(values)) / 2 - 2
        during = (time_s >= 0) & (time_s <= _DURATION_S[figure[:4]]) & np.isfinite(values)
        time_s, brightness = time_s[during], np.clip(values[during] / _FULL_SCALE, 0, 1)
        peak = brightness[time_s <= _RISE_S].argmax()
        traces.append(Trace(subject.lower(), time_s[peak:] - time_s[peak], brightness[peak:]))
    return traces


def residuals(curve: Curve, traces: list[Trace]) -> np.ndarray:
    """The error at each sample, weighted so that their norm is the RMS error."""
    time_s = np.concatenate([trace.time_s for trace in traces])
    brightness = np.concatenate([trace.brightness for trace in traces])
    lengths = np.array([len(trace.time_s) for trace in traces])
    weights = np.minimum(_MOST_SAMPLES / lengths, 1).repeat(lengths)
    share, fast_s, slow_s = curve
    predicted = share * np.exp(-time_s / fast_s) + (1 - share) * np.exp(-time_s / slow_s)
    return (predicted - brightness) * np.sqrt(weights / weights.sum())


def rms_error(curve: Curve, traces: list[Trace]) -> float:
    return float(np.linalg.norm(residuals(curve, traces)))


def fit(traces: list[Trace]) -> Curve:
    """The curve of least squares, to two digits."""
    bounds = (0, _FASTEST_S, _FASTEST_S), (1, _SLOWEST_S, _SLOWEST_S)
    fits = [
        least_squares(residuals, start, bounds=bounds, x_scale=start, args=(traces,))
        for start in _STARTS
    ]
    share, *times = min(fits, key=lambda found: found.cost).x.tolist()
    share = share if times[0] <= times[1] else 1 - share
    fast_s, slow_s = (float(f"{time:.2g}") for time in sorted(times))
    return Curve(round(share, 2) if fast_s < slow_s else 1, fast_s, slow_s)


def by_wearer(traces: list[Trace]) -> dict[str, list[Trace]]:
    """The traces of each wearer, and of ``all``."""
    wearers = sorted({trace.wearer for trace in traces})
    return {"all": traces} | {
        wearer: [trace for trace in traces if trace.wearer == wearer] for wearer in wearers
    }


@click.command()
def main() -> None:
    """Print each wearer's constants and errors."""
    traces = load_traces()
    groups = by_wearer(traces)
    curves = {name: fit(group) for name, group in groups.items()}
    click.echo("| Wearer | Fast share | Fast, s | Slow, s | RMS error |\n|---|--:|--:|--:|--:|")
    for name, curve in curves.items():
        constants = " | ".join(f"{value:g}" for value in curve)
        click.echo(f"| `{name}` | {constants} | {rms_error(curve, groups[name]):.2f} |")

    wearers = [name for name in groups if name != "all"]
    others = {name: fit([trace for trace in traces if trace.wearer != name]) for name in wearers}
    for label, chosen in {
        "each wearer under their own fit": curves,
        "each wearer under the fit to the other eight": others,
        "no fading": dict.fromkeys(wearers, Curve(0, 1, np.inf)),
        "fade_s = 1": dict.fromkeys(wearers, Curve(1, 1, 1)),
    }.items():
        errors = np.array([rms_error(chosen[name], groups[name]) for name in wearers])
        click.echo(f"RMS error, {label}: {np.sqrt(np.mean(errors**2)):.2f}")


if __name__ == "__main__":
    main()
