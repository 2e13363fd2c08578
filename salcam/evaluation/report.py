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
    "boundary_f": "edgeF",
    "edge_error_px": "edgePx",
    "j": "J",
    "jumps": "jumps",
    "people_bright": "people",
    "people_invented": "invented",
}
_FORMATS = {
    "edge_error_px": ".1f",
    **dict.fromkeys(["jumps", "people_bright", "people_invented"], ".1%"),
}


def table(scores: Mapping[str, Scores]) -> str:
    """A row for each pipeline and a column for each measure."""
    columns = [["stage", *scores]]
    for key, heading in _HEADINGS.items():
        values = [each.summary.get(key) for each in scores.values()]
        if any(value is not None for value in values):
            cells = ["-" if v is None else format(v, _FORMATS.get(key, ".3f")) for v in values]
            columns.append([heading, *cells])
    first, *widths = (max(map(len, column)) for column in columns)
    return "\n".join(
        "  ".join([name.ljust(first), *map(str.rjust, cells, widths, strict=True)])
        for name, *cells in zip(*columns, strict=True)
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
