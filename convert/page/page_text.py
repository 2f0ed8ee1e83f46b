"""A page as positioned text: what a text layer and OCR both give, and what layout starts from."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any

from ...contract.page.blocks import Box
from .geometry import Turn, union


@dataclass(slots=True)
class Word:
    text: str
    box: Box


class LazyWords(Sequence[Word]):
    """A line's words, read on demand: they cost a quarter of a prose page's time, and few lines need them."""

    __slots__ = ("_line", "_read", "_words")

    def __init__(self, read: Callable[[int], list[Word]], line: int) -> None:
        self._read, self._line = read, line
        self._words: list[Word] | None = None

    def __len__(self) -> int:
        return len(self._all())

    def __getitem__(self, index: Any) -> Any:
        return self._all()[index]

    def __iter__(self) -> Iterator[Word]:
        return iter(self._all())

    def _all(self) -> list[Word]:
        if self._words is None:
            self._words = self._read(self._line)
        return self._words


@dataclass(frozen=True, slots=True)
class BuiltFormula:
    latex: str
    """Empty if it could not be built."""
    printed: str
    """Its characters, in the order of painting."""
    box: Box
    relations: tuple[tuple[float, int], ...]
    """How far from its left end each relation stands, and where in the LaTeX. Lines are aligned at these."""
    stacked: bool
    """It holds a fraction, a root, limits or a matrix."""
    open_ended: bool = False
    """It ends in an operator."""


@dataclass(slots=True)
class Span:
    """Text in one style, with its own spaces."""

    text: str
    box: Box
    size: float
    font: str = ""
    bold: bool = False
    italic: bool = False
    mono: bool = False
    raised: bool = False
    link: str | None = None
    struck: bool = False
    lowered: bool = False
    baseline: float | None = None
    """How far down the page it stands, where the source tells exactly."""
    formula: BuiltFormula | None = None


@dataclass(slots=True)
class Line:
    """Text on one baseline with no wide gap. `spans` and `words` are the same text, cut two ways."""

    box: Box
    spans: list[Span]
    words: Sequence[Word]
    group: int = 0
    """The block or paragraph in which the source found it."""
    upright: bool = True
    heading: int | None = None
    """The heading level that the file's tags give it."""
    overlay: bool = False
    """It is a watermark or a stamp, printed across the page's own text and no part of it."""
    zone: int = 0
    """The place in reading order of its part of the page, once the page has been cut into such parts."""

    @property
    def text(self) -> str:
        return self.spans[0].text if len(self.spans) == 1 else "".join([span.text for span in self.spans])

    @property
    def middle(self) -> float:
        return (self.box[1] + self.box[3]) / 2


@dataclass(slots=True)
class PageText:
    """Boxes are in points from the top left, with the page turned so that most of its text is upright."""

    width: float
    height: float
    lines: list[Line]
    """In the source's own order: the content stream's, or Tesseract's."""
    rules: list[Box] = field(default_factory=list)
    """Horizontal and vertical lines drawn on the page."""
    scanned: bool = False
    """From OCR: sizes and boxes are approximate, and there are no fonts."""
    turn: int = 0
    """Degrees clockwise by which the page, as a viewer shows it, was turned to make its text upright."""
    figures: list[Box] = field(default_factory=list)
    """Pictures, and clusters of drawn shapes."""
    outline: Sequence[tuple[int, str]] = ()
    """The level and title of each entry in the file's outline that points at the page."""
    to_shown: Callable[[Box], Box] | None = None
    """For a picture that was squared or scaled: from a box on it to the box around that on the page as shown."""
    unlevelled: Callable[[Box], Box] | None = None
    """For a scan whose lines were made level: from a box to the box around that before they were."""
    art: Sequence[Box] = ()
    """The illustrations that OCR found on a scan, or the strokes that a font drew."""

    is_part: bool = False
    """The lines are those of one region, and so say nothing of what stands at the page's edges."""

    def region_of(self, boxes: Iterable[Box]) -> Box:
        """The box around these, on the page as a viewer shows it."""
        box = union(boxes)
        box = Turn(-self.turn % 360, self.width, self.height)(self.unlevelled(box) if self.unlevelled else box)
        return self.to_shown(box) if self.to_shown else box
