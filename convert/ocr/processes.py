"""Tesseract processes that stay alive between pictures, since starting one costs as much as reading five lines.

Each is in its caller's process group, so it is killed and measured with it. Left alone, it ends when its input closes.
"""

import atexit
import contextlib
import errno
import io
import os
import subprocess
import tempfile

from PIL import Image

from ..page.pixels import Pixels

MOST_ALIVE = 4
"""How many processes are kept: for a page and its cuttings, in the language asked for and in the one found."""
LARGEST_PICTURE_KEPT = 12_000_000
"""The pixels past which a process is ended, since it keeps the memory that its largest picture took."""
_MOST_PICTURES = 500
_STREAM_OF_HOCR = ("-c", "stream_filelist=1", "-c", "tessedit_create_hocr=1")
_NO_LEARNING = ("-c", "classify_enable_learning=0", "-c", "tessedit_enable_doc_dict=0")
"""The two things that Tesseract carries from page to page, where the language data has its older engine."""


class _Process:
    def __init__(self, program: str, options: tuple[str, ...]) -> None:
        self.pictures = 0
        self.child = subprocess.Popen(
            [program, "stdin", "stdout", *options, *_STREAM_OF_HOCR, *_NO_LEARNING],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
        )

    def read(self, path: str) -> str:
        """The page's element. Tesseract writes a document's head before the first, and nothing between them."""
        assert self.child.stdin and self.child.stdout
        self.pictures += 1
        with contextlib.suppress(BrokenPipeError):
            os.write(self.child.stdin.fileno(), os.fsencode(path) + b"\n")
        page: list[bytes] = []
        depth = 0
        for line in self.child.stdout:
            depth += line.count(b"<div")
            if depth:
                page.append(line)
                if not (depth := depth - line.count(b"</div>")):
                    return b"".join(page).decode(errors="replace")
        raise OSError(errno.EIO, f"Tesseract ended with status {self.close()}")

    def close(self) -> int:
        with self.child:
            self.child.kill()
        return self.child.returncode


_idle: dict[tuple[str, ...], _Process] = {}
"""The waiting processes by command, with the longest unused first."""


def read(program: str, options: tuple[str, ...], grey: Pixels) -> str:
    """A picture's hOCR. A process is kept only after a whole answer, so none can give one picture's for another."""
    # Uncompressed, a TIFF costs next to nothing at either end. Tesseract reads a PGM a byte at a time.
    Image.fromarray(grey).save(picture := io.BytesIO(), "TIFF")
    with tempfile.NamedTemporaryFile(suffix=".tif") as file:
        # Pillow would not notice that a full disk took only a part.
        file.write(picture.getbuffer())
        file.flush()
        process = _take(program, options)
        try:
            page = process.read(file.name)
        except BaseException:
            process.close()
            raise
    if grey.size > LARGEST_PICTURE_KEPT or process.pictures >= _MOST_PICTURES:
        process.close()
    else:
        _idle[program, *options] = process
    return page


def _take(program: str, options: tuple[str, ...]) -> _Process:
    if process := _idle.pop((program, *options), None):
        if process.child.poll() is None:
            return process
        process.close()
    if len(_idle) >= MOST_ALIVE:
        _idle.pop(next(iter(_idle))).close()
    return _Process(program, options)


@atexit.register
def close_all() -> None:
    while _idle:
        _idle.popitem()[1].close()
