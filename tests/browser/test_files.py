"""Files that are dropped or picked, and what the browser remembers of them."""

import pytest
from levels import ROOM, magenta_room, quake_map_with_half_an_edge, shows_magenta, write, zipped


def wait_for_magenta(viewer):
    viewer.wait(lambda: shows_magenta(viewer.picture()), "texture")


@pytest.mark.parametrize("backend", ["webgpu", "gl"])
def test_zip_opens_with_its_texture_and_stays_open_when_bad_files_follow(viewer, tmp_path):
    archive = zipped(magenta_room("art/paint.png"))
    viewer.open("scene=spike", "spike")
    viewer.drop({"room.zip": archive})
    viewer.wait_for_level("room.zip")
    wait_for_magenta(viewer)

    for name, contents, message in [
        ("cut.zip", archive[:-40], "cut.zip: the archive is damaged"),
        ("cut.glb", b"glTF\x02\0\0\0\xff\xff\0\0\xff\xff\xff\xffJSON{", "cut.glb: "),
        ("odd.bsp", quake_map_with_half_an_edge(), "its decoder cannot make sense of it"),
        ("<b>.fbx", b"Kaydara FBX Binary  \0", "<b>.fbx: this is an FBX file, which only a full build of the desktop"),
    ]:
        viewer.drop({name: contents})
        viewer.wait_for(message)
    with open(tmp_path / "huge.obj", "wb") as huge:
        huge.truncate(600 << 20)
    viewer.pick([tmp_path / "huge.obj"])
    viewer.wait_for("over 512.00 MiB, which is the limit in a browser")
    assert viewer.page.title() == "room.zip - bspwalk"
    assert shows_magenta(viewer.picture())


def test_picked_level_has_its_texture_and_its_setup_is_back_after_a_reload(viewer, tmp_path):
    write(tmp_path, magenta_room())
    viewer.open("scene=spike", "spike")
    viewer.pick(sorted(tmp_path.iterdir()))
    viewer.wait_for_level("room.obj")
    wait_for_magenta(viewer)
    viewer.click("Place section")
    viewer.click("Keep view button")
    viewer.wait_for("setup remembered, with 0 goals and 1 views")

    viewer.page.reload()
    viewer.open()
    viewer.lines.clear()
    viewer.pick(sorted(tmp_path.iterdir()))
    viewer.wait_for("setup remembered, with 0 goals and 1 views")


def test_changes_to_a_setup_outlast_its_download_and_a_damaged_level_does_not_stop_forgetting(viewer):
    files = {"room.obj": ROOM, "room.setup.json": b'{"format": "bspwalk-setup", "version": 1, "level": "room.obj"}'}

    def keep_view(count):
        viewer.click("Place section")
        viewer.click("Keep view button")
        viewer.wait_for(f"setup remembered, with 0 goals and {count} views")
        viewer.click("Place section")

    def open_files():
        viewer.drop(files)
        viewer.wait_for_level("room.obj")

    viewer.open("scene=spike", "spike")
    open_files()
    keep_view(1)
    viewer.click("File section")
    viewer.download("Save setup as button")
    viewer.click("File section")
    keep_view(2)
    viewer.reload()
    open_files()
    keep_view(3)

    viewer.drop({"room.obj": b"f 1 2 3"})
    viewer.wait_for("room.obj: line 1")
    viewer.click("File section")
    viewer.click("Forget setup button")
    viewer.lines.clear()
    viewer.click("Forget it and open the level afresh button")
    viewer.wait_for("tree of")
    viewer.click("File section")
    keep_view(1)


def test_mended_level_that_is_dropped_again_is_checked_again(viewer):
    room = b"# units: m\n" + ROOM.replace(b"9", b"3")
    viewer.open("scene=spike", "spike")
    viewer.drop({"room.obj": room.removesuffix(b"f 4/1 1/1 5/1 8/1\n")})
    viewer.wait_for_level("room.obj")
    viewer.page.keyboard.press("k")
    viewer.wait_for("check ended with 1 findings")
    viewer.drop({"room.obj": room})
    viewer.wait_for("0 new, 1 gone")


def test_dropped_folder_opens_with_the_textures_in_its_subfolders(viewer, tmp_path):
    write(tmp_path / "export", magenta_room("art/paint.png"))
    viewer.open("scene=spike", "spike")
    session = viewer.context.new_cdp_session(viewer.page)
    data = {"items": [], "files": [str(tmp_path / "export")], "dragOperationsMask": 1}
    for step in ["dragEnter", "dragOver", "drop"]:
        session.send("Input.dispatchDragEvent", {"type": step, "x": 500, "y": 300, "data": data})
    viewer.wait_for_level("room.obj")
    wait_for_magenta(viewer)
