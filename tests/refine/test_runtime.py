import os
import subprocess
import sys
from types import SimpleNamespace

import numpy as np
import onnx
import pytest
from skimage import data

import salcam
from salcam.core.errors import SalcamError
from salcam.core.frame import Frame
from salcam.refine import runtime
from salcam.refine.load import load_refiner
from salcam.refine.prompts import Hints
from salcam.refine.settings import RefinerSettings
from tests.scenes import ground, iou, with_ball

LITE = "(uint8[256,256,3] picture, float[3,256,256] hints) => (float[256,256] map)"
MEAN_OF_HINTS = "{map = ReduceMean<axes=[0], keepdims=0>(hints)}"
OFFICIAL = "float[1,3,h,w] image, float[1,1,h,w] mask, float[1,1,h,w] coarse, bool local"


def saved(folder, graph):
    path = folder / "mine.onnx"
    onnx.save(onnx.parser.parse_model(f'<ir_version: 8, opset_import: ["": 17]> g {graph}'), path)
    return path


def load(path, **settings):
    return load_refiner(RefinerSettings(model=str(path), **settings))


def refine(refiner):
    rgb = np.random.default_rng(0).integers(0, 256, (256, 256, 3), np.uint8)
    hint = np.ones((256, 256), np.float32)
    return refiner.refine(Frame(rgb), rgb, Hints(hint, 0.5 * hint, 0 * hint))[0]


@pytest.mark.parametrize("name", ["none", "None"])
def test_none_is_no_refiner(name):
    assert load(name) is None


def test_a_file_with_lites_inputs_runs_as_lite_without_a_word(tmp_path, capfd):
    refiner = load(saved(tmp_path, LITE + MEAN_OF_HINTS))
    assert refiner.name == "mine.onnx"
    assert np.array_equal(refine(refiner), np.full((256, 256), 0.5))
    assert capfd.readouterr() == ("", "")


def test_outputs_are_returned_by_name(tmp_path):
    graph = "(float[2] x) => (float[2] a, float[2] b) {a = Neg(x) b = Add(x, x)}"
    network = runtime.Network(saved(tmp_path, graph), RefinerSettings())
    x = np.float32([1, 2])
    assert network.outputs == {"a": (2,), "b": (2,)}
    assert np.array_equal(network.run_all(["b", "a"], x=x), [2 * x, -x])
    assert np.array_equal(network.run(x=x), -x)


def test_threads_do_not_spin(tmp_path):
    network = runtime.Network(saved(tmp_path, LITE + MEAN_OF_HINTS), RefinerSettings(threads=2))
    options = network._session.get_session_options()
    assert options.intra_op_num_threads == 2
    assert options.get_session_config_entry("session.intra_op.allow_spinning") == "0"


def test_telemetry_is_off_before_onnx_runtime_starts():
    script = """if True:
        import os, sys

        def look(event, args):
            if event == "import" and args[0] == "onnxruntime":
                print(os.environ.get("ORT_DISABLE_TELEMETRY"), flush=True)
                os._exit(0)

        sys.addaudithook(look)
        import salcam.refine.runtime
    """
    env = {key: value for key, value in os.environ.items() if key != "ORT_DISABLE_TELEMETRY"}
    assert subprocess.check_output([sys.executable, "-c", script], env=env, text=True) == "1\n"


@pytest.mark.parametrize("obstacle", ["there is no NVIDIA driver", None])
def test_where_cuda_does_not_load_auto_takes_the_cpu_and_cuda_fails(
    tmp_path, monkeypatch, capfd, obstacle
):
    monkeypatch.setattr(runtime, "_cuda_obstacle", lambda: obstacle)
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: None)
    monkeypatch.setitem(runtime._CUDA_OPTIONS, "device_id", "999")  # fails beside a GPU too
    path = saved(tmp_path, LITE + MEAN_OF_HINTS)
    assert load(path).device == "CPU"
    with pytest.raises(SalcamError, match=f"CUDA was asked for, but {obstacle or 'CUDA '}"):
        load(path, device="cuda")
    assert capfd.readouterr() == ("", "")


OLD_CARD = "CUDA failure 209: no kernel image is available"
NO_LIBRARY = "Failed to load libcublasLt.so.13: no such file"


