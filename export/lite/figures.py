"""Random shapes and words, which are objects, and random repeating patterns, which are not."""

import string

import cv2
import numpy as np
from PIL import Image, ImageDraw, ImageFont

from salcam.core.resize import ANALYSIS_SIZE as SIDE


def random_shape(rng: np.random.Generator) -> np.ndarray:
    """The ``uint8`` mask of a box, an ellipse, a polygon or a letter; some lie in a corner."""
    stamp = np.zeros((SIDE, SIDE), np.uint8)
    middle, kind = SIDE // 2, rng.integers(4)
    if kind == 0:
        stamp[:] = 255
    elif kind == 1:
        cv2.circle(stamp, (middle, middle), middle - 1, 255, cv2.FILLED)
    elif kind == 2:
        angles = np.linspace(0, 2 * np.pi, rng.integers(3, 11), endpoint=False) + rng.random()
        corners = np.column_stack([np.cos(angles), np.sin(angles)])
        corners *= rng.uniform(0.5, 1, (len(angles), 1))
        cv2.fillPoly(stamp, [(middle * (1 + corners)).astype(np.int32)], 255)
    else:
        letter = str(rng.choice(list(string.ascii_uppercase + string.digits)))
        cv2.putText(stamp, letter, (30, 225), cv2.FONT_HERSHEY_SIMPLEX, 9, 255, 8)
        stamp = np.asarray(cv2.dilate(stamp, np.ones((rng.integers(10, 36),) * 2)), np.uint8)

    size = (log_uniform(rng, 0.05, 0.85) * np.exp(rng.normal(0, 0.25, 2))).clip(0, 0.9)
    reach = 0.4 * (size.max() < 0.45 and rng.random() < 0.5)
    centre = SIDE * rng.uniform(size / 2 - reach, 1 - size / 2 + reach).clip(size / 2, 1 - size / 2)
    angle = rng.normal(0, 0.4) * (rng.random() < 0.3)
    linear = np.array([[np.cos(angle), -np.sin(angle)], [np.sin(angle), np.cos(angle)]]) * size
    matrix = np.column_stack([linear, centre - linear.sum(axis=1) * middle])
    return cv2.warpAffine(stamp, matrix, (SIDE, SIDE))


def random_words(rng: np.random.Generator) -> np.ndarray:
    """The ``uint8`` mask of a line or two of bold, made-up words, as on a sign."""
    letters = list(string.ascii_lowercase + "aeiou" * 3 + "123 ")
    lines = (
        "".join(rng.choice(letters, rng.integers(3, 12))) for _ in range(rng.choice([1, 1, 2]))
    )
    text = "\n".join(line.strip() or "a" for line in lines)
    text = text.upper() if rng.random() < 0.4 else text.title()
    page = Image.new("L", (1000, 260))
    font, weight = ImageFont.load_default(80), int(rng.integers(0, 6))
    ImageDraw.Draw(page).text((20, 20), text, 255, font, align="center", stroke_width=weight)
    page = page.crop(page.getbbox())
    width = SIDE * rng.uniform(0.25, 0.92)
    height = np.clip(width * page.height / page.width * rng.uniform(0.9, 1.9), 12, 0.8 * SIDE)
    view = Image.new("L", (SIDE, SIDE))
    corner = rng.beta(3, 3, 2) * (SIDE - width, SIDE - height)
    view.paste(page.resize((round(width), round(height))), tuple(corner.astype(int).tolist()))
    return np.asarray(view)


def random_surround(rng: np.random.Generator) -> np.ndarray:
    """``float32``: 1 where a round lens, or the gap between black bars, shows the scene."""
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE - 0.5 + rng.normal(0, 0.01, (2, 1, 1))
    if rng.random() < 0.7:
        inside = np.hypot(x * rng.choice([1, 1.33, 1.33, 1.78]), y) < rng.uniform(0.45, 0.62)
    else:
        along = (x, y)[rng.integers(2)]
        inside = (along > -rng.uniform(0.2, 0.6)) & (along < rng.uniform(0.2, 0.6))
    return cv2.GaussianBlur(inside.astype(np.float32), (0, 0), log_uniform(rng, 0.3, 4))


def random_rim(rng: np.random.Generator) -> np.ndarray:
    """``float32``: 0 on a narrow strip along one border, as where a wall ends."""
    y, x = np.mgrid[:SIDE, :SIDE] / SIDE
    inside = (x > log_uniform(rng, 0.008, 0.07) + rng.normal(0, 0.015) * y) | (
        y > rng.uniform(0.4, 1.6)
    )
    inside = np.rot90(inside[:, :: rng.choice([-1, 1])], rng.choice([0, 0, 0, 1, 2]))
    return cv2.GaussianBlur(inside.astype(np.float32), (0, 0), 0.6)


def random_pattern(rng: np.random.Generator) -> np.ndarray:
    """Stripes, tiles or checks over the whole view, as ``bool``; some recede like a floor."""
    y, x = np.mgrid[:SIDE, :SIDE] + 0.5
    if rng.random() < 0.35:
        depth = 1 + rng.uniform(0.5, 3) * y / SIDE
        x, y = 2 * (x - SIDE / 2) / depth, 2 * y / depth
    angle = rng.integers(2) * np.pi / 2 + rng.normal(0, 0.5) * (rng.random() < 0.4)
    period = max(2, round(np.exp(rng.uniform(0.3, 4))))
    duty = 0.5 if period < 8 or rng.random() < 0.5 else rng.uniform(0.05, 0.3)
    one, other = (
        (x * np.cos(a) + y * np.sin(a)) / period % 1 < duty for a in (angle, angle + np.pi / 2)
    )
    return (one, one | other, one ^ other)[rng.integers(3)]


def smooth_noise(rng: np.random.Generator, knots: int, side: int, *channels: int) -> np.ndarray:
    """A square of noise of about unit variance, which changes ``knots`` times across."""
    values = rng.standard_normal((knots, knots, *channels), np.float32)
    return cv2.resize(values, (side, side), interpolation=cv2.INTER_CUBIC)


def log_uniform(rng: np.random.Generator, low: float, high: float) -> float:
    return float(np.exp(rng.uniform(np.log(low), np.log(high))))
