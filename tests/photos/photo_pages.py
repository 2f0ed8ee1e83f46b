"""Pages, and photos of them by a pinhole camera, with the homography from the one to the other."""

from dataclasses import dataclass

import cv2
import numpy as np
import pymupdf

WORDS = "harbour pilot quay tonnage ledger buoy freight anchor voyage of the and a cargo signal tide Mooring July berth"
GROUNDS = ("dark", "faint", "lighter", "wood", "cloth")
KINDS = ("prose", "bill", "table", "columns", "receipt")


def page(kind, seed, dpi=130):
    random = np.random.default_rng(seed)
    width, height = (220, 560) if kind == "receipt" else (595, 842)
    font = "cour" if kind == "receipt" else str(random.choice(["helv", "tiro", "cour"]))
    size = float(random.uniform(9, 12))
    edge, pitch = 14 if kind == "receipt" else 60, size * random.uniform(1.25, 1.8)

    def words(room):
        line = ""
        while pymupdf.get_text_length(longer := f"{line}{random.choice(WORDS.split())} ", font, size) < room:
            line = longer
        return line

    with pymupdf.open() as document:
        sheet = document.new_page(width=width, height=height)
        shape = sheet.new_shape()

        def write(x, y, text, right=False):
            x -= right * pymupdf.get_text_length(text, font, size)
            shape.insert_text((x, y), text, fontname=font, fontsize=size)

        for y in np.arange(edge + 20, height * random.uniform(0.6, 0.92), pitch).tolist():
            if kind == "prose":
                write(edge, y, words(width - 2 * edge))
            elif kind == "columns":
                write(edge, y, words(225))
                write(310, y + pitch / 3, words(225))
            else:
                write(edge, y, words(random.uniform(90, 130 if kind == "receipt" else 200)))
                write(width - edge, y, f"{random.uniform(1, 999):.2f}", right=True)
            if kind == "table":
                write(380, y, f"{random.uniform(1, 9999):,.2f}", right=True)
                for left, right in ((edge - 5, 300), (300, 390), (390, width - edge + 5)):
                    shape.draw_rect((left, y - pitch + 3, right, y + 3))
        shape.finish(width=0.5)
        shape.commit()
        drawn = sheet.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
        return np.frombuffer(drawn.samples, np.uint8).reshape(drawn.height, drawn.width).copy()


def ground(kind, shape, random):
    def noise(across, down):
        coarse = random.normal(size=(shape[0] // down + 2, shape[1] // across + 2)).astype(np.float32)
        return cv2.resize(coarse, shape[::-1], interpolation=cv2.INTER_CUBIC)

    if kind == "wood":
        planks = np.where(np.arange(shape[0])[:, None] % 420 < 4, 0.4, 1)
        return ((130 + 18 * noise(200, 5) + 10 * noise(300, 60)) * planks).astype(np.float32)
    if kind == "cloth":
        return 120 + 25 * noise(4, 4)
    return np.full(shape, {"dark": 55, "faint": 212, "lighter": 250, "paper": 230}[kind], np.float32)


@dataclass
class Photo:
    grey: np.ndarray
    forth: np.ndarray
    """From the page's pixels to the photo's."""


def photo(flat, seed, on="dark", fill=0.72, tilt=(8, 25), turn=25, shift=0.0, thumb=False, shadow=1.0):
    """`fill` is the page's height over the photo's. `tilt` and `turn` are in degrees."""
    random = np.random.default_rng(seed)
    height, width = shape = (1800, 1350)
    focal, way = random.uniform(1300, 1900), random.uniform(0, 2 * np.pi)
    tilted = cv2.Rodrigues(np.radians(random.uniform(*tilt)) * np.array([np.cos(way), np.sin(way), 0]))[0]
    rotation = tilted @ cv2.Rodrigues(np.array([0, 0, np.radians(random.uniform(-turn, turn))]))[0]
    distance = focal * len(flat) / (fill * height)
    camera = np.array([[focal, 0, width / 2], [0, focal, height / 2], [0, 0, 1]])
    pose = np.column_stack((rotation[:, :2], (shift * width * distance / focal, 0, distance)))
    forth = camera @ pose @ np.array([[1, 0, -flat.shape[1] / 2], [0, 1, -len(flat) / 2], [0, 0, 1]])
    sheet = 30 + flat.astype(np.float32) * (200 / 255)
    grey = ground(on, shape, random)
    cover = cv2.warpPerspective(np.ones_like(sheet), forth, (width, height))
    grey = grey * (1 - cover) + cv2.warpPerspective(sheet, forth, (width, height))
    if thumb:
        x, y = mapped(forth, [(-20, len(flat) * 0.7)])[0]
        cv2.ellipse(grey, (int(x), int(y)), (75, 50), 20, 0, 360, (140,), -1)
    y, x = np.ogrid[-1 : 1 : height * 1j, -1 : 1 : width * 1j]
    light = (1 - 0.15 * (x * x + y * y)) * (0.9 + 0.1 * (x * np.cos(way) + y * np.sin(way)))
    light = light * np.where(x * np.sin(way) + y * np.cos(way) > 0.15, shadow, 1)
    grey = cv2.GaussianBlur(grey * light.astype(np.float32), (0, 0), 0.7) + 2.5 * random.standard_normal(shape, "f")
    return Photo(grey.clip(0, 255).astype(np.uint8), forth)


def mapped(matrix, points):
    return cv2.perspectiveTransform(np.array([points], float), np.array(matrix, float).reshape(3, 3))[0]


def faults(flat, shot, sheet, ragged=False):
    """Of the writing in view: how far rows are from level and columns from upright, in the page's pixels; the error in
    its proportions; and how many of its pixels are outside the squared picture. Ragged text has one margin."""
    y, x = np.nonzero(flat[::3, ::3] < 128)
    points = np.column_stack((x, y)) * 3.0
    seen = mapped(shot.forth, points)
    points = points[((seen > 2) & (seen < np.array(shot.grey.shape[::-1]) - 3)).all(axis=1)]
    whole = np.linalg.inv(np.reshape(sheet.back, (3, 3))) @ shot.forth
    (left, top), (right, bottom) = points.min(axis=0), points.max(axis=0)
    a, b, c, d = mapped(whole, [(left, top), (right, top), (right, bottom), (left, bottom)])
    across, down = (b + c - a - d)[0] / 2 / (right - left), (c + d - a - b)[1] / 2 / (bottom - top)
    placed = mapped(whole, points)
    lost = ((placed < -1) | (placed > sheet.grey.shape[::-1])).any(axis=1).sum()
    level, upright = (
        max(abs(a - b)[1], abs(c - d)[1]) / down,
        max(abs(a - d)[0], 0 if ragged else abs(b - c)[0]) / across,
    )
    return abs(level), abs(upright), abs(across / down - 1), lost
