"""The session's state, as JSON for the pages."""

from typing import Any

from salcam.live.feed import STALE_S
from salcam.live.picture import Picture
from salcam.live.session import PREPARING, Session


def session_status(session: Session) -> dict[str, Any]:
    feed, analysis, recorder = session.feed, session.analysis, session.recorder
    pipeline = analysis.pipeline if analysis else None
    return {
        "preparing": None if pipeline else PREPARING,
        "building": session.settings.building,
        "source": feed.source.id,
        "fault": feed.fault,
        "warning": feed.warning,
        "refiner": pipeline
        and {
            "name": pipeline.refiner_name,
            "device": pipeline.refiner_device,
            "error": session.refiner_fault,
        },
        "cue": analysis.cue.words if analysis else "",
        "choice": session.chooser.state,
        "frozen": feed.frozen and session.picture is not None,
        "gaze": session.gaze,
        "settings": session.settings.values(),
        "recording": recorder and {"seconds": recorder.duration_s, "paused": recorder.paused},
        "recordings": [
            {"name": each.path.name, "seconds": each.duration_s, "cutShort": bool(each.fault)}
            for each in session.recorders
            if each.path
        ],
    }


def picture_status(picture: Picture) -> dict[str, Any]:
    return {
        "view": picture.config.view.name,
        "device": picture.config.implant.name,
        "send": picture.config.stimulation.send,
        "panels": [panel._asdict() for panel in picture.panels],
        "takenAt": picture.taken_at,
        "staleAt": picture.taken_at + STALE_S,
        "keyframeAge": picture.keyframe_age_s,
    }
