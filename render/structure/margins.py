"""Running headers, footers and page numbers. A line leaves the body only on evidence, never for its place alone."""

from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence

from ...contract.page.blocks import Block
from ...contract.page.records import PageRecord
from . import margin_text
from .margin_lines import (
    MAX_CHARACTERS,
    MAX_TITLE_LINES,
    EdgeLine,
    answers,
    asks,
    counts_lines,
    has_digits,
    heads_table,
    is_beside,
    is_candidate,
    is_hemmed_in,
    is_scanned_book_title,
    is_title,
    labels,
    line_of,
    precedes,
    stands_apart,
    text_of,
)
from .margin_text import (
    CONTENT,
    FIELD,
    IMPRINT,
    LABEL,
    MONEY,
    NAMES_PAGE,
    OUTCOME,
    PAGE_NUMBER,
    PARTICULARS,
    SALUTATION,
    numbers,
    title_of,
)

_SEVERAL_PAGES = 3
_OUTER_ZONE_SHARE = 0.09
_RIM_SHARE = 0.04
_MAX_SIZE_RATIO, _MAX_HEADER_SIZE_RATIO = 1.2, 1.7
_SHORT_DOCUMENT_PAGES = 10
_MAX_OFFSET_PAGES = 30
"""Front matter puts a page's number this far from its place. A serial number in step with the pages is further off."""
_MAX_TITLES = 20_000
_OFTEN_PAGE_SHARE, _NEARLY_EVERY_PAGE_SHARE = 0.3, 0.8
_FEW_PAGES = 6
_SMALL_PRINT_RATIO = 0.8

_LineKey = tuple[str | None, str, int | None]


