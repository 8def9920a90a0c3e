"""The page that `check --report` writes."""

import os
import shutil
import subprocess
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parent.parent.parent / "examples"


def write_report(folder, *arguments):
    done = subprocess.run(
        [os.environ["BSPWALK"], "check", *arguments, "--report", "report.html"], cwd=folder, capture_output=True
    )
    assert done.returncode in (0, 1), done.stderr
    return folder / "report.html"


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_report_needs_no_other_file_and_fits_a_phone(browser, tmp_path, scheme):
    report = write_report(tmp_path, "keep", "--goal", "0,30,0")
    page = browser.new_page(viewport={"width": 360, "height": 740}, color_scheme=scheme)
    requests, messages = [], []
    page.on("request", lambda request: requests.append(request.url))
    page.on("console", lambda message: messages.append(message.text))
    page.goto(report.as_uri())
    assert (requests, messages) == ([report.as_uri()], [])
    assert page.inner_text(".verdict") == "The level fails the check: 1 fall, 1 trap, 1 goal not reached."
    assert page.evaluate("document.documentElement.scrollWidth") == 360
    assert page.locator("figure.storey").count() == 2
    assert [page.locator(f"#{name} svg").count() for name in ["finding-1", "finding-3", "goal-1"]] == [2, 2, 2]

    def is_dark():
        return page.evaluate("getComputedStyle(document.body).backgroundColor") != "rgb(255, 255, 255)"

    assert is_dark() == (scheme == "dark")
    page.emulate_media(media="print")
    assert not is_dark()


def test_link_in_a_report_opens_its_finding(viewer, site):
    shutil.copytree(EXAMPLES, site / "my levels", ignore=shutil.ignore_patterns("*.rs"))
    write_report(site, "my levels/cellar.setup.json", "--site", viewer.address)
    viewer.page.goto(f"{viewer.address}report.html")
    viewer.page.click("#finding-1 a.browser")
    viewer.wait_for("showing Finding(0)")
