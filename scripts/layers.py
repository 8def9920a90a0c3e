"""Checks the rules of docs/architecture.md on who may use what. Tests are exempt."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).parent.parent / "src"

# A module uses only those before it.
CORE = "task geom bsp solver body"
PROGRAM = (
    "scenes text limits names panics files mesh formats level sim verify soak check setup inspect render viewer cli"
)
LAYERS = f"{CORE} {PROGRAM}".split()

DISK_OR_THREAD = re.compile(r"\bfs::|\bFile::|\bthread::(spawn|scope)|\bDisk\b")
MAY_USE_DISK_OR_THREAD = [("files",), ("cli",), ("viewer", "platform")]


def read_modules() -> dict[Module, str]:
    """Each file's code, without its comments and its tests."""
    modules = {}
    for path in sorted(SOURCE.rglob("*.rs")):
        if not path.stem.endswith(("tests", "testing", "main")):
            parts = path.relative_to(SOURCE).with_suffix("").parts
            code = re.sub(r"^\s*//.*", "", path.read_text(encoding="utf-8"), flags=re.MULTILINE)
            modules[tuple(part for part in parts if part not in ("mod", "lib"))] = code.split("mod tests {")[0]
    return modules


def expand(use: str) -> list[Module]:
    """`a::{b, c::d}` as (a, b) and (a, c, d)."""
    use = re.sub(r"\s+as\s+\w+|\s", "", use)
    while group := re.search(r"([\w:]*)\{([^{}]*)\}", use):
        items = ",".join(group[1] + item for item in group[2].split(",") if item)
        use = use[: group.start()] + items + use[group.end() :]
    return [tuple(path.removesuffix("::self").split("::")) for path in use.split(",") if path]


def absolute(path: Module, module: Module) -> Module:
    while path[0] == "super":
        path, module = path[1:], module[:-1]
    return path[1:] if path[0] == "crate" else module + tuple(part for part in path if part != "self")


def defining_file(path: Module, modules: dict[Module, str]) -> Module:
    """Follows re-exports to the file that defines an item."""
    file = next(path[:end] for end in range(len(path), -1, -1) if path[:end] in modules)
    for use in re.findall(r"\bpub(?:\(\w+\))? use ([^;]+);", modules[file]):
        for export in expand(use):
            target = absolute(export, file)
            if export[-1:] == path[len(file) : len(file) + 1] and target[: len(file) + 1] in modules:
                return defining_file(target, modules)
    return file


def files_used_by(module: Module, modules: dict[Module, str]) -> set[Module]:
    code = modules[module]
    uses = re.findall(r"\buse ((?:crate|super)::[^;]+);", code)
    uses += re.findall(r"\b(?:crate|super)(?:::\w+)+\b(?!:)", code)
    return {defining_file(absolute(path, module), modules) for use in uses for path in expand(use)} - {module, ()}


def violations(modules: dict[Module, str]) -> Iterator[str]:
    uses = {module: files_used_by(module, modules) for module in modules if module}
    for module, used in uses.items():
        name = "::".join(module)
        for other in sorted(used):
            if LAYERS.index(other[0]) > LAYERS.index(module[0]):
                yield f"{name} uses {'::'.join(other)}, which is a later layer"
        is_allowed = any(module[: len(prefix)] == prefix for prefix in MAY_USE_DISK_OR_THREAD)
        if not is_allowed and (found := DISK_OR_THREAD.search(modules[module])):
            yield f"{name} touches the disk or starts a thread: {found[0]}"
    # A folder's mod.rs holds its files together, so its use of them closes no circle.
    graph = {module: {other for other in used if other[: len(module)] != module} for module, used in uses.items()}
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield "these files use each other: " + " <- ".join("::".join(module) for module in error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(violations(read_modules())) or None)
