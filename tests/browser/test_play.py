"""Moving, recording, and long work."""

import json
import os
import subprocess
from itertools import groupby

import pytest
from levels import shards


def test_camera_turns_under_a_locked_pointer_and_slides_along_a_wall(viewer):
    # The wall is the plane z = 0, and the camera starts at z = 7.5 facing it.
    viewer.open("scene=thin-wall", "thin-wall")
    viewer.page.mouse.click(550, 400)
    viewer.wait(lambda: viewer.page.evaluate("Boolean(document.pointerLockElement)"), "lock")
    viewer.page.keyboard.down("w")
    touch = viewer.wait_until(lambda at: at[2] < 0.501)
    viewer.page.mouse.move(700, 400, steps=5)
    end = viewer.wait_until(lambda at: abs(at[0] - touch[0]) > 2)
    viewer.page.keyboard.up("w")
    # On a slow machine the body may have slid past the wall's end since.
    path = viewer.positions()
    assert min(z for _, _, z in path[: path.index(end) + 1]) > 0.499
    assert end[2] < 0.501

    # Esc does this without telling the page of the key.
    viewer.lines.clear()
    viewer.page.evaluate("document.exitPointerLock()")
    viewer.wait_for("mouse captured: false")


def replay(download, folder):
    """The desktop's positions. A level whose triangles differ by a bit would give a warning."""
    file = folder / download.suggested_filename
    download.save_as(file)
    run = subprocess.run([os.environ["BSPWALK"], "replay", "--json", file], capture_output=True, text=True, check=True)
    assert run.stderr == ""
    return [json.loads(line)["position"] for line in run.stdout.splitlines()]


def without_repeats(positions):
    return [position for position, _ in groupby(positions)]


def test_recording_replays_on_the_desktop_bit_for_bit(viewer, tmp_path):
    viewer.open("scene=stairs&eye=-4,1.7,0&look-at=4,1.2,0.3", "stairs")
    viewer.page.keyboard.down("c")
    viewer.wait_until(lambda at: at[1] < 0.501)
    viewer.page.keyboard.up("c")
    viewer.page.keyboard.press("m")
    viewer.wait_until(lambda at: at[1] < 0.001)
    viewer.page.keyboard.down("w")
    viewer.page.keyboard.press("Space")
    viewer.wait_until(lambda at: at[0] > 3)
    viewer.page.keyboard.up("w")
    viewer.page.keyboard.press("p")
    replayed = without_repeats(replay(viewer.download("Save button"), tmp_path))
    walked = without_repeats(viewer.positions())
    assert len(walked) > 60
    # The log leaves out the ticks in which the body stood still, as it did at first.
    assert walked in (replayed, replayed[1:])


def test_scenes_made_with_sines_have_the_desktops_triangles(viewer, tmp_path):
    for scene in ["acute-corner", "wedge", "spike", "funnel"]:
        viewer.open(f"scene={scene}", scene)
        viewer.lines.clear()
        viewer.page.keyboard.down("w")
        viewer.wait_until(lambda at: at[2] < 7)
        viewer.page.keyboard.up("w")
        viewer.page.keyboard.press("p")
        assert replay(viewer.download("Save button"), tmp_path)[-1] == viewer.positions()[-1]


def progress(lines):
    return [float(line.split()[-1]) for line in lines if line.startswith("progress at")]


def wait_for_progress(viewer):
    """Waits for frames that show the bar at three places."""
    start = len(viewer.lines)
    viewer.wait(lambda: len(set(progress(viewer.lines[start:]))) >= 3, "progress")


def cancel(viewer):
    """Expects the bar to be gone well before it is full."""
    viewer.click("Cancel button")
    viewer.wait(lambda: not progress(viewer.settle()), "end of the work")
    assert progress(viewer.lines)[-1] < 0.6


@pytest.mark.parametrize("backend", ["webgpu", "gl"])
def test_check_finds_the_keeps_three_faults(viewer):
    viewer.open("scene=keep&tab=check", "keep")
    assert viewer.wait_for("check ended") == "check ended with 3 findings"


def test_check_shows_progress_and_can_be_cancelled(viewer, site):
    # A software adapter draws only two or three frames while the keep is checked. This plain takes minutes.
    (site / "plain.obj").write_bytes(shards(0))
    viewer.open("file=plain.obj&up=y&scale=1&tab=check", "plain.obj")
    wait_for_progress(viewer)
    cancel(viewer)


def test_classic_build_and_sweep_show_progress_and_can_be_cancelled(viewer, site):
    (site / "shards.obj").write_bytes(shards(100_000))
    link = "file=shards.obj&up=y&scale=1&eye=0,1.7,50&look-at=0,1.7,60"
    viewer.open(link, "shards.obj")
    viewer.click("Classic choice", index=0)
    viewer.click("Rebuild button")
    wait_for_progress(viewer)
    cancel(viewer)

    viewer.page.goto(f"{viewer.address}#{link}&tool=weights")
    viewer.wait_for("Sweep button at")
    viewer.click("Classic choice")
    viewer.click("Sweep button")
    wait_for_progress(viewer)
    cancel(viewer)


def test_ferry_of_the_causeway_carries_a_body_that_stands_still(viewer):
    viewer.open("scene=causeway&eye=0,5.7,-5.5&look-at=0,5.7,-20", "causeway")
    end = viewer.wait_until(lambda at: at[2] < -8)
    assert abs(end[1] - 4) < 0.1
