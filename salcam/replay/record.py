"""The record of how a replay's files were made. docs/studies.md gives its form."""

import hashlib
import json
import os
from collections.abc import Sequence
from contextlib import suppress
from importlib.metadata import version
from pathlib import Path
from typing import Any

from salcam.config import Config
from salcam.config.record_file import FORMAT, MARK, is_network_file, read_record
from salcam.core.errors import SalcamError
from salcam.media.output import writing
from salcam.refine.load import LITE_PATH
from salcam.replay.analysis import group
from salcam.replay.clips import Clip
from salcam.replay.combinations import Combination
from salcam.replay.findings import Findings
from salcam.replay.options import Options
from salcam.replay.outputs import ClipOutputs
from salcam.replay.places import path_from, to_place


def record_path(output: str | os.PathLike[str], options: Options) -> Path:
    """In the folder of ``--vary``; else beside the stimulus, or the output, and named after it."""
    named_after = options.stimulus or Path(output)
    if options.vary or named_after.name in ("", ".."):
        return Path(output, "record.json")
    return named_after.with_name(f"{named_after.name}.record.json")


def network_files(combinations: Sequence[Combination], options: Options) -> list[Path]:
    """The networks that a run loads. The built-in one helps any other."""
    configs = [] if options.mask else group(combinations)[0]
    models = [each.refiner.model for each in configs if each.pipeline.stage == "refined"]
    own = [Path(model).expanduser() for model in models if is_network_file(model)]
    return list(dict.fromkeys(own + [LITE_PATH] * any(m.lower() != "none" for m in models)))


class Record:
    """``plan`` is all that decides the outputs, and is known before the work."""

    def __init__(
        self,
        path: Path,
        source: Path,
        config: Config,
        options: Options,
        combinations: Sequence[Combination],
        clips: Sequence[Clip],
    ) -> None:
        self.path, self._combinations = path, combinations
        settings = config.model_dump(mode="json")
        settings["refiner"]["model"] = self._value("refiner.model", config.refiner.model)
        self._varied = [
            {key: self._value(key, value) for key, value in each.values.items()}
            for each in combinations
        ]
        self.plan = {
            MARK: FORMAT,
            "version": version("salcam"),
            "networks": {
                self._network(file): _sha256([file])
                for file in network_files(combinations, options)
            },
            "settings": settings,
            "options": {
                "choose": [str(point) for point in options.choose],
                "mask": options.mask and to_place(options.mask, path, source),
                "fps": options.fps,
                "gaze": options.gaze and to_place(options.gaze, path, source),
                "vary": {key: _distinct([v[key] for v in self._varied]) for key in options.vary},
                "stimulus": options.stimulus.name if options.stimulus and options.vary else None,
            },
            "inputs": [
                {
                    "name": clip.name,
                    "sha256": _sha256(clip.source.files),
                    "mask_sha256": clip.masks and _sha256(clip.masks.files),
                    "gaze_sha256": clip.gaze and _sha256([clip.gaze.path]),
                }
                for clip in clips
            ],
        }

    def is_written_already(self) -> bool:
        """Whether the file is the record of this very run, so that replacing it loses nothing."""
        with suppress(SalcamError):
            old = read_record(self.path) or {}
            return all(old.get(part) == content for part, content in self.plan.items())
        return False

    def write(self, draft: Path, done: Sequence[tuple[Findings, ClipOutputs]]) -> None:
        content = {**self.plan, "results": [self._result(*each) for each in done]}
        text = json.dumps(content, indent=2, ensure_ascii=False) + "\n"
        with writing(self.path):  # a byte of a name that is not text is kept, as an escape
            draft.write_bytes(text.encode(errors="backslashreplace"))

    def _result(self, findings: Findings, outputs: ClipOutputs) -> dict[str, Any]:
        result: dict[str, Any] = {
            "input": findings.clip.name,
            "frames": len(findings.times_s),
            "files": findings.files,
        }
        if len(findings.without_object) == 1:
            result["frames_with_no_object"] = findings.without_object[0]
        if self._varied[0]:
            result["outputs"] = []
            for index, analysis in enumerate(group(self._combinations)[1]):
                output: dict[str, Any] = {"settings": self._varied[index]}
                for key, paths in ("file", outputs.pictures), ("stimulus", outputs.tables):
                    if paths:
                        output[key] = Path(paths[index]).relative_to(self.path.parent).as_posix()
                if len(findings.without_object) > 1:
                    output["frames_with_no_object"] = findings.without_object[analysis]
                result["outputs"].append(output)
        return result

    def _value(self, key: str, value: Any) -> Any:
        is_file = key == "refiner.model" and is_network_file(value)
        return self._network(Path(value).expanduser()) if is_file else value

    def _network(self, file: Path) -> str:
        return "lite" if file == LITE_PATH else path_from(self.path.parent, file) or file.name


def _distinct(values: list[Any]) -> list[Any]:
    return [value for index, value in enumerate(values) if value not in values[:index]]


def _sha256(files: Sequence[Path]) -> str | None:
    """One file's hash, or for several the hash of their hashes in order."""
    hashes = []
    for file in filter(os.path.isfile, files):
        with suppress(OSError), file.open("rb") as content:  # its reader will name the fault
            hashes.append(hashlib.file_digest(content, "sha256").hexdigest())
    if len(hashes) > 1:
        return hashlib.sha256("".join(hashes).encode()).hexdigest()
    return hashes[0] if hashes else None
