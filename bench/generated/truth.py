"""What is known to be on a document: all that making hands to scoring."""

import json
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Literal

TRUTH_FILE = "truth.jsonl"


@dataclass(frozen=True)
class Value:
    """One thing that a reader must be able to find. `text` has a line break wherever the page has one."""

    type: Literal["cell", "pair", "tick", "address", "sentence"]
    text: str
    label: str = ""
    """The column's heading, or the label of the pair, the tick box or the address."""
    key: str = ""
    """For a cell, the text that names its row. For a tick box, the side of its label: "before" or "after"."""
    others: str = ""
    """One to a line: a cell's table's headings, the lines beside an address, or the labels of a tick box's group."""


@dataclass(frozen=True)
class Truth:
    path: str
    kind: str
    maker: str
    traits: list[str]
    """How this document differs from others of its kind, for finding what the wrong ones share."""
    values: list[Value]


def save(folder: Path, truths: list[Truth]) -> None:
    lines = (json.dumps(asdict(truth), ensure_ascii=False) + "\n" for truth in truths)
    (folder / TRUTH_FILE).write_text("".join(lines), encoding="utf-8")


def load(folder: Path) -> list[Truth]:
    records = map(json.loads, (folder / TRUTH_FILE).read_text(encoding="utf-8").splitlines())
    return [Truth(**record | {"values": [Value(**value) for value in record["values"]]}) for record in records]
