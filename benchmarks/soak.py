"""``python -m benchmarks.soak`` leaves the live page running, to show that nothing creeps up."""

import tempfile
from pathlib import Path

import click
import psutil
from playwright.sync_api import sync_playwright

from benchmarks.browser import CLIP, LIVE, launch, salcam_live, transcode, watch

ROWS = 10


@click.command()
@click.option("--minutes", default=10.0, show_default=True)
@click.option("--browser-camera", is_flag=True, help="Feed the clip through the browser's camera.")
def main(minutes: float, browser_camera: bool) -> None:
    """Print the frame rate, delay and memory over each tenth of a long run."""
    with (
        tempfile.TemporaryDirectory() as folder,
        sync_playwright() as playwright,
        salcam_live("browser" if browser_camera else CLIP) as command,
    ):
        camera = transcode(CLIP, Path(folder, "camera.y4m"), (640, 480), 300)
        page = launch(playwright, camera).new_page(permissions=["camera"])
        page.goto(command.url)
        page.wait_for_selector(LIVE, timeout=120_000)
        click.echo("| Minute | fps | Median ms | 95th percentile ms | salcam MB | Chromium MB |")
        click.echo("|--:|--:|--:|--:|--:|--:|")
        for row in range(1, ROWS + 1):
            seen = watch(page, 60 * minutes / ROWS)
            family = psutil.Process().children(recursive=True)
            chromium = sum(p.memory_full_info().uss for p in family if "chrom" in p.name()) / 1e6
            click.echo(
                f"| {row * minutes / ROWS:.3g} | {seen.fps:.1f} | {seen.median_ms:.0f} "
                f"| {seen.p95_ms:.0f} | {command.memory_mb:.0f} | {chromium:.0f} |"
            )


if __name__ == "__main__":
    main()
