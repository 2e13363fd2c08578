"""Reading the record that a replay leaves, which ``--config`` takes as a settings file."""

import json
from pathlib import Path
from typing import Any

from salcam.core.errors import SalcamError

MARK = "salcam_record"
"""The key that makes a JSON file a record. Its value is the number of the format."""
FORMAT = 1
MAX_BYTES = 200_000_000
_HEAD_BYTES = 2_000_000


def read_record(path: Path) -> dict[str, Any] | None:
    """Return a record's content, or None if the file is not one."""
    try:
        if not path.is_file():  # a pipe can be read only once
            return None
        with path.open("rb") as file:
            data = file.read(_HEAD_BYTES)
            head = data.decode(json.detect_encoding(data), "replace")
            if not (head.lstrip().startswith("{") and f'"{MARK}"' in head):
                return None
            data += file.read(MAX_BYTES)
    except OSError, ValueError:
        return None
    try:
        record = json.loads(data)
    except (ValueError, RecursionError) as error:
        raise damaged(str(error)) from None
    if record.get(MARK) != FORMAT:
        raise SalcamError("This record is of another format. Use the version of salcam it names.")
    if not isinstance(record.get("settings"), dict):
        raise damaged("it has no settings")
    return dict(record)


def recorded_settings(record: dict[str, Any], path: Path) -> dict[str, Any]:
    """The sections of the record at ``path``, with its network's file found again."""
    sections = record["settings"]
    refiner = sections.get("refiner")
    if isinstance(refiner, dict) and "model" in refiner:
        return {**sections, "refiner": {**refiner, "model": find_network(refiner["model"], path)}}
    return dict(sections)


def is_network_file(model: Any) -> bool:
    """Whether a value of ``refiner.model`` names a file."""
    return isinstance(model, str) and model.lower() not in ("lite", "none")


def find_network(model: Any, record: Path) -> Any:
    """A record names a network's file from its own folder."""
    return str(record.resolve().parent / model) if is_network_file(model) else model


def damaged(fault: str) -> SalcamError:
    return SalcamError(f"This record is damaged: {fault}. Use it as salcam wrote it.")
