"""Whatever a sheet holds and however it is strewn, layout neither drops nor doubles any of it."""

import random
import re
from collections import Counter

import pytest
from layout_pages import markdown_of, record_of

from unabridged.convert.layout.arrange import arrange, plain
from unabridged.convert.page.page_text import Line, PageText, Span, Word
from unabridged.render.structure.pages import render_pages

SEEDS = range(200)
TRAPS = [
    "•",
    "1.",
    "(a)",
    "-",
    "12",
    "3.5%",
    "$",
    "....",
    ".",
    "----",
    "Table 1",
    "Note:",
    "T",
    "שלום",
    "港の",
    "*",
    "a-",
]


class Scatter:
    """Paragraphs, lists, tables and loose scraps at random, overlapping freely. Each `wNx` occurs once."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.scanned = seed % 4 == 0
        self.lines, self.rules, self.count = [], [], 0
        for _ in range(self.random.randint(1, 7)):
            draw = self.random.choice([self.paragraph, self.table, self.table, self.scraps])
            draw(self.random.uniform(0, 350), self.random.uniform(0, 760), self.random.choice([6, 9, 10, 10, 14, 24]))
        if seed % 5 == 0:
            self.random.shuffle(self.lines)
        self.page_text = PageText(612, 792, self.lines, self.rules, self.scanned)

    def word(self):
        self.count += 1
        roll = self.random.random()
        return self.random.choice(TRAPS) if roll < 0.2 else str(self.count) if roll < 0.4 else f"w{self.count}x"

    def line(self, x, y, size, length):
        flip = self.random.random
        spans, words, start = [], [], x
        mono = flip() < 0.1
        for text in (part for _ in range(length) for part in self.word().split()):
            box = (x, y, x + size * len(text) / 2, y + size)
            spaces = self.random.choice([1, 1, 1, 1, 4])
            style = ("",) if self.scanned else ("Font", flip() < 0.1, flip() < 0.1, mono, flip() < 0.05)
            spans.append(Span(text + " " * spaces, box, size, *style))
            words.append(Word(text, box))
            x = box[2] + spaces * size / 3
        self.lines.append(Line((start, y, words[-1].box[2], y + size), spans, words * (flip() < 0.9), 0, flip() < 0.97))

    def paragraph(self, x, y, size):
        for row in range(self.random.randint(1, 8)):
            self.line(x + self.random.choice([0, 0, 0, 15]), y + 1.2 * size * row, size, self.random.randint(1, 10))

    def table(self, x, y, size):
        rows, columns = self.random.randint(2, 8), self.random.randint(2, 6)
        width, height = size * self.random.choice([4, 7]), size * self.random.choice([1.2, 2])
        across, down = self.random.choice([0, 0.7, 1]), self.random.choice([0, 0.7, 1])
        for row in range(rows + 1):
            for column in range(columns + 1):
                left, top = x + column * width, y + row * height
                if row < rows and column < columns and self.random.random() < 0.85:
                    self.line(left + 2, top + self.random.uniform(0, 2), size, self.random.choice([1, 1, 1, 2, 4]))
                if column < columns and self.random.random() < across:
                    self.rules.append((left, top, left + width, top))
                if row < rows and self.random.random() < down:
                    self.rules.append((left, top, left, top + height))

    def scraps(self, x, y, size):
        for _ in range(self.random.randint(1, 12)):
            self.line(x + self.random.uniform(0, 200), y + self.random.uniform(-60, 60), size, 1)


def letters(text):
    return Counter(filter(str.isalnum, text))


def marked_words(text):
    return Counter(re.findall(r"w\d+x", text))


@pytest.mark.parametrize("lay_out", [arrange, plain], ids=["arrange", "plain"])
def test_blocks_hold_every_word_of_the_sheet_once(lay_out):
    for seed in SEEDS:
        page_text = Scatter(seed).page_text
        given = " ".join(line.text for line in page_text.lines)
        kept = " ".join(block.text for block in lay_out(page_text))
        assert letters(kept) == letters(given), seed
        assert marked_words(kept) == marked_words(given), seed


def test_markdown_and_margins_hold_every_word_once():
    for first in SEEDS[::4]:
        sheets = [Scatter(seed).page_text for seed in range(first, first + 4)]
        records = [record_of(page_text, number) for number, page_text in enumerate(sheets, 1)]
        pages = list(render_pages(records.copy))
        kept = " ".join([markdown_of(pages), *(margin for page in pages for margin in page.margins)])
        assert marked_words(kept) == marked_words(" ".join(line.text for s in sheets for line in s.lines)), first


def test_no_two_cells_of_a_table_overlap():
    tables = [block for seed in SEEDS for block in arrange(Scatter(seed).page_text) if block.kind == "table"]
    assert len(tables) > 50
    for table in tables:
        places = [
            (cell.row + down, cell.column + across)
            for cell in table.cells
            for down in range(cell.rows)
            for across in range(cell.columns)
        ]
        assert len(set(places)) == len(places) >= len(table.cells)


def test_an_empty_sheet_has_no_blocks():
    assert arrange(PageText(612, 792, [], [(0, 10, 600, 10)])) == ()
