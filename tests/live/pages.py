"""Looking at the page, and pointing at it, in a browser."""

from pathlib import Path

import numpy as np
import pytest

AXE = Path(__file__).resolve().parents[2] / "node_modules" / "axe-core" / "axe.min.js"
LIVE = "#stage[data-state=live]"
COUNT_DRAWN = "window.drawn = 0; document.addEventListener('salcam:drawn', () => drawn++)"
DISC, WALL = (90 / 320, 0.5), (0.85, 0.5)
"""Places in the stand-in camera's picture."""
NETWORK = {"pipeline.stage": "refined"}
PAST_THE_VEIL = "document.getElementById('veil').style.pointerEvents = 'none'"
"""On a busy machine the veil comes and goes, and would catch the pointer."""

_PICTURES = """[...document.querySelectorAll("canvas")].map((canvas) => {
    const outer = canvas.getBoundingClientRect();
    const scale = Math.min(outer.width / canvas.width, outer.height / canvas.height);
    const [width, height] = [scale * canvas.width, scale * canvas.height];
    const [x, y] = [outer.x + (outer.width - width) / 2, outer.y + (outer.height - height) / 2];
    return [x, y, width, height];
})"""
SCREEN_SHARE = f"""(() => {{
    const [first, second, third] = {_PICTURES};
    const across = first[2] + (second?.[2] ?? 0), down = first[3] + (third?.[3] ?? 0);
    return Math.max(across / innerWidth, down / innerHeight);
}})()"""
"""A script for how much of the window's width or height the pictures take."""


def show(page, server):
    page.goto(server.url)
    page.wait_for_selector(LIVE)
    page.evaluate(PAST_THE_VEIL)
    return page


def unfold(page):
    page.evaluate("document.querySelectorAll('details').forEach((each) => (each.open = true))")
    return page


def near(found, wanted):
    return np.abs(found - wanted).max() < 16


def point_at(page, x, y, panel=0):
    """Where in the window a place lies that is given in shares of a panel's picture."""
    left, top, width, height = page.evaluate(_PICTURES)[panel]
    return left + x * width, top + y * height


def violations(page):
    """What axe-core finds wrong, at the higher level of contrast."""
    if not AXE.is_file():
        pytest.skip("needs axe-core: npm ci")
    page.evaluate(AXE.read_text(encoding="utf-8"))
    rules = {name: {"enabled": True} for name in ("color-contrast-enhanced", "target-size")}
    found = page.evaluate("(rules) => axe.run({rules})", rules)
    return [(each["id"], each["nodes"][0]["html"]) for each in found["violations"]]
