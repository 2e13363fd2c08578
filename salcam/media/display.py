"""Decoded frames as a player shows them."""

from collections import deque
from collections.abc import Iterable, Iterator
from contextlib import suppress
from fractions import Fraction
from itertools import groupby
from pathlib import Path

import av
import av.filter
import cv2
import numpy as np
from av.video.reformatter import Colorspace, VideoReformatter

from salcam.core.errors import SalcamError
from salcam.core.transparency import Backdrop
from salcam.media.colour import to_srgb
from salcam.media.files import VIDEO_LIMIT

_UNTAGGED = 2
_SMALLEST_DEINTERLACED = 16  # pixels a side: the filter refuses a plane of a few lines


class Display:
    """Applies what a stream says about showing its frames: colour, pixel shape and rotation."""

    def __init__(self, path: Path, stream: av.VideoStream) -> None:
        self._path, self._stream = path, stream
        self._first_size = stream.cctx.width, stream.cctx.height
        self._reformatter = VideoReformatter()
        self._backdrop = Backdrop()
        self._matrix: np.ndarray | None = None

    def show(self, picture: av.VideoFrame) -> np.ndarray:
        # The container's pixel shape outranks the codec's, but only describes the first size.
        resized = (picture.width, picture.height) != self._first_size
        aspect = (self._stream.cctx if resized else self._stream).sample_aspect_ratio
        width = max(1, round(picture.width * (aspect or 1)))
        VIDEO_LIMIT.check(self._path, width, picture.height)
        has_alpha = picture.format.has_palette or any(
            component.is_alpha for component in picture.format.components
        )
        try:
            rgb: np.ndarray = self._reformatter.reformat(
                picture,
                width,
                format="rgba" if has_alpha else "rgb24",
                src_colorspace=Colorspace.ITU709 if self._is_untagged_hd(picture) else None,
                threads=1,
            ).to_ndarray()
        except MemoryError:
            raise
        except av.FFmpegError as error:
            raise SalcamError(
                f"{self._path} stores colour in a way that salcam cannot convert "
                f"(matrix {picture.colorspace}). Export it again as BT.709."
            ) from error
        if has_alpha:
            rgb = self._backdrop.flatten(rgb)
        rgb = to_srgb(rgb, picture.color_primaries, picture.color_trc)
        return np.ascontiguousarray(self._upright(rgb, picture))

    def _is_untagged_hd(self, picture: av.VideoFrame) -> bool:
        """Players take such video as BT.709, and smaller video as BT.601. VP8 is always BT.601."""
        short, long = sorted((picture.width, picture.height))
        untagged = (
            picture.colorspace == _UNTAGGED and self._stream.cctx.codec.canonical_name != "vp8"
        )
        return untagged and not picture.format.is_rgb and (short >= 720 or long >= 1280)

    def _upright(self, rgb: np.ndarray, picture: av.VideoFrame) -> np.ndarray:
        if self._matrix is None:  # read once: side data keeps its frame alive until a collection
            data = picture.side_data.get("DISPLAYMATRIX")
            self._matrix = np.frombuffer(bytes(data), np.int32) if data else np.eye(3).ravel()
        a, b, _, c, d = self._matrix[:5].tolist()  # shown x = a·x + c·y, and y = b·x + d·y
        if abs(b) > abs(a):
            rgb, a, d = cv2.transpose(rgb), c, b
        if a < 0 or d < 0:
            rgb = cv2.flip(rgb, -1 if a < 0 and d < 0 else int(a < 0))
        return rgb


def deinterlaced[Times](
    frames: Iterable[tuple[av.VideoFrame, Times]],
) -> Iterator[tuple[av.VideoFrame, Times]]:
    """The same frames, with each interlaced one rebuilt as the moment of its first field."""

    def form(frame: tuple[av.VideoFrame, Times]) -> tuple[int, int, str] | None:
        picture = frame[0]
        if picture.interlaced_frame and min(picture.width, picture.height) > _SMALLEST_DEINTERLACED:
            return picture.width, picture.height, picture.format.name
        return None

    for interlaced_form, run in groupby(frames, form):
        if interlaced_form:
            yield from _through_bwdif(run, *interlaced_form)
        else:
            yield from run


def _through_bwdif[Times](
    frames: Iterable[tuple[av.VideoFrame, Times]], width: int, height: int, pixel_format: str
) -> Iterator[tuple[av.VideoFrame, Times]]:
    def ready() -> Iterator[tuple[av.VideoFrame, Times]]:
        with suppress(BlockingIOError, EOFError):
            while isinstance(picture := graph.pull(), av.VideoFrame):
                yield picture, waiting.popleft()

    waiting: deque[Times] = deque()  # the filter looks one frame ahead
    graph = av.filter.Graph()
    graph.link_nodes(
        graph.add_buffer(None, width, height, av.VideoFormat(pixel_format), time_base=Fraction(1)),
        graph.add("bwdif", "mode=send_frame"),
        graph.add("buffersink"),
    ).configure()
    for picture, times in frames:
        waiting.append(times)
        graph.push(picture)
        yield from ready()
    graph.push(None)
    yield from ready()
