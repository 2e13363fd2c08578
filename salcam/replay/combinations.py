"""``--vary``: every combination of the values named, with a label and a file name for each."""

import itertools
import json
import math
import re
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from salcam.config import Config
from salcam.config.file import read_value
from salcam.core.errors import SalcamError

MOST_COMBINATIONS = 64
"""They are all encoded at once, and each holds up to three files open."""
_LONGEST_WORD, _LONGEST_NAME = 32, 120
_VALUE = re.compile(r"(?:\[[^\]]*\]|\([^)]*\)|[^,])+")  # a comma in brackets belongs to the value


class Combination(NamedTuple):
    config: Config
    values: dict[str, Any]
    """The varied settings."""
    name: str
    """Safe as part of a file's name, and unlike any other's."""

    @property
    def labels(self) -> list[str]:
        return [f"{key}: {value}" for key, value in _words(self.values)]


def read_variations(texts: Sequence[str]) -> dict[str, list[Any]]:
    """Read each ``section.key=a,b``."""
    variations: dict[str, list[Any]] = {}
    for text in texts:
        key, _, listed = (part.strip() for part in text.partition("="))
        values = [value.strip() for value in _VALUE.findall(listed) if value.strip()]
        if not values:
            raise SalcamError(
                "--vary takes SECTION.KEY=A,B, such as implant.name=argus2,prima, "
                f"not {text!r:.60}."
            )
        if key in variations:
            raise SalcamError(f"--vary names {key} twice. List all its values once: {key}=A,B.")
        variations[key] = [read_value(value) for value in values]
    return variations


def combine(config: Config, variations: Mapping[str, Sequence[Any]]) -> list[Combination]:
    """The last setting changes fastest. With nothing to vary, there is one combination."""
    count = math.prod(map(len, variations.values()))
    if count > MOST_COMBINATIONS:
        raise SalcamError(
            f"--vary names {count} combinations, and the limit is {MOST_COMBINATIONS}. "
            "Split them over several runs."
        )
    configs = [
        config.updated(dict(zip(variations, values, strict=True)))
        for values in itertools.product(*variations.values())
    ]
    varied = [{key: each.value(key) for key in variations} for each in configs]
    for index, values in enumerate(varied):
        if values in varied[:index]:
            repeated = ", ".join(f"{key} {value}" for key, value in _words(values))
            raise SalcamError(f"--vary gives {repeated} twice. List each value once.")
    names = [_file_name(values) for values in varied]
    if len({name.lower() for name in names}) < count:
        names = [f"{number:02}_{name}" for number, name in enumerate(names, 1)]
    return [Combination(*each) for each in zip(configs, varied, names, strict=True)]


def _words(values: Mapping[str, Any]) -> list[tuple[str, str]]:
    """Each setting in short: ``implant.name`` is implant, and ``stimulation.send`` is send."""
    words = []
    for key, value in values.items():
        section, name = key.split(".")
        text = value if isinstance(value, str) else json.dumps(value).removesuffix(".0")
        if key == "refiner.model":
            name, text = "name", Path(text).name
        words.append((section if name == "name" else name, text))
    return words


def _file_name(values: Mapping[str, Any]) -> str:
    plain = ((key, re.sub(r"[^\w.+-]", "", text, flags=re.ASCII)) for key, text in _words(values))
    name = "_".join(f"{key}-{text[:_LONGEST_WORD]}" for key, text in plain)
    return name[:_LONGEST_NAME].rstrip(".")  # Windows drops a last dot
