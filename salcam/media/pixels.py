"""Pictures in the forms that video encoders take."""

import av
import cv2
import numpy as np

from salcam.core.frame import as_rgb
from salcam.core.resize import fitted

# BT.601 at limited range: its luma is OpenCV's grey, and readers that ignore tags assume it.
_RGB_TO_YUV = np.array(
    [[0.2568, 0.5041, 0.0979, 16], [-0.1482, -0.2910, 0.4392, 128], [0.4392, -0.3678, -0.0714, 128]]
)
COLOUR_TAGS = {"colorspace": 6, "color_range": 1, "color_primaries": 1, "color_trc": 1}


def letterbox(picture: np.ndarray, width: int, height: int) -> np.ndarray:
    """Centre a picture on black at this size, keeping its shape."""
    if picture.shape[:2] == (height, width):
        return picture
    picture = fitted(picture, width, height)
    down, across = height - picture.shape[0], width - picture.shape[1]
    margins = down // 2, down - down // 2, across // 2, across - across // 2
    return cv2.copyMakeBorder(picture, *margins, cv2.BORDER_CONSTANT)


def to_yuv(picture: np.ndarray) -> av.VideoFrame:
    """4:2:0, padded to an even size. FFmpeg's own conversion takes twice as long."""
    height, width = picture.shape[:2]
    if height % 2 or width % 2:
        picture = cv2.copyMakeBorder(picture, 0, height % 2, 0, width % 2, cv2.BORDER_REPLICATE)
        height, width = picture.shape[:2]
    planes = np.empty((height * 3 // 2, width), np.uint8)
    if picture.ndim == 2:
        planes[height:] = 128
    else:
        half = cv2.resize(picture, (width // 2, height // 2), interpolation=cv2.INTER_AREA)
        cv2.transform(half, _RGB_TO_YUV, half)  # all three rows: OpenCV is slow with two
        for channel, plane in enumerate(planes[height:].reshape(2, height // 2, width // 2), 1):
            cv2.extractChannel(half, channel, plane)
        picture = cv2.cvtColor(picture, cv2.COLOR_RGB2GRAY, planes[:height])
    cv2.convertScaleAbs(picture, planes[:height], 219 / 255, 16)
    return av.VideoFrame.from_numpy_buffer(planes, "yuv420p")


def to_palette(picture: np.ndarray) -> av.VideoFrame:
    from PIL import Image

    image = Image.fromarray(as_rgb(picture)).quantize(255, Image.Quantize.FASTOCTREE)
    colours = np.reshape(image.getpalette() or [], (-1, 3))
    palette = np.full((256, 4), 255, np.uint8)  # ARGB
    palette[: len(colours), 1:] = colours
    return av.VideoFrame.from_ndarray((np.array(image), palette), "pal8")
