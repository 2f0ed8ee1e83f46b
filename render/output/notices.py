"""The lines that keep incomplete text from being mistaken for the document."""

from ...contract.page.ranges import PageSet
from ...contract.page.records import PageState
from ...contract.receipt import account
from ...contract.receipt.receipt import Receipt

PREFIX = "> [unabridged] "

_MOST_FAULTS = 5


def opening(receipt: Receipt) -> list[str]:
    lines: list[str] = []
    if not receipt.complete:
        faults = account.faults(receipt)
        more = ["The rest are marked where they fall."] if faults[_MOST_FAULTS:] else []
        lines.append(
            " ".join([f"INCOMPLETE TEXT ({receipt.verdict or 'still running'}).", *faults[:_MOST_FAULTS], *more])
        )
    if receipt.scope == "range" and len(receipt.pages.requested) < (receipt.pages.total or 0):
        pages = account.name_pages(receipt.pages.requested, receipt.pages.unit)
        lines.append(f"A range: {pages} of {receipt.pages.total}. It does not stand for the whole document.")
    return [PREFIX + line for line in lines]


def gaps(receipt: Receipt) -> dict[int, str]:
    """The notice that stands before each page that starts a gap or a run of faulty pages."""
    unit, requested = receipt.pages.unit, receipt.pages.requested
    notices: dict[int, list[str]] = {}
    for first, last in (PageSet.span(max(requested.first, 1), requested.last) - requested).spans():
        pages = account.name_pages(PageSet.span(first, last), unit)
        notices[last + 1] = [f"The range leaves out {pages}."]
    for fault in receipt.pages.faults:
        if not (receipt.complete and fault.state is PageState.FALLBACK):
            for first, last in fault.pages.spans():
                line = account.fault_line(PageSet.span(first, last), unit, fault.state, fault.reason)
                notices.setdefault(first, []).append(line)
    return {number: PREFIX + " ".join(lines) for number, lines in notices.items()}
