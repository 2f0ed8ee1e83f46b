"""The unit that layout moves about: a stretch of text on one baseline."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field, replace

from ...contract.page.blocks import Box, Edge
from .glyph_order import is_right_to_left
from .page_text import Line, Span
from .tokens import sliced


@dataclass(slots=True, eq=False)
class Piece:
    x0: float
    y0: float
    x1: float
    y1: float
    text: str
    """The text of `spans`, with no space at either end."""
    spans: list[Span]
    main: Span
    """The span that sets its size and font."""
    order: int
    """Its place in the source's own order."""
    line: Line
    parts: Sequence["Piece"] = ()
    """The pieces that it was joined from, if any."""
    edge: Edge | None = None
    size: float = field(init=False)

    def __post_init__(self) -> None:
        self.size = self.main.size

    @property
    def box(self) -> Box:
        return self.x0, self.y0, self.x1, self.y1

    @property
    def width(self) -> float:
        return self.x1 - self.x0

    @property
    def middle(self) -> float:
        return (self.y0 + self.y1) / 2

    @property
    def centre(self) -> float:
        return (self.x0 + self.x1) / 2

    @property
    def bold(self) -> bool:
        return self.main.bold and all(span.bold or span.mono or not span.text.strip(" .:") for span in self.spans)

    @property
    def mono(self) -> bool:
        return all(span.mono or span.text.isspace() for span in self.spans)

    def level_with(self, other: "Piece") -> bool:
        """Whether the middle of either piece is within the height of the other."""
        return 2 * other.y0 < self.y0 + self.y1 < 2 * other.y1 or 2 * self.y0 < other.y0 + other.y1 < 2 * self.y1

    def overlaps(self, other: "Piece") -> bool:
        """Whether their horizontal extents overlap, at whatever height."""
        return self.x0 < other.x1 and other.x0 < self.x1

    def gap_to(self, other: "Piece") -> float:
        return max(self.x0, other.x0) - min(self.x1, other.x1)


def piece_of(line: Line, order: int) -> Piece:
    spans, whole = line.spans, line.text
    x0, y0, x1, y1 = line.box
    text = whole.strip()
    if len(text) < len(whole):
        start = len(whole) - len(whole.lstrip())
        spans = sliced(spans, start, start + len(text))
        if line.upright:
            x0, x1 = _inked(line, start, len(whole) - start - len(text))
    return Piece(x0, y0, x1, y1, text, spans, _main(spans), order, line)


_SPACE_EMS, _MONO_SPACE_EMS = 0.25, 0.6


def _inked(line: Line, leading: int, trailing: int) -> tuple[float, float]:
    """The line's extent without the spaces at its ends."""
    if (leading or trailing > 1) and line.words:
        return min(word.box[0] for word in line.words), max(word.box[2] for word in line.words)
    last = line.spans[-1]
    space = _MONO_SPACE_EMS if last.mono else _SPACE_EMS
    return line.box[0], max(line.box[0], line.box[2] - trailing * last.size * space)


_RAISED_WEIGHT, _MONO_WEIGHT = 0.01, 0.1


def _main(spans: list[Span]) -> Span:
    if len(spans) == 1:
        return spans[0]
    # Inline code, superscripts and subscripts are set smaller than the text around them.
    weights = [
        len(span.text.strip()) * (_RAISED_WEIGHT if span.raised or span.lowered else _MONO_WEIGHT if span.mono else 1)
        for span in spans
    ]
    return spans[weights.index(max(weights))]


_MAIN_SIZE_EXPONENT = 3
_RAISED_SIZE_RATIO, _RAISED_EMS, _RAISED_CHARACTERS = 0.9, 0.25, 5


