"""Prints the browser's figures for docs/performance.md. It takes the levels to time long work on as arguments.

Run it under scripts/headless, with `BSPWALK_SITE` and `BSPWALK` set as for the tests.
"""

import json
import math
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

from driver import PLAIN, Viewer, launch, serving
from playwright.sync_api import sync_playwright

RUNS = 3
TICKS = 300_000

# The longest time for which one slice of work has kept the page from answering. Frames are other tasks.
WATCH_SLICES = """{
    globalThis.longest = 0;
    const { set } = Object.getOwnPropertyDescriptor(MessagePort.prototype, "onmessage");
    Object.defineProperty(MessagePort.prototype, "onmessage", { set(resume) {
        let start;
        set.call(this, event => { start = performance.now(); resume(event); });
        this.addEventListener("message", () => { longest = Math.max(longest, performance.now() - start); });
    } });
}"""


def first_frame(playwright, address, backend):
    with launch(playwright, backend) as browser:
        viewer = Viewer(browser, address, settings={}, viewport={"width": 1280, "height": 720})
        viewer.open()
        return viewer.page.evaluate("performance.getEntriesByName('first frame')[0].startTime") / 1000


def random_trip(mode):
    """A recording that turns every second, and goes back to the middle of the courtyard every ten."""
    rng = random.Random(1)
    start = [1, 1, 10]
    inputs = []
    for second in range(TICKS // 60):
        angle = rng.uniform(0, math.tau)
        velocity = [4 * math.cos(angle), -1 if mode == "fly" else 0, 4 * math.sin(angle)]
        inputs.append({"ticks": 60, "velocity": velocity, **({"teleport": start} if second % 10 == 0 else {})})
    return json.dumps({"version": 1, "level": "courtyard", "mode": mode, "start": start, "inputs": inputs}).encode()


def microseconds_a_tick(line):
    return float(line.split()[-2]) / TICKS * 1e6


def tick_in_browser(viewer, recording):
    viewer.lines.clear()
    viewer.drop({"trip.json": recording})
    return microseconds_a_tick(viewer.wait_for(f"ran {TICKS} ticks"))


def tick_on_desktop(recording):
    with tempfile.TemporaryDirectory() as folder:
        file = Path(folder) / "trip.json"
        file.write_bytes(recording)
        variables = {**os.environ, "RUST_LOG": "bspwalk=debug", "BSPWALK_SETTINGS": f"{folder}/settings.json"}
        with subprocess.Popen(
            [os.environ["BSPWALK"], file], env=variables, stderr=subprocess.PIPE, text=True
        ) as window:
            line = next(line for line in window.stderr if f"ran {TICKS} ticks" in line)
            window.kill()
    return microseconds_a_tick(line)


def time_work(viewer, name, start, end):
    viewer.lines.clear()
    viewer.page.evaluate("longest = 0")
    started = time.monotonic()
    start()
    viewer.wait_for(end)
    print(f"  {name}: {time.monotonic() - started:.1f} s, longest slice {viewer.page.evaluate('longest'):.0f} ms")


def long_work(browser, address, level):
    print(level.name)
    viewer = Viewer(browser, address, settings=PLAIN)
    viewer.page.add_init_script(WATCH_SLICES)
    viewer.open("scene=spike", "spike")
    time_work(viewer, "open", lambda: viewer.pick([level]), "tree of")
    time_work(viewer, "check", lambda: viewer.page.keyboard.press("k"), "check ended")
    viewer.page.keyboard.press("p")
    viewer.page.keyboard.press("p")
    viewer.click("Classic choice", index=0)
    time_work(viewer, "classic build", lambda: viewer.click("Rebuild button"), "tree of")


def main():
    with sync_playwright() as playwright, serving(os.environ["BSPWALK_SITE"]) as origin:
        address = f"{origin}/"
        for backend in ["webgpu", "gl"]:
            seconds = statistics.median(first_frame(playwright, address, backend) for _ in range(RUNS))
            print(f"first frame on {backend}: {seconds:.1f} s")
        with launch(playwright, "gl") as browser:
            for mode in ["fly", "walk"]:
                recording = random_trip(mode)
                viewer = Viewer(browser, address, viewport={"width": 64, "height": 64})
                viewer.open()
                page = min(tick_in_browser(viewer, recording) for _ in range(RUNS))
                viewer.context.close()
                desktop = min(tick_on_desktop(recording) for _ in range(RUNS))
                print(f"{mode}: {page:.2f} µs a tick, and {desktop:.2f} on the desktop")
            for level in sys.argv[1:]:
                long_work(browser, address, Path(level))


if __name__ == "__main__":
    main()
