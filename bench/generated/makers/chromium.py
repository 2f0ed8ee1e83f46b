"""Print HTML with one headless Chromium, driven over its DevTools pipe."""

import base64
import json
import os
import subprocess
import tempfile
from html import escape
from pathlib import Path
from typing import Any

from ..model import RULE_PT, SMALL_SCALE, Beside, Block, Cell, Document, Grid, Look, Text
from .programs import find

PROGRAMS = ("chromium", "chromium-browser", "google-chrome")
_FLAGS = [
    "--headless",
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--remote-debugging-pipe",
]
_SIDES = {"t": "top", "b": "bottom", "l": "left", "r": "right"}


def _lines(text: str) -> str:
    return escape(text).replace("\n", "<br>")


def _tick(look: Look, ticked: bool) -> str:
    if look.ticks == "glyph":
        return "☒" if ticked else "☐"
    size = "width:.95em;height:.95em;margin:0;vertical-align:middle;font-size:inherit"
    if look.ticks == "control":
        return f'<input type="checkbox" style="{size}" {"checked" * ticked}>'
    mark = ("M2 2L8 8M8 2L2 8" if look.ticks == "cross" else "M2 5L4 8L8.5 2") * ticked
    return f'<svg viewBox="0 0 10 10" style="{size}"><path d="M.5 .5h9v9h-9z{mark}" fill="none" stroke="#000"/></svg>'


def _cell(look: Look, cell: Cell) -> str:
    style = f"text-align:{cell.align};color:{cell.colour};background:{cell.fill or 'none'};"
    style += "font-weight:bold;" * cell.bold + f"font-size:{SMALL_SCALE}em;" * cell.small
    style += "".join(f"border-{name}:{RULE_PT}pt solid {look.ink};" for s, name in _SIDES.items() if s in cell.borders)
    style += f"padding-bottom:{look.pad_y - RULE_PT}pt" * ("b" in cell.borders)
    content = _lines(cell.text) if cell.tick is None else _tick(look, cell.tick)
    return f'<td valign="{cell.valign}" colspan="{cell.span}" style="{style}">{content}</td>'


def _grid(look: Look, grid: Grid) -> str:
    rows = [f"<tr>{''.join(_cell(look, cell) for cell in row)}</tr>" for row in grid.rows]
    rows[0] = f"<thead>{rows[0]}</thead>" if grid.repeats_head else rows[0]
    columns = "".join(f'<col style="width:{width}pt">' for width in grid.widths)
    return f'<table style="width:{sum(grid.widths) - 1}pt;margin-left:{grid.indent}pt">{columns}{"".join(rows)}</table>'


def _block(look: Look, block: Block) -> str:
    if isinstance(block, Grid):
        return _grid(look, block)
    if isinstance(block, Beside):
        style = f"display:grid;grid-template-columns:{block.split}pt auto;align-items:start;break-inside:avoid"
        return f'<div style="{style}">{_grid(look, block.left)}{_grid(look, block.right)}</div>'
    if isinstance(block, Text):
        style = f"font-size:{block.scale}em;line-height:{look.leading * block.scale}pt;text-align:{block.align};"
        return f'<p style="{style}{"font-weight:bold" * block.bold}">{_lines(block.text)}</p>'
    plain = "margin:0;text-indent:1.5em" if block.indented else "margin:0 0 .7em"
    bold = "font-weight:bold;margin:.6em 0 .3em;break-after:avoid"
    body = "".join(f'<p style="{bold if p.bold else plain}">{escape(p.text)}</p>' for p in block.paragraphs)
    style = f"columns:2;column-gap:{block.gutter}pt;" + "text-align:justify;" * block.justified
    return f'<div style="{style}{f"column-rule:{RULE_PT}pt solid {look.ink}" * block.ruled}">{body}</div>'


def _html(document: Document) -> str:
    look = document.look
    family = f'"{look.face.family}",{look.face.generic}'
    margins = f'@top-left{{content:"{document.header}";font:7.5pt {family}}}' * bool(document.header)
    margins += f'@bottom-right{{content:"{document.footer} " counter(page);font:7.5pt {family}}}' * bool(
        document.footer
    )
    watermark = (
        '<div style="position:fixed;top:40%;width:100%;text-align:center;font:bold 72pt sans-serif;color:#0002;'
        f'transform:rotate(-{document.watermark_degrees}deg);z-index:-1">{document.watermark}</div>'
    )
    return f"""<!doctype html><meta charset="utf-8"><style>
        @page{{size:{look.paper[0]}pt {look.paper[1]}pt;margin:{look.margin_y}pt {look.margin_x}pt;{margins}}}
        body{{margin:0;font:{look.size}pt/{look.leading}pt {family}}}
        p,table{{margin:0 0 {look.gap}pt}} table{{border-collapse:collapse;table-layout:fixed}}
        tr,thead{{break-inside:avoid}} td{{padding:{look.pad_y}pt {look.pad_x}pt;white-space:nowrap}}
        </style>{watermark * bool(document.watermark)}{"".join(_block(look, block) for block in document.blocks)}"""


class _DevTools:
    def __init__(self, process: subprocess.Popen[bytes]) -> None:
        self._process, self._unread, self._calls = process, b"", 0

    def call(self, method: str, session: str = "", **parameters: Any) -> dict[str, Any]:
        assert self._process.stdin and self._process.stdout
        self._calls += 1
        message = {"id": self._calls, "method": method, "params": parameters} | (
            {"sessionId": session} if session else {}
        )
        self._process.stdin.write(json.dumps(message).encode() + b"\0")
        self._process.stdin.flush()
        while True:
            while b"\0" not in self._unread:
                if not (more := os.read(self._process.stdout.fileno(), 1 << 20)):
                    raise SystemExit(f"Chromium ended during {method}.")
                self._unread += more
            raw, self._unread = self._unread.split(b"\0", 1)
            if (answer := json.loads(raw)).get("id") == self._calls:
                if "error" in answer:
                    raise SystemExit(f"Chromium refused {method}: {answer['error']}")
                return answer["result"]


def write(jobs: list[tuple[Document, Path]]) -> None:
    as_root = ["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []
    with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as profile:
        # Chromium reads commands from descriptor 3 and answers on 4.
        command = ["sh", "-c", 'exec "$@" 3<&0 4>&1 </dev/null >/dev/null 2>&1', "sh", find(PROGRAMS)]
        command += [*_FLAGS, *as_root, f"--user-data-dir={profile}", "about:blank"]
        with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as process:
            tools = _DevTools(process)
            try:
                target = tools.call("Target.createTarget", url="about:blank")["targetId"]
                session = tools.call("Target.attachToTarget", targetId=target, flatten=True)["sessionId"]
                for document, path in jobs:
                    tools.call("Page.setDocumentContent", session, frameId=target, html=_html(document))
                    printed = tools.call(
                        "Page.printToPDF",
                        session,
                        preferCSSPageSize=True,
                        printBackground=True,
                        generateTaggedPDF=False,
                    )
                    path.write_bytes(base64.b64decode(printed["data"]))
            finally:
                process.terminate()
