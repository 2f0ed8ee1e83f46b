"""Write flat OpenDocument text files, and have LibreOffice export many in one call."""

import math
import shutil
import subprocess
import tempfile
from html import escape
from pathlib import Path

from ..model import RULE_PT, SMALL_SCALE, Beside, Block, Cell, Columns, Document, Grid, Text
from .programs import find

PROGRAMS = ("soffice", "libreoffice")
_FILES_PER_CALL = 200
"""LibreOffice ignores the files after about the 250th."""
_SIDES = {"t": "top", "b": "bottom", "l": "left", "r": "right"}
_NAMESPACES = {name: name for name in ("office", "style", "text", "table")} | {
    "draw": "drawing",
    "fo": "xsl-fo-compatible",
    "svg": "svg-compatible",
}


class _Writer:
    def __init__(self, document: Document) -> None:
        self.document, self.look = document, document.look
        self.styles: dict[tuple[str, str], str] = {}

    def style(self, family: str, attributes: str, inside: str = "", text: str = "") -> str:
        properties = f"<style:{family}-properties {attributes}>{inside}</style:{family}-properties>{text}"
        return self.styles.setdefault((family, properties), f"s{len(self.styles)}")

    def paragraph(self, text: Text, more: str = "", colour: str = "#000000", field: str = "") -> str:
        look = self.look
        letters = (
            f'<style:text-properties fo:font-family="{look.face.family}" fo:font-size="{look.size * text.scale:.1f}pt" '
            f'fo:font-weight="{"bold" if text.bold else "normal"}" fo:color="{colour}"/>'
        )
        align = "" if "text-align" in more else f'fo:text-align="{text.align}"'
        name = self.style(
            "paragraph", f'fo:line-height="{look.leading * max(text.scale, 1)}pt" {align} {more}', "", letters
        )
        content = escape(text.text).replace("\n", "<text:line-break/>")
        return f'<text:p text:style-name="{name}">{content}{field}</text:p>'

    def cell(self, cell: Cell) -> str:
        look = self.look
        attributes = f'style:vertical-align="{cell.valign}" fo:background-color="{cell.fill or "transparent"}"'
        for side, name in _SIDES.items():
            padding = look.pad_x if side in "lr" else look.pad_y - RULE_PT * (side == "b" and side in cell.borders)
            attributes += f' fo:padding-{name}="{padding}pt"'
            attributes += f' fo:border-{name}="{RULE_PT}pt solid {look.ink}"' * (side in cell.borders)
        text = cell.text if cell.tick is None else "☐☒"[cell.tick]
        content = self.paragraph(Text(text, SMALL_SCALE if cell.small else 1, cell.bold, cell.align), "", cell.colour)
        return (
            f'<table:table-cell table:style-name="{self.style("table-cell", attributes)}" '
            f'table:number-columns-spanned="{cell.span}">{content}</table:table-cell>'
        ) + "<table:covered-table-cell/>" * (cell.span - 1)

    def table(self, widths: list[float], rows: list[str], indent: float, gap: float, repeats_head: bool = False) -> str:
        place = (
            f'style:width="{sum(widths)}pt" table:align="left" fo:margin-left="{indent}pt" fo:margin-bottom="{gap}pt"'
        )
        name = self.style("table", f'{place} table:border-model="collapsing"')
        columns = [self.style("table-column", f'style:column-width="{width}pt"') for width in widths]
        whole = self.style("table-row", 'fo:keep-together="always"')
        rows = [f'<table:table-row table:style-name="{whole}">{row}</table:table-row>' for row in rows]
        rows[0] = f"<table:table-header-rows>{rows[0]}</table:table-header-rows>" if repeats_head else rows[0]
        declared = "".join(f'<table:table-column table:style-name="{column}"/>' for column in columns)
        return f'<table:table table:style-name="{name}">{declared}{"".join(rows)}</table:table>'

    def grid(self, grid: Grid, gap: float) -> str:
        rows = ["".join(self.cell(cell) for cell in row) for row in grid.rows]
        return self.table(grid.widths, rows, grid.indent, gap, grid.repeats_head)

    def columns(self, block: Columns) -> str:
        rule = f'<style:column-sep style:width="{RULE_PT}pt" style:color="{self.look.ink}"/>' * block.ruled
        columns = f'<style:columns fo:column-count="2" fo:column-gap="{block.gutter}pt">{rule}</style:columns>'
        plain = 'fo:text-indent="14pt"' if block.indented else 'fo:margin-bottom="7pt"'
        plain += ' fo:text-align="justify"' * block.justified
        bold = 'fo:margin-top="6pt" fo:margin-bottom="3pt" fo:keep-with-next="always"'
        body = "".join(self.paragraph(text, bold if text.bold else plain) for text in block.paragraphs)
        name = self.style("section", "", columns)
        return f'<text:section text:name="body" text:style-name="{name}">{body}</text:section>'

    def block(self, block: Block) -> str:
        if isinstance(block, Grid):
            return self.grid(block, self.look.gap)
        if isinstance(block, Beside):
            row = "".join(f"<table:table-cell>{self.grid(g, 0)}</table:table-cell>" for g in (block.left, block.right))
            return self.table([block.split, self.look.width - block.split], [row], 0, self.look.gap)
        if isinstance(block, Text):
            return self.paragraph(block, f'fo:margin-bottom="{self.look.gap}pt"')
        return self.columns(block)

    def watermark(self) -> str:
        behind = 'style:run-through="background" style:wrap="run-through" draw:fill="none" draw:stroke="none"'
        name = self.style("graphic", f'{behind} style:vertical-rel="paragraph" style:horizontal-rel="paragraph"')
        text = self.paragraph(Text(self.document.watermark, 60 / self.look.size, True, "center"), "", "#dddddd")
        turn = f"rotate({math.radians(self.document.watermark_degrees)}) translate(50pt {self.look.height * 0.55}pt)"
        return (
            f'<draw:rect text:anchor-type="paragraph" draw:style-name="{name}" svg:width="420pt" svg:height="100pt" '
            f'draw:transform="{turn}">{text}</draw:rect>'
        )

    def xml(self) -> str:
        document, look, small = self.document, self.look, 7.5 / self.look.size
        body = "".join(map(self.block, document.blocks))
        header = self.paragraph(Text(document.header, small), field=self.watermark() if document.watermark else "")
        number = " <text:page-number/>" * bool(document.footer)
        footer = self.paragraph(Text(document.footer, small, align="center"), field=number)
        styles = "".join(
            f'<style:style style:name="{name}" style:family="{family}">{properties}</style:style>'
            for (family, properties), name in self.styles.items()
        )
        spaces = " ".join(f'xmlns:{k}="urn:oasis:names:tc:opendocument:xmlns:{v}:1.0"' for k, v in _NAMESPACES.items())
        band = '<style:header-footer-properties svg:height="28pt" fo:margin-{}="10pt"/>'
        return f"""<?xml version="1.0" encoding="UTF-8"?>
<office:document {spaces} office:version="1.3" office:mimetype="application/vnd.oasis.opendocument.text">
<office:automatic-styles>{styles}<style:page-layout style:name="paper">
<style:page-layout-properties fo:page-width="{look.paper[0]}pt" fo:page-height="{look.paper[1]}pt"
 fo:margin-left="{look.margin_x}pt" fo:margin-right="{look.margin_x}pt"
 fo:margin-top="{look.margin_y - 28}pt" fo:margin-bottom="{look.margin_y - 28}pt"/>
<style:header-style>{band.format("bottom")}</style:header-style>
<style:footer-style>{band.format("top")}</style:footer-style></style:page-layout></office:automatic-styles>
<office:master-styles><style:master-page style:name="Standard" style:page-layout-name="paper">
<style:header>{header}</style:header><style:footer>{footer}</style:footer></style:master-page></office:master-styles>
<office:body><office:text>{body}</office:text></office:body></office:document>"""


def write(jobs: list[tuple[Document, Path]]) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        sources = [Path(scratch, f"{path.stem}.fodt") for _, path in jobs]
        for (document, _), source in zip(jobs, sources, strict=True):
            source.write_text(_Writer(document).xml(), encoding="utf-8")
        command = [find(PROGRAMS), f"-env:UserInstallation={Path(scratch, 'profile').as_uri()}", "--headless"]
        command += ["--convert-to", "pdf", "--outdir", scratch]
        for start in range(0, len(sources), _FILES_PER_CALL):
            subprocess.run([*command, *sources[start : start + _FILES_PER_CALL]], check=True, capture_output=True)
        for (_, path), source in zip(jobs, sources, strict=True):
            if not source.with_suffix(".pdf").exists():
                raise SystemExit(f"LibreOffice did not make {path.name}. Is its Writer installed?")
            shutil.move(source.with_suffix(".pdf"), path)
