"""Replay: every frame of an input through the pipeline and a view, into files."""

import os
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

from numba.core import event

from salcam.config import Config
from salcam.core.progress import FrameBar
from salcam.media.base import PartlyRead
from salcam.media.output import safe_output
from salcam.replay.analysis import Analyses, group
from salcam.replay.checks import check_names, check_options, gaze_notes
from salcam.replay.clips import Clip, Say, open_clips
from salcam.replay.combinations import Combination, combine
from salcam.replay.compile_notice import CompileNotice
from salcam.replay.drawing import draw_clip
from salcam.replay.findings import Findings
from salcam.replay.options import Options
from salcam.replay.outputs import ClipOutputs
from salcam.replay.record import Record, network_files, record_path
from salcam.replay.rerun import Rerun
from salcam.views.precompile import view_compiled_alongside
from salcam.views.renderer import Renderer


def replay(
    name: str | os.PathLike[str],
    output: str | os.PathLike[str],
    config: Config,
    options: Options,
    *,
    rerun: Rerun | None = None,
    overwrite: bool = False,
    say: Say = lambda line: None,
) -> None:
    """Write the view of each frame to ``output``, and whatever else ``options`` ask for.

    The outputs appear whole or not at all. An input that can be only partly read gives outputs
    for that part, and then raises ``PartlyRead``.
    """
    combinations = combine(config, options.vary)
    check_options(options, combinations, output)
    clips = open_clips(name, options, say)
    inputs = [file for clip in clips for file in clip.files] + network_files(combinations, options)
    outputs = [ClipOutputs(clip, combinations, output, options.stimulus) for clip in clips]
    record = None
    if options.leave_record or rerun:
        path = record_path(output, options)
        record = Record(path, Path(name), config, options, combinations, clips)
        check_names(outputs, path)

    with ExitStack() as stack:
        stack.enter_context(event.install_listener("numba:compile", CompileNotice(say)))
        stack.enter_context(view_compiled_alongside(combinations[0].config))
        if record:  # first, so that it takes its name last
            may_replace = overwrite or record.is_written_already()
            draft = stack.enter_context(safe_output(record.path, may_replace, inputs))
        wanted = combinations if options.stimulus else []
        electrodes = [Renderer(each.config).electrode_names for each in wanted]
        for clip, files in zip(clips, outputs, strict=True):
            files.open(stack, electrodes, overwrite, inputs)
            stack.enter_context(clip.source)
        maps_only = all(each.config.view.name in ("mask", "saliency") for each in combinations)
        configs = [] if options.mask else group(combinations)[0]
        analyses = Analyses(configs, options.choose, people=bool(options.stimulus) or not maps_only)
        for line in dict.fromkeys(
            f"Refiner: {each.refiner_name}. Device: {each.refiner_device}."
            for each in analyses.pipelines
        ):
            say(line)
        for note in gaze_notes(options, combinations):
            say(note)
        for note in rerun.differences(record.plan) if rerun and record else ():
            say(note)
        findings, faults = _write(clips, outputs, combinations, analyses)
        if record:
            record.write(draft, list(zip(findings, outputs, strict=True)))

    for note in (note for each in findings for note in each.notes()):
        say(note)
    if record:
        say(f"Record: {record.path}")
    if faults:
        raise PartlyRead("\n".join(map(str, faults)) + f" What was read is in {output}.")
    count = sum(len(each.times_s) for each in findings)
    of_clips = f" of {len(clips)} clips" * (len(clips) > 1)
    ways = f" in {len(combinations)} combinations" * (len(combinations) > 1)
    say(f"Wrote {count} frame{'s' * (count != 1)}{of_clips}{ways} to {output}.")


def _write(
    clips: Sequence[Clip],
    outputs: Sequence[ClipOutputs],
    combinations: Sequence[Combination],
    analyses: Analyses,
) -> tuple[list[Findings], list[PartlyRead]]:
    """Write each clip's drafts. Return what was found, and what could not be read."""
    findings = [Findings(clip, max(len(analyses.pipelines), 1)) for clip in clips]
    faults = []
    total = sum(clip.source.count or 0 for clip in clips) or None
    with FrameBar(total) as bar:
        for clip, files, found in zip(clips, outputs, findings, strict=True):
            with closing(draw_clip(clip, combinations, analyses, bool(files.tables))) as frames:
                try:
                    for drawn in frames:
                        files.write(drawn)
                        found.add(drawn)
                        bar.update()
                except PartlyRead as fault:
                    faults.append(fault)
            files.finish()
    return findings, faults
