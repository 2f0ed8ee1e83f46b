"""Tesseract stays alive between pictures, and nothing in a page's record shows it."""

import errno
import os
import resource
import shutil
import subprocess
import sys

import numpy as np
import psutil
import pytest
from evidence_pages import FRENCH, OTHER, PROSE, opened, read, says, scan, scribbles
from support.waiting import alive, until

from unabridged.convert.ocr import processes, tesseract

PAPER = np.full((60, 60), 255, np.uint8)


@pytest.fixture(autouse=True)
def no_reader_before_or_after():
    processes.close_all()
    yield
    processes.close_all()


def tesseracts():
    return [child for child in psutil.Process().children() if "stream_filelist=1" in child.cmdline()]


def words_of(picture):
    """Tesseract's whole answer, less the picture's name and its count of pictures."""
    lines = tesseract.hocr(np.asarray(picture), "eng").splitlines()[1:]
    return [line.partition("title=")[2] for line in lines]


def test_a_picture_reads_the_same_whatever_its_process_read_before():
    picture = scan(PROSE[:2], dpi=110)
    first, (process,) = words_of(picture), tesseracts()
    for other in (scan(FRENCH[:1]), scribbles(1, (500, 160)), PAPER, scan(OTHER[:1]).rotate(180), picture):
        words_of(other)
    assert "harbour" in "".join(first)
    assert words_of(picture) == first
    assert tesseracts() == [process]


def test_a_tesseract_that_died_while_idle_is_replaced(tmp_path):
    before = read(tmp_path, scan(OTHER))
    for process in tesseracts():
        process.kill()
        os.waitid(os.P_PID, process.pid, os.WEXITED | os.WNOWAIT)
    assert says(before, OTHER)
    assert read(tmp_path, scan(OTHER)) == before


@pytest.mark.parametrize(
    "script",
    ["kill -9 $$", "read picture; kill -9 $$", 'read picture; echo "$picture" | {tesseract} "$@" | head -c 1500'],
    ids=["at its start", "on a picture", "in its answer"],
)
def test_a_tesseract_that_dies_blames_the_machine_and_the_next_page_is_read(tmp_path, monkeypatch, script):
    document = opened(tmp_path, scan(OTHER))
    wrapper = tmp_path / "tesseract"
    wrapper.write_text(f"#!/bin/sh\n{script.format(tesseract=shutil.which('tesseract'))}\n")
    wrapper.chmod(0o755)
    with monkeypatch.context() as patch:
        patch.setenv("PATH", f"{tmp_path}{os.pathsep}{os.environ['PATH']}")
        with pytest.raises(OSError, match="Tesseract"):
            document.read(1)
    assert says(document.read(1), OTHER)
    document.close()


def test_a_picture_that_cannot_be_written_whole_is_not_read():
    limits = resource.getrlimit(resource.RLIMIT_FSIZE)
    resource.setrlimit(resource.RLIMIT_FSIZE, (PAPER.size, limits[1]))
    try:
        with pytest.raises(OSError, match=os.strerror(errno.EFBIG)):
            tesseract.hocr(PAPER, "eng")
    finally:
        resource.setrlimit(resource.RLIMIT_FSIZE, limits)


def test_only_a_few_stay_alive_and_none_that_read_a_large_picture(monkeypatch):
    monkeypatch.setattr(processes, "MOST_ALIVE", 2)
    for segmentation in (tesseract.AUTOMATIC, tesseract.ONE_VERTICAL_BLOCK, tesseract.ONE_BLOCK):
        tesseract.hocr(PAPER, "eng", segmentation)
    assert [os.getpgid(process.pid) for process in tesseracts()] == [os.getpgrp()] * 2
    monkeypatch.setattr(processes, "LARGEST_PICTURE_KEPT", PAPER.size - 1)
    tesseract.hocr(PAPER, "eng", tesseract.ONE_BLOCK)
    assert len(tesseracts()) == 1


def test_a_tesseract_ends_when_its_caller_is_killed_outright():
    script = f"import numpy, {tesseract.__name__} as t; t.hocr(numpy.zeros((9, 9), 'uint8'), 'eng'); print(); input()"
    with subprocess.Popen([sys.executable, "-uc", script], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as caller:
        caller.stdout.readline()
        (process,) = psutil.Process(caller.pid).children()
        caller.kill()
    until(lambda: not alive([process]), "the end of Tesseract")
