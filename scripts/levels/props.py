"""Pieces that the levels share. The courtyard's triangles must never change, so neither must these."""

import math

from shapes import Model, around


def hills(m: Model) -> None:
    m.name("hills")
    for i in range(11):
        with m.at(*around(230 + 45 * math.sin(i * 2.4), -1, (i + 0.3) / 11), turn=i * 40):
            height = 34 + 16 * math.sin(i * 1.7)
            m.lathe("hill", [(105, 0), (38, 0.72 * height), (0, height)], 6, smooth=False)


def cypress(m: Model, height: float) -> None:
    m.lathe("timber", [(0.2, 0), (0.16, 1)], 4, smooth=False)
    profile = [(0, 0.7), (height / 9, 0.22 * height), (height / 13, 0.65 * height), (0, height)]
    m.lathe("cypress", profile, 6, smooth=False)


def column(m: Model, height: float) -> None:
    m.box("sandstone", (-0.42, 0.42), (0, 0.3), (-0.42, 0.42))
    m.lathe("limestone", [(0.31, 0.3), (0.26, height - 0.25)], 10)
    m.box("sandstone", (-0.42, 0.42), (height - 0.25, height), (-0.42, 0.42))
