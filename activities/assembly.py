"""Checkpoints to a stored result, streamed. It runs in a child."""

import heapq
from collections.abc import Iterator
from functools import partial

from ..contract.job.tasks import Assemble
from ..contract.page.about import About
from ..contract.page.coverage import Coverage
from ..contract.page.findings import ATTACHED
from ..contract.page.ranges import NO_PAGES, PageSet
from ..contract.page.records import PageRecord
from ..contract.page.result import Page, ResultHeader
from ..contract.receipt.cache import Assembled
from ..render.structure.pages import render_pages
from ..store.tenant import Store
from .settler import Settler


def assemble(store: Store, task: Assemble) -> Assembled:
    checkpoints = store.checkpoints(task.request, task.fingerprint, task.epoch)
    found = checkpoints.select(task.requested)
    settler = Settler(store, task.request)
    coverage = task.gaps.plus(found.coverage).closed(task.requested, "its checkpoint was lost")
    gaps = [
        Page(number=number, state=group.state, reason=group.reason)
        for group in coverage.within(task.requested - found.coverage.pages).groups
        for number in group.pages
    ]
    header = ResultHeader(
        scope="document" if task.request.pages is None else "range",
        unit=task.shape.unit,
        total=task.shape.total,
        requested=task.requested,
        about=next((record.about for record in checkpoints.records(found)), None) or About(),
    )
    notes: dict[str, PageSet] = {}
    ocr_asked = attached = False

    def records() -> Iterator[PageRecord]:
        nonlocal ocr_asked, attached
        for record in checkpoints.records(found):
            ocr_asked |= record.ocr_asked
            attached |= any(finding.kind == ATTACHED for finding in record.findings)
            yield settler.settled(record)

    def lines() -> Iterator[bytes]:
        yield header.model_dump_json().encode() + b"\n"
        rendered = render_pages(records)
        written = NO_PAGES
        for page in heapq.merge(rendered, sorted(gaps, key=_number), key=_number):
            this = PageSet.of([page.number])
            written |= this
            for note in page.notes:
                notes[note] = notes.get(note, NO_PAGES) | this
            yield page.model_dump_json(exclude_defaults=True).encode() + b"\n"
        if written != task.requested:
            raise RuntimeError("the result does not hold exactly the requested pages")

    digest = store.results.write(lines(), partial(store.links.add, task.request.source.digest, "result"))
    return Assembled(
        digest=digest,
        coverage=coverage.plus(Coverage.of(settler.statuses)),
        notes=notes,
        duplicates=found.duplicates,
        ocr_asked=ocr_asked,
        attached=attached,
        reviews=settler.lines,
        settled=settler.digest,
        revisions=settler.revisions,
    )


def _number(page: Page) -> int:
    return page.number
