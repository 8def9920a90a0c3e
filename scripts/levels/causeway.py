"""A way to an exit that uses every role: dive for a key, cross the embers, climb, ride and fly.

Its teal pieces are the hard cases: a platform that turns, a ram and a fast lift.

North is -z. Recordings name this level, so its triangles must never change.
"""

import math

from keep import battlement, portal, spire, tower
from props import column, cypress, hills
from shapes import Flat, Model

Roles = dict[str, dict[str, object]]

HALF = 7.0  # from the middle to the inner face of the side walls
WAY = 4.0  # the height of the forecourt and of the way over the embers
TERRACE, LOOKOUT, EYRIE, BELVEDERE = 9.0, 18.15, 20.0, 11.0
POOL_X, POOL_Z = (-6.0, -1.5), (3.5, 9.5)
NORTH = -68.0

ROLES: Roles = {
    "start": {"role": "start"},
    "pool": {"role": "water"},
    "gold key": {"role": "key"},
    "gate": {"role": "door", "needs": "gold key"},
    "heat": {"role": "kill"},
    "ferry": {"role": "platform", "to": [0, WAY - 0.4, -10.5]},
    "wheel": {"role": "platform", "turn": 40},
    "ram": {"role": "platform", "to": [0.7, WAY + 0.05, -25.5], "speed": 4, "wait": 1.5},
    "ladder": {"role": "ladder"},
    "lift": {"role": "lift", "rise": round(LOOKOUT - TERRACE - 0.15, 3), "speed": 8},
    "view": {"role": "goal"},
    "updraught": {"role": "launcher", "to": [0, EYRIE, -59.5], "rise": 2},
    "way back": {"role": "teleporter", "to": [0, BELVEDERE, 0.4]},
    "way out": {"role": "exit"},
    "out of bounds": {"role": "kill"},
    "meadow": {"role": "forbidden"},
}


def block(m: Model, xs: Flat, zs: Flat, top: float) -> None:
    m.box("sandstone", xs, (0, top), zs, top="paving")


def parapet(m: Model, xs: Flat, y: float, zs: Flat) -> None:
    m.box("plaster", xs, (y, y + 1.25), zs, top="limestone")


def countryside(m: Model) -> None:
    m.name("meadow")
    far = 400
    for xs in [(-far, -HALF), (HALF, far)]:
        m.floor("grass", xs, (-far, far))
    for zs in [(-far, NORTH), (14, far)]:
        m.floor("grass", (-HALF, HALF), zs)
    hills(m)
    m.name("out of bounds")
    m.box("ember", (-60, 60), (-0.5, 0.3), (-4, 60))
    m.name("cypresses")
    for i in range(22):
        with m.at((-1) ** i * (13 + 3 * math.sin(i * 2.4)), 0, 14 - 4 * i, turn=i * 25):
            cypress(m, 13 + 3 * math.sin(i * 2.1))


def walls(m: Model) -> None:
    m.name("walls")
    for side, turn in [(1, 90), (-1, 270)]:
        with m.at(side * HALF, 0, (14 + NORTH) / 2, turn):
            length = (14 - NORTH) / 2
            m.box("sandstone", (-length, length), (0, WAY + 1), (0, 0.8))
            battlement(m, (-length, length), WAY + 1, (0, 0.8), sill=1.3)
    for zs in [(14, 14.8), (NORTH - 0.8, NORTH)]:
        m.box("sandstone", (-HALF, HALF), (0, WAY + 1), zs)
        battlement(m, (-HALF, HALF), WAY + 1, zs, sill=1.3)
    m.name("towers")
    for x in (-HALF - 1.4, HALF + 1.4):
        for z, height in [(15, 10), (-1, 14), (-34, 13), (NORTH - 1, 12)]:
            with m.at(x, 0, z):
                tower(m, 1.7, height)


