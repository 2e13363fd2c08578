"""A mark in the PNGs that salcam writes to a folder, by which a later run knows them.

It is a private chunk, which viewers skip and which editors must drop when they change a picture.
"""

import zlib
from pathlib import Path

FRAME, PHOTO = b"frame", b"photo"
"""The marks of a video's numbered frame, and of a picture named after its photo."""
_HEADER_BYTES = 33  # a PNG's signature and IHDR chunk


def marked(png: bytes, mark: bytes) -> bytes:
    return png[:_HEADER_BYTES] + _chunk(mark) + png[_HEADER_BYTES:]


def has_mark(path: Path, mark: bytes) -> bool:
    try:
        if not path.is_file():
            return False
        with path.open("rb") as file:
            file.seek(_HEADER_BYTES)
            return file.read(len(_chunk(mark))) == _chunk(mark)
    except OSError:
        return False


def _chunk(mark: bytes) -> bytes:
    body = b"saLC" + mark
    return len(mark).to_bytes(4) + body + zlib.crc32(body).to_bytes(4)
