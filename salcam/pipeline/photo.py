"""The result for a photo: nothing is carried to it, and there is time to sharpen its edges."""

from dataclasses import replace

from salcam.core.result import Result
from salcam.pipeline.choice import with_choice
from salcam.pipeline.keyframes import KeyframeStages
from salcam.pipeline.observer import Observation
from salcam.tracking.follower import Follower


def photo_result(seen: Observation, stages: KeyframeStages, follower: Follower | None) -> Result:
    subject, people = stages.answer(seen)
    result = Result(seen.frame, seen.small_rgb, subject, True, 0, people)
    if follower:
        task = follower.task(seen.frame)
        follower.accept(task, task.run(stages.look(seen)))
        result = with_choice(result, follower)
    elif stages.networks and stages.networks.refiner.has_local_step:
        return result
    return replace(result, small_saliency=stages.sharpened(result.small_saliency, seen))