def joined(pieces: Sequence[Piece]) -> Piece:
    """Pieces of one baseline as one. The gaps become spaces, as many as code would have had."""
    if len(pieces) == 1:
        return pieces[0]
    backwards = is_right_to_left("".join([piece.text for piece in pieces]))
    pieces = sorted(pieces, key=lambda piece: piece.x0, reverse=backwards)
    main = max(pieces, key=lambda piece: len(piece.text) * piece.size**_MAIN_SIZE_EXPONENT)
    spans: list[Span] = []
    for before, piece in zip((None, *pieces), pieces, strict=False):
        raised = (
            piece.size < _RAISED_SIZE_RATIO * main.size
            and piece.y1 < main.y1 - _RAISED_EMS * main.size
            and len(piece.text) < _RAISED_CHARACTERS
        )
        raised = raised and bool(main.main.font)
        if before and _spaced(before, piece):
            code = spans[-1].mono and piece.spans[0].mono
            count = max(1, round(before.gap_to(piece) / max(before.width / len(before.text), 1))) if code else 1
            last = spans[-1]
            spans.append(
                Span(" " * count, last.box, last.size, last.font, last.bold, last.italic, code, struck=last.struck)
            )
        added = [replace(span, raised=True) for span in piece.spans] if raised else piece.spans
        if spans and piece.spans[0].size < _RAISED_SIZE_RATIO * main.size and not raised:
            added = _with_subscripts(added, spans, main.main)
        spans += added
    x0, x1 = min(piece.x0 for piece in pieces), max(piece.x1 for piece in pieces)
    text = "".join([span.text for span in spans])
    order = min(piece.order for piece in pieces)
    parts = [part for piece in pieces for part in piece.parts or (piece,)]
    return Piece(x0, main.y0, x1, main.y1, text, spans, _main(spans), order, main.line, parts, main.edge)


_MIN_DROP_EMS, _MAX_DROP_EMS, _MAX_SUBSCRIPT_GAP_EMS = 0.06, 0.5, 0.2


def is_subscript(span: Span, before: Span, size: float, baseline: float) -> bool:
    """Whether the span is smaller than its line, stands lower, and hangs on the one before it."""
    if span.baseline is None or span.size >= _RAISED_SIZE_RATIO * size:
        return False
    hangs = not (before.text[-1:].isspace() or span.text[:1].isspace())
    hangs = hangs and span.box[0] - before.box[2] < _MAX_SUBSCRIPT_GAP_EMS * size
    return _MIN_DROP_EMS < (span.baseline - baseline) / size < _MAX_DROP_EMS and (hangs or before.lowered)


def _with_subscripts(spans: list[Span], before: list[Span], main: Span) -> list[Span]:
    """The spans of a piece, with those that open it marked if they are a subscript of the text before."""
    marked: list[Span] = []
    for span in spans:
        if main.baseline is None or not is_subscript(span, (marked or before)[-1], main.size, main.baseline):
            break
        marked.append(replace(span, lowered=True))
    return marked + spans[len(marked) :]


_MAX_OVERLAP_EMS, _TOUCH_EMS = 0.3, 0.12


def _spaced(before: Piece, after: Piece) -> bool:
    """Whether a space goes between the pieces. It does unless they touch and the source has none there."""
    touching = -_MAX_OVERLAP_EMS * after.size < before.gap_to(after) < _TOUCH_EMS * after.size
    ends = before.line.spans[-1].text[-1:] + after.line.spans[0].text[:1]
    return not touching or before.line is after.line or " " in ends or not after.main.font


_SAME_BASELINE_EMS, _ANCHOR_SIZE_SHARE, _MAX_ANCHOR_RATIO = 0.45, 0.85, 1.5


def baselines(pieces: Iterable[Piece]) -> list[list[Piece]]:
    """Pieces grouped by the line of print that they stand on, top to bottom and left to right."""
    rows: list[list[Piece]] = []
    anchor = None
    for piece in sorted(pieces, key=lambda piece: piece.y0 + piece.y1):
        if (
            anchor
            and anchor.level_with(piece)
            and piece.middle - anchor.middle < _SAME_BASELINE_EMS * max(anchor.size, piece.size)
        ):
            rows[-1].append(piece)
            if anchor.size < _ANCHOR_SIZE_SHARE * piece.size < _MAX_ANCHOR_RATIO * anchor.size:
                anchor = piece
        else:
            rows.append([piece])
            anchor = piece
    for row in rows:
        row.sort(key=lambda piece: piece.x0)
    return rows
