"""Picture files to upright sRGB arrays, and arrays to files that hold nothing but pixels."""

import io
from collections.abc import Iterator
from contextlib import contextmanager
from functools import lru_cache
from pathlib import Path

import cv2
import numpy as np
from PIL import Image, ImageCms, ImageOps, UnidentifiedImageError

from salcam.core.errors import SalcamError
from salcam.core.transparency import Backdrop
from salcam.media.colour import to_srgb
from salcam.media.files import PICTURE_FORMATS, PICTURE_LIMIT, check_readable

# Pillow's own limit would warn about a 100-megapixel photo.
if Image.MAX_IMAGE_PIXELS is not None:
    Image.MAX_IMAGE_PIXELS = max(Image.MAX_IMAGE_PIXELS, PICTURE_LIMIT.pixels)


class NotAPicture(SalcamError):
    """The file is in none of the picture formats."""


@contextmanager
def opened(path: Path) -> Iterator[Image.Image]:
    """Open a picture by its content. Whatever goes wrong in decoding it names the file."""
    check_readable(path)
    try:
        with _identify(path) as image:
            PICTURE_LIMIT.check(path, *image.size)
            yield image
    except SalcamError:
        raise
    except UnidentifiedImageError:
        raise NotAPicture(f"{path} is not a picture that salcam can read, or is damaged.") from None
    except Image.DecompressionBombError:
        raise PICTURE_LIMIT.refusal(path) from None
    except MemoryError:
        raise SalcamError(f"Not enough memory to read {path}. Scale it down first.") from None
    except Exception as error:  # Pillow's decoders raise a dozen kinds on a damaged file
        cause = " ".join(str(error).split()) or type(error).__name__
        raise SalcamError(f"{path} is damaged ({cause}). Copy or save it again.") from error


def _identify(path: Path) -> Image.Image:
    try:
        return Image.open(path, formats=["JPEG", "PNG"])  # these need no further plug-ins
    except UnidentifiedImageError:
        _load_plugins()
        return Image.open(path, formats=[f for f in Image.ID if f in PICTURE_FORMATS.values()])


def _load_plugins() -> None:
    import pillow_heif

    Image.init()
    pillow_heif.register_heif_opener()


def read_picture(path: Path) -> np.ndarray:
    """Return a picture as a viewer shows it: ``uint8`` RGB, upright."""
    with opened(path) as image:
        ImageOps.exif_transpose(image, in_place=True)
        return to_rgb(image)


def to_rgb(image: Image.Image, backdrop: Backdrop | None = None) -> np.ndarray:
    """Return a picture of any mode as 8-bit sRGB, laid on a backdrop where it is transparent."""
    profile, tags = image.info.get("icc_profile"), image.info.get("nclx_profile")
    if image.mode == "F" or image.mode.startswith("I"):  # Pillow would clip these, not scale them
        values = np.nan_to_num(np.asarray(image, np.float32), posinf=0).clip(min=0)
        white = max(1 if image.mode == "F" else 65535, float(values.max()))
        image = Image.fromarray(cv2.convertScaleAbs(values, alpha=255 / white))
    if image.has_transparency_data:
        image = Image.fromarray((backdrop or Backdrop()).flatten(np.asarray(image.convert("RGBA"))))
    if image.mode not in ("RGB", "CMYK"):
        image = image.convert("RGB")
    if profile and (transform := _profile_to_srgb(profile, image.mode)):
        image = transform.apply(image)
    rgb = np.array(image if image.mode == "RGB" else image.convert("RGB"))
    if tags and not profile:  # a HEIC may state its colours as video does
        return to_srgb(rgb, tags["color_primaries"], tags["transfer_characteristics"])
    return rgb


@lru_cache(maxsize=8)
def _profile_to_srgb(profile: bytes, mode: str) -> ImageCms.ImageCmsTransform | None:
    try:
        source = ImageCms.ImageCmsProfile(io.BytesIO(profile))
        if ImageCms.getProfileDescription(source).startswith("sRGB"):
            return None
        return ImageCms.buildTransform(source, ImageCms.createProfile("sRGB"), mode, "RGB")
    except OSError, ImageCms.PyCMSError:  # viewers also ignore a profile that does not fit
        return None


def encode_picture(picture: np.ndarray, suffix: str) -> bytes:
    """Return an RGB or grey picture as the bytes of a file with this extension."""
    kind = PICTURE_FORMATS[suffix.lower()]
    if kind == "PNG":  # OpenCV's defaults are several times as fast as Pillow's fastest
        bgr = picture if picture.ndim == 2 else cv2.cvtColor(picture, cv2.COLOR_RGB2BGR)
        return cv2.imencode(".png", bgr)[1].tobytes()
    _load_plugins()
    file = io.BytesIO()
    options = {"JPEG": {"quality": 95}, "WEBP": {"quality": 95, "lossless": picture.ndim == 2}}
    try:
        Image.fromarray(picture).save(file, kind, **options.get(kind, {}))
    except (OSError, ValueError, RuntimeError) as error:
        raise SalcamError(f"Cannot save this picture as {suffix} ({error}). Use .png.") from error
    return file.getvalue()
