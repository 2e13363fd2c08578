"""The hexagonal arrays of photovoltaic pixels, with the outlines that pulse2percept gives them."""

from dataclasses import replace

import numpy as np

from salcam.prosthesis.implants.array import ElectrodeArray, grid

# Each array's pitch in µm, and the first and last row of each of its columns.
OUTLINES = {
    "prima": (
        100,
        "3-14 2-16 1-17 1-18 0-17 0-18 0-18 0-18 0-18 0-18 0-18 0-18 0-18 1-18 0-18 1-18 1-18 "
        "2-18 2-17 3-17 3-16 5-15",
    ),
    "lorach-75": (
        75,
        "5-7 4-9 2-10 1-11 0-11 0-11 0-11 0-11 0-11 0-11 0-11 1-11 1-9 3-8 4-6",
    ),
    "ho-55": (
        55,
        "6-11 5-13 3-13 2-14 1-14 1-15 0-15 1-15 0-15 1-15 0-15 1-15 0-15 1-15 1-14 2-14 2-13 "
        "3-13 4-11",
    ),
    "ho-40": (
        40,
        "9-15 8-18 6-19 5-20 4-21 4-22 3-22 3-23 2-23 2-23 1-23 2-24 1-23 1-24 1-23 2-24 1-23 "
        "2-23 2-23 3-23 3-22 4-22 4-21 5-20 6-19 8-18 9-15",
    ),
    "huang-55": (
        55,
        "7-13 6-15 4-16 3-18 2-18 2-19 1-19 1-20 0-20 1-21 0-20 0-21 0-20 0-21 0-20 1-20 0-20 "
        "1-20 1-19 2-19 3-18 4-17 5-16 7-15 9-11",
    ),
    "huang-40": (
        40,
        "11-16 9-19 6-20 6-22 4-23 4-25 3-25 3-26 2-26 2-27 1-27 1-28 0-28 1-28 0-28 1-28 0-28 "
        "1-28 0-28 1-28 0-28 1-28 0-28 1-28 1-27 1-27 1-26 2-26 2-25 3-25 4-24 5-24 6-22 8-21 "
        "9-19",
    ),
    "huang-30": (
        30,
        "17-22 14-26 11-28 10-30 8-31 8-32 6-33 6-34 5-34 5-35 4-35 4-36 3-36 3-37 2-37 2-38 1-38 "
        "1-39 1-38 1-39 1-38 1-39 0-39 1-39 1-39 1-39 1-38 1-39 1-38 2-38 2-37 2-38 2-37 3-37 "
        "3-36 4-36 4-35 6-34 6-33 7-33 8-31 10-30 11-29 13-27 15-24",
    ),
    "huang-20": (
        20,
        "22-32 20-36 17-38 16-40 14-41 13-43 11-44 10-45 9-46 8-47 7-47 7-49 6-49 5-50 4-50 4-51 "
        "3-51 3-52 3-52 3-53 2-53 2-54 1-53 1-54 1-54 1-54 1-54 1-55 1-54 1-55 1-55 1-55 1-55 "
        "1-55 0-55 1-55 0-54 1-55 1-54 1-54 1-54 2-54 1-53 2-53 2-52 3-53 3-52 4-52 4-51 5-51 "
        "5-50 6-49 6-48 8-48 8-47 9-46 10-45 11-44 12-43 14-42 15-40 17-38 19-36 23-33",
    ),
}


def photovoltaic(name: str) -> ElectrodeArray:
    """The pixels within an outline. Every second column lies half a pitch higher."""
    pitch, outline = OUTLINES[name]
    first, last = np.array([span.split("-") for span in outline.split()], dtype=int).T
    row, column = np.indices((last.max() + 1, len(last))).reshape(2, -1)
    xy = pitch * np.stack([column * np.sqrt(3) / 2, row - column % 2 / 2], axis=1)
    within = np.flatnonzero((row >= first[column]) & (row <= last[column]))
    xy -= (xy[within].min(axis=0) + xy[within].max(axis=0)) / 2
    if name == "ho-40":  # its origin is the centre of the grid that it was cut from
        xy -= (0, pitch / 4)
    return replace(grid(last.max() + 1, len(last), pitch), xy=xy).select(within)
