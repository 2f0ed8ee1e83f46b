"""Blocks to finished Markdown, one part each."""

import re
from collections.abc import Sequence

from ...contract.page.blocks import Block, Run
from ...contract.page.result import Part
from .. import escape
from . import spans, tables
from .open_table import OpenTable

_MAX_LIST_DEPTH = 9
_ORDINAL = re.compile(r"[0-9]{1,9}[.)]")
_BULLETS = ("•", "-", "–", "*")
_PLAIN_LABEL = re.compile(r"[A-Za-z0-9]{1,12}")
_MIN_FENCE_BACKTICKS = 3


class Writer:
    """Takes the document's blocks in order, and keeps what runs across pages: open lists and footnote names."""

    def __init__(self) -> None:
        self._indents: list[int] = []
        """The column at which each open list item's text starts."""
        self._names: set[str] = set()
        self._notes: dict[str, str] = {}
        self._unwritten: set[str] = set()

    def start_page(self, number: int, blocks: Sequence[Block], *, follows: bool) -> None:
        """Names the page's cited footnotes. Markdown viewers hide an uncited one, so that is written as plain text."""
        if not follows:
            self._indents.clear()
        self._notes = {}
        labels = [block.marker for block in blocks if block.kind == "footnote" and block.marker]
        cited = _cited(blocks) if labels else set[str]()
        for label in dict.fromkeys(label for label in labels if label in cited):
            name = label if _PLAIN_LABEL.fullmatch(label) else f"note{len(self._notes) + 1}"
            while name.lower() in self._names:
                name = f"{name}-{number}"
            self._names.add(name.lower())
            self._notes[label] = name
        self._unwritten = set(self._notes)

    def part(self, block: Block) -> Part | None:
        if block.kind == "list_item":
            return self._item(block)
        if block.kind == "heading":
            part = self._heading(block)
        else:
            markdown = self._markdown(block)
            part = Part(markdown=markdown) if markdown else None
        if part:
            self._indents.clear()
        return part

    def continuation(self, block: Block, glue: str) -> Part | None:
        text = self._lines(block.runs, "")
        return Part(markdown=text, glue=glue) if text else None

    def rest_of_table(self, block: Block, table: OpenTable, *, adjoins: bool) -> Part:
        """Under its head again, so that it can stand alone on its page."""
        self._indents.clear()
        markdown = tables.table(block.cells, self._notes, width=table.width, html=table.html)
        head = markdown.split("\n", table.head_rows + 1)[:-1]
        return Part(markdown=markdown, repeats=sum(len(line) + 1 for line in head) * adjoins)

    def _markdown(self, block: Block) -> str:
        match block.kind:
            case "table":
                return self._table(block)
            case "code":
                return _fenced("".join([run.text for run in block.runs]))
            case "layout":
                return _fenced(block.runs[0].text, "layout")
            case "formula":
                latex = escape.formula("".join([run.text for run in block.runs]))
                return latex and f"$${latex}$$"
            case "figure":
                labels = spans.markdown(block.runs, self._notes).strip()
                return labels and f"[figure: {labels}]"
            case "quote":
                text = self._lines(block.runs, opening := "> " * (1 + (block.level or 0)))
                return text and opening + text
            case "footnote":
                return self._footnote(block)
            case _:
                return self._lines(block.runs, "")

    def _table(self, block: Block) -> str:
        if block.more_rows:
            return tables.long_table(block.cells, block.more_rows, self._notes)
        return tables.table(block.cells, self._notes) if block.cells else ""

    def _footnote(self, block: Block) -> str:
        if block.marker in self._unwritten:
            self._unwritten.remove(block.marker)
            return f"[^{self._notes[block.marker]}]: {self._lines(block.runs, '    ')}"
        label = f"<sup>{escape.inline(' '.join(escape.clean(block.marker).split()))}</sup> " if block.marker else ""
        return label + self._lines(block.runs, "")

    def _lines(self, runs: Sequence[Run], indent: str) -> str:
        text = spans.markdown(runs, self._notes)
        if "\n" not in text:
            return escape.line_start(text.strip())
        lines = filter(None, map(str.strip, text.split("\n")))
        return f"  \n{indent}".join(map(escape.line_start, lines))

    def _heading(self, block: Block) -> Part | None:
        runs = [Run(text=f"{block.marker} ")] if block.marker else []
        all_italic = all(run.italic for run in block.runs)
        runs += [run.but(bold=False, italic=run.italic and not all_italic) for run in block.runs]
        text = re.sub(r"(?<!\S)(#+)$", r"\\\1", " ".join(spans.markdown(runs, self._notes).split()))
        plain = escape.clean(
            "".join([run.text for run in runs if not (run.raised and run.text.strip() in self._notes)])
        )
        level = block.level or 1
        return Part(markdown=f"{'#' * level} {text}", heading=" ".join(plain.split()), level=level) if text else None

    def _item(self, block: Block) -> Part | None:
        was_open = len(self._indents)
        depth = min(max(block.level or 0, 0), _MAX_LIST_DEPTH)
        if not block.marker:
            del self._indents[depth + 1 :]
            indent = " " * (self._indents[-1] if self._indents else 0)
            text = self._lines(block.runs, indent)
            return Part(markdown=indent + text) if text else None
        del self._indents[depth:]
        marker, runs = block.marker, block.runs
        if not _ORDINAL.fullmatch(marker):
            # Markdown counts only in digits, so any other label stays in the text.
            marker, runs = "-", runs if marker in _BULLETS else (Run(text=f"{marker} "), *runs)
        start = self._indents[-1] if self._indents else 0
        self._indents.append(start + len(marker) + 1)
        text = self._lines(runs, " " * self._indents[-1])
        # Only a list that counts from 1 may start in the line under other text.
        interrupts = len(self._indents) <= was_open or (bool(text) and marker in ("-", "1.", "1)"))
        return Part(markdown=f"{' ' * start}{marker} {text}".rstrip(), glue="\n" if was_open and interrupts else "\n\n")


def _cited(blocks: Sequence[Block]) -> set[str]:
    runs = [run for block in blocks if block.kind != "code" for run in block.runs]
    for block in blocks:
        if block.cells and not tables.is_html(block.cells):
            runs += [run for cell in block.cells for run in cell.runs]
    return {run.text.strip() for run in runs if run.raised and not (run.link and escape.link_target(run.link))}


def _fenced(code: str, info: str = "") -> str:
    code = escape.verbatim(escape.clean(code)).strip("\n")
    if not code.strip():
        return ""
    fence = escape.fence_for(code, _MIN_FENCE_BACKTICKS)
    lines = [fence + info, *code.split("\n"), fence]
    # Readers take an indented fence's indent off its lines again, so the code is unchanged and no line opens a comment.
    indent = " " if any(line.startswith("<!--") for line in lines) else ""
    return "\n".join(indent + line for line in lines)
