"""The judge: the one place where a page that was read gets its state."""

from collections.abc import Sequence

from ...contract.page.findings import Finding, Weight
from ...contract.page.records import PageRecord, PageState
from ..interfaces import Candidate

_NO_READER = Finding(kind="unread", reason="no reader in the plan can read it", weight=Weight.MATERIAL)


def judge(number: int, candidate: Candidate | None, of_the_file: Sequence[Finding], *, ocr_asked: bool) -> PageRecord:
    """The first rule that applies wins: damage, a material finding, a fallback, and only then acceptance."""
    findings = (*(candidate.findings if candidate else ()), *of_the_file)
    damage = [finding for finding in findings if finding.weight is Weight.DAMAGE]
    doubts = [finding for finding in findings if finding.weight is Weight.MATERIAL] + [_NO_READER] * (not candidate)
    lesser = [finding for finding in findings if finding.fallback]
    # What the clock shaped must say so in any state, or it would be reused.
    hurried = [*filter(_is_hurried, lesser)]
    if damage or doubts:
        state, reason, lesser = PageState.DAMAGED if damage else PageState.DOUBTFUL, (damage or doubts)[0].reason, []
    elif lesser:
        state, reason = PageState.FALLBACK, (hurried or lesser)[-1].reason
    else:
        state, reason = PageState.BLANK if candidate and candidate.blank else PageState.ACCEPTED, None
    text = candidate.text if candidate else None
    return PageRecord(
        number=number,
        state=state,
        reason=reason,
        route=candidate.route if candidate else None,
        fallback=(hurried or lesser)[-1].fallback if hurried or lesser else None,
        confidence=candidate.confidence if candidate else None,
        notes=tuple(dict.fromkeys(f.reason for f in findings if f.weight is Weight.NOTE and not f.fallback)),
        width=text.width if text else 0.0,
        height=text.height if text else 0.0,
        blocks=(candidate.blocks or ()) if candidate else (),
        findings=findings,
        ocr_asked=ocr_asked,
    )


def succeeding(earlier: Candidate | None, later: Candidate) -> Candidate:
    """The candidate that stands once a later reader has answered.

    An empty text answers no doubt, unless OCR had found none before.
    And no reader can undo damage, or the haste that raised the doubt.
    """
    if earlier is None:
        return later
    if not _has_text(later) and (_has_text(earlier) or earlier.route != "ocr"):
        return earlier
    return later.plus(each for each in earlier.findings if each.weight is Weight.DAMAGE or _is_hurried(each))


def _has_text(candidate: Candidate) -> bool:
    return any(block.text.strip() for block in candidate.blocks or ())


def _is_hurried(finding: Finding) -> bool:
    return finding.fallback is not None and finding.fallback.cause == "deadline"
