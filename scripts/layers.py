"""Checks the rules of docs/architecture.md on who may use what. Tests are exempt."""

import re
import sys
from collections.abc import Iterator
from graphlib import CycleError, TopologicalSorter
from pathlib import Path

Module = tuple[str, ...]

SOURCE = Path(__file__).parent.parent / "src"

# A module uses only those before it.
CORE = "task geom bsp world solver body"
PROGRAM = "scenes text names panics files mesh entity formats level sweep sim verify soak check setup inspect report playtest render viewer cli"
LAYERS = f"{CORE} {PROGRAM}".split()

# The renderer is handed plain data, so it knows nothing of these earlier layers.
HIDDEN_FROM = {"render": ["files", "formats", "sim", "verify", "check", "setup", "report"]}

DISK_OR_THREAD = re.compile(r"\bfs::|\bFile::|\bthread::(spawn|scope)|\bDisk\b")
MAY_USE_DISK_OR_THREAD = [("files",), ("playtest",), ("cli",), ("viewer", "platform")]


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


def imported_paths(module: Module, modules: dict[Module, str]) -> Iterator[Module]:
    """The items of this crate that a file names. A `pub use` only passes a name on, and does not count."""
    code = re.sub(r"\bpub(?:\(\w+\))? use [^;]+;", "", modules[module])
    uses = re.findall(r"\buse ([^;]+);", code)
    uses += re.findall(r"(?<![\w:])\w+(?:::\w+)+", re.sub(r"\buse [^;]+;", "", code))
    for path in (path for use in uses for path in expand(use)):
        if path[0] in ("crate", "super", "self") or module + path[:1] in modules:
            yield absolute(path, module)


def defining_file(path: Module, modules: dict[Module, str]) -> Module:
    """Follows the names that a `mod.rs` takes from its own folder, to the file that defines an item."""
    file = next(path[:end] for end in range(len(path), -1, -1) if path[:end] in modules)
    for use in re.findall(r"\buse ([^;]+);", modules[file]):
        for export in expand(use):
            target = absolute(export, file)
            is_in_folder = target[: len(file)] == file and target[: len(file) + 1] in modules
            if is_in_folder and export[-1:] == path[len(file) : len(file) + 1]:
                return defining_file(target, modules)
    return file


def siblings(user: Module, used: Module) -> tuple[Module, Module]:
    """The two entries of one folder that hold these files. That folder's own `mod.rs` is one of its entries."""
    depth = 0
    while user[depth : depth + 1] == used[depth : depth + 1]:
        depth += 1
    return user[: depth + 1], used[: depth + 1]


def violations(modules: dict[Module, str]) -> Iterator[str]:
    # From outside, a folder counts as one whole, so no circle can hide behind its `mod.rs`.
    graph: dict[Module, set[Module]] = {}
    for module in filter(None, modules):
        name = "::".join(module)
        for used in sorted({defining_file(path, modules) for path in imported_paths(module, modules)} - {module, ()}):
            if LAYERS.index(used[0]) > LAYERS.index(module[0]):
                yield f"{name} uses {'::'.join(used)}, which is a later layer"
            if used[0] in HIDDEN_FROM.get(module[0], []):
                yield f"{name} uses {'::'.join(used)}; hand it plain data instead"
            user_entry, used_entry = siblings(module, used)
            graph.setdefault(user_entry, set()).add(used_entry)
        is_allowed = any(module[: len(prefix)] == prefix for prefix in MAY_USE_DISK_OR_THREAD)
        if not is_allowed and (found := DISK_OR_THREAD.search(modules[module])):
            yield f"{name} touches the disk or starts a thread: {found[0]}"
    try:
        TopologicalSorter(graph).prepare()
    except CycleError as error:
        yield "these use each other: " + " <- ".join("::".join(module) for module in error.args[1])


if __name__ == "__main__":
    sys.exit("\n".join(violations(read_modules())) or None)
