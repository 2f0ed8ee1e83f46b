"""A format and a reader from outside unabridged: SubRip subtitles as a transcript.

pip install ./examples/subtitles
unabridged extract film.srt --plugin srt --plugin cues
"""

import re
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path

from unabridged.plugins import (
    Block,
    Candidate,
    Context,
    Finding,
    Format,
    PageClass,
    PageSet,
    Reader,
    Reading,
    Run,
    Shape,
    SourcePage,
    Stopped,
    StopReason,
    Survey,
    Weight,
)

_CUE = r"\d+\r?\n(\d\d:\d\d:\d\d),\d+ --> .*\n"
_SECONDS_A_CHARACTER = 2e-7


class SubRipFormat(Format):
    def recognises(self, media_type: str, head: bytes) -> bool:
        return re.match(_CUE, head.decode("utf-8-sig", "ignore")) is not None

    def open(self, path: Path, media_type: str, reading: Reading) -> "Subtitles":
        try:
            return Subtitles(path.read_text(reading.encoding or "utf-8-sig"))
        except UnicodeError:
            raise Stopped(StopReason.UNKNOWN_ENCODING, "The subtitles are not UTF-8. Give --encoding.") from None


class Subtitles(SourcePage):
    """The document, and its only page."""

    shape = Shape(media_type="application/x-subrip", unit="file", total=1)

    def __init__(self, text: str) -> None:
        super().__init__(number=1)
        self.cues = re.split(r"\n\s*\n", text.strip())
        self._seconds = len(text) * _SECONDS_A_CHARACTER

    def survey(self, pages: PageSet) -> Survey:
        return Survey(classes={PageClass.OFFICE: pages}, work={PageClass.OFFICE: self._seconds})

    def page(self, number: int) -> AbstractContextManager[SourcePage]:
        return nullcontext(self)

    def close(self) -> None:
        """Nothing is held open."""


class CueReader(Reader):
    def read(self, page: SourcePage, earlier: Candidate | None, context: Context) -> Candidate | None:
        if not isinstance(page, Subtitles):
            return None
        cues = [re.fullmatch(_CUE + r"((?s:.+))", cue) for cue in page.cues]
        blocks = tuple(
            Block(kind="paragraph", runs=(Run(text=cue[1], bold=True), Run(text=f" {cue[2]}"))) for cue in cues if cue
        )
        # A reader only reports. It is the judge that makes the page doubtful.
        broken = Finding(kind="cue", reason=f"{cues.count(None)} cue(s) cannot be read", weight=Weight.MATERIAL)
        return Candidate("subtitles", blocks=blocks, findings=() if all(cues) else (broken,))
