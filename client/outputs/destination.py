"""Every write and every removal of a document's outputs. Each goes through the record of which files are ours."""

import posixpath
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from dataclasses import dataclass

from ...contract.job.callers import is_same_version, supersedes
from ...contract.page.ranges import PageSet
from ...contract.receipt.receipt import Files, Receipt
from ...render.output.formats import Form
from ...store.links import place_named
from ...store.tenant import Store
from ..intake.intake import label_of
from ..result import Result
from . import migration, seals
from .naming import RECEIPT, draft_of, may_be_a_range, pending_of, start_of_ranges, stem_of
from .place import OutputPlace
from .plan import WritePlan, plan
from .record import OutputRecord, announce, record_at, stems_under
from .rendering import Rendering, has_text, text_ending


@dataclass(frozen=True)
class Written:
    name: str
    receipt: Receipt | None
    """None for a member that is no document."""
    stands: bool = False
    """The receipt is the one that is now among the outputs."""
    text: str | None = None
    """The path of its text, if that is in place."""
    digest: str | None = None
    """Of the text that is there, which may be an edit or an earlier outcome's."""
    endings: tuple[str, ...] = ()
    kept: tuple[str, ...] = ()
    """The paths of the user's files that were left alone."""
    withheld: tuple[str, ...] = ()
    """Those of them for which there was new text."""


def shows_its_members(receipt: Receipt) -> bool:
    """A container that could not be opened, as when it is half copied, has not shown that any member has gone."""
    return receipt.scope != "range" and bool(receipt.members or receipt.complete)


