"""Opening links, and making them."""

import json

import pytest
from driver import TIMEOUT
from levels import ROOM, magenta_room, shows_magenta, write, zipped
from playwright.sync_api import expect


@pytest.mark.parametrize("backend", ["webgpu", "gl"])
def test_lesson_opens_by_link_and_is_handed_in_with_its_prediction(viewer):
    viewer.open("lesson=9", "l-room")
    viewer.click("2 button")
    assert viewer.copied_link() == f"{viewer.address}#prediction=2&lesson=9"


def test_drawing_is_in_the_address_bar_and_outlasts_a_reload(viewer):
    viewer.open("walls=-3,0,3,0;0,-2,0,2&tool=choose", "sandbox")
    viewer.click("Pick for me button")
    viewer.wait(lambda: "picks=" in viewer.page.url, "picks in the address")
    address = viewer.page.url
    viewer.reload()
    assert viewer.copied_link() == address

    viewer.click("Start again button")
    viewer.wait(lambda: "picks=" not in viewer.page.url, "address with no picks")
    viewer.page.go_back()
    viewer.wait(lambda: viewer.copied_link() == address, "picks")

    viewer.open("lesson=1", "parallel-walls")
    viewer.reload()
    viewer.open("scene=sandbox", "sandbox")
    viewer.wait(lambda: viewer.copied_link() == address, "remembered drawing")

    viewer.drop(magenta_room())
    viewer.wait(lambda: viewer.page.url == viewer.address, "empty link")
    viewer.page.go_back()
    viewer.wait_for_level("sandbox")
    assert viewer.copied_link() == address


def test_setups_address_brings_its_level_and_textures_and_nothing_from_elsewhere(viewer, site):
    files = magenta_room("art/wall paint.png")
    files["room.mtl"] += b"map_Ke http://localhost/paint.png\n"
    files["paint.png"] = files["art/wall paint.png"]
    view = {"name": "the door", "eye": [2, 1.5, 3], "look_at": [2, 1.5, -7]}
    setup = {"format": "bspwalk-setup", "version": 1, "level": "../maps/room.obj", "scale": 1, "views": [view]}
    write(site / "maps", files)
    write(site / "week 1", {"room.setup.json": json.dumps(setup).encode()})
    viewer.open("file=week%201/room.setup.json&view=the%20door&mode=fly", "room.obj")
    viewer.wait(lambda: shows_magenta(viewer.picture()), "texture")
    link = viewer.copied_link()
    assert link.startswith(f"{viewer.address}#file={viewer.address}week%25201/room.setup.json&")
    assert link.endswith("&eye=2,1.5,3&look-at=2,1.5,-7")

    viewer.click("File section")
    viewer.download("Save setup as button")
    assert viewer.copied_link() == link
    viewer.click("Save setup as button", across=1.5)
    viewer.page.keyboard.type("mine")
    saved = viewer.download("Save setup as button")
    assert saved.suggested_filename == "mine.setup.json"
    assert json.loads(saved.path().read_text())["level"] == "../maps/room.obj"


def test_link_to_a_zip_of_several_levels_keeps_its_view(viewer, site):
    (site / "two.zip").write_bytes(zipped({"a.obj": ROOM, "b.obj": ROOM}))
    viewer.open("file=two.zip&up=y&scale=1&eye=2,1.5,3&look-at=2,1.5,-7")
    viewer.click("b.obj button")
    viewer.wait_for_level("b.obj")
    assert viewer.copied_link().endswith(
        "two.zip&entry=b.obj&up=y&scale=1&mode=fly&body=default&eye=2,1.5,3&look-at=2,1.5,-7"
    )


def test_recording_opens_by_a_relative_address_that_is_pasted_once_after_a_copy(viewer, site):
    recording = {"version": 1, "level": "stairs", "start": [-4, 2, 0], "inputs": [{"ticks": 90, "velocity": [1, 0, 0]}]}
    (site / "run.json").write_text(json.dumps(recording))
    viewer.open("scene=spike", "spike")
    viewer.click("File section")
    viewer.copied_link()
    viewer.page.evaluate("navigator.clipboard.writeText('run.json')")
    viewer.click("Open button", across=2)
    viewer.page.keyboard.press("Control+v")
    viewer.settle()
    viewer.page.keyboard.press("Enter")
    viewer.wait_for("ran 90 ticks")
    viewer.wait_for_level("stairs")


def test_bad_link_stays_text_and_leaves_a_level_open(viewer):
    viewer.open("scene=<img src=x onerror=alert(1)>")
    viewer.wait_for('"<img src=x onerror=alert(1)>" is none of the built-in scenes')
    viewer.open("file=javascript:alert(1)")
    viewer.wait_for('"javascript:alert(1)" is no web address')
    assert viewer.page.locator("img").count() == 0

    # Chromium itself reports every failed request.
    with viewer.page.expect_console_message(lambda message: message.type == "error"):
        viewer.page.goto(f"{viewer.address}#file=gone.glb")
    assert "404" in viewer.errors.pop()
    viewer.wait_for("its server answers with the status 404")
    assert viewer.page.title() == "courtyard - bspwalk"


def test_texture_that_its_host_fails_to_send_leaves_the_level_plain(unchecked_viewer, site):
    viewer = unchecked_viewer
    write(site / "flaky", magenta_room())
    viewer.page.route("**/paint.png", lambda route: route.fulfill(status=500))
    viewer.page.goto(f"{viewer.address}#file=flaky/room.obj")
    viewer.page.wait_for_selector("#cover", state="hidden")
    # The browser itself logs the failure as an error, which would end any of the driver's waits.
    expect(viewer.page).to_have_title("room.obj - bspwalk", timeout=TIMEOUT * 1000)
    assert all("500" in error for error in viewer.errors)
    assert any("paint.png" in line and "status 500" in line for line in viewer.lines)
