"""salcam works when installed away from the checkout, without torch."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import av
import pytest

ROOT = Path(__file__).resolve().parents[1]

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and shutil.which("git") and (ROOT / ".git").exists()),
    reason="needs uv, git and a git checkout",
)


def run(*command, cwd):
    unset = ("PYTHONPATH", "NUMBA_CACHE_DIR", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    env = {k: v for k, v in os.environ.items() if k not in unset and not k.startswith("GIT_")}
    done = subprocess.run(command, cwd=cwd, env=env, capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    return done.stdout


def wheel(folder):
    run("uv", "build", "--wheel", "--out-dir", folder / "dist", cwd=ROOT)
    return next((folder / "dist").glob("*.whl"))


def git_url(_):
    return f"git+{ROOT.as_uri()}@{run('git', 'rev-parse', 'HEAD', cwd=ROOT).strip()}"


@pytest.mark.parametrize("package", [wheel, git_url])
def test_the_demo_replays_from_a_fresh_environment(tmp_path, package):
    scripts = tmp_path / "env" / ("Scripts" if os.name == "nt" else "bin")
    run("uv", "venv", "--python", sys.executable, "env", cwd=tmp_path)
    run("uv", "pip", "install", "--python", "env", package(tmp_path), cwd=tmp_path)
    assert "torch" not in run("uv", "pip", "list", "--python", "env", cwd=tmp_path)

    said = run(scripts / "salcam", "replay", "demo", "-o", "demo.mp4", cwd=tmp_path)
    assert said.count("compiling") == 1
    assert "lite" in said
    with av.open(tmp_path / "demo.mp4") as file:
        assert sum(1 for _ in file.decode(video=0)) == 270
    assert list((tmp_path / "env").glob("**/salcam/live/**/index.html"))
    shutil.rmtree(tmp_path / "env")  # a gigabyte, which pytest would keep
