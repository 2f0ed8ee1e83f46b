"""The documents that are timed: some as the corpus has them, and some cut from those."""

import shutil
from functools import cached_property
from pathlib import Path

import pymupdf
from PIL import Image

POLICY, R_INTRO = "long/debian-policy.pdf", "long/r-intro.pdf"
DEBIAN_REFERENCE, R_REFERENCE = "long/debian-reference-en.pdf", "long/r-reference-manual.pdf"
TABLES, BOOKS = "truth/icdar2013", "scans/old-books"

_ONE_PAGE_FILES = 500
_STRETCH = 2000


class Inputs:
    def __init__(self, corpus: Path, scratch: Path) -> None:
        self.corpus, self._scratch = corpus, scratch

    @cached_property
    def one_page_files(self) -> Path:
        """The same number of pages from each of the four manuals where it has them, evenly spread."""
        folder, manuals = self._folder("one-page"), [R_INTRO, POLICY, DEBIAN_REFERENCE, R_REFERENCE]
        written = 0
        for index, name in enumerate(manuals):
            with pymupdf.open(self.corpus / name) as manual:
                count = min(len(manual), (_ONE_PAGE_FILES - written) // (len(manuals) - index))
                for step in range(count):
                    number = step * len(manual) // count
                    with pymupdf.open() as single:
                        single.insert_pdf(manual, from_page=number, to_page=number)
                        single.save(folder / f"{step:03}-{index}.pdf", garbage=1, deflate=True)
                written += count
        return folder

    @cached_property
    def tables(self) -> Path:
        folder = self._folder("tables")
        for path in (self.corpus / TABLES).glob("*.pdf"):
            shutil.copyfile(path, folder / path.name)
        return folder

    def pictures_of(self, book: Path) -> Path:
        """The book's own black and white scans, as uncompressed TIFF, which Tesseract reads fastest."""
        folder = self._folder(book.stem)
        with pymupdf.open(book) as pages:
            for page in pages:
                scan = pymupdf.Pixmap(pages, page.get_images()[0][0]).pil_image()
                scan.convert("1", dither=Image.Dither.NONE).save(folder / f"{page.number:05}.tif", dpi=(300, 300))
        return folder

    def stretched(self, pages: int) -> Path:
        """The start of the longest manual, over and over."""
        path = self._folder("stretched") / f"{pages}.pdf"
        with pymupdf.open(self.corpus / R_REFERENCE) as manual, pymupdf.open() as long:
            for _ in range(pages // _STRETCH):
                long.insert_pdf(manual, to_page=_STRETCH - 1, links=False)
            long.save(path)
        return path

    def _folder(self, name: str) -> Path:
        (folder := self._scratch / name).mkdir(exist_ok=True)
        return folder


def pages_in(source: Path) -> int:
    total = 0
    for path in sorted(source.glob("*.pdf")) or [source]:
        with pymupdf.open(path) as document:
            total += len(document)
    return total
