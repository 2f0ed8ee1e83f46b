"""An explanation as one page of HTML. It has no script and loads nothing, and all document text in it is escaped."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from html import escape

from ...contract.page.records import PageState
from ...contract.page.result import Page
from ...contract.receipt import account
from ...contract.receipt.explain import Explanation, TaskTimes
from ...contract.receipt.receipt import Receipt
from ..settling.items import items_of
from ..settling.readback import record_of
from ..settling.view import STYLE, Backdrop, enlarged_view, markup, sheet_view, text_view

_HEAD = """<!doctype html>
<html lang="en"><meta charset="utf-8"><meta name="viewport" content="width=device-width">
<meta http-equiv="Content-Security-Policy" content="default-src 'none'; style-src 'unsafe-inline'; img-src data:">
<style>
  body { font: 15px/1.5 system-ui, sans-serif; max-width: 62rem; margin: 2rem auto; padding: 0 1rem; color: #1b1f24; }
  h1 { font-size: 1.4rem; } h2 { font-size: 1.1rem; margin-top: 2rem; } h3 { font-size: 1rem; margin-bottom: .2rem; }
  li { margin-bottom: .6rem; } .quiet { color: #57606a; }
  #strip { display: flex; flex-wrap: wrap; gap: 2px; }
  #strip a, .key { display: inline-block; width: 12px; height: 16px; vertical-align: text-bottom; }
  .key { margin: 0 .3rem 0 .9rem; } .key:first-child { margin-left: 0; }
  .accepted, .processing { background: #2a7ab9; } .blank { background: #c5dcef; } .fallback { background: #e6c229; }
  .doubtful { background: #ee8022; } .damaged, .cut { background: #b3132b; } .missing, .queue { background: #b4b9c0; }
  .task { display: grid; grid-template-columns: 1fr 2fr 1.2fr; gap: .8rem; font-size: 13px; }
  body { overflow-wrap: anywhere; } h1 { unicode-bidi: plaintext; }
  .beside { display: flex; flex-wrap: wrap; gap: .8rem; align-items: start; }
  .beside > * { flex: 1 1 20rem; min-width: 0; max-width: 100%; margin: 0; }
  .source { outline: 1px solid #c9ced4; overflow: auto; max-height: 95vh; }
  .zoom:checked ~ .beside .source { flex-basis: 100%; } .zoom:checked ~ .beside .sheet { width: 200%; }
  .doubts { display: grid; grid-template-columns: repeat(auto-fill, minmax(19rem, 1fr)); gap: .8rem; margin: .6rem 0; }
  .doubts p { margin: .2rem 0; } .doubts .enlarged { height: 6rem; }
  .track { position: relative; } .track i { position: absolute; top: 3px; bottom: 3px; min-width: 1px; }
</style>
"""
_QUESTIONS = {
    "explained": "Not every word had a place in one block or cell.",
    "neighbours": "Words that stand in one row would have been parted.",
    "paragraph": "A gap between columns, or other text, runs through what would have been a paragraph.",
    "table": "What would have been a table is not all of one, or its cells do not keep to their columns and rows.",
    "ambiguous": "A line may belong to either of two rows.",
}
_ACCEPTED = (PageState.ACCEPTED, PageState.BLANK)


def explanation_html(
    explanation: Explanation, pages: Sequence[Page], pictures: Mapping[int, Backdrop], name: str | None
) -> Iterator[str]:
    receipt, times = explanation.receipt, explanation.receipt.times
    title = escape(f"{receipt.ids.job}: {receipt.verdict or 'still running'}")
    yield f"{_HEAD}<style>{STYLE}</style><title>{title}</title>\n"
    yield f"<h1>{f'{escape(name)}<br>' if name else ''}{title}</h1>\n"
    if receipt.continuation.state != "unknown":
        yield f'<p class="quiet">Queued {times.queue_seconds:.1f} s. Processed {times.processing_seconds:.1f} s.</p>\n'
    yield '<h2>What changed the text</h2>\n<ol id="findings">\n'
    for finding in explanation.findings:
        yield f"<li><b>{finding.cause}.</b> {escape(finding.what)}<br>{escape(finding.action)}</li>\n"
    yield "</ol>\n"
    yield from (f'<p class="quiet">{escape(note)}</p>\n' for note in account.notes(receipt))
    yield from _strip(receipt)
    if receipt.ids.result and not pages:
        yield "<p>Its text is no longer in the store, which was pruned. Convert it again to see its pages here.</p>\n"
    yield from _faults(receipt, pages, pictures)
    yield from _timeline(explanation.tasks)


def _legend(*names: str) -> str:
    return '<p class="quiet">' + "".join(f'<span class="key {name}"></span>{name}' for name in names) + "</p>\n"


def _timeline(tasks: tuple[TaskTimes, ...]) -> Iterator[str]:
    yield "<h2>Queue against processing</h2>\n"
    if not tasks:
        yield "<p>Temporal holds no task of it: it needed none, has had none yet, or its history has gone.</p>\n"
        return
    start = min(task.scheduled for task in tasks)
    end = max(task.ended or task.claimed or task.scheduled for task in tasks)
    whole = max((end - start).total_seconds(), 1e-3)
    yield _legend("queue", "processing", "cut") + '<div id="timeline">\n'
    for task in tasks:
        ended = task.ended or end
        claimed = task.claimed or ended
        offset, queued = (task.scheduled - start).total_seconds(), (claimed - task.scheduled).total_seconds()
        ran, sound = (ended - claimed).total_seconds(), task.ending in ("done", None)
        bars = [
            ("queue", offset, queued),
            *([("processing" if sound else "cut", offset + queued, ran)] * bool(task.claimed)),
        ]
        track = "".join(f'<i class="{c}" style="left:{x / whole:.2%};width:{w / whole:.2%}"></i>' for c, x, w in bars)
        note = f"queued {queued:.2f} s, ran {ran:.2f} s" + (
            "" if task.ending == "done" else f", {task.ending or 'open'}"
        )
        yield f'<div class="task"><span>{escape(task.label)}</span><span class="track">{track}</span>'
        yield f'<span class="quiet">{escape(note)}</span></div>\n'
    yield "</div>\n"


def _strip(receipt: Receipt) -> Iterator[str]:
    states = dict.fromkeys(receipt.pages.requested, PageState.ACCEPTED) | dict.fromkeys(
        receipt.pages.blank, PageState.BLANK
    )
    states |= {number: fault.state for fault in receipt.pages.faults for number in fault.pages}
    yield f'<h2>Pages</h2>\n{_legend(*PageState)}<div id="strip">'
    for number, state in states.items():
        link = "" if state in (*_ACCEPTED, PageState.MISSING) else f' href="#page-{number}"'
        yield f'<a class="{state}" title="{number}: {state}"{link}></a>'
    yield "</div>\n"


def _faults(receipt: Receipt, pages: Iterable[Page], pictures: Mapping[int, Backdrop]) -> Iterator[str]:
    """A missing page has no text, and its reason is among the findings."""
    for page in pages:
        if page.number in pictures or page.state not in (*_ACCEPTED, PageState.MISSING):
            title = escape(f"{receipt.pages.unit.capitalize()} {page.number}: {page.state}")
            yield f'<section id="page-{page.number}"><h3>{title}</h3><p class="quiet">{escape(page.reason or "")}</p>'
            for question in dict.fromkeys(part.unproved for part in page.parts if part.unproved):
                yield f'<p class="quiet"><b>layout: {escape(question)}.</b> {_QUESTIONS.get(question, "")}</p>'
            picture = pictures.get(page.number)
            yield from _view(page, picture and picture._replace(turn=page.turn))
            yield "</section>\n"


def _view(page: Page, picture: Backdrop | None) -> Iterator[str]:
    record, name = record_of(page), f"sheet-{page.number}"
    items = items_of(record, doubts_only=True)
    yield '<div class="doubts">'
    for item in items:
        reasons = " ".join(f"{each.reason[:1].upper()}{each.reason[1:]}." for each in item.doubts.values())
        readings = " or ".join(f"<b><bdi>{escape(each)}</bdi></b>" for each in item.readings)
        enlarged = markup(enlarged_view(name, picture, item.box)) if picture and item.box else ""
        if item.box or readings or any(each.reason != page.reason for each in item.doubts.values()):
            yield f'<div>{enlarged}<p>{readings}</p><p class="quiet">{escape(reasons)}</p></div>'
    yield "</div>"
    source = ""
    if picture:
        regions = [(box, part.form) for part in page.parts for box in part.boxes]
        source = f'<div class="source">{markup(sheet_view(name, picture, items, {}, regions))}</div>'
        yield f'<input class="zoom" type="checkbox" id="zoom-{name}"><label for="zoom-{name}">Zoom</label>'
    yield f'<div class="beside">{source}{markup(text_view(record.blocks, items, {}))}</div>'