def forecourt(m: Model) -> None:
    m.name("forecourt")
    for xs, zs in [
        ((-HALF, POOL_X[0]), (1.5, 14)),
        ((POOL_X[1], HALF), (1.5, 14)),
        (POOL_X, (1.5, POOL_Z[0])),
        (POOL_X, (POOL_Z[1], 14)),
    ]:
        block(m, xs, zs, WAY)
    m.floor("limestone", POOL_X, POOL_Z, 0.8)
    m.name("pool")
    m.floor("pool", POOL_X, POOL_Z, WAY - 0.25)
    m.name("gold key")
    with m.at(-3.75, 1.9, 6, turn=20):
        m.lathe("gold", [(0.12, 0), (0.3, -0.06), (0.3, 0.06), (0.12, 0)], 8, smooth=False)
        m.box("gold", (0.25, 1.1), (-0.05, 0.05), (-0.05, 0.05))
        for x in (0.75, 0.98):
            m.box("gold", (x, x + 0.12), (-0.05, 0.05), (0.05, 0.32))
    m.name("colonnade")
    for z in (3.5, 6.5, 9.5, 12.5):
        with m.at(5.6, WAY, z):
            column(m, 3.2)
    m.box("timber", (5.2, HALF), (WAY + 3.2, WAY + 3.45), (2.8, 13.2), top="terracotta")
    m.name("start")
    m.box("teal", (1.8, 2.2), (WAY, WAY + 0.1), (12.3, 12.7))


def gatehouse(m: Model) -> None:
    m.name("gatehouse")
    block(m, (-HALF, HALF), (-4, 1.5), WAY)
    for xs in [(-HALF, -1.2), (1.2, HALF)]:
        m.box("plaster", xs, (WAY, BELVEDERE), (-2, 1.5), top="paving")
    m.box("plaster", (-1.2, 1.2), (WAY + 3, BELVEDERE), (-2, 1.5), top="paving")
    for z in (1.6, -2.1):
        with m.at(0, WAY, z):
            portal(m, 2.4, 3.5, (-0.15, 0.15))
    m.name("gate")
    m.box("timber", (-1.2, 1.2), (WAY + 0.01, WAY + 3), (1, 1.2))
    m.box("gold", (-0.2, 0.2), (WAY + 1.2, WAY + 1.7), (1.2, 1.24))
    m.name("belvedere")
    for zs in [(1.2, 1.5), (-2, -1.7)]:
        parapet(m, (-HALF, HALF), BELVEDERE, zs)
    for x in (-HALF, HALF - 0.3):
        parapet(m, (x, x + 0.3), BELVEDERE, (-1.7, 1.2))
    for side in (-1, 1):
        with m.at(side * 5, BELVEDERE, -0.25, turn=90):
            for xs in [(-1.45, -1.1), (1.1, 1.45)]:
                m.box("gold", xs, (0, 1.9), (-0.2, 0.2))
            m.arch("gold", 2.9, 2.2, (1.9, 3, 3.3), (-0.2, 0.2))
    m.name("way out")
    for x in (-5.2, 4.8):
        m.box("gold", (x, x + 0.4), (BELVEDERE, BELVEDERE + 2.5), (-1.4, 0.9))


def crossing(m: Model) -> None:
    m.name("embers")
    for i in range(32):
        for j in range(7):
            zs = (-4 - 2 * (i + 1), -4 - 2 * i)
            m.floor(
                "ember" if (i * i + 3 * j * j + i * j) % 5 < 3 else "flame", (2 * j - HALF, 2 * j + 2 - HALF), zs, 1
            )
    m.name("heat")
    m.box("ember", (-60, 60), (-0.5, 1.4), (NORTH - 40, -4))
    m.name("ferry")
    m.box("timber", (-1.5, 1.5), (WAY - 0.4, WAY), (-7, -4), top="terracotta")
    m.name("wheel")
    with m.at(0, WAY - 0.4, -15.2):
        m.lathe("timber", [(0, 0), (3.1, 0), (3.1, 0.4)], 16, smooth=False)
        for material, first in [("teal", 0), ("limestone", 1)]:
            m.lathe(material, [(3.1, 0.4), (0, 0.4)], 16, only=range(first, 16, 2), smooth=False)
    m.name("piers")
    with m.at(0, 1, -15.2):
        m.lathe("sandstone", [(1.2, 0), (0.6, WAY - 1.4)], 8, smooth=False)
    block(m, (-HALF, HALF), (-22, -18.4), WAY)
    block(m, (-1, 1), (-29, -22), WAY)
    block(m, (-HALF, HALF), (-34, -29), WAY)
    m.box("plaster", (2.2, HALF), (0, WAY + 3), (-27.2, -23.8), top="terracotta")
    m.name("ram")
    m.box("teal", (1.3, 4.7), (WAY + 0.05, WAY + 2), (-26.5, -24.5))


