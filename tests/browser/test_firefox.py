"""A short visit in Firefox. Chromium has the other tests."""

import base64
import json

from driver import DROP, PLAIN
from firefox import launch_firefox
from levels import magenta_room, shows_magenta


def test_link_opens_the_camera_moves_under_a_locked_pointer_and_a_dropped_file_is_drawn(address, tmp_path):
    storage = {"bspwalk/log": "trace", "bspwalk/settings.json": json.dumps(PLAIN)}
    with launch_firefox(tmp_path) as firefox:
        script = f"() => location.host && Object.assign(localStorage, {json.dumps(storage)})"
        firefox.call("script.addPreloadScript", functionDeclaration=script)
        # The wall is the plane z = 0, and the camera starts at z = 7.5 facing it.
        firefox.open(f"{address}#scene=thin-wall")
        firefox.wait(lambda: firefox.evaluate("document.title") == "thin-wall - bspwalk", "level")
        firefox.wait(lambda: any(line.startswith("frame of") for line in firefox.lines), "frame")

        click = [{"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp")]
        firefox.act("pointer", {"type": "pointerMove", "x": 550, "y": 400}, *click)
        firefox.wait(lambda: firefox.evaluate("Boolean(document.pointerLockElement)"), "lock")
        firefox.act("key", {"type": "keyDown", "value": "w"})
        firefox.wait(lambda: any(z < 0.501 for _, _, z in firefox.positions()), "wall")
        firefox.act("key", {"type": "keyUp", "value": "w"})
        assert min(z for _, _, z in firefox.positions()) > 0.499

        files = [[name, base64.b64encode(contents).decode()] for name, contents in magenta_room().items()]
        firefox.evaluate(f"({DROP})({json.dumps(files)})")
        firefox.wait(lambda: shows_magenta(firefox.picture()), "texture")
        assert firefox.evaluate("document.title") == "room.obj - bspwalk"
        assert firefox.errors == []
