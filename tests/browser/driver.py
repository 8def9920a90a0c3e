"""Drives the page in Chromium. It learns what the program does from the log, as the desktop's window tests do."""

import base64
import contextlib
import http.server
import io
import itertools
import json
import os
import re
import shutil
import threading
import time

from PIL import Image

# No test is meant to come near this many seconds.
TIMEOUT = int(os.environ.get("BSPWALK_TEST_SECONDS", "180"))

OFFLINE = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SOFTWARE_GL = ["--use-angle=swiftshader", "--enable-unsafe-swiftshader"]
SOFTWARE_WEBGPU = [
    "--enable-unsafe-webgpu",
    "--use-webgpu-adapter=swiftshader",
    "--enable-features=Vulkan",
    "--use-vulkan=swiftshader",
]
FLAGS = {
    "webgpu": OFFLINE + SOFTWARE_GL + SOFTWARE_WEBGPU,
    "gl": OFFLINE + SOFTWARE_GL,
    "none": [*OFFLINE, "--disable-3d-apis"],
}

# What makes a frame quick on a software adapter.
PLAIN = {"shadows": False, "anti_aliasing": False, "ambient_occlusion": False, "edge_lines": False}

DROP = """files => {
    const dataTransfer = new DataTransfer();
    for (const [name, text] of files) {
        dataTransfer.items.add(new File([Uint8Array.from(atob(text), letter => letter.charCodeAt(0))], name));
    }
    document.querySelector("canvas").dispatchEvent(new DragEvent("drop", {dataTransfer, bubbles: true}));
}"""


def launch(playwright, backend, *flags):
    """`CHROMIUM` names a browser that is not `chromium` on the path."""
    program = shutil.which(os.environ.get("CHROMIUM", "chromium"))
    assert program, "install Chromium"
    return playwright.chromium.launch(executable_path=program, args=[*FLAGS[backend], *flags])


@contextlib.contextmanager
def serving(folder):
    class Handler(http.server.SimpleHTTPRequestHandler):
        def __init__(self, *arguments):
            super().__init__(*arguments, directory=folder)

        def log_message(self, *_):
            pass

    with http.server.ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


class Viewer:
    def __init__(self, browser, address, settings=PLAIN, **options):
        self.address = address
        self.origin = "/".join(address.split("/")[:3])
        self.lines = []
        self.errors = []
        self.requests = []
        self.pickers = []
        self.free_places = itertools.cycle(range(2, 130, 2))
        storage = {"bspwalk/log": "trace", "bspwalk/settings.json": json.dumps(settings)}
        items = [{"name": name, "value": value} for name, value in storage.items()]
        self.context = browser.new_context(
            **{"viewport": {"width": 1100, "height": 640}, **options},
            permissions=["clipboard-read", "clipboard-write"],
            storage_state={"cookies": [], "origins": [{"origin": self.origin, "localStorage": items}]},
        )
        self.context.set_default_timeout(TIMEOUT * 1000)
        self.page = self.context.new_page()
        self.page.on("console", self.note)
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("filechooser", lambda picker: self.pickers.append(picker))
        self.page.on("request", lambda request: self.requests.append(request.url))

    def note(self, message):
        (self.errors if message.type == "error" else self.lines).append(message.text)

    def open(self, link="", title="courtyard"):
        self.page.goto(f"{self.address}#{link}")
        self.page.wait_for_selector("#cover", state="hidden")
        self.wait_for_level(title)

    def reload(self):
        self.lines.clear()
        self.page.reload()
        self.page.wait_for_selector("#cover", state="hidden")

    def wait(self, find, what):
        """Returns the first true value of `find`."""
        deadline = time.monotonic() + TIMEOUT
        while not (found := find()):
            assert not self.errors
            assert time.monotonic() < deadline, f"no {what}; the log ends with {self.lines[-20:]}"
            self.page.wait_for_timeout(20)
        return found

    def wait_for(self, text):
        """The last line so far with this text."""
        return self.wait(lambda: next((line for line in reversed(self.lines) if text in line), None), text)

    def wait_for_level(self, title):
        self.wait(lambda: self.page.title() == f"{title} - bspwalk", title)

    def frames(self, count):
        """Waits until the panels have been laid out this many more times."""
        for _ in range(count):
            start = len(self.lines)
            self.page.keyboard.press("Shift")
            self.wait(lambda start=start: any("frame of" in line for line in self.lines[start:]), "frame")

    def settle(self):
        """Waits until the program has taken all earlier input, and its panels have stopped moving.

        Events arrive in order, so this moves the mouse to a new place, and waits for a frame that has seen it there.
        Returns the log of that frame.
        """
        x, start = next(self.free_places), len(self.lines)
        self.page.mouse.move(x, 2)
        density = self.page.evaluate("devicePixelRatio")
        rest = f"panels at rest, with the cursor at [{x * density:g}, {2 * density:g}]"
        self.wait(lambda: rest in self.lines[start:], "rest")
        lines = self.lines[: self.lines.index(rest, start) - 1]
        return lines[max((number for number, line in enumerate(lines) if line.startswith("frame of")), default=0) :]

    def positions(self):
        return [json.loads(line.removeprefix("body at ")) for line in self.lines if line.startswith("body at ")]

    def wait_until(self, is_there):
        return self.wait(lambda: next(filter(is_there, self.positions()), None), "such position")

    def click(self, control, across=0.5, index=-1):
        """`control` is the start of a log line such as "Save button at [[1 2] - [3 4]]"."""
        places = self.wait(lambda: [line for line in self.settle() if line.startswith(f"{control} at")], control)
        left, top, right, bottom = map(float, re.findall(r"-?[\d.]+", places[index].split(" at ")[-1]))
        self.page.mouse.move(left + across * (right - left), (top + bottom) / 2)
        self.page.mouse.down()
        self.page.mouse.up()
        self.frames(1)

    def copied_link(self):
        self.page.evaluate("navigator.clipboard.writeText('')")
        self.click("Copy link button")
        return self.wait(lambda: self.page.evaluate("navigator.clipboard.readText()"), "link")

    def drop(self, files):
        self.page.evaluate(DROP, [[name, base64.b64encode(contents).decode()] for name, contents in files.items()])

    def pick(self, paths):
        self.page.keyboard.press("o")
        self.wait(lambda: self.pickers, "file picker").pop().set_files(paths)

    def download(self, control):
        with self.page.expect_download() as started:
            self.click(control)
        return started.value

    def picture(self):
        self.frames(3)
        return Image.open(io.BytesIO(self.page.screenshot(scale="css"))).convert("RGB")
