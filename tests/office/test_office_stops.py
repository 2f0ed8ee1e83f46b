import struct

import docx
import pytest
from office_files import compound, saved, zipped

from unabridged.contract import limits

MAIN = "word/document.xml"


def word(body, prologue=""):
    namespace = 'xmlns="http://schemas.openxmlformats.org/wordprocessingml/2006/main"'
    return zipped({MAIN: f"{prologue}<document {namespace}><body>{body}</body></document>"})


def claiming(package, size):
    """The package, with its directory saying that every member unpacks to this size."""
    head, *entries = package.split(b"PK\x01\x02")
    return b"PK\x01\x02".join([head, *(entry[:20] + struct.pack("<I", size) + entry[24:] for entry in entries)])


def test_the_content_decides_the_media_type(files):
    document = files.open(saved(docx.Document()), ".xlsx")
    document.close()
    assert (document.shape.media_type.rpartition(".")[2], document.shape.unit) == ("document", "file")


@pytest.mark.parametrize(
    "data",
    [word("<p/>")[:-30], word("<p><r><t>cut"), compound({"Workbook": b"\x09\x08"})[:700], claiming(word("<p/>"), 20)],
    ids=["cut zip", "cut XML", "cut OLE file", "understated size"],
)
def test_a_cut_file_is_malformed(files, data):
    assert files.stop(data).reason == "malformed"


@pytest.mark.parametrize(
    "data",
    [
        zipped({"[Content_Types].xml": "<Types/>", "word/media/a.png": "a"}),
        compound({"Other": b"a"}),
        zipped({MAIN: "<other/>"}),
    ],
)
def test_a_container_of_something_else_is_unsupported(files, data):
    assert files.stop(data).reason == "unsupported"


def test_an_xml_workbook_is_not_taken_for_html(files):
    cells = "<Table><Row><Cell><Data>1</Data></Cell><Cell><Data>2</Data></Cell></Row></Table>"
    data = f'<Workbook xmlns="urn:schemas-microsoft-com:office:spreadsheet">{cells}</Workbook>'
    assert files.stop(data, ".xls").reason == "unsupported"


def entity_bomb():
    entities = "".join(f'<!ENTITY e{level + 1} "{f"&e{level};" * 10}">' for level in range(9))
    return word("<p><r><t>&e9;</t></r></p>", f'<!DOCTYPE d [<!ENTITY e0 "ha">{entities}]>')


BOMBS = {
    "entities": entity_bomb,
    "nesting": lambda: word("<sdt>" * 5000 + "</sdt>" * 5000),
    "tags": lambda: word("<p/>" * limits.MAX_PART_TAGS),
    "part": lambda: claiming(word("<p/>"), limits.MAX_PART_BYTES + 1),
    "expansion": lambda: claiming(zipped({MAIN: "a", "b": "b", "c": "c"}), limits.MAX_UNPACKED_BYTES // 2),
    "members": lambda: zipped(dict.fromkeys(map(str, range(limits.MAX_PACKAGE_MEMBERS + 1)), "")),
    "html nesting": lambda: "<html>" + "<div>" * (limits.MAX_HTML_DEPTH + 1),
    "rtf nesting": lambda: rb"{\rtf1" + b"{" * 5000,
}


@pytest.mark.parametrize("name", BOMBS)
def test_a_bomb_is_too_large(files, name):
    assert files.stop(BOMBS[name]()).reason == "too_large"


def test_more_cells_or_paragraphs_than_the_limits_are_too_large(files, monkeypatch):
    monkeypatch.setattr(limits, "MAX_UNIT_CELLS", 10)
    monkeypatch.setattr(limits, "MAX_UNIT_PIECES", 10)
    assert files.record("a,b\n" * 5, ".csv").state == "accepted"
    assert files.stop("a,b\n" * 6, ".csv").reason == "too_large"
    assert files.stop("<p>a" * 6, ".html").reason == "too_large"
    assert files.stop(word("<p><r><t>a</t></r></p>" * 6)).reason == "too_large"


def test_an_external_entity_is_not_opened(files, tmp_path):
    (other := tmp_path / "other.txt").write_text("private")
    data = word("<p><r><t>&other;</t></r></p>", f'<!DOCTYPE d [<!ENTITY other SYSTEM "{other.as_uri()}">]>')
    assert files.stop(data).reason == "malformed"
