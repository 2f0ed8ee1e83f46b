"""The real engine, misbehaving as a document's script tells it to. It enters by `WorkerSettings.engine`.

A script may hold:
    log     a file that gets `PID PAGE` as each page is started
    hangs   a file that gets the pids of the child and its helper at each hang
    delay   seconds that each page takes, which the survey reports unless `work` gives another figure
    jitter  the most seconds that a page takes at random, which shuffles the order in which batches end
    faults  page number, `open` or `survey` to: segfault, kill, raise, hang, hog, unavailable, fallback or doubtful
    gate    a file; every fault but a fallback or a doubt ends once it exists
"""

import json
import os
import random
import signal
import subprocess
import time
from pathlib import Path

import pymupdf

from unabridged.contract.conversion import CONVERSION_VERSION
from unabridged.contract.page.records import PageRecord, PageState
from unabridged.contract.request.profile import Fallback
from unabridged.convert import engine
from unabridged.convert.interfaces import Unavailable


class Engine(engine.Engine):
    def open(self, path, media_type, reading):
        document = super().open(path, media_type, reading)
        if media_type != "application/pdf":
            return document
        with pymupdf.open(path, filetype="pdf") as source:
            keywords = source.metadata["keywords"]
        return _Scripted(document, json.loads(keywords)) if keywords else document


class Upgraded(Engine):
    def inventory(self):
        inventory = super().inventory()
        return inventory.but(versions=inventory.versions | {"conversion": "next"})


class Mended(Engine):
    """The next conversion version, which reads one word otherwise and has no doubts."""

    def inventory(self):
        inventory = super().inventory()
        return inventory.but(versions=inventory.versions | {"conversion": str(CONVERSION_VERSION + 1)})

    def open(self, path, media_type, reading):
        document = engine.Engine.open(self, path, media_type, reading)
        read = document.read

        def reworded(number, **how):
            return PageRecord.model_validate_json(read(number, **how).model_dump_json().replace("leaf", "folio"))

        document.read = reworded
        return document


class _Scripted:
    def __init__(self, document, script):
        self._document, self._script = document, script
        self.shape, self.close = document.shape, document.close
        self._misbehave("open")

    def survey(self, pages):
        self._misbehave("survey")
        survey = self._document.survey(pages)
        if work := self._script.get("work", self._script.get("delay")):
            return survey.but(work={name: work * len(members) for name, members in survey.classes.items()})
        return survey

    def read(self, number, *, quick=False):
        self._note("log", number)
        if not quick:
            time.sleep(self._script.get("delay", 0) + random.uniform(0, self._script.get("jitter", 0)))
        fault, record = self._misbehave(number), self._document.read(number, quick=quick)
        if fault == "fallback":
            return record.but(state=PageState.FALLBACK, fallback=Fallback.PLAIN_TEXT, reason="layout lost words")
        return record.but(state=PageState.DOUBTFUL, reason="it reads badly") if fault == "doubtful" else record

    def _note(self, log, number):
        if log in self._script:
            with Path(self._script[log]).open("a") as file:
                file.write(f"{os.getpid()} {number}\n")

    def _open_gate(self):
        return "gate" in self._script and Path(self._script["gate"]).exists()

    def _misbehave(self, where):
        fault = self._script.get("faults", {}).get(str(where))
        if self._open_gate():
            return fault
        if fault in ("segfault", "kill"):
            os.kill(os.getpid(), signal.SIGSEGV if fault == "segfault" else signal.SIGKILL)
        if fault == "raise":
            raise ValueError("a message that quotes CONFIDENTIAL text")
        if fault == "unavailable":
            raise Unavailable
        if fault == "hog":
            hoard = [b"x" * 50_000_000 for _ in range(16)]
            time.sleep(len(hoard))
        if fault == "hang":
            # It stands for a Tesseract, which must not outlive its child.
            with subprocess.Popen(["sleep", "600"]) as helper:
                self._note("hangs", helper.pid)
                while not self._open_gate():
                    time.sleep(0.02)
                helper.kill()
        return fault
