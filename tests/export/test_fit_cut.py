import numpy as np
import pytest
from click.testing import CliRunner
from PIL import Image

from export import sweep_saliency
from export.fit_cut import fit, main
from salcam.saliency import dictionary
from salcam.saliency.background import CUE_BIAS, CUE_WEIGHTS
from tests.scenes import ground, with_ball


def test_known_weights_are_found_again():
    rng = np.random.default_rng(0)
    cues = rng.normal(0, 0.5, (50_000, 5))
    on_object = rng.logistic(size=len(cues)) < cues @ CUE_WEIGHTS + CUE_BIAS
    weights, bias = fit([(cues, on_object)])
    assert [*weights, bias] == pytest.approx([*CUE_WEIGHTS, CUE_BIAS], abs=0.15)


@pytest.fixture
def folder(tmp_path):
    for index in range(6):
        photo, ball = with_ball(ground(), 100 + 20 * index, y=190, radius=80)
        for name, picture in {"images": photo, "masks": ball}.items():
            (tmp_path / name).mkdir(exist_ok=True)
            Image.fromarray(picture).save(tmp_path / name / f"{index}.png")
    return str(tmp_path)


def test_objects_that_reach_the_bottom_edge_teach_that_cue(folder):
    lines = CliRunner().invoke(main, [folder, "--every", "2"]).output.splitlines()
    fitted = {line[:24].strip(): float(line[24:32]) for line in lines[1:-1]}
    assert fitted["on the bottom edge"] > 0
    assert fitted["held-out AUC"] > 0.9


def test_a_sweep_scores_each_value_and_restores_the_constant(folder):
    done = CliRunner().invoke(sweep_saliency.main, [folder, "FOCUS_SIGMA", "--every", "3"])
    scores = [line.split()[3] for line in done.output.splitlines()[1:]]
    assert len(set(scores)) == 3
    assert dictionary.FOCUS_SIGMA == 0.22
    assert all(hasattr(module, name) for name, (module, *_) in sweep_saliency.SWEEPS.items())
