"""Documents and a tokenizer for the tests of what a search index gets."""

import json
import string

import openpyxl
import typst
from evidence_pages import new_page, read_all, write
from office_files import saved

from unabridged import Receipt, Result, Verdict
from unabridged.contract.page.about import About
from unabridged.contract.page.result import ResultHeader
from unabridged.contract.receipt.receipt import Ids
from unabridged.render.structure.pages import render_pages

SENTENCE = "The harbour office keeps a record of every vessel that enters, and of the fees that each one has paid."
FOG = (
    "The harbour pilot boarded the ferry before dawn, while the fog lay",
    "on the water and the bell on the outer buoy rang twice.",
)
FROST = (
    "Every orchard in the valley was pruned during the last week, since",
    "nobody expected the frost that came with the moon.",
)
QUAY = (
    "She asked for half speed and kept the green light on her right until",
    "the quay was in sight, with its cranes and timber.",
)


def typeset(source):
    """Typst has fonts of its own, among them one for mathematics that is laid out as Word's is."""
    return typst.compile(source.encode(), ignore_system_fonts=True)


def result_of(tmp_path, source, **how):
    """With every page taken as it is, whatever its state."""
    records = read_all(tmp_path, source, **how)
    header = ResultHeader(scope="document", unit="page", total=1, requested="1", about=records[0].about or About())
    lines = [each.model_dump_json(exclude_defaults=True) for each in (header, *render_pages(lambda: records))]
    receipt = Receipt(verdict=Verdict.COMPLETE_DECLARED_QUALITY, ids=Ids(source="sha256:0;test"))
    return Result(receipt, "\n".join(lines).encode())


def tokenizer_file(folder):
    """Word pieces of one letter, two special tokens, and the truncation and padding that published ones come with."""
    signs = [*string.ascii_letters, *string.digits]
    words = ["[UNK]", "[CLS]", "[SEP]", "[PAD]", "the", "of", *signs, *(f"##{sign}" for sign in signs)]
    padding = {"strategy": {"Fixed": 24}, "direction": "Right", "pad_id": 3, "pad_type_id": 0, "pad_token": "[PAD]"}
    model = {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##"}
    settings = {
        "version": "1.0",
        "truncation": {"max_length": 24, "strategy": "LongestFirst", "stride": 0, "direction": "Right"},
        "padding": padding | {"pad_to_multiple_of": None},
        "added_tokens": [],
        "normalizer": None,
        "pre_tokenizer": {"type": "BertPreTokenizer"},
        "post_processor": {"type": "BertProcessing", "cls": ["[CLS]", 1], "sep": ["[SEP]", 2]},
        "decoder": None,
        "model": model | {"max_input_chars_per_word": 100, "vocab": {word: at for at, word in enumerate(words)}},
    }
    (path := folder / "tokenizer.json").write_text(json.dumps(settings))
    return path


def workbook():
    book = openpyxl.Workbook()
    book.active.title, book.active["B2"] = "Fees", "Fees of the season"
    for row, values in enumerate([("Name", "Sum"), ("@home", -4.5), ("+44 call", 'Dün, "a"')], 4):
        for column, value in enumerate(values, 26):
            book.active.cell(row, column, value)
    book.active["Z7"], book.active["AA7"] = "=cmd|calc", 2
    book.active["Z7"].data_type = "s"
    book.properties.title, book.properties.creator = "Harbour fees", "Port office"
    return saved(book)


def between_paragraphs():
    return write(write(new_page(height=420), FOG), FROST, top=350)


def chart():
    page = between_paragraphs()
    page.draw_polyline([(90, 135), (90, 270), (330, 270)])
    for index, (label, height) in enumerate((("North", 50), ("South", 110), ("West", 80))):
        page.draw_rect((110 + 70 * index, 270 - height, 150 + 70 * index, 270), fill=(0.8, 0.1, 0.1))
        page.insert_text((115 + 70 * index, 282), label, fontsize=8)
    page.insert_text((68, 165), "500", fontsize=8)
    return write(page, ["Figure 1: Landings at each quay."], top=310, size=10)
