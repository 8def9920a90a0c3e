"""The page itself: its size, its canvas, its storage, and what it says when the program cannot run."""

import json
import os

import pytest
from driver import Viewer, launch
from levels import magenta_room, shows_magenta
from PIL import Image


def test_download_is_under_5_mb(site):
    size = sum(path.stat().st_size for path in [site / "index.html", *site.glob("bspwalk-*/*")])
    # CI has no time for the published build, and a debug build of the same code is twice as large.
    assert size < (10_000_000 if os.environ.get("BSPWALK_DEBUG_SITE") else 5_000_000)


@pytest.mark.parametrize("backend", ["webgpu", "gl"])
def test_canvas_fills_the_page_at_the_screens_density_with_every_effect_on(playwright, backend, address):
    # Chromium's emulated density does not reach the ResizeObserver that winit asks, and this flag does.
    with launch(playwright, backend, "--force-device-scale-factor=2", "--window-size=500,400") as browser:
        viewer = Viewer(browser, address, settings={}, viewport=None, no_viewport=True)
        viewer.open()
        assert viewer.wait_for("drawing with").endswith(f" on {backend}")
        width, height = viewer.page.evaluate("[innerWidth, innerHeight]")
        viewer.wait_for(f"frame of [{2 * width}, {2 * height}]")
        assert len(viewer.picture().getcolors(1 << 24)) > 1000
        assert viewer.errors == []


@pytest.mark.parametrize("backend", ["webgpu", "gl"])
def test_settings_outlast_a_reload_and_a_screenshot_is_a_download(viewer):
    viewer.open("scene=spike", "spike")
    viewer.page.keyboard.press("F11")
    viewer.wait(lambda: viewer.page.evaluate("Boolean(document.fullscreenElement)"), "full screen")
    viewer.wait_for("settings saved")
    viewer.reload()
    viewer.wait_for("settings saved")
    stored = json.loads(viewer.page.evaluate("localStorage['bspwalk/settings.json']"))
    assert (stored["full_screen"], stored["shadows"]) == (False, False)

    with viewer.page.expect_download() as started:
        viewer.page.keyboard.press("F12")
    assert len(Image.open(started.value.path()).getcolors(1 << 24)) > 100


@pytest.mark.parametrize("backend", ["webgpu"])
def test_lost_device_is_replaced_and_the_level_is_drawn_again(viewer):
    viewer.page.add_init_script("""{
        const { requestDevice } = GPUAdapter.prototype;
        GPUAdapter.prototype.requestDevice = async function (options) {
            return globalThis.device = await requestDevice.call(this, options);
        };
    }""")
    viewer.open("scene=spike", "spike")
    viewer.drop(magenta_room())
    viewer.wait(lambda: shows_magenta(viewer.picture()), "texture")
    viewer.page.evaluate("device.destroy()")
    viewer.frames(1)
    viewer.wait_for("starting the renderer again")
    viewer.wait(lambda: shows_magenta(viewer.picture()), "texture")


@pytest.mark.parametrize("backend", ["none"])
def test_browser_with_no_graphics_is_told_so(viewer):
    viewer.page.goto(viewer.address)
    viewer.page.get_by_text("neither WebGPU nor WebGL 2").wait_for()


@pytest.mark.parametrize(
    ("fault", "detail"),
    [
        ("window.requestAnimationFrame = null", "panicked at"),
        ("WebGL2RenderingContext.prototype.viewport = null", "TypeError"),
        ("document.querySelector('canvas').getContext('webgl2').getExtension('WEBGL_lose_context').loseContext()", ""),
    ],
)
def test_crash_is_put_in_words(unchecked_viewer, fault, detail):
    viewer = unchecked_viewer
    viewer.open("lesson=1", "parallel-walls")
    viewer.page.evaluate(f"() => {{ {fault} }}")
    viewer.page.keyboard.press("Shift")
    viewer.page.get_by_text("has stopped on a fault").wait_for()
    assert detail in viewer.page.inner_text("#detail")


def test_download_shows_a_bar_and_its_failure_is_put_in_words(unchecked_viewer, address):
    page = unchecked_viewer.page
    held = []
    page.route("**/bspwalk.bin", lambda route: held.append(route))
    with page.expect_request("**/bspwalk.bin"):
        page.goto(address, wait_until="commit")
    page.get_by_role("progressbar").wait_for()
    held[0].fulfill(body=b"cut short")
    page.get_by_text("could not be downloaded").wait_for()
