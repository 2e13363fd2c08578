"""The precision-recall plot. It needs matplotlib, from the `plot` extra."""

from collections.abc import Mapping

import numpy as np
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure

from salcam.evaluation.scores import Scores

_COLOURS = "#e69f00", "#009e73", "#cc79a7", "#0072b2"  # distinct under colour blindness too


def precision_recall_plot(scores: Mapping[str, Scores]) -> np.ndarray:
    """One curve for each pipeline, as RGB."""
    figure = Figure((5, 5), dpi=140, layout="constrained")
    axes = figure.add_subplot(xlabel="Recall", ylabel="Precision", xlim=(0, 1), ylim=(0, 1))
    axes.set_prop_cycle(color=_COLOURS)
    for name, each in scores.items():
        label = f"{name} (maxF {each.max_f:.3f})"
        axes.plot(each.recall, each.precision, label=label, linewidth=2, clip_on=False)
    axes.grid(color="#dddddd")
    axes.legend(loc="lower left")
    canvas = FigureCanvasAgg(figure)
    canvas.draw()
    return np.array(canvas.buffer_rgba())[..., :3].copy()
