"""Options that do not go together, and outputs that would share a name."""

import os
from collections.abc import Sequence
from pathlib import Path

from salcam.core.errors import SalcamError
from salcam.media.files import PICTURE_FORMATS, VIDEO_SUFFIXES
from salcam.replay.analysis import group
from salcam.replay.combinations import Combination
from salcam.replay.options import Options
from salcam.replay.outputs import ClipOutputs


def check_options(
    options: Options, combinations: Sequence[Combination], output: str | os.PathLike[str]
) -> None:
    if options.mask and options.choose:
        raise SalcamError("--mask and --choose both say what the subject is. Give one of them.")
    if options.mask and len(group(combinations)[0]) > 1:
        raise SalcamError(
            "With --mask nothing is analysed, so varying the analysis would change nothing. "
            "Vary the view, the implant or the stimulation."
        )
    is_file = Path(output).suffix.lower() in {*VIDEO_SUFFIXES, *PICTURE_FORMATS}
    if options.vary and is_file and not os.fspath(output).endswith(("/", os.sep)):
        raise SalcamError(
            f"--vary writes a file for each combination, so {output} must be a folder. "
            "The setting output.format gives the kind of video."
        )


def check_names(outputs: Sequence[ClipOutputs], record: Path) -> None:
    paths = [path for each in outputs for path in (*each.pictures, *each.tables)]
    taken = set()
    for path in *paths, record:
        if (target := os.path.realpath(path)) in taken:
            raise SalcamError(f"{path} is also the output. Give each file a name of its own.")
        taken.add(target)


def gaze_notes(options: Options, combinations: Sequence[Combination]) -> list[str]:
    if options.gaze and all(each.config.stimulation.framing != "gaze" for each in combinations):
        return ["The gaze moves what the implant is given only with stimulation.framing=gaze."]
    return []