class Margins:
    def __init__(self) -> None:
        self._pages = 0
        self._first_page = 0
        self._titles: dict[str, int] = {}
        """The first page of each heading, which the pages after it may carry at their head."""
        self._seen: dict[_LineKey, list[int]] = defaultdict(list)
        self._offsets: Counter[int] = Counter()
        """On how many pages a number at an edge is this far from the page's place in the file."""
        self._unlabelled: set[int] = set()
        """The offsets of numbers that nothing before them on their row could make an amount or a serial number."""
        self._echoes: set[tuple[int, str]] = set()
        """By page, the edge lines whose words open a block there or on the page before, as a manual's topics do."""
        self._openings: list[str] = []
        self._values: dict[str, set[str]] = defaultdict(set)
        """Up to two of the values that follow each label at an edge."""
        self._fresh_starts: set[int] = set()
        """The pages that open a letter, or say that they are a page 1."""
        self._open_ended: set[int] = set()
        """The pages whose text ends in a label that awaits its value."""

    def learn(self, record: PageRecord) -> None:
        page = record.number
        self._pages += bool(record.blocks)
        self._first_page = self._first_page or page
        for block in record.blocks:
            if is_title(block) and len(self._titles) < _MAX_TITLES:
                self._titles.setdefault(title_of(block.text), page)
        blocks = [(block, text_of(block)) for block in record.blocks if is_candidate(block)]
        for key in {key for block, text in blocks for key in _keys(block, text, page)}:
            self._seen[key].append(page)
        texts = [text for _, text in blocks]
        self._learn_numbers(blocks, page)
        self._learn_values(texts, page)
        self._learn_start_and_end(record, texts)
        self._learn_echoes(record, texts)

    def _learn_numbers(self, blocks: list[tuple[Block, str]], page: int) -> None:
        self._offsets.update({number - page for _, text in blocks for number, _ in numbers(text)})
        for block, text in blocks:
            for number, rest in numbers(text):
                opens = not (rest and text.startswith(rest)) and not any(precedes(b, block) for b, _ in blocks)
                if opens or NAMES_PAGE.search(text):
                    self._unlabelled.add(number - page)

    def _learn_values(self, texts: list[str], page: int) -> None:
        for text in texts:
            field = FIELD.fullmatch(margin_text.counted_from(text, page))
            if field and not any(numbers(text)) and len(self._values[field[1]]) < 2:
                self._values[field[1]].add(field[2])

    def _learn_start_and_end(self, record: PageRecord, texts: list[str]) -> None:
        if _is_letter(record) or any(match[1] == "1" for text in texts for match in NAMES_PAGE.finditer(text)):
            self._fresh_starts.add(record.number)
        if (last := next((block for block in reversed(record.blocks) if not block.edge), None)) and asks(last):
            self._open_ended.add(record.number)

    def _learn_echoes(self, record: PageRecord, texts: list[str]) -> None:
        before = self._openings
        self._openings = [block.text[:MAX_CHARACTERS].casefold() for block in record.blocks if not block.edge]
        for text in texts:
            title = margin_text.words_of(next((rest for _, rest in numbers(text)), text))
            first_word = title.partition(" ")[0]
            likely = [opening for opening in before + self._openings if first_word and first_word in opening]
            if any(margin_text.words_of(opening).startswith(title) for opening in likely):
                self._echoes.add((record.number, text))

    def of(self, record: PageRecord, body_size: float) -> set[int]:
        """The indexes of the record's blocks that are headers, footers or other margin text."""
        declared = {index for index, block in enumerate(record.blocks) if block.kind == "margin"}
        lines = {i: line_of(block, record, body_size) for i, block in enumerate(record.blocks) if is_candidate(block)}
        suspects = self._suspects(lines)
        found = suspects - self._cleared(suspects, lines, record)
        # In a short document, a page that holds nothing else has these lines for its content.
        return declared | found if len(found) < len(record.blocks) or self._pages >= _SEVERAL_PAGES else declared

    def _suspects(self, lines: dict[int, EdgeLine]) -> set[int]:
        found: set[int] = set()
        for index, line in lines.items():
            beside = {i: other for i, other in lines.items() if i != index and is_beside(other.block, line.block)}
            row = list(beside.values())
            if not heads_table(line, row) and self._is_margin(line, row):
                found |= {index, *(i for i, other in beside.items() if self._goes_along(other, line))}
        return found

    def _cleared(self, suspects: set[int], lines: dict[int, EdgeLine], record: PageRecord) -> set[int]:
        """The suspects that belong to the body after all."""
        body = [block for index, block in enumerate(record.blocks) if index not in suspects]
        values = [line.block for i, line in lines.items() if i not in suspects and has_digits(line)]
        worded = ((index, lines[index]) for index in suspects if not PAGE_NUMBER.fullmatch(lines[index].text))
        return {
            i for i, line in worded if is_hemmed_in(line, body) or labels(line, values) or self._is_informative(line)
        }

    def _is_margin(self, line: EdgeLine, beside: list[EdgeLine]) -> bool:
        block, text, repeats = line.block, line.text, len(self._pages_with(line))
        outer, often = line.reach < _OUTER_ZONE_SHARE, repeats >= max(2, _OFTEN_PAGE_SHARE * self._pages)
        if block.edge == "side":
            return counts_lines(line.block) or often or bool(IMPRINT.search(text))
        if line.size > _MAX_SIZE_RATIO or block.kind == "footnote" or CONTENT.match(text):
            return self._is_margin_despite_its_look(line, beside, repeats)
        if PAGE_NUMBER.fullmatch(text):
            return self._is_page_number(line, beside)
        if often:
            return outer or repeats >= _SEVERAL_PAGES or self._pages <= _SEVERAL_PAGES
        return (
            block.kind == "paragraph" and block.lines <= MAX_TITLE_LINES and self._is_rare_margin(line, beside, repeats)
        )

    def _is_margin_despite_its_look(self, line: EdgeLine, beside: list[EdgeLine], repeats: int) -> bool:
        block, text, outer = line.block, line.text, line.reach < _OUTER_ZONE_SHARE
        if block.edge == "bottom" and text.isdecimal() and not beside:
            return self._keeps_step(int(text), line.page)
        # Two slides may share a title. On two upright pages, a modest one is a running header.
        modest = line.size < _MAX_HEADER_SIZE_RATIO and line.record.width < line.record.height
        fewest = 2 if modest and block.edge == "top" and not CONTENT.match(text) else _SEVERAL_PAGES
        nearly_always = repeats >= max(fewest, _NEARLY_EVERY_PAGE_SHARE * self._pages)
        return outer and nearly_always and not any(map(str.isdigit, text))

    def _is_rare_margin(self, line: EdgeLine, beside: list[EdgeLine], repeats: int) -> bool:
        """Whether a line that seldom repeats is a running title or an imprint."""
        block, text, outer = line.block, line.text, line.reach < _OUTER_ZONE_SHARE
        if block.lines == 1 and any(self._is_running_title(line, rest) for rest in self._beside_page_number(line)):
            return block.edge == "top" or (outer and not text.endswith("."))
        if self._repeats_a_heading(line):
            return block.lines == 1 and not block.runs[0].bold
        if is_scanned_book_title(line):
            # OCR often misses a book's page number, or reads it into the title.
            numbered = any(numbers(text)) or any(other.text.isdecimal() for other in beside)
            return repeats >= 2 or (self._pages < _SEVERAL_PAGES and numbered)
        return self._is_imprint(line)

    def _beside_page_number(self, line: EdgeLine) -> Iterator[str]:
        """The rest of the line, for each of its numbers that keeps step with the pages."""
        return (rest for number, rest in numbers(line.text) if self._keeps_step(number, line.page))

    def _repeats_a_heading(self, line: EdgeLine) -> bool:
        at_top = line.block.edge == "top" and (line.reach < _OUTER_ZONE_SHARE or not line.block.font)
        titled = at_top and self._titles.get(title_of(line.text), line.page) < line.page
        return titled and not margin_text.has_figures(line.text)

    def _is_page_number(self, line: EdgeLine, beside: list[EdgeLine]) -> bool:
        text, outer = line.text, line.reach < _OUTER_ZONE_SHARE
        values = [value for value, _ in numbers(text)]
        if NAMES_PAGE.search(text) or text.startswith("第"):
            return True
        if any(LABEL.search(other.text) and precedes(other.block, line.block) for other in beside):
            return False
        if any(self._keeps_step(value, line.page) for value in values):
            return True
        if line.page not in values and answers(line, line.page - 1 in self._open_ended):
            return False
        if beside:
            front_matter = not values and text.islower() and self._pages > _SHORT_DOCUMENT_PAGES
            published = any(IMPRINT.search(other.text) or is_scanned_book_title(other) for other in beside)
            if not (published or front_matter) or any(CONTENT.match(other.text) for other in beside):
                return False
        elif any(self._offsets[value - line.page] > 1 for value in values):
            return True
        if not values:
            return not text.isupper() or (outer and len(text) > 1)
        return margin_text.could_be_page(text) and (not text.isdecimal() or self._is_lone_page_number(line))

    def _is_lone_page_number(self, line: EdgeLine) -> bool:
        """For a bare number that no other page confirms. A page that was cut from a book has none to ask."""
        outer = line.reach < _OUTER_ZONE_SHARE
        if int(line.text) == line.page:
            return outer or self._pages < _SEVERAL_PAGES
        may_be_misread = not line.block.font and max(self._offsets.values(), default=0) >= _SEVERAL_PAGES
        return outer and stands_apart(line) and (self._pages == 1 or may_be_misread)

    def _goes_along(self, line: EdgeLine, leaving: EdgeLine) -> bool:
        """Whether the line leaves the body together with `leaving`, a margin line of the same row."""
        if line.size > _MAX_SIZE_RATIO or line.block.kind != "paragraph" or CONTENT.match(line.text):
            return False
        if PAGE_NUMBER.fullmatch(line.text):
            return False
        return self._is_running_title(line, line.text) or (is_scanned_book_title(leaving) and not has_digits(line))

    def _is_running_title(self, line: EdgeLine, title: str) -> bool:
        """Whether `title`, the line less any page number, recurs in the document or is a publisher's stamp."""
        if MONEY.search(title) or not title_of(title):
            return False
        if len(self._pages_with(line)) > 1 or margin_text.is_a_stamp(title):
            return True
        return self._is_in_body(line, title) or (is_scanned_book_title(line) and not margin_text.has_figures(title))

    def _is_in_body(self, line: EdgeLine, title: str) -> bool:
        named = title_of(title) in self._titles or (line.page, line.text) in self._echoes
        return named and not margin_text.has_figures(title)

    def _is_informative(self, line: EdgeLine) -> bool:
        """Whether a repeated line stays, because here it first tells something: a letterhead, an invoice number."""
        pages = self._pages_with(line)
        if len(pages) < 2 or counts_lines(line.block) or (IMPRINT.search(line.text) and not MONEY.search(line.text)):
            return False
        title = next(self._beside_page_number(line), line.text)
        if self._is_in_body(line, title):
            return False
        field = FIELD.fullmatch(line.text)
        if OUTCOME.match(title) or (field and line.block.edge == "bottom" and len(self._values.get(field[1], ())) > 1):
            return True
        if line.page in self._fresh_starts and len(self._fresh_starts) > 1:
            return True
        return self._tells_news(line, title, pages)

    def _tells_news(self, line: EdgeLine, title: str, pages: Sequence[int]) -> bool:
        place, particular = bisect_left(pages, line.page), bool(PARTICULARS.search(title))
        throughout = self._pages > _SHORT_DOCUMENT_PAGES and len(pages) >= _OFTEN_PAGE_SHARE * self._pages
        if not place:
            return particular or not throughout
        # A value that comes back after another has stood in its place informs again.
        is_value = particular and (":" in title or margin_text.has_figures(title))
        return is_value and not throughout and pages[place - 1] < line.page - 1

    def _pages_with(self, line: EdgeLine) -> list[int]:
        keys = _keys(line.block, line.text, line.page)
        return max((self._seen.get(key, []) for key in keys if key[2] is None or self._is_offset(key[2])), key=len)

    def _is_offset(self, offset: int) -> bool:
        return offset <= _MAX_OFFSET_PAGES or offset in self._unlabelled

    def _keeps_step(self, number: int, page: int) -> bool:
        enough = _SEVERAL_PAGES if self._pages > _FEW_PAGES else 2
        return self._offsets[number - page] >= enough and self._is_offset(number - page)

    def _is_imprint(self, line: EdgeLine) -> bool:
        """Whether a publisher or library added the line. Further from the edge, the same words are a reference."""
        if (line.page != self._first_page and self._pages >= _SEVERAL_PAGES) or MONEY.search(line.text):
            return False
        if _is_letter(line.record):
            return False
        sentence = line.text.endswith(".")
        if margin_text.is_a_stamp(line.text):
            return line.reach < _OUTER_ZONE_SHARE or (
                line.block.edge == "bottom" and line.block.lines == 1 and not sentence
            )
        return (
            line.reach < _RIM_SHARE
            and line.size < _SMALL_PRINT_RATIO
            and not sentence
            and not PARTICULARS.search(line.text)
        )


def _is_letter(record: PageRecord) -> bool:
    return any(block.runs and SALUTATION.match(block.runs[0].text) for block in record.blocks)


def _keys(block: Block, text: str, page: int) -> Iterator[_LineKey]:
    """The keys under which the line counts as repeated. Only a page number may differ: totals and dates are content."""
    yield block.edge, text.casefold(), None
    if (counted := margin_text.counted_from(text, page)) != text:
        yield block.edge, counted.casefold(), None
    for number, rest in numbers(text):
        if len(rest.split()) > 1:
            yield block.edge, rest.casefold(), number - page
