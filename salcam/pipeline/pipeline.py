"""From frames to results: the one pipeline behind the page, replay, evaluation and Python."""

import itertools
from collections.abc import Generator, Iterable
from typing import Self

import numpy as np

from salcam.config import ConfigLike, as_config
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.core.resize import shrink
from salcam.core.result import Result
from salcam.core.threads import in_order
from salcam.pipeline.choice import Part, UserChoice
from salcam.pipeline.keyframes import KeyframeStages
from salcam.pipeline.observer import Observation, Observer
from salcam.pipeline.photo import photo_result
from salcam.pipeline.runner import KeyframeRunner
from salcam.pipeline.shot import Shot
from salcam.refine.load import Networks
from salcam.saliency.dictionary import dictionary_saliency
from salcam.saliency.histogram import histogram_saliency


class Pipeline:
    """Finds the subject in each frame of a stream. Use it from one thread.

    Parameters
    ----------
    config : Config, or the path of a YAML file, optional
    live : bool
        By default a keyframe is answered before ``process`` returns, so the same frames always give
        the same results. Live, keyframes run on a thread and ``process`` never waits: a late answer
        is moved forward to the present frame.
    people : bool
        False saves the time of looking for people. The subject is the same.
    networks : optional
        Stand in for those that the settings name. Not part of the public promise.

    Examples
    --------
    >>> with salcam.Pipeline() as pipeline:
    ...     for frame in salcam.open_source("demo"):
    ...         result = pipeline.process(frame)
    """

    def __init__(
        self,
        config: ConfigLike = None,
        *,
        live: bool = False,
        people: bool = True,
        networks: Networks | None = None,
    ) -> None:
        self._config = as_config(config)
        self._stages = KeyframeStages(self._config, networks, people)
        self.networks = networks = self._stages.networks
        self.refiner_name = networks.refiner.name if networks else "none"
        self.refiner_device = networks.refiner.device if networks else "CPU"
        self._runner = KeyframeRunner(live)
        self._has_keyframes = self._config.pipeline.stage != "histogram"
        self._closed = False
        self._new_ids = itertools.count(1)
        self.reset()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    @property
    def refiner_error(self) -> str | None:
        """Live only: why keyframes are failing, while the histogram stage carries on."""
        return self._runner.error

    def close(self) -> None:
        """Stop the keyframe thread, if there is one."""
        self._closed = True
        if self._runner.live and self._stages.networks:
            self._stages.networks.refiner.interrupt()  # the official network takes seconds
        self._runner.close()

    def reset(self) -> None:
        """Forget all earlier frames and the choice, as for a new source."""
        self.release()
        self._observer = Observer(self._has_keyframes, self._runner.live)
        self._shot = self._new_shot()

    def choose(
        self, x: float, y: float, *, part: Part | None = None, at_s: float | None = None
    ) -> None:
        """Make the object at a place the subject, and follow it until ``release`` or ``reset``.

        While it is hidden or out of view, ``result.choice`` is "lost" and ``result.mask`` is empty.

        Parameters
        ----------
        x, y : float
            Shares of the picture's width and height, from its top left.
        part : "add" or "remove", optional
            Change the object already chosen by the part at that place. With none chosen, "add"
            chooses and "remove" does nothing.
        at_s : float, optional
            Wait for the first frame at or after this time. The default is the next frame.

        Examples
        --------
        >>> pipeline = salcam.Pipeline()
        >>> pipeline.choose(0.5, 0.3)
        >>> pipeline.process(skimage.data.coffee()).choice
        'following'
        """
        if self._stages.networks is None:
            raise SalcamError(
                "Choosing an object needs a network. Leave out --stage and --refiner none."
            )
        self._choice.request(x, y, part, at_s)

    def release(self) -> None:
        """Let go of the chosen object, and of any that waits: what stands out is the subject."""
        self._choice = UserChoice()

    def warm_up(self) -> None:
        """Compile and load the classical stages, so that the first frame does not have to."""
        rgb = shrink(np.random.default_rng(0).integers(0, 256, (8, 8, 3), np.uint8))
        histogram_saliency(rgb)
        if self._has_keyframes:
            dictionary_saliency(rgb)

    def process(self, frame: Frame | np.ndarray) -> Result:
        """Analyse the next frame.

        Parameters
        ----------
        frame : a frame from ``open_source``, or a ``uint8`` array (H, W), (H, W, 3) or (H, W, 4)
            Bare arrays are taken as consecutive frames at 30 fps.

        Returns
        -------
        Result
            ``saliency`` (``float32`` in [0, 1]) and ``mask`` (``bool``), both (H, W); ``objects``;
            ``choice``; ``is_keyframe`` and ``keyframe_age_s``.
        """
        return self._result(self._observer.observe(frame))

    def process_all(self, frames: Iterable[Frame], ahead: int = 4) -> Generator[Result]:
        """``map(process, frames)``, faster: a thread works up to ``ahead`` frames in advance."""
        return in_order(self._result, map(self._observer.observe, frames), ahead)

    def _result(self, seen: Observation) -> Result:
        if self._closed and self._runner.live:
            raise SalcamError("This live pipeline is closed. Make a new one.")
        follower = self._choice.follower_at(seen.frame.time_s, seen.starts_shot)
        if seen.frame.still and self._has_keyframes and not self._runner.live:
            return photo_result(seen, self._stages, follower)
        if seen.starts_shot:
            self._shot = self._new_shot()
        return self._shot.result(seen, follower)

    def _new_shot(self) -> Shot:
        return Shot(self._config.tracking, self._stages, self._runner, self._new_ids)
