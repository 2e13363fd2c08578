"""The examples in docs/live.md and docs/docker.md, and the Dockerfile's steps."""

import json
import os
import re
import shlex
import shutil
import stat
import subprocess
import sys
import tempfile
import urllib.request
from pathlib import Path

import av
import pytest

ROOT = Path(__file__).resolve().parents[2]
DOCKERFILE = (ROOT / "Dockerfile").read_text()


def check_live(line, **options):
    """Run a `salcam live` line on a free port: it must get ready, serve the page and stop."""
    line = [*line, "--port", "0", "--no-browser"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT, "text": True}
    with subprocess.Popen(line, **pipes, **options) as process:
        try:
            said = ""
            while "Ready" not in said and (more := process.stdout.readline()):
                said += more
            assert "Ready" in said
            direct = urllib.request.build_opener(urllib.request.ProxyHandler({}))
            with direct.open(re.search(r"http://\S+", said)[0]) as page:
                assert b"salcam" in page.read()
        finally:
            process.terminate()
    assert process.returncode == 0


@pytest.mark.parametrize(
    "example", re.findall(r"^salcam (live .*)", (ROOT / "docs/live.md").read_text("utf-8"), re.M)
)
def test_the_examples_of_live_use_run(example, tmp_path):
    from salcam.media.source import open_source
    from salcam.media.video_writer import VideoWriter

    with VideoWriter(tmp_path / "walk.mp4") as writer:
        writer.write(next(iter(open_source("demo"))).rgb, 0)
    # The demo stands in for the default source, so that no real camera is switched on.
    words = shlex.split(example.replace("live --", "live demo --"))
    check_live([sys.executable, ROOT / "app.py", *words], cwd=tmp_path)


@pytest.mark.skipif(not os.environ.get("SALCAM_NO_SKIPS"), reason="installs afresh: run in CI only")
def test_the_images_steps_work_for_another_user_with_a_read_only_home():
    with tempfile.TemporaryDirectory() as name:
        top = Path(name)
        source, home, data, cache = folders = [top / each for each in ("src", "home", "d", "c")]
        for folder in folders:
            folder.mkdir()
        for copied in re.findall(r"^COPY (?!--from)(.+) \S+$", DOCKERFILE, re.M):
            subprocess.run(["cp", "-r", *copied.split(), source], cwd=ROOT, check=True)
        python = Path(sys.executable).resolve()
        install = re.search(r"AS cpu-build\nRUN (.+)", DOCKERFILE)[1].split()
        where = {"UV_PROJECT_ENVIRONMENT": str(top / "salcam"), "UV_PYTHON": str(python)}
        subprocess.run(install, cwd=source, env=os.environ | where, check=True)
        shutil.rmtree(source)

        for folder, *_ in os.walk(top):
            Path(folder).chmod(0o777 if Path(folder) in (data, cache) else 0o555)
        path = f"{top}/salcam/bin"
        options = {"cwd": data, "env": {"PATH": path, "HOME": home, "NUMBA_CACHE_DIR": cache}}
        if os.geteuid() == 0 and all(each.stat().st_mode & stat.S_IXOTH for each in python.parents):
            user = int(re.search(r"^USER (\d+)", DOCKERFILE, re.M)[1])
            options |= {"user": user, "group": user, "extra_groups": []}
        replay = re.search(
            r"^ +(salcam replay .+)", (ROOT / "docs/docker.md").read_text("utf-8"), re.M
        )
        subprocess.run(replay[1].split(), check=True, **options)
        with av.open(data / "demo.mp4") as video:
            assert video.streams.video[0].frames > 100
        check_live(["salcam", *json.loads(re.search(r"^CMD (.+)", DOCKERFILE, re.M)[1])], **options)