class Destination:
    def __init__(
        self, place: OutputPlace, store: Store, pages: PageSet | None, form: Form, *, overwrite: bool = False
    ) -> None:
        self.place, self._store, self._pages, self._form, self._overwrite = place, store, pages, form, overwrite

    def stem(self, name: str) -> str:
        return stem_of(name, self._pages)

    def receipt(self, name: str) -> Receipt | None:
        return record_at(self.place, self.stem(name)).receipt

    def state(self, name: str, endings: Iterable[str]) -> list[str | None]:
        """It changes when any of these files of the document does."""
        stem = self.stem(name)
        return [
            self.place.state(path) for path in (stem + RECEIPT, pending_of(stem), *(stem + each for each in endings))
        ]

    def has_outputs(self, name: str) -> bool:
        return any(self.place.state(stem + RECEIPT) or self.place.state(pending_of(stem)) for stem in self._stems(name))

    def finished(self, name: str) -> Written | None:
        """Complete text that is here in this form, with every file as we wrote it."""
        record = record_at(self.place, stem := self.stem(name))
        receipt = None if self.place.state(pending_of(stem)) else record.receipt
        if not (receipt and receipt.complete and receipt.output and receipt.output.form == self._form.label):
            return None
        text, digest = text_ending(receipt, self._form), receipt.output.sha256
        ours = receipt.files.ours if receipt.files else {text: digest}
        whole = ours.get(text) == digest and len(ours) > len(receipt.output.beside)
        if whole and not (receipt.files and receipt.files.withheld) and self._found(stem, ours) == ours:
            return Written(name, receipt, True, stem + text, digest, tuple(ours))
        return None

    def below(self, name: str) -> str:
        """The folder of a container's members. Where the outputs go beside their sources, the file has its name."""
        return f"{name}.members" if self.place.is_file(name) else name

    def members_here(self, name: str) -> set[str]:
        """The names of those that have outputs, from whichever version of the container."""
        return set(stems_under(self.place, self.below(name)))

    def write_all(self, name: str, result: Result, source: str | None = None) -> Iterator[Written]:
        """A document, after the members that are mirrored under its name. `source` is given if it was read anew."""
        for member in result.members():
            yield from self.write_all(f"{self.below(name)}/{member.name}", member)
        yield from (Written(f"{self.below(name)}/{other}", None) for other in result.skipped)
        yield self._write(name, result, source and place_named(source))

    def _write(self, name: str, result: Result, origin: str | None) -> Written:
        stem = self.stem(name)
        with self.place.turn(pending_of(stem)), closing(Rendering()) as rendering:
            record = self._record(stem, name)
            if (earlier := record.receipt) and self._stays(stem, record, result.receipt):
                return Written(name, result.receipt, digest=earlier.output and earlier.output.sha256)
            result.source = label_of(name)
            output = rendering.render(result, stem, self._form) if has_text(result.receipt) else None
            files = Files(origin=origin or (earlier and earlier.files and earlier.files.origin) or None)
            written = self._replace(stem, name, record, result.receipt.but(output=output), files, rendering)
        for other in set(self._stems(name)) - {stem} if written.stands and result.receipt.ids.job else ():
            if (earlier := record_at(self.place, other).receipt) and earlier.ids.source != result.receipt.ids.source:
                self._remove(other, name)
        return written

    def remove(self, name: str) -> list[str]:
        """All that we wrote of it, for any range. Gives the paths of the files that stay, having been edited."""
        kept = [path for stem in self._stems(name) for path in self._remove(stem, name)]
        self.place.tidy(posixpath.dirname(name))
        return kept

    def _stays(self, stem: str, record: OutputRecord, outcome: Receipt) -> bool:
        earlier = record.receipt
        if record.interrupted or not (earlier and earlier.output) or supersedes(outcome, earlier):
            return False
        return any(self.place.state(stem + ending) for ending in record.claims)

    def _replace(
        self, stem: str, name: str, record: OutputRecord, receipt: Receipt, files: Files, rendering: Rendering
    ) -> Written:
        wanted = rendering.digests
        found = self._found(stem, record.claims.keys() | wanted.keys())
        text = text_ending(receipt, self._form)
        if record.blocked and not self._overwrite:
            # Nothing can be recorded, so nothing is written.
            news = any(found[ending] != digest for ending, digest in wanted.items())
            kept = (stem + RECEIPT,)
            return Written(name, receipt, digest=None if news else wanted.get(text), kept=kept, withheld=kept * news)
        current = _of_this_version(record, receipt)
        chosen = plan(record.claims, found, wanted, current=current, overwrite=self._overwrite)
        current = sorted((wanted.keys() | set(current)) & chosen.ours.keys() - set(chosen.withheld))
        receipt = receipt.but(
            files=files.but(ours=chosen.ours, current=tuple(current), withheld=tuple(chosen.withheld))
        )
        self._carry_out(stem, record, chosen, rendering)
        data = b"".join(seals.sealed([receipt.model_dump_json(indent=2) + "\n"]))
        self.place.put(stem + RECEIPT, [data], draft_of(stem))
        placed = text in wanted and text not in chosen.withheld
        return Written(
            name,
            Receipt.model_validate_json(data),
            stands=True,
            text=stem + text if placed else None,
            digest=(found[text] if text in chosen.kept else wanted[text]) if placed else None,
            endings=tuple(sorted({*chosen.ours, *wanted})),
            kept=tuple(stem + ending for ending in chosen.kept),
            withheld=tuple(stem + ending for ending in chosen.withheld),
        )

    def _remove(self, stem: str, name: str) -> list[str]:
        if not (self.place.state(stem + RECEIPT) or self.place.state(pending_of(stem))):
            return []
        with self.place.turn(pending_of(stem)), closing(Rendering()) as nothing:
            record = self._record(stem, name)
            chosen = plan(record.claims, self._found(stem, record.claims), {}, overwrite=self._overwrite)
            self._carry_out(stem, record, chosen, nothing)
            self.place.delete(draft_of(stem))
            if stays := record.blocked and not (self._overwrite and record.claims):
                chosen.kept.append(RECEIPT)
            if not stays:
                self.place.delete(stem + RECEIPT)
        return [stem + ending for ending in chosen.kept]

    def _carry_out(self, stem: str, record: OutputRecord, chosen: WritePlan, rendering: Rendering) -> None:
        if not (chosen.write or chosen.remove):
            return
        new = {ending: [*record.claims.get(ending, ()), chosen.ours[ending]] for ending in chosen.write}
        announce(self.place, stem, record.claims | new)
        # The old receipt goes first, so that no receipt ever stands beside text that it does not describe.
        for ending in (*[RECEIPT] * (record.receipt is not None), *chosen.remove):
            self.place.delete(stem + ending)
        for ending in chosen.write:
            self.place.put(stem + ending, rendering.chunks(ending), draft_of(stem))
        for folder in {posixpath.dirname(ending) for ending in chosen.remove} - {""}:
            self.place.tidy(stem + folder)

    def _record(self, stem: str, name: str) -> OutputRecord:
        record = record_at(self.place, stem)
        if record.receipt and record.receipt.files is None:
            record.claim(migration.files_of(self.place, stem, name, record.receipt, self._store))
        return record

    def _found(self, stem: str, endings: Iterable[str]) -> dict[str, str | None]:
        return {ending: self.place.digest(stem + ending) for ending in endings}

    def _stems(self, name: str) -> Iterator[str]:
        """Of the whole document, and of each of its ranges."""
        yield from dict.fromkeys([self.stem(name), stem_of(name, None)])
        for path in self.place.starting_with(start_of_ranges(name)):
            if (stem := path.removesuffix(RECEIPT)) != path and may_be_a_range(stem):
                receipt = record_at(self.place, stem).receipt
                if receipt and receipt.pages.asked and stem_of(name, receipt.pages.asked) == stem:
                    yield stem


def _of_this_version(record: OutputRecord, receipt: Receipt) -> Sequence[str]:
    """The files that hold the same text. One that was withheld, or edited and left, may be older than its receipt."""
    earlier = record.receipt
    if earlier is None or record.interrupted or not is_same_version(receipt, earlier):
        return ()
    return earlier.files.current if earlier.files else [*record.claims]
