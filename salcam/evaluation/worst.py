"""The sheet of worst cases."""

import numpy as np
from PIL import Image, ImageDraw

from salcam.evaluation.scores import THUMBNAIL, Scores
from salcam.views.drawing import font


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
