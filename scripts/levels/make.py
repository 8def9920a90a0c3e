#!/usr/bin/env python3
"""Writes the built-in levels, each as an OBJ file, its materials and any roles, into assets/ or the folder given."""

import json
import sys
from pathlib import Path

from causeway import FERRY_ROLES, ROLES, causeway, ferry
from courtyard import courtyard
from keep import keep

PALETTE = {
    "paving": "c9b99c",
    "plaster": "eadbc0",
    "sandstone": "d6ac7a",
    "limestone": "f1ebdd",
    "terracotta": "b9603f",
    "timber": "7d573a",
    "grass": "87995a",
    "cypress": "41633f",
    "hill": "7d9170",
    "water": "5b9fc0",
    "teal": "3a9c98",
    "gold": "e3ae3d",
}

# What only the levels with roles use.
MORE_MATERIALS = """newmtl pool
Kd 0.22 0.55 0.72
d 0.45
newmtl ember
Kd 0.45 0.12 0.05
Ke 0.45 0.07 0.01
newmtl flame
Kd 0.6 0.2 0.05
Ke 0.7 0.2 0.02
"""


def main() -> None:
    folder = Path(sys.argv[1]) if len(sys.argv) > 1 else Path(__file__).parents[2] / "assets"
    header = "# Written by scripts/levels/make.py. Metres, Y up.\n"
    colours = {name: " ".join(f"{byte / 255:.3f}" for byte in bytes.fromhex(rgb)) for name, rgb in PALETTE.items()}
    materials = "".join(f"newmtl {name}\nKd {rgb}\n" for name, rgb in colours.items())
    for name, model, roles in [
        ("courtyard", courtyard(), {}),
        ("keep", keep(), {}),
        ("causeway", causeway(), ROLES),
        ("ferry", ferry(), FERRY_ROLES),
    ]:
        if roles:
            lines = ",\n".join(f"  {json.dumps(key)}: {json.dumps(role)}" for key, role in roles.items())
            (folder / f"{name}.roles.json").write_text(f"{{\n{lines}\n}}\n", newline="\n")
        (folder / f"{name}.mtl").write_text(header + materials + (MORE_MATERIALS if roles else ""), newline="\n")
        (folder / f"{name}.obj").write_text(f"{header}mtllib {name}.mtl\n{model.text()}", newline="\n")


if __name__ == "__main__":
    main()