def ascent(m: Model) -> None:
    m.name("terrace")
    block(m, (-HALF, HALF), (-43, -34), TERRACE)
    for xs in [(-HALF, -1), (1, HALF)]:
        parapet(m, xs, TERRACE, (-34.3, -34))
    for x in (-HALF, HALF - 0.3):
        parapet(m, (x, x + 0.3), TERRACE, (-43, -34.3))
    for xs in [(-HALF + 0.3, -3), (3, HALF - 0.3)]:
        parapet(m, xs, TERRACE, (-43, -42.7))
    m.name("ladder")
    for x in (-0.45, 0.37):
        m.box("timber", (x, x + 0.08), (WAY, TERRACE), (-34, -33.88))
    for i in range(1, 16):
        m.box("timber", (-0.37, 0.37), (WAY + i * 0.32, WAY + i * 0.32 + 0.05), (-33.97, -33.9))
    m.name("lift")
    m.box("teal", (-1.5, 1.5), (TERRACE + 0.01, TERRACE + 0.15), (-43, -40))
    m.name("lookout")
    m.box("plaster", (-3, 3), (0, LOOKOUT), (-50, -43), top="paving")
    for x in (-3, 2.7):
        parapet(m, (x, x + 0.3), LOOKOUT, (-50, -43))
    for x in (-1.75, 1.55):
        m.box("timber", (x, x + 0.2), (TERRACE, LOOKOUT + 1.3), (-43, -42.8))
    with m.at(0, LOOKOUT, -48.5):
        m.lathe("gold", [(1.3, 0), (1.2, 0.06), (0, 0.06)], 12, smooth=False)
    m.name("view")
    m.box("gold", (-2, 2), (LOOKOUT, LOOKOUT + 1), (-45.5, -44))
    m.name("updraught")
    m.box("gold", (-2.7, 2.7), (LOOKOUT, LOOKOUT + 1.5), (-49.2, -48.4))


def eyrie(m: Model) -> None:
    """A hall that is open to the south. Its back wall catches a player who steers on through the flight."""
    m.name("eyrie")
    m.box("plaster", (-4.5, 4.5), (0, EYRIE), (-65, -56), top="paving")
    m.box("plaster", (-4.5, 4.5), (EYRIE, EYRIE + 6), (-65, -64.4))
    for x in (-4.5, 4.2):
        parapet(m, (x, x + 0.3), EYRIE, (-64.4, -56))
    for x in (-3.7, 3.7):
        for z in (-56.8, -60.3):
            with m.at(x, EYRIE, z):
                column(m, 6)
    m.box("limestone", (-4.5, 4.5), (EYRIE + 6, EYRIE + 6.4), (-65, -56))
    with m.at(0, 0, -60.5, turn=45):
        spire(m, 4.6, EYRIE + 6.4, 8)
    with m.at(0, EYRIE, -64.25):
        portal(m, 2.2, 3.2, (-0.15, 0.15))
        m.box("water", (-1.1, 1.1), (0, 2.9), (-0.15, -0.1))
    m.name("way back")
    m.box("water", (-1.1, 1.1), (EYRIE, EYRIE + 0.6), (-64.35, -64.1))


def causeway() -> Model:
    m = Model()
    for build in (countryside, walls, forecourt, gatehouse, crossing, ascent, eyrie):
        build(m)
    return m


FERRY_ROLES: Roles = {"platform": {"role": "platform", "to": [4, 1.3, 0], "wait": 0.2}}


def ferry() -> Model:
    """The scene of the lesson on carrying."""
    m = Model()
    m.name("floor")
    m.floor("paving", (-8, 12), (-6, 6))
    m.name("platform")
    m.box("teal", (-1, 1), (1.8, 2), (-1, 1))
    return m
