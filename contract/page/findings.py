"""Findings: what a format, a reader or a check has to say against a page's text."""

from enum import StrEnum

from ..model import Frozen
from ..request.profile import Fallback
from .blocks import Box

UNREADABLE = "[unreadable]"
"""What the text says where something was seen and not read."""
REDACTED = "[redacted]"
"""What the text says where words were blacked out."""
UNREAD_FORMULA = "[formula not read]"
"""What the text says where a scan shows a formula."""
FORMULA = "formula"
"""The kind of finding about a formula that is not given as LaTeX."""
PRESERVED = "preserved"
"""The kind of note about a region that keeps its positions."""
PRESERVED_NOTE = "where its structure could not be proved, its lines keep their positions"
ATTACHED = "attached"
"""The kind of finding that says that a document holds other files."""
MOST_FINDINGS = 50
"""Of one kind on a page. The rest are not listed."""


class Weight(StrEnum):
    NOTE = "note"
    """Worth knowing, and no reason to distrust the text."""
    MATERIAL = "material"
    """It may change what a reader of the text would believe. The next reader is asked."""
    DAMAGE = "damage"
    """The file has lost something, which no reader can bring back."""


class Finding(Frozen):
    kind: str
    """A word by which a later reader knows the findings that it can answer."""
    reason: str
    """A clause that can follow `Page 7:`. It enters Temporal's history, so it quotes no document text."""
    weight: Weight = Weight.NOTE
    region: Box | None = None
    """From the top left of the page as a viewer shows it, in points, or pixels for a picture. None is all of it."""
    fallback: Fallback | None = None
    """The lesser route that the text took for this reason."""
    readings: tuple[str, ...] = ()
    """What OCR read in the region, where its readings disagree. The first is in the text."""
