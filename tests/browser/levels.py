"""Small level files for the tests to drop and to serve."""

import io
import struct
import zipfile

from PIL import Image

ROOM = b"""mtllib room.mtl
v -9 0 -9\nv 9 0 -9\nv 9 0 9\nv -9 0 9\nv -9 4 -9\nv 9 4 -9\nv 9 4 9\nv -9 4 9\nvt 0 0
usemtl paint
f 4/1 3/1 2/1 1/1\nf 1/1 2/1 6/1 5/1\nf 2/1 3/1 7/1 6/1\nf 3/1 4/1 8/1 7/1\nf 4/1 1/1 5/1 8/1
"""


def magenta_room(texture="paint.png"):
    """Only its texture makes it magenta."""
    image = io.BytesIO()
    Image.new("RGB", (4, 4), "magenta").save(image, "PNG")
    return {"room.obj": ROOM, "room.mtl": f"newmtl paint\nmap_Kd {texture}\n".encode(), texture: image.getvalue()}


def shows_magenta(picture):
    red, green, blue = picture.getpixel((picture.width // 2 + 60, picture.height * 2 // 3))
    return min(red, blue) > 2 * green + 30


def zipped(files):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w", zipfile.ZIP_DEFLATED) as writer:
        for name, contents in files.items():
            writer.writestr(name, contents)
    return archive.getvalue()


def write(folder, files):
    for name, contents in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(contents)


def quake_map_with_half_an_edge():
    """The crate that decodes the map's lumps panics on it."""
    lumps = [(124, 2 if number == 12 else 0) for number in range(15)]
    return struct.pack("<31i", 29, *(value for lump in lumps for value in lump)) + bytes(2)


def shards(count):
    """An OBJ of triangles that each have a plane of their own, over a floor. The classic builder is slow on it."""
    lines = ["v -300 0 -300\nv -300 0 300\nv 300 0 300\nv 300 0 -300\nf 1 2 3 4"]
    for index in range(count):
        x, z, lean = index % 200 - 100, -(index // 200) / 2, index * 0.618 % 1
        lines.append(f"v {x} 3 {z}\nv {x + 0.5} {3 + lean} {z}\nv {x} {3.5 - lean * lean} {z + 0.5}\nf -3 -2 -1")
    return "\n".join([*lines, ""]).encode()