@pytest.mark.parametrize(
    ("fails", "cause"), [(None, None), ("open", OLD_CARD), ("run", OLD_CARD), ("load", NO_LIBRARY)]
)
def test_cuda_counts_once_the_network_has_run_on_it_and_else_the_cause_is_given(
    tmp_path, monkeypatch, fails, cause
):
    error = RuntimeError(f"cuda_call.cc:129 {OLD_CARD} ; GPU=0 ; file={'long/' * 50}")

    class Session(runtime.onnxruntime.InferenceSession):
        def __init__(self, path, options, providers, **_):
            super().__init__(path, options, providers[-1:])
            self.on_cuda = len(providers) > 1 and fails != "load"
            if self.on_cuda and fails == "open":
                raise error

        def get_providers(self):
            return ["CUDAExecutionProvider"] * self.on_cuda + ["CPUExecutionProvider"]

        def run(self, *args):
            if self.on_cuda and fails == "run":
                raise error
            return super().run(*args)

    monkeypatch.setattr(runtime, "_cuda_obstacle", lambda: None)
    monkeypatch.setattr(runtime.onnxruntime, "InferenceSession", Session)
    monkeypatch.setattr(runtime.onnxruntime, "preload_dlls", lambda: print(NO_LIBRARY))
    path = saved(tmp_path, LITE + MEAN_OF_HINTS)
    assert load(path).device == ("CPU" if fails else "CUDA")
    if fails:
        assert f"({cause})" in runtime.why_not_cuda()
        with pytest.raises(SalcamError, match=cause):
            load(path, device="cuda")


@pytest.mark.parametrize(
    ("status", "version", "said"),
    [
        (0, 13000, None),
        (0, 12080, "the NVIDIA driver is too old: it supports CUDA 12, not 13"),
        (100, 13000, "the NVIDIA driver finds no GPU (CUDA_ERROR_NO_DEVICE)"),
    ],
)
def test_a_fault_of_the_driver_is_named(monkeypatch, status, version, said):
    driver = SimpleNamespace(
        cuInit=lambda _: status,
        cuGetErrorName=lambda _, out: setattr(out.contents, "value", b"CUDA_ERROR_NO_DEVICE"),
        cuDriverGetVersion=lambda out: setattr(out.contents, "value", version),
    )
    monkeypatch.setattr(runtime.ctypes, "CDLL", lambda _: driver)
    monkeypatch.setattr(runtime.onnxruntime, "get_available_providers", lambda: [runtime._CUDA])
    monkeypatch.setattr(runtime.onnxruntime, "cuda_version", "13.0", raising=False)
    assert runtime._cuda_obstacle.__wrapped__() == said


@pytest.mark.parametrize("kept", [0, 0.5, 0.99])
def test_a_truncated_file_is_named(tmp_path, capfd, kept):
    path = saved(tmp_path, LITE + MEAN_OF_HINTS)
    path.write_bytes(path.read_bytes()[: int(kept * path.stat().st_size)])
    with pytest.raises(SalcamError, match=r"mine\.onnx is not a whole ONNX file") as error:
        load(path)
    assert len(str(error.value).splitlines()) == 2
    assert capfd.readouterr() == ("", "")


def test_a_missing_file_or_a_folder_is_named(tmp_path):
    for path in tmp_path / "gone.onnx", tmp_path:
        with pytest.raises(SalcamError, match=f"{path.name} is not a file"):
            load(path)


@pytest.mark.parametrize(
    "graph",
    [
        "(float[1,3,224,224] x) => (float[1,3,224,224] y) {y = Identity(x)}",
        LITE.replace("256", "128") + MEAN_OF_HINTS,
        LITE.replace("uint8", "float") + MEAN_OF_HINTS,
        LITE.replace("float[256,256] map", "float[3,256,256] map") + "{map = Identity(hints)}",
        LITE.replace("float[256,256] map", "int64[256,256] map")
        + "{map = ArgMax<keepdims=0>(hints)}",
        LITE + "{s = Sub(hints, hints) n = Div(s, s) map = ReduceMean<axes=[0], keepdims=0>(n)}",
        f"({OFFICIAL.replace('h,w', '64,64')}) => (float[1,1,64,64] y) {{y = Identity(mask)}}",
        f"({OFFICIAL}) => (float[1,1,h,w] y) {{y = Identity(mask)}}",
    ],
    ids=["classifier", "size", "type", "output", "labels", "nan", "fixed-size", "one-map"],
)
def test_a_wrong_network_is_named_before_the_first_frame(tmp_path, graph):
    with pytest.raises(SalcamError, match=r"mine\.onnx") as error:
        load(saved(tmp_path, graph))
    assert len(str(error.value).splitlines()) <= 2


def test_an_interrupted_network_stops_without_a_word(tmp_path, capfd):
    refiner = load(saved(tmp_path, LITE + MEAN_OF_HINTS))
    refiner.interrupt()
    with pytest.raises(SalcamError, match="terminate"):
        refine(refiner)
    assert capfd.readouterr() == ("", "")


def test_a_file_with_the_subject_alone_gains_people_and_choosing(tmp_path):
    path = saved(tmp_path, LITE + MEAN_OF_HINTS)
    pipeline = salcam.Pipeline(salcam.Config().updated({"refiner.model": path}))
    assert pipeline.process(data.astronaut()).small_people[22, 42] > 0.5  # her face
    picture, ball = with_ball(with_ball(ground(), 70)[0], 220)
    pipeline.choose(220 / 320, 0.5)
    assert iou(pipeline.process(picture).mask, ball) > 0.9
