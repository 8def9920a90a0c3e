"""That `scripts/layers.py` finds what it is meant to."""

import pytest
from layers import violations


def found(files):
    modules = {(): ""} | {tuple(name.split("/")): code for name, code in files.items()}
    return "\n".join(violations(modules))


@pytest.mark.parametrize(
    "files",
    [
        {"viewer/a": "use super::b::B;", "viewer/b": "fn f() { crate::viewer::a::g() }"},
        # The code of a mod.rs, and a file of its folder.
        {"viewer/a": "fn f() { b::g() }", "viewer/a/b": "use super::f;"},
        # Into a folder by one of its files, and out of it by another.
        {
            "viewer/a": "use super::b::Data;",
            "viewer/b": "pub use data::Data;",
            "viewer/b/data": "",
            "viewer/b/open": "use crate::viewer::a::Command;",
        },
    ],
)
def test_circle_is_found(files):
    assert "use each other" in found({"viewer": ""} | files)


def test_name_that_a_folder_passes_on_closes_no_circle():
    assert found({"sim": "pub use a::A; pub use b::B;", "sim/a": "use super::B;", "sim/b": ""}) == ""


def test_later_layer_and_hidden_layer_are_found():
    assert "later layer" in found({"sim": "use crate::check::Report;", "check": ""})
    assert "plain data" in found({"render": "use crate::check::Report;", "check": ""})
