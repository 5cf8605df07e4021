"""The gallery in a real browser, from disk. A script appended to a copy of the page drives it."""

import html
import json
import os
import re
import shutil
import subprocess

import pytest

from tests.export.factories import create_located_video
from tests.support import run_cli, write_photo

DRIVER_SCRIPT = """<script>
const queryAll = (selector) => [...document.querySelectorAll(selector)];
const queryOne = (selector) => queryAll(selector)[0];
const waitUntilIdle = () => new Promise((done) => setTimeout(done, 300));
const observed = {errors: window.errors};
onload = async () => {
  await waitUntilIdle();
  try { %s } catch (error) { observed.errors.push(String(error)); }
  const resourceNames = performance.getEntriesByType("resource").map((entry) => entry.name);
  observed.fetched = resourceNames.filter((name) => /^http/.test(name));
  document.title = JSON.stringify(observed);
};
</script>"""
# Under virtual time no frames are drawn, so a timer replaces them.
SETUP_SCRIPT = """<script>window.errors = []; onerror = (message) => errors.push(message);
requestAnimationFrame = (draw) => setTimeout(draw, 10);</script>"""


def run_in_browser(gallery, script, width=1200):
    page = gallery / "visited.html"
    page.write_text(
        (gallery / "index.html").read_text().replace("<head>", f"<head>{SETUP_SCRIPT}") + DRIVER_SCRIPT % script
    )
    flags = ["headless", "disable-gpu", "no-first-run", "disable-background-networking", "disable-component-update"]
    flags += ["host-resolver-rules=MAP * ~NOTFOUND", f"user-data-dir={gallery.parent / 'browser'}", "dump-dom"]
    flags += [f"window-size={width},800", "virtual-time-budget=10000", *["no-sandbox"] * (os.geteuid() == 0)]
    process = subprocess.run(
        ["chromium", *(f"--{flag}" for flag in flags), page.as_uri()], capture_output=True, text=True
    )
    observed = json.loads(html.unescape(re.search("<title>(.*?)</title>", process.stdout)[1]))
    assert observed.pop("errors") == observed.pop("fetched") == []
    return observed


@pytest.fixture(autouse=True)
def _require_chromium():
    if not shutil.which("chromium"):
        pytest.skip("Chromium is not installed")


def test_map_filter_and_lightbox_work_offline(trip_directory, output_path):
    markup = "</script><img src=x onerror=errors.push(1)>"
    run_cli("set", trip_directory / "a.jpg", "--add-tag", '"><b>bold', "--caption", markup)
    run_cli("export", trip_directory, "--to", output_path, "--format", "html", "--title", markup)
    assert not re.search(r"https?://|src=\"//", (output_path / "index.html").read_text())
    observed = run_in_browser(
        output_path,
        """
        observed.title = queryOne("h1").textContent;
        observed.days = queryAll("h2").map((element) => element.textContent.trim());
        observed.loaded = queryAll(".grid img").map((element) => element.naturalWidth > 0);
        observed.pins = queryAll("#pins button").length;
        const canvas = queryOne("canvas");
        const dots = canvas.getContext("2d").getImageData(0, 0, canvas.width, canvas.height);
        observed.drawn = new Set(new Uint32Array(dots.data.buffer)).size > 10;
        queryAll("#tags button").find((element) => element.value.includes("bold")).click();
        await waitUntilIdle();
        observed.filtered = [queryAll(".grid a:not([hidden])").length, queryAll("#pins button").length];
        queryOne("#pins button").click();
        observed.caption = queryOne("#caption").textContent;
        queryOne("#close").click();
        queryOne("#clear").click();
        queryOne(".grid a").click();
        queryOne("dialog").dispatchEvent(new KeyboardEvent("keydown", {key: "ArrowLeft"}));
        const hasCity = queryOne("#details").textContent.includes("Sydney");
        observed.last = [queryOne("dialog").open, queryOne("#counter").textContent, hasCity];
        """,
    )
    assert observed == {
        "title": markup,
        "days": ["3 May 2024 Venice", "4 May 2024 Sydney"],
        "loaded": [True] * 3,
        "pins": 2,
        "drawn": True,
        "filtered": [1, 1],
        "caption": markup,
        "last": [True, "3 / 3", True],
    }


def test_narrow_page_shows_antimeridian_pins_and_video(photo_directory, output_path):
    write_photo(photo_directory / "west.jpg", "2024-05-01 10:00", (-16.8, 179.9), size=(900, 100))
    write_photo(photo_directory / "east.jpg", "2024-05-01 11:00", (-16.8, -179.9))
    run_cli("set", create_located_video(photo_directory / "clip.mp4"), "--clear-location")
    run_cli("export", photo_directory, "--to", output_path, "--format", "html", "--title", "Long" * 40)
    observed = run_in_browser(
        output_path,
        """
        observed.overflows = document.documentElement.scrollWidth > innerWidth;
        const [west, east] = queryAll("#pins button").map((element) => element.offsetLeft);
        observed.inOrder = west < east;
        const scaleText = queryOne("#scale").textContent;
        observed.scale = scaleText.endsWith(" km") && parseInt(scaleText) <= 10;
        queryOne(".video").click();
        observed.video = queryOne("video").getAttribute("src");
        """,
        width=500,
    )
    assert observed == {"overflows": False, "inOrder": True, "scale": True, "video": "photos/0003.mp4"}
    assert (output_path / "photos" / "0003.mp4").exists()
