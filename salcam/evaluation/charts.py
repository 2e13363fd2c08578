"""Scores as pictures: the precision-recall plot and the sheet of worst cases."""

from collections.abc import Mapping
from itertools import cycle

import numpy as np
from PIL import Image, ImageDraw

from salcam.evaluation.scores import THUMBNAIL, Scores
from salcam.views.drawing import font

_COLOURS = "#e69f00", "#009e73", "#cc79a7", "#0072b2"  # distinct under colour blindness too
_OVERSAMPLE = 2  # Pillow's lines have no smoothing of their own


def precision_recall_plot(scores: Mapping[str, Scores]) -> np.ndarray:
    """One curve for each pipeline, as RGB."""
    side, left, top, type_size = 1200, 170, 50, 36
    plot = Image.new("RGB", (left + side + 50, top + side + 150), "white")
    pen, small = ImageDraw.Draw(plot), font(type_size)

    def at(recall: float, precision: float) -> tuple[float, float]:
        return left + side * recall, top + side * (1 - precision)

    for tick in np.linspace(0, 1, 11):
        pen.line([at(tick, 0), at(tick, 1)], "#dddddd", 2)
        pen.line([at(0, tick), at(1, tick)], "#dddddd", 2)
        pen.text(at(tick, -0.015), f"{tick:.1f}", "black", small, anchor="mt")
        pen.text(at(-0.015, tick), f"{tick:.1f}", "black", small, anchor="rm")
    pen.rectangle([at(0, 1), at(1, 0)], outline="black", width=2)
    pen.text(at(0.5, -0.08), "Recall", "black", small, anchor="mm")
    upright = Image.new("RGB", (side, 2 * type_size), "white")
    ImageDraw.Draw(upright).text((side / 2, type_size), "Precision", "black", small, anchor="mm")
    plot.paste(upright.rotate(90, expand=True), (10, top))

    for row, ((name, each), colour) in enumerate(zip(scores.items(), cycle(_COLOURS))):
        curve = [at(*point) for point in zip(each.recall, each.precision, strict=True)]
        pen.line(curve, colour, 7, joint="curve")
        height = 0.05 * (len(scores) - row)
        pen.line([at(0.03, height), at(0.09, height)], colour, 7)
        legend = f"{name} (maxF {each.summary['max_f']:.3f})"
        pen.text(at(0.11, height), legend, "black", small, anchor="lm")
    return np.asarray(plot.reduce(_OVERSAMPLE))


def worst_sheet(scores: Scores) -> np.ndarray:
    """The worst cases, two abreast: each as picture, true mask and map. RGB."""
    (width, height), caption, gap = THUMBNAIL, 30, 6
    cell_width, cell_height = 3 * (width + gap) + 3 * gap, caption + height + gap
    rows = (len(scores.worst) + 1) // 2
    sheet = Image.new("RGB", (2 * cell_width, caption + rows * cell_height), "#3a3d45")
    pen, small = ImageDraw.Draw(sheet), font(17)
    pen.text((2 * gap, gap), "Lowest IoU first: picture, true mask, salcam's map", "white", small)
    for index, case in enumerate(scores.worst):
        x, y = 2 * gap + index % 2 * cell_width, caption + index // 2 * cell_height
        pen.text((x, y + gap), f"IoU {case.iou:.2f}   {case.name[-55:]}", "white", small)
        for column, picture in enumerate([case.photo, case.truth, case.saliency]):
            sheet.paste(Image.fromarray(picture), (x + column * (width + gap), y + caption))
    return np.asarray(sheet)
