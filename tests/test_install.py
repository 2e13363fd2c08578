"""salcam installs from wheels on each platform, and works away from the checkout."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path
from urllib.parse import urlsplit

import av
import pytest

ROOT = Path(__file__).resolve().parents[1]

pytestmark = pytest.mark.skipif(
    not (shutil.which("uv") and shutil.which("git") and (ROOT / ".git").exists()),
    reason="needs uv, git and a git checkout",
)


# uv's name for each platform, with the oldest macOS that the README promises.
PLATFORMS = {
    "x86_64-pc-windows-msvc": "",
    "aarch64-apple-darwin": "15.0",
    "x86_64-manylinux_2_28": "",
    "aarch64-manylinux_2_28": "",
}


def run(*command, cwd, **variables):
    unset = ("PYTHONPATH", "NUMBA_CACHE_DIR", "VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
    env = {k: v for k, v in os.environ.items() if k not in unset and not k.startswith("GIT_")}
    done = subprocess.run(
        command, cwd=cwd, env=env | variables, capture_output=True, text=True, timeout=900
    )
    assert done.returncode == 0, done.stderr
    return done.stdout + done.stderr


@pytest.mark.parametrize(("platform", "macos"), PLATFORMS.items())
def test_the_first_command_installs_only_the_app_and_only_from_wheels(tmp_path, platform, macos):
    plan = run(
        *("uv", "sync", "--locked", "--dry-run", "--no-build", "--python", sys.executable),
        *("--python-platform", platform),
        cwd=ROOT,
        UV_PROJECT_ENVIRONMENT=str(tmp_path / "env"),
        MACOSX_DEPLOYMENT_TARGET=macos,
    )
    packages = set(re.findall(r"^ \+ ([\w.-]+)", plan, re.MULTILINE))
    assert len(packages & {"onnxruntime", "onnxruntime-gpu"}) == 1
    assert not packages & {"pytest", "playwright", "torch", "matplotlib", "pulse2percept"}


def test_the_images_python_is_the_projects():
    version = (ROOT / ".python-version").read_text("utf-8").strip()
    images = re.findall(r"^FROM python:([\d.]+)", (ROOT / "Dockerfile").read_text("utf-8"), re.M)
    assert set(images) == {version}


def test_the_lock_names_only_public_hosts():
    sources = re.findall(r"\b(?:url|registry|path) = \"([^\"]*)", (ROOT / "uv.lock").read_text())
    hosts = {urlsplit(source).netloc for source in sources}
    assert hosts == {"pypi.org", "files.pythonhosted.org"}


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
