"""What OCR recognised, as a sheet, as blocks, and as a page record."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from statistics import median

from ....contract.page.blocks import Box
from ....contract.page.records import PageRecord, PageState
from ....contract.request.profile import Fallback, Reading
from ...evidence.letter_count import fallen_back, lay_out, noted, settled
from ...layout.geometry import Turn, union
from ...layout.page_text import Line, PageText, Span, Word
from .attempt import Attempt
from .doubt import A_FEW
from .hocr import SeenLine, SeenWord, join
from .recognise import Recognition

UNREAD_PICTURE = "a picture or drawing was not read as text"
_WORTH_A_NOTE = 5
_WIDE_GAP = 2.5
"""In heights of a letter. Justified prose stays under it, and the columns of a table do not."""


def to_record(
    number: int,
    recognition: Recognition,
    size: tuple[float, float],
    reading: Reading,
    *,
    outline: Sequence[tuple[int, str]] = (),
    quick: bool = False,
) -> PageRecord:
    """`size` is the picture's, in points."""
    record = PageRecord(number=number, state=PageState.ACCEPTED, route="ocr", width=size[0], height=size[1])
    if (attempt := recognition.attempt) is None:
        return record.but(state=PageState.DOUBTFUL if recognition.doubt else PageState.BLANK, reason=recognition.doubt)
    page_text = to_page_text(attempt, (0, 0, *size), size)
    if attempt.lines:
        record = record.but(width=page_text.width, height=page_text.height, confidence=round(attempt.confidence, 3))
    record = judged(record, recognition, reading)
    return settled(record, lay_out(page_text, outline, quick=quick), Fallback.QUICK_OCR if quick else None)


def judged(record: PageRecord, recognition: Recognition, reading: Reading, *, pictured: bool = True) -> PageRecord:
    """The record with the state and the notes that this recognition earns."""
    attempt = recognition.attempt
    if pictured and (attempt is None or attempt.art or not attempt.lines):
        record = noted(record, UNREAD_PICTURE)
    if attempt and attempt.lines and attempt.setting.lang != reading.lang:
        record = noted(record, f"it was read with the language data {attempt.setting.lang}")
    if recognition.doubt:
        return record.but(state=PageState.DOUBTFUL, reason=recognition.doubt)
    if recognition.unread >= (_WORTH_A_NOTE if attempt and attempt.lines else A_FEW):
        record = noted(record, f"about {recognition.unread} characters of writing could not be read with confidence")
    if recognition.reduced:
        return fallen_back(record, Fallback.REDUCED_RESOLUTION, "its type needs more pixels than OCR is allowed")
    return record


def to_page_text(attempt: Attempt, frame: Box, page: tuple[float, float]) -> PageText:
    """`frame` is the part of the page that the picture showed. The page is turned as the picture was."""
    turn = Turn(attempt.setting.turn, *page)
    scale = (frame[2] - frame[0]) / attempt.source_width / attempt.setting.zoom
    left, top, right, bottom = turn(frame)
    # Levelling grows a picture about its middle.
    x = attempt.origin[0] + ((left + right) / scale - attempt.size[0]) / 2
    y = attempt.origin[1] + ((top + bottom) / scale - attempt.size[1]) / 2

    def placed(box: Box) -> Box:
        return (box[0] + x) * scale, (box[1] + y) * scale, (box[2] + x) * scale, (box[3] + y) * scale

    uprights = [rule for rule in attempt.ink.rules if rule[0] == rule[2]]
    sizes: dict[int, list[float]] = {}
    for line in attempt.lines:
        sizes.setdefault(line.paragraph, []).append(line.size)
    lines: list[Line] = []
    for line in attempt.lines:
        usual = median(sizes[line.paragraph])
        size = usual if abs(line.size - usual) < 0.2 * usual else line.size
        for words in _pieces(line, uprights, attempt.ink.letter):
            left, top, right, bottom = union(word.box for word in words)
            # Tesseract's word boxes often reach into the lines above and below; its line boxes do not.
            box = placed((left, line.box[1], right, line.box[3]) if line.upright else (left, top, right, bottom))
            cut = [Word(word.text, _within(placed(word.box), box)) for word in words]
            text = join(words)
            lines.append(Line(box, [Span(text, box, size * scale)], cut, line.paragraph, line.upright))
    return PageText(*turn.size, lines, [placed(rule) for rule in attempt.ink.rules], scanned=True, turn=turn.degrees)


def _within(word: Box, line: Box) -> Box:
    top, bottom = max(word[1], line[1]), min(word[3], line[3])
    return (word[0], top, word[2], bottom) if top < bottom else (word[0], line[1], word[2], line[3])


def _pieces(line: SeenLine, uprights: list[Box], letter: float) -> Iterator[list[SeenWord]]:
    """The line, cut at wide gaps and where a rule crosses it."""
    middle = (line.box[1] + line.box[3]) / 2
    crossing = [rule[0] for rule in uprights if rule[1] <= middle <= rule[3]]
    piece = line.words[:1]
    for before, word in pairwise(line.words):
        start, end = min(before.box[2], word.box[2]), max(before.box[0], word.box[0])
        wide = end - start > _WIDE_GAP * max(letter, line.size / 2)
        if line.upright and (wide or any(start - letter / 2 < x < end + letter / 2 for x in crossing)):
            yield piece
            piece = []
        piece.append(word)
    yield piece
