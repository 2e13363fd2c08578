"""Scores as text: a table to read, and JSON to keep."""

import json
from collections.abc import Mapping
from typing import Any

from salcam.evaluation.scores import Scores

_HEADINGS = {
    "mae": "MAE",
    "max_f": "maxF",
    "max_mean_f": "maxF'",
    "adaptive_f": "adpF",
    "adaptive_mean_f": "adpF'",
    "f1": "F1",
    "s": "S",
    "max_e": "maxE",
    "mean_e": "meanE",
    "auc": "AUC",
    "iou": "IoU",
    "j": "J",
    "jumps": "jumps",
}


def table(scores: Mapping[str, Scores]) -> str:
    """A row for each pipeline and a column for each measure."""
    columns = list(next(iter(scores.values())).summary)
    rows = {"stage": [_HEADINGS[column] for column in columns]}
    for name, each in scores.items():
        rows[name] = [format(each.summary[c], ".1%" if c == "jumps" else ".3f") for c in columns]
    width = max(map(len, rows))
    return "\n".join(
        name.ljust(width) + "".join(cell.rjust(7) for cell in cells) for name, cells in rows.items()
    )


def as_json(scores: Mapping[str, Scores], about: Mapping[str, Any]) -> str:
    """``about``, then every measure, curve and item of each pipeline."""
    stages = {
        name: {
            **each.summary,
            "precision": each.precision.round(5).tolist(),
            "recall": each.recall.round(5).tolist(),
            "iou_by_item": each.iou_by_item,
        }
        for name, each in scores.items()
    }
    return json.dumps({**about, "stages": stages}, indent=1, allow_nan=False) + "\n"
