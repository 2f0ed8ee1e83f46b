"""Turns a PDF into what a scanner or a phone would make of its print."""

from pathlib import Path
from random import Random

import cv2
import numpy as np
import pymupdf
from numpy.typing import NDArray

Picture = NDArray[np.float32]
_PHOTO_SHARE = 1 / 3


def degrade(path: Path, rng: Random) -> tuple[Path, list[str]]:
    """Replaces the PDF with its pictures. Gives the new file, which is a JPEG for one photo, and its traits."""
    dpi, photo = rng.choice([150, 200, 240, 300]), rng.random() < _PHOTO_SHARE
    blur, quality = rng.uniform(0.3, 0.7) * dpi / 150, rng.randint(50, 90)
    with pymupdf.open(path) as printed, pymupdf.open() as scanned:
        jpeg = b""
        for page in printed:
            drawn = page.get_pixmap(dpi=dpi, colorspace=pymupdf.csGRAY)
            sheet = np.frombuffer(drawn.samples, np.uint8).reshape(drawn.h, drawn.w).astype(np.float32)
            noise = np.random.default_rng(rng.getrandbits(32))
            seen = _photographed(sheet, rng, noise) if photo else _scanned(sheet, rng)
            seen = cv2.GaussianBlur(seen, (0, 0), blur) + rng.uniform(1, 5) * noise.standard_normal(seen.shape, "f")
            grey = seen.clip(0, 255).astype(np.uint8)
            jpeg = cv2.imencode(".jpg", grey, [cv2.IMWRITE_JPEG_QUALITY, quality])[1].tobytes()
            new = scanned.new_page(width=grey.shape[1] * 72 / dpi, height=len(grey) * 72 / dpi)
            new.insert_image(new.rect, stream=jpeg)
        single = photo and len(scanned) == 1
        data = jpeg if single else scanned.tobytes()
    path.unlink()
    path = path.with_suffix(".jpg" if single else ".pdf")
    path.write_bytes(data)
    return path, ["photo" if photo else "scan", f"{dpi} dpi"]


def _scanned(sheet: Picture, rng: Random) -> Picture:
    height, width = sheet.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), rng.uniform(-2, 2), 1)
    ink, paper = rng.uniform(0, 40), rng.uniform(230, 255)
    return ink + cv2.warpAffine(sheet, turn, (width, height), borderValue=(255,)) * np.float32((paper - ink) / 255)


def _photographed(sheet: Picture, rng: Random, noise: np.random.Generator) -> Picture:
    """On a desk, turned, in perspective and under uneven light."""
    height, width = sheet.shape
    size = np.array([width, height]) * 1.25
    corners = np.array([(0, 0), (width, 0), (width, height), (0, height)], np.float32)
    angle = np.radians(rng.uniform(-4, 4))
    turned = (corners - corners.mean(axis=0)) @ [[np.cos(angle), np.sin(angle)], [-np.sin(angle), np.cos(angle)]]
    shown = turned + size / 2 + noise.uniform(-0.04, 0.04, (4, 2)) * (width, height)
    frame = int(size[0]), int(size[1])

    def smooth(cells: int) -> Picture:
        return cv2.resize(noise.random((cells, cells), np.float32), frame, interpolation=cv2.INTER_CUBIC)

    desk = rng.uniform(30, 140) + 30 * smooth(60)
    view = cv2.getPerspectiveTransform(corners, shown.astype(np.float32))
    seen = cv2.warpPerspective(25 + 0.85 * sheet, view, frame, desk, borderMode=cv2.BORDER_TRANSPARENT)
    return seen * (1 - rng.uniform(0.1, 0.4) * smooth(3))
