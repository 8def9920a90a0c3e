"""`BSPWALK_SITE` names the folder that `scripts/web` has built, and `BSPWALK` the desktop program.

Set `BSPWALK_DEBUG_SITE=1` if the folder was built with `--debug`. The tests need Chromium and Firefox, and
`pip install pytest playwright pillow websockets`.
"""

import os
import shutil
from pathlib import Path

import pytest
from driver import Viewer, launch, serving
from playwright.sync_api import sync_playwright

# Most of the tests' time is software drawing, and this leaves a quarter of the pixels with the same layout.
DENSITY = 0.5


@pytest.fixture(scope="session")
def site(tmp_path_factory):
    """A copy of the built folder, which a test may add files to."""
    return Path(shutil.copytree(os.environ["BSPWALK_SITE"], tmp_path_factory.mktemp("host") / "site"))


@pytest.fixture(scope="session")
def address(site):
    """The page is in a subfolder of a plain server, as on a lecturer's own site."""
    with serving(site.parent) as origin:
        yield f"{origin}/site/"


@pytest.fixture(scope="session")
def playwright():
    with sync_playwright() as started:
        yield started


@pytest.fixture
def backend():
    """Tests of what is drawn run on both."""
    return "gl"


@pytest.fixture
def browser(playwright, backend):
    with launch(playwright, backend, f"--force-device-scale-factor={DENSITY}") as launched:
        yield launched


@pytest.fixture
def unchecked_viewer(browser, address):
    return Viewer(browser, address, device_scale_factor=DENSITY)


@pytest.fixture
def viewer(unchecked_viewer):
    """Its page must log no error, and ask no other host for anything."""
    viewer = unchecked_viewer
    yield viewer
    assert viewer.errors == []
    assert [url for url in viewer.requests if not url.removeprefix("blob:").startswith(viewer.origin)] == []
