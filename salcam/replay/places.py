"""Naming files in a record, so that they are found again and no absolute path is given away."""

import os
from pathlib import Path

_RECORD, _INPUT = "<record>", "<input>"


def path_from(folder: Path, path: Path) -> str | None:
    """The way from a folder to a file, unless that would spell out the file's whole path."""
    start, end = folder.resolve(), _located(path)
    if start.parts[:2] != end.parts[:2]:
        return None
    return Path(os.path.relpath(end, start)).as_posix()


def to_place(path: Path, record: Path, source: Path) -> str:
    """``path`` from the input's folder or the record's, whichever is nearer; else its name."""
    ways = [
        f"{start}/{way}"
        for start, folder in _folders(record, source).items()
        if (way := path_from(folder, path))
    ]
    return min(ways, key=lambda way: way.count("../"), default=_located(path).name)


def from_place(place: str, record: Path, source: Path) -> Path:
    start, _, way = place.partition("/")
    folder = _folders(record, source).get(start)
    return Path(os.path.normpath(folder / way)) if folder else Path(place)


def _folders(record: Path, source: Path) -> dict[str, Path]:
    beside_input = {_INPUT: _located(source).parent} if source.exists() else {}
    return beside_input | {_RECORD: record.resolve().parent}


def _located(path: Path) -> Path:
    """The absolute path, in which only the last part may be a link."""
    return path.resolve() if path.name in ("", "..") else path.parent.resolve() / path.name
