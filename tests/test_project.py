"""The manual's first pages and the tree's rules stay true."""

import ast
import re
import shlex
import subprocess
import sys
from pathlib import Path

import pytest

import salcam

ROOT = Path(__file__).parents[1]
STAGES = {"media", "saliency", "refine", "tracking", "prosthesis"}
LAYERS = [
    {"core"},
    STAGES,
    {"config"},
    {"pipeline"},
    {"simulator"},
    {"views"},
    {"replay", "live", "evaluation"},
    {"cli"},
]


def part_of(module):
    """The package that a module belongs to. The simulator joins stages, as the pipeline does."""
    return "simulator" if module == "salcam.prosthesis.simulator" else module.split(".")[1]


def test_imports_run_one_way():
    layer = {name: depth for depth, names in enumerate(LAYERS) for name in names}
    for path in (ROOT / "salcam").rglob("*.py"):
        own = part_of(".".join(path.relative_to(ROOT).with_suffix("").parts))
        for node in ast.walk(ast.parse(path.read_text("utf-8"))):
            if isinstance(node, ast.ImportFrom) and node.module.startswith("salcam."):
                other = part_of(node.module)
                light = own == "config" and node.module.endswith(".settings")
                assert light or layer[other] <= layer[own], f"{path} imports {node.module}"
                assert other == own or not {own, other} <= STAGES, f"{path} imports {node.module}"


def test_the_python_page_runs_and_lists_the_public_names(capsys):
    page, names = (ROOT / "docs" / "python.md").read_text("utf-8"), {}
    for example in re.findall(r"```python\n(.*?)```", page, re.DOTALL):
        exec(example, names)
    lines = capsys.readouterr().out.splitlines()
    assert len(lines) == 270 and re.match(r"0.00 s: [1-9]\d? electrodes are bright", lines[0])
    assert names["percept"].shape == (256, 256) and 0.5 < names["percept"].max() <= 1
    assert any(left < 0.44 < right for left, _, right, _ in names["boxes"].values())
    first, *_, last = names["sights"]
    assert (first.levels == last.levels).all() and last.percept.max() < first.percept.max() / 1.8
    assert names["sight"].levels.shape == (378,) and names["sight"].levels.max() > 0.5
    assert (names["outlined"] == (0, 255, 255)).all(axis=2).any()
    assert names["shuttle"].mask[150, 410] and not names["shuttle"].mask[:, :300].any()
    assert all(0.2 < mask.mean() < 0.7 for mask in names["masks"])
    table = page.partition("## The public names")[2].partition("## Pipeline")[0]
    assert sorted(re.findall(r"^\| `(\w+)", table, re.MULTILINE)) == sorted(salcam.__all__)


def test_the_readmes_replay_command_works_through_app_py(tmp_path):
    (command,) = re.findall(r"^uv run salcam (replay demo .*?)(?: +#.*)?$", readme(), re.MULTILINE)
    subprocess.run(
        [sys.executable, ROOT / "app.py", *shlex.split(command)], cwd=tmp_path, check=True
    )
    assert sum(1 for _ in salcam.open_source(tmp_path / "demo.mp4")) == 270


def readme():
    return (ROOT / "README.md").read_text("utf-8")


@pytest.mark.parametrize(
    "page", [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md"))], ids=lambda p: p.name
)
def test_pages_are_listed_and_their_links_lead_somewhere(page):
    assert page.name == "README.md" or f"(docs/{page.name})" in readme()
    for target in re.findall(r"\]\((?!https?:|#)([^)#]+)", page.read_text("utf-8")):
        assert (page.parent / target).exists(), target
