"""A large folder of mixed files on a local stack, whose command, worker and feeder are each killed."""

import argparse
import contextlib
import io
import json
import os
import random
import subprocess
import sys
import tempfile
import time
import zipfile
from collections import Counter
from email.message import EmailMessage
from pathlib import Path

import docx
import psutil
import pymupdf
from short_jobs import PROGRAM, one_page, stack_of

_SHARES = {"pdf": 450, "txt": 130, "csv": 130, "html": 100, "md": 80, "eml": 50, "docx": 20, "long": 20}
_SHARES |= {"cut": 10, "zip": 5, "png": 2, "ini": 3}
_VICTIMS = {0.15: "command", 0.35: "local_worker", 0.55: "batch.feeder"}
_SAMPLE_SECONDS, _SAMPLES = 4, 10
_ON_DISK = ("temporal.db*", "store/*/sources", "store", "batches")


def _file(kind: str, number: int) -> tuple[str, bytes]:
    words, data = f"Entry {number} of the ferry's log.", io.BytesIO()
    if kind in ("pdf", "cut"):
        return "pdf", one_page(words)[: 500 if kind == "cut" else None]
    if kind in ("long", "png"):
        with pymupdf.open() as pdf:
            for page in range(12):
                pdf.new_page().insert_text((72, 100), f"{words} Leaf {page}.\n" * 8)
            return ("png", pdf[0].get_pixmap(dpi=150).tobytes()) if kind == "png" else ("pdf", pdf.tobytes())
    if kind == "eml":
        mail = EmailMessage()
        mail["From"], mail["Subject"] = "clerk@example.org", words
        mail.set_content(words)
        if number % 4 == 0:
            mail.add_attachment(one_page(words), "application", "pdf", filename="notice.pdf")
        return kind, mail.as_bytes()
    if kind == "zip":
        with zipfile.ZipFile(data, "w") as archive:
            for name in "abc":
                archive.writestr(f"{name}.pdf", one_page(words + name))
    elif kind == "docx":
        (document := docx.Document()).add_paragraph(words)
        document.save(data)
    texts = {"csv": f"item,sum\nrope,{number}\n", "html": f"<html><body><p>{words}</p></body></html>"}
    return kind, data.getvalue() or texts.get(kind, words).encode()


def _megabytes(*paths: Path) -> int:
    sizes = subprocess.run(["du", "-sk", *paths], capture_output=True, text=True, check=False).stdout
    return sum(int(line.split()[0]) for line in sizes.splitlines()) // 1000


def _processes(home: Path) -> list[psutil.Process]:
    feeders = (
        each for each in psutil.process_iter(["cmdline"]) if "batch.feeder" in " ".join(each.info["cmdline"] or ())
    )
    return [*stack_of(home), *(each for each in feeders if each.environ().get("UNABRIDGED_HOME") == str(home))]


def _done(out: Path) -> int:
    lines = (out / "manifest.jsonl").read_bytes().splitlines()
    return sum(b'"container": null' in line and b'"next": "Run the same' not in line for line in lines)


def _first_run(command: list[str], home: Path, out: Path, count: int) -> None:
    start, victims, sampled = time.monotonic(), dict(_VICTIMS), 0
    running: subprocess.Popen[bytes] | None = subprocess.Popen(command, stderr=subprocess.DEVNULL)
    while running is None or running.poll() is None:
        time.sleep(_SAMPLE_SECONDS)
        with contextlib.suppress(FileNotFoundError, psutil.Error):
            share = _done(out) / count
            if share * _SAMPLES >= sampled + 1:
                sampled, memory = sampled + 1, sum(each.memory_full_info().pss for each in _processes(home)) // 10**6
                disk = [_megabytes(*home.glob(name)) for name in _ON_DISK]
                spent = time.monotonic() - start
                print(f"{share:4.0%} {spent:5.0f} s {memory:5} MB PSS. MB of {', '.join(_ON_DISK)}: {disk}", flush=True)
            if victims and share >= min(victims):
                victim = victims.pop(min(victims))
                if running and victim == "command":
                    running.kill()
                    running = None
                    continue
                next(each for each in _processes(home) if victim in " ".join(each.cmdline())).kill()
                running = running or subprocess.Popen(command, stderr=subprocess.DEVNULL)


def _twice(store: Path) -> int:
    """A job counts the pages that it converted twice. A second run of a job must convert none."""
    twice = 0
    for job in store.glob("*/jobs/job-*"):
        runs = [json.loads(path.read_bytes())["pages"] for path in job.glob("*-*.receipt.json")]
        converted = sorted(run["done"] - run["reused"] for run in runs)
        twice += sum(run["duplicates"] for run in runs) + sum(converted[:-1])
    return twice


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--count", type=int, default=20_000)
    count = parser.parse_args().count
    with tempfile.TemporaryDirectory() as scratch:
        home, folder, out = (Path(scratch, name).resolve() for name in ("home", "in", "out"))
        for number, kind in enumerate(random.Random(1).choices([*_SHARES], [*_SHARES.values()], k=count)):
            suffix, data = _file(kind, number)
            (folder / str(number // 500)).mkdir(parents=True, exist_ok=True)
            (folder / str(number // 500) / f"{number}.{suffix}").write_bytes(data)
        os.environ["UNABRIDGED_HOME"] = str(home)
        program = [sys.executable, "-P", "-c", PROGRAM]
        command = [*program, "extract", str(folder), "-o", str(out)]
        try:
            start = time.monotonic()
            _first_run(command, home, out, count)
            first = time.monotonic() - start
            rows = [json.loads(line) for line in (out / "manifest.jsonl").read_text().splitlines()]
            own = [row["path"] for row in rows if not row["container"]]
            print(f"{len(own)} rows for {len(set(own))} of {count} files, and {len(rows) - len(own)} for members")
            print(
                dict(Counter(row["reason"] or "complete" for row in rows)), dict(Counter(row["change"] for row in rows))
            )
            start = time.monotonic()
            subprocess.run(command, stderr=subprocess.DEVNULL, check=False)
            second = time.monotonic() - start
            changes = Counter(json.loads(line)["change"] for line in (out / "manifest.jsonl").read_text().splitlines())
            print(f"First run {first:.0f} s, second {second:.1f} s: 1/{first / second:.0f}, {dict(changes)}")
            print(f"{_twice(home / 'store')} pages were converted twice")
        finally:
            subprocess.run([*program, "down"], check=False)


if __name__ == "__main__":
    main()
