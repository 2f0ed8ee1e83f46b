"""Does to an archive whatever its users might, in a seeded order, and holds each finished sync against a fresh run."""

import asyncio
import contextlib
import json
import random
import re
import shutil
from collections import Counter

import psutil
import pymupdf

from unabridged import UnabridgedError, changes
from unabridged.client.review.desk import Desk
from unabridged.render.settling.answering import Decision
from unabridged.tests.support.archive import Archive, holding
from unabridged.tests.support.commands import finish
from unabridged.tests.support.containers import zip_of

NAMES = [
    f"{folder}{name}" for folder in ("", "sub/") for name in ("a.txt", "b.txt", "c.csv", "d.pdf", "e.pdf", "z.zip")
]
FORMS = [(), ("--tables",), ("--format", "json"), ("--format", "chunks", "--tables"), ("--page-markers",)]
STEPS = {"edit": 20, "rename": 8, "remove": 6, "add_own": 8, "edit_output": 8, "take_back": 9, "change_form": 6}
STEPS |= {"open_review": 6, "answer": 9, "forget": 4, "kill": 6, "sync": 10}
_VERSION = re.compile(r"version\d+x")
_RECEIPT = ".receipt.json"


class SyncMachine:
    """Every version of a source has a word of its own, so stale text shows wherever it is."""

    def __init__(self, rig, seed):
        self._rig, self._random, self._archive = rig, random.Random(seed), Archive(rig)
        self._sources, self._out = self._archive.sources, self._archive.out
        self._words, self._earlier, self._corrections = {}, {}, {}
        self._own, self._index, self._form, self._desk, self._made = {}, {}, (), None, 0
        self.done = Counter()
        self._out.path.mkdir()
        for name in NAMES[:6]:
            self._write(name)

    async def run(self, count, first=()):
        for step in [*first, *self._random.choices([*STEPS], [*STEPS.values()], k=count - len(first) - 1), "sync"]:
            if asyncio.iscoroutine(acted := getattr(self, step)()):
                acted = await acted
            self.done[step if acted is not False else "nothing to do"] += 1
            assert {name: self._out.get(name) for name in self._own} == self._own, f"{step} touched the user's files"

    def edit(self):
        self._write(self._random.choice(NAMES))

    def rename(self):
        pairs = [(old, new) for old in self._words for new in NAMES if new not in self._words and new[-3:] == old[-3:]]
        if not pairs:
            return False
        old, new = self._random.choice(pairs)
        (self._sources.path / new).parent.mkdir(exist_ok=True)
        (self._sources.path / old).rename(self._sources.path / new)
        self._words[new] = self._words.pop(old)
        self._earlier.setdefault(new, set()).update(self._words[new])
        return True

    def remove(self, name=None):
        if name := name or self._choice(self._words):
            self._sources.delete(name)
            del self._words[name]
        return bool(name)

    def add_own(self):
        name = self._random.choice(NAMES) + self._random.choice(
            [".md", ".json", ".tables/1.csv", ".md.partial", ".notes"]
        )
        return not (self._out.path / name).exists() and self._put_own(name)

    def edit_output(self):
        name = self._choice([name for name in self._texts(self._out) if ".unabridged-" not in name])
        return bool(name) and self._put_own(name)

    def take_back(self):
        if name := self._choice(self._own):
            self._out.delete(name)
            del self._own[name]
        return bool(name)

    def change_form(self):
        self._form = self._random.choice(FORMS)

    def open_review(self):
        self._desk = Desk(self._rig.client, self._out.location, "Ada")

    async def answer(self):
        """The review may have been opened many changes ago."""
        if not (self._desk and self._desk.queue):
            return False
        place = self._random.randrange(len(self._desk.queue))
        try:
            page = await self._desk.page(place)
            (word,) = _VERSION.findall(await self._desk.markdown(place))
            correction = self._random.choice([None, f"{word} corrected {self._random.random()}"])
            await self._desk.answer(place, Decision(version=page.version, text=correction))
        except (UnabridgedError, ValueError):
            self.done["answers refused"] += 1
        else:
            self._corrections[word] = correction or ""
        await self._desk.outputs.catch_up()
        return True

    async def forget(self):
        if not (name := self._choice(self._words)):
            return False
        try:
            await self._rig.client.forget(self._sources.path / name)
        except UnabridgedError:
            return False  # A job of a run that was killed is still open.
        elsewhere = {word for other, words in self._earlier.items() if other != name for word in words}
        elsewhere |= {word for other, words in self._words.items() if other != name for word in words}
        for word in (self._earlier.pop(name, set()) - elsewhere) | self._words[name]:
            assert holding(word, self._rig.store, self._rig.folder / "home") == [], f"{word} of {name} is left"
        return self.remove(name)

    async def kill(self):
        """The command and its feeder, at about the time when outputs are being written."""
        for name in self._random.sample(NAMES, 3):
            self._write(name)
        before, wanted = self._listing(), self._random.randint(1, 8)
        command = self._rig.shell.start(*self._command(self._out), "--force-delete", **self._rig.environment)
        while command.poll() is None and len(self._listing() ^ before) < wanted:
            await asyncio.sleep(0.001)
        with contextlib.suppress(psutil.Error):
            (process := psutil.Process(command.pid)).suspend()
            for each in (*process.children(), process):
                each.kill()
        await asyncio.to_thread(finish, command)

    async def sync(self):
        before, fresh = self._out.contents(), self._archive.place("fresh")
        ran = await self._rig.command(*self._command(self._out), "--delete")
        if "--force-delete" in ran.err or "needs a look" in ran.err:
            assert "needs a look" in ran.err or self._out.contents() == before
            ran = await self._rig.command(*self._command(self._out), "--force-delete")
        shutil.rmtree(fresh.path, ignore_errors=True)
        anew = await self._rig.command(*self._command(fresh))

        expected, found = self._texts(fresh), self._texts(self._out)
        assert self._receipts(self._out) == self._receipts(fresh), ran.err
        assert {name: found.get(name) for name in expected.keys() - self._own.keys()} == {
            name: data for name, data in expected.items() if name not in self._own
        }
        withheld = "output_kept" in self._out.rows("reason").values()
        assert ran.code == max(anew.code, withheld), ran.err
        assert expected.keys() & self._own.keys() <= {name for kept in self._out.rows("kept").values() for name in kept}
        self._check_versions(found, fresh)
        self._check_index()

    def _check_versions(self, found, fresh):
        """What a fresh run lacks can only be another format of a text that is current."""
        stems = {name.removesuffix(_RECEIPT) for name in self._receipts(fresh)}
        for name, data in found.items():
            source = next((each for each in NAMES if name.startswith(each)), None)
            assert set(words := _VERSION.findall(data.decode())) <= self._words.get(source, set()), f"{name} is stale"
            assert re.sub(r"\.(md|json|chunks\.jsonl|tables/\d+\.csv)(\.partial)?$", "", name) in stems, name
            assert all(self._corrections.get(word, "") in data.decode() for word in words), f"{name} lost its review"

    def _check_index(self):
        for change in changes(self._out.path, {path: version for path, (version, _) in self._index.items()}):
            self._index.pop(change.path, None)
            self._index |= {change.path: (change.version, change.read())} if change.version else {}
        assert {path: text for path, (_, text) in self._index.items()} == {
            each.path: each.read() for each in changes(self._out.path)
        }

    def _write(self, name):
        words = [
            f"version{self._made + each}x" for each in range(self._random.randint(1, 3) if name.endswith("zip") else 1)
        ]
        self._made += len(words)
        self._words[name] = set(words)
        self._earlier.setdefault(name, set()).update(words)
        if name.endswith(".pdf"):
            with pymupdf.open() as pdf:
                pdf.new_page().insert_text((72, 100), f"This page is {words[0]} of the letter.")
                pdf.set_metadata({"keywords": json.dumps({"faults": {1: "doubtful"}})})
                data = pdf.tobytes()
        elif name.endswith(".zip"):
            data = zip_of({f"m{number}.txt": word for number, word in enumerate(words)})
        else:
            data = f"item,sum\n{words[0]},12\n"
        self._sources.put(name, data)

    def _put_own(self, name):
        self._own[name] = f"the user's own {self._random.random()}".encode()
        self._out.put(name, self._own[name])
        return True

    def _command(self, output):
        return "extract", self._sources.location, "-o", output.location, *self._form

    def _choice(self, names):
        return self._random.choice(sorted(names)) if names else None

    def _listing(self):
        with contextlib.suppress(FileNotFoundError):
            return {(path, path.stat().st_ino) for path in self._out.path.rglob("*")}
        return set()

    def _texts(self, place):
        """What is ours, but for the receipts and the manifest. A draft that was left behind would be among them."""
        names = [name for name in place.names() if name != "manifest.jsonl" and not name.endswith(_RECEIPT)]
        own = self._own if place is self._out else ()
        return {name: place.get(name) for name in names if name not in own}

    @staticmethod
    def _receipts(place):
        receipts = {name: json.loads(place.get(name)) for name in place.names() if name.endswith(_RECEIPT)}
        return {
            name: (each["ids"]["job"], each["ids"]["result"], each["verdict"], each["output"])
            for name, each in receipts.items()
        }
