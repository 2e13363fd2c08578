"""Settings as YAML text, read and written."""

import re
from collections.abc import Container
from pathlib import Path
from typing import Any

import yaml
from pydantic import BaseModel

from salcam.config.record_file import read_record, recorded_settings
from salcam.core.errors import SalcamError

MAX_BYTES = 2_000_000
_HEADER = (
    "# salcam's settings. Pass this file with --config; whatever it leaves out is the default."
)
_COLOUR_KEY, _HEX = re.compile(r" *[\w.]*colour: "), re.compile(r"#[0-9a-fA-F]+\b")


class _Loader(yaml.BaseLoader):
    """Leaves values as text, for each setting to read as its own type.

    YAML's implicit types would read ``1e-2`` as text, ``010`` as 8 and a file ``no`` as False.
    """

    def fetch_value(self) -> None:
        """After a colour's key, scan an unquoted ``#ffff00`` as its value and not as a comment.

        That is for a bare key that starts its line. Elsewhere the file is taken as strict YAML.
        """
        line = self.buffer[self.pointer - min(self.column, 200) : self.pointer + 2]
        super().fetch_value()
        if not _COLOUR_KEY.fullmatch(line):
            return
        while self.peek() == " ":
            self.forward()
        if colour := _HEX.match(self.buffer, self.pointer):
            start = self.get_mark()
            self.forward(len(colour[0]))
            self.tokens.append(yaml.ScalarToken(colour[0], True, start, self.get_mark()))

    def construct_scalar(self, node: Any) -> Any:
        is_null = node.style is None and node.value in ("", "~", "null", "Null", "NULL")
        return None if is_null else node.value

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        mapping = super().construct_mapping(node, deep)
        seen = set()
        for key, _ in node.value:
            if key.value in seen:
                raise SalcamError(
                    f"{key.value} appears again on line {key.start_mark.line + 1}. Keep one."
                )
            seen.add(key.value)
        return mapping


def read(path: Path, sections: Container[str]) -> dict[str, Any]:
    """Return the settings of a YAML file or a record as ``{"section.key": value}``."""
    record = read_record(path)
    return _flattened(recorded_settings(record, path) if record else _document(path), sections)


def _document(path: Path) -> dict[str, Any]:
    try:
        with path.open("rb") as file:
            data = file.read(MAX_BYTES + 1)
    except (OSError, ValueError) as error:
        reason = getattr(error, "strerror", "Not a file's name")
        raise SalcamError(f"{reason}. `salcam config` prints a file to start from.") from None
    if len(data) > MAX_BYTES:
        raise SalcamError(f"A settings file may be {MAX_BYTES / 1e6:g} MB at most. Check its name.")
    try:
        text = yaml.reader.Reader(data).prefix(len(data)).rstrip("\0")
    except yaml.YAMLError:
        raise SalcamError("This is not UTF-8 or UTF-16 text. Save it as UTF-8.") from None
    document = _parse(text.expandtabs().replace("\xa0", " ")) or {}
    if not isinstance(document, dict):
        raise SalcamError("Expected sections of `key: value` lines, as `salcam config` prints.")
    return document


def _flattened(document: dict[str, Any], sections: Container[str]) -> dict[str, Any]:
    settings = {}
    for name, content in document.items():
        if name in sections and not content:
            continue
        entries = {str(name): content}
        if isinstance(content, dict) and content:
            entries = {f"{name}.{key}": value for key, value in content.items()}
        for key, value in entries.items():
            if key in settings:
                raise SalcamError(f"{key} is set twice. Keep one.")
            settings[key] = value
    return settings


def read_value(text: str) -> Any:
    """Read the value in ``--set section.key=value``: a YAML list, null, or else the text itself."""
    return _parse(text) if text.startswith("[") or text in ("", "null") else text.strip("'\"")


def _parse(text: str) -> Any:
    try:
        return yaml.load(text, _Loader)
    except yaml.MarkedYAMLError as error:
        mark = error.problem_mark or error.context_mark
        where = f" on line {mark.line + 1}" if mark else ""
        raise SalcamError(
            f"Not valid YAML{where}: {error.problem}. Check the indents, colons and quotes there."
        ) from None
    except yaml.YAMLError, RecursionError:
        raise SalcamError("Not valid YAML. `salcam config` prints a file to start from.") from None


def dump(config: BaseModel) -> str:
    """Write each setting on a line of its own, with its description as a comment."""
    lines = [_HEADER]
    for name, section in config:
        lines += ["", f"{name}:"]
        for key, value in section.model_dump(mode="json").items():
            text = yaml.safe_dump(
                {key: value}, default_flow_style=True, allow_unicode=True, width=MAX_BYTES
            ).strip()[1:-1]
            lines.append(f"  {text:<30} # {type(section).model_fields[key].description}")
    return "\n".join(lines) + "\n"
