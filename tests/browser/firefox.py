"""Drives a stock Firefox by WebDriver BiDi. Playwright drives only a patched build of its own."""

import base64
import contextlib
import io
import itertools
import json
import os
import shutil
import subprocess
import time

from driver import TIMEOUT
from PIL import Image
from websockets.sync.client import connect

PREFERENCES = {
    # A software driver is on Firefox's block list.
    "webgl.force-enabled": True,
    "network.dns.disabled": True,
}


@contextlib.contextmanager
def launch_firefox(profile):
    """It needs a screen for WebGL. `FIREFOX` names a browser that is not `firefox-esr` on the path."""
    program = shutil.which(os.environ.get("FIREFOX", "firefox-esr"))
    assert program, "install Firefox"
    assert os.environ.get("DISPLAY"), "run the tests under scripts/headless"
    lines = [f"user_pref({json.dumps(name)}, {json.dumps(value)});\n" for name, value in PREFERENCES.items()]
    (profile / "user.js").write_text("".join(lines))
    command = [
        program,
        "--no-remote",
        "--profile",
        profile,
        "--remote-debugging-port=0",
        "--width=1100",
        "--height=720",
    ]
    with subprocess.Popen(command, stdout=subprocess.DEVNULL, env={**os.environ, "HOME": str(profile)}) as process:
        try:
            notice = profile / "WebDriverBiDiServer.json"
            deadline = time.monotonic() + TIMEOUT
            while not (notice.exists() and notice.read_text().endswith("}")):
                assert process.poll() is None, "Firefox has ended"
                assert time.monotonic() < deadline, "Firefox does not listen"
                time.sleep(0.1)
            server = json.loads(notice.read_text())
            with connect(f"ws://{server['ws_host']}:{server['ws_port']}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


class Firefox:
    def __init__(self, socket):
        self.socket = socket
        self.numbers = itertools.count()
        self.lines = []
        self.errors = []
        self.call("session.new", capabilities={})
        self.call("session.subscribe", events=["log.entryAdded"])
        # The first tab leaves the focus in the address bar, and a page without it may not lock the pointer.
        self.context = self.call("browsingContext.create", type="tab")["context"]

    def call(self, method, **params):
        number = next(self.numbers)
        self.socket.send(json.dumps({"id": number, "method": method, "params": params}))
        while (message := json.loads(self.socket.recv(TIMEOUT))).get("id") != number:
            entry = message["params"]
            (self.errors if entry["level"] == "error" else self.lines).append(entry["text"])
        assert message["type"] == "success", message
        return message["result"]

    def open(self, address):
        self.call("browsingContext.navigate", context=self.context, url=address, wait="complete")

    def evaluate(self, expression):
        result = self.call(
            "script.evaluate", expression=expression, target={"context": self.context}, awaitPromise=True
        )
        assert result["type"] == "success", result
        return result["result"].get("value")

    def act(self, kind, *actions):
        self.call(
            "input.performActions", context=self.context, actions=[{"type": kind, "id": kind, "actions": actions}]
        )

    def wait(self, find, what):
        """Returns the first true value of `find`."""
        deadline = time.monotonic() + TIMEOUT
        while not (found := find()):
            assert not self.errors, self.errors
            assert time.monotonic() < deadline, f"no {what}; the log ends with {self.lines[-20:]}"
            # The log is only read during a call.
            self.evaluate("new Promise(resolve => setTimeout(resolve, 20))")
        return found

    def positions(self):
        return [json.loads(line.removeprefix("body at ")) for line in self.lines if line.startswith("body at ")]

    def picture(self):
        data = self.call("browsingContext.captureScreenshot", context=self.context)["data"]
        return Image.open(io.BytesIO(base64.b64decode(data))).convert("RGB")
