"""File names: their order, telling them apart, and listing them in a message."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence
from itertools import count
from pathlib import Path

from salcam.core.errors import SalcamError


def entries(folder: Path) -> list[Path]:
    """What is in a folder, in natural order. Hidden files, such as macOS's ._ copies, are not."""
    try:
        visible = (path for path in folder.iterdir() if not path.name.startswith("."))
        return sorted(visible, key=natural_order)
    except OSError as error:
        raise SalcamError(f"Cannot read the folder {folder}: {error.strerror}.") from error


def natural_order(path: Path) -> tuple[str, str]:
    """A sort key that puts 2.jpg before 10.jpg."""
    return re.sub(r"\d+", lambda digits: digits[0].zfill(20), path.name.casefold()), path.name


def distinct_stems(files: Sequence[Path]) -> list[str]:
    """Each file's stem. Files that share one keep their extension, and then get a number."""

    def key(name: str) -> str:  # as macOS and Windows compare names
        return unicodedata.normalize("NFC", name).casefold()

    stems = Counter(key(file.stem) for file in files)
    taken = {stem for stem, uses in stems.items() if uses == 1}
    names = []
    for file in files:
        name = file.stem
        if stems[key(name)] > 1:
            name, copies = file.name, count(2)
            while key(name) in taken:
                name = f"{file.name}-{next(copies)}"
            taken.add(key(name))
        names.append(name)
    return names


def listed(names: Sequence[str], most: int = 5) -> str:
    more = f" and {len(names) - most} more" if len(names) > most else ""
    return ", ".join(names[:most]) + more
