"""`BSPWALK_SITE` names the folder that `scripts/web` has built, and `BSPWALK` the desktop program."""

import os
import shutil
from pathlib import Path

import pytest
from driver import Viewer, launch, serving
from playwright.sync_api import sync_playwright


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


@pytest.fixture(params=["webgpu", "gl"])
def backend(request):
    return request.param


@pytest.fixture
def browser(playwright, backend):
    with launch(playwright, backend) as launched:
        yield launched


@pytest.fixture
def viewer(browser, address):
    viewer = Viewer(browser, address)
    yield viewer
    assert viewer.errors == []
    assert [url for url in viewer.requests if not url.removeprefix("blob:").startswith(viewer.origin)] == []
