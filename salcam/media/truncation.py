"""Whether a video file ends before its own structure says it should.

FFmpeg takes such an end for the real one, and a header's duration is often absent or wrong.
"""

from pathlib import Path
from typing import BinaryIO


def is_cut_short(path: Path, format_name: str) -> bool:
    """``format_name`` is FFmpeg's. A format that states no sizes counts as whole."""
    size = path.stat().st_size
    if format_name == "mpegts":
        return all(size % packet for packet in (188, 192, 204))
    skip = {"mov": _skip_box, "matroska": _skip_element, "avi": _skip_chunk}.get(
        format_name.split(",")[0]
    )
    with path.open("rb") as file:
        position = 0
        while skip and position < size:
            file.seek(position)
            step = skip(file)
            if not step:
                return False
            position += step
    return position > size


# Each returns how far it is to the next record, or 0 at something that is not one: phones and
# editors append data of their own.


def _skip_box(file: BinaryIO) -> int:
    head = file.read(16)
    length = int.from_bytes(head[:4])
    if length == 1:
        length = int.from_bytes(head[8:])
    known = b"ftyp styp moov moof mdat mfra free skip wide uuid meta sidx".split()
    return length if head[4:8] in known else 0


def _skip_chunk(file: BinaryIO) -> int:
    head = file.read(8)
    length = int.from_bytes(head[4:], "little")
    return 8 + length if head[:4] == b"RIFF" and length != 0xFFFFFFFF else 0


def _skip_element(file: BinaryIO) -> int:
    start = file.tell()
    head = file.read(12).ljust(12, b"\xfe")
    id_bytes = 9 - head[0].bit_length()
    if id_bytes > 4 or not head[id_bytes]:
        return 0
    length_bytes = 9 - head[id_bytes].bit_length()
    unknown = (1 << 7 * length_bytes) - 1
    length = int.from_bytes(head[id_bytes : id_bytes + length_bytes]) & unknown
    if length == unknown:  # a live recording: step inside, where the blocks do state theirs
        return id_bytes + length_bytes
    step = id_bytes + length_bytes + length
    is_whole_segment = head.startswith(b"\x18\x53\x80\x67") and start + step <= file.seek(0, 2)
    return 0 if is_whole_segment else step
