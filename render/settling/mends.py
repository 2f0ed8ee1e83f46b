"""A record as if it had been read the way that a person or a model says. Nothing else of it changes."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence

from rapidfuzz.distance import Levenshtein

from ...contract.page.blocks import LINE_END_HYPHEN, Block, Cell, Run
from ...contract.page.records import PageRecord
from ...contract.page.settling import BODY, MARKER, Answer, TextSpan
from ...contract.page.words import PlacedWord
from ...text.markers import is_value
from ...text.wording import UNSPACED_SCRIPT
from .items import box_of
from .locating import Finder, Slot, spans_of, texts_of
from .readback import blocks_in

_SPACES_APART = 2
_WORD = re.compile(rf"(?:{UNSPACED_SCRIPT.pattern}|(?:(?!{UNSPACED_SCRIPT.pattern})\S)+) ?")


class _MendedText:
    """What stands for each character of a text. So any stretch of it, such as a run or a word, is cut as before."""

    def __init__(self, text: str, mends: dict[TextSpan, str], *, aligned: bool) -> None:
        self._text, self._letters, self.spans = text, [*text, ""], [*mends]
        for (*_, start, end), new in mends.items():
            if text[start:end].endswith(LINE_END_HYPHEN) and new.endswith("-"):
                new = new[:-1] + LINE_END_HYPHEN
            self._letters[start : max(end, start + 1)] = [new, *[""] * (end - start - 1)]
            if aligned:
                self._realign(start, end, len(new) - (end - start))
            elif not new and not text[start - 1 : start].strip() and not text[end : end + 1].strip():
                self._letters[end if end < len(text) else max(start - 1, 0)] = ""

    def _realign(self, start: int, end: int, grown: int) -> None:
        """A preserved region keeps its columns: a value by its right edge, and other text by its left."""
        before, after = self._text[:start], self._text[end:]
        left = range(len(before.rstrip(" ")), start)
        right = range(end, len(self._text) - len(after.lstrip(" ")))
        gap = left if len(left) >= _SPACES_APART and is_value(self._text[start:end]) else right
        if len(gap) >= _SPACES_APART:
            spaces = max(len(self.cut(gap.start, gap.stop)) - grown, _SPACES_APART)
            self._letters[gap.start : gap.stop] = [" " * spaces, *[""] * (len(gap) - 1)]

    def cut(self, start: int = 0, end: int | None = None) -> str:
        return "".join(self._letters[start:end])

    def runs(self, runs: Sequence[Run]) -> tuple[Run, ...]:
        cut, at = list[Run](), 0
        for run in runs:
            printed = run.printed and next(self.copies([run.printed]))
            cut.append(run.but(text=self.cut(at, at := at + len(run.text)), printed=printed))
        return tuple(run for run in cut if run.text)

    def copies(self, texts: Iterable[str]) -> Iterator[str]:
        """For texts that say parts of this one again, in its order."""
        finder = Finder(self._text)

        def word(found: re.Match[str]) -> str:
            taken = finder.take(found[0])
            changed = taken and self.cut(*taken) != self._text[slice(*taken)]
            return self.cut(*taken) if taken and changed else found[0]

        return (re.sub(r"\S+", word, text).strip(" ") for text in texts)


def mended(record: PageRecord, answers: Sequence[Answer]) -> PageRecord:
    wanted: dict[Slot, dict[TextSpan, str]] = defaultdict(dict)
    for answer in answers:
        if answer.span and answer.text is not None:
            wanted[answer.span.slot][answer.span] = answer.text
    if not wanted:
        return record
    texts, blocks = texts_of(record.blocks), [*record.blocks]
    slots = {
        slot: _MendedText(texts.get(slot, ""), mends, aligned=blocks[slot[0]].kind == "layout")
        for slot, mends in wanted.items()
    }
    added: list[PlacedWord] = []
    for slot, text in slots.items():
        block = blocks[slot[0]]
        if slot not in texts:
            box = box_of(record.blocks[slot[0]], text.spans[0])
            cells = (*block.cells, Cell(text=text.cut(), row=slot[1], column=slot[2], box=box))
            blocks[slot[0]] = block.but(cells=tuple(sorted(cells, key=lambda cell: (cell.row, cell.column))))
            added += [PlacedWord.filling(text.cut(), box)] if box else []
        else:
            blocks[slot[0]] = _with(block, slot[1:], text)
    kept = tuple(new for new, old in zip(blocks, record.blocks, strict=True) if new is old or new.text.strip())
    return _with_words(record, slots, added).but(blocks=kept)


def _with(block: Block, place: tuple[int, int], text: _MendedText) -> Block:
    if place == MARKER:
        return block.but(marker=text.cut() or None)
    if place != BODY:
        cells = (_cell(cell, text) if (cell.row, cell.column) == place else cell for cell in block.cells)
        return block.but(cells=tuple(cell for cell in cells if cell.text or (cell.row, cell.column) != place))
    said = text.copies(each for field in block.fields for each in (field.label, field.value))
    fields = [field.but(label=next(said), value=next(said)) for field in block.fields]
    return block.but(
        runs=text.runs(block.runs),
        lead=len(text.cut(0, block.lead)),
        fields=tuple(field for field in fields if field.value),
        phrases=_phrases(block.phrases, text),
    )


def _phrases(phrases: Sequence[Cell], text: _MendedText) -> tuple[Cell, ...]:
    pairs = zip(phrases, text.copies(each.text for each in phrases), strict=True)
    return tuple(old if new == old.text else old.but(text=new, runs=()) for old, new in pairs if new)


def _cell(cell: Cell, text: _MendedText) -> Cell:
    return cell.but(text=next(text.copies([cell.text])) if cell.runs else text.cut(), runs=text.runs(cell.runs))


def _with_words(record: PageRecord, slots: dict[Slot, _MendedText], added: list[PlacedWord]) -> PageRecord:
    words = (*record.words, *record.layer_words)
    spans = {at: span for at, span in spans_of(record.blocks, words).items() if span.slot in slots}
    new, of_layer = dict(enumerate(words)), False
    for at, span in spans.items():
        mend = next((each for each in slots[span.slot].spans if _overlap(each, span)), None)
        if mend:
            text = slots[span.slot].cut(span.start, span.end).replace(LINE_END_HYPHEN, "-")
            last = _last_on_its_line(words[at], [words[other] for other, own in spans.items() if _overlap(own, mend)])
            new[at] = words[at]._replace(text=text, x1=last.x1, y1=last.y1)
            of_layer |= at >= len(record.words)
    # Once a word of the file's own layer is known to be wrong, ours stand for all of that layer.
    own = [word for at, word in new.items() if word.text and (of_layer or at < len(record.words))]
    return record.but(words=(*own, *added), layer_words=(), replaces_layer=record.replaces_layer or of_layer)


def _last_on_its_line(word: PlacedWord, others: list[PlacedWord]) -> PlacedWord:
    level = (each for each in others if abs(each.y0 - word.y0) < each.height / 2)
    return max(level, key=lambda each: each.x1, default=word)


def _overlap(one: TextSpan, other: TextSpan) -> bool:
    return one.slot == other.slot and one.start < other.end and other.start < one.end


def refitted(record: PageRecord, markdown: str) -> PageRecord:
    """Its places with the words of a text that was written anew, each where the most similar stretch stood."""
    placed = (*record.words, *record.layer_words)
    spans = spans_of(record.blocks, placed)
    words = [placed[at] for at in sorted(spans, key=spans.__getitem__)]
    old = "".join(f"{word.text} " for word in words)
    new = " ".join(word for block in blocks_in(markdown) for word in block.text.split())
    owners = [at for at, word in enumerate(words) for _ in range(len(word.text) + 1)]
    sources = (
        [
            edit.src_start + (edit.src_end - edit.src_start) * step // (edit.dest_end - edit.dest_start)
            for edit in Levenshtein.opcodes(old, new)
            for step in range(edit.dest_end - edit.dest_start)
        ]
        if words
        else []
    )
    texts = [""] * len(words)
    for word in _WORD.finditer(new) if words else ():
        texts[owners[min(sources[(word.start() + word.end() - 1) // 2], len(old) - 1)]] += word[0]
    fitted = tuple(word._replace(text=text.strip()) for word, text in zip(words, texts, strict=True) if text)
    return record.but(words=fitted, layer_words=(), replaces_layer=True)
