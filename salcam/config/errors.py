"""Saying what is wrong with a setting, and what would be right."""

import difflib
import reprlib
from collections.abc import Mapping

from pydantic import ValidationError
from pydantic.fields import FieldInfo

_BOUNDS = {"ge": "at least", "gt": "above", "le": "at most", "lt": "below"}
_KINDS = {int: "a whole number", float: "a number", bool: "true or false"}


def unknown_key(name: str, known: list[str]) -> str:
    """Name the valid key nearest to ``name``, which may lack its section or have the wrong one."""
    typed = name.lower()[:80]

    def likeness(candidate: str) -> float:
        pairs = (typed, candidate), (typed.rpartition(".")[2], candidate.partition(".")[2])
        return sum(difflib.SequenceMatcher(None, *pair).ratio() for pair in pairs)

    if within := [key for key in known if key.startswith(f"{name}.")]:
        return f"{name} is a section, not a setting. It holds {', '.join(within)}."
    return (
        f"Unknown setting {name[:80]!r}. The nearest is {max(known, key=likeness)}; "
        "`salcam config` lists them all."
    )


def bad_value(error: ValidationError, fields: Mapping[str, FieldInfo]) -> str:
    """Name the first refused setting, its value, and what it allows."""
    fault = error.errors()[0]
    name = ".".join(map(str, fault["loc"]))
    if fault["type"] == "value_error":
        advice = str(fault["ctx"]["error"])
    elif fault["type"] in ("missing", "extra_forbidden", "list_type", "model_type"):
        advice = f"Follow its comment: {fields['.'.join(name.split('.')[:2])].description}"
    elif name in fields and (allowed := _allowed(fields[name])):
        advice = f"It must be {allowed}."
    else:
        advice = fault["msg"].replace("Input should", "It must") + "."
    if fault["input"] is None or fault["type"] == "missing":
        return f"{name} has no value. {advice}"
    if fault["type"] == "extra_forbidden":
        return f"Unknown key {name}. {advice}"
    if len(fault["loc"]) == 1 or (
        fault["type"] == "value_error" and repr(fault["input"]) in advice
    ):
        return f"{name}: {advice}"
    return f"{name} cannot be {reprlib.repr(fault['input'])}. {advice}"


def _allowed(field: FieldInfo) -> str | None:
    """The range of a number or a switch, in words."""
    kinds = [words for kind, words in _KINDS.items() if field.annotation in (kind, kind | None)]
    bounds = [
        f"{words} {getattr(limit, bound):.10g}"
        for bound, words in _BOUNDS.items()
        for limit in field.metadata
        if hasattr(limit, bound)
    ]
    return ", ".join(filter(None, [kinds[0], " and ".join(bounds)])) if kinds else None
