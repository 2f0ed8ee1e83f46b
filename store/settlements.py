"""The reviews and the vision model's answers for one source. Each is written once, and no prune removes it."""

import hashlib
import re
from contextlib import suppress
from datetime import datetime
from typing import TypeVar

from ..contract.model import Frozen
from ..contract.page.answers import text_in
from ..contract.page.records import PageRecord
from ..contract.page.settling import Review, VisionAnswer
from .blobs import Blobs

_Settlement = TypeVar("_Settlement", bound=Frozen)
_REVIEW = re.compile(r"(\d+)\.([0-9a-f]+)(?:\.(\d+))?\.json")
"""Its page, the text's id, and its revision, which format 1 does not have."""


class _AcceptedText(Frozen):
    format: int = 1
    record: PageRecord


class Settlements:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self.prefix = blobs, prefix

    def count(self) -> int:
        return len(self._blobs.names(self.prefix))

    def reviewed(self) -> dict[int, dict[str, int]]:
        """For each page, the ids of the texts that have a review, each with its latest revision."""
        found: dict[int, dict[str, int]] = {}
        for name in filter(None, map(_REVIEW.fullmatch, self._blobs.names(self.prefix))):
            texts = found.setdefault(int(name[1]), {})
            texts[name[2]] = max(texts.get(name[2], 0), int(name[3] or 0))
        return found

    def revised_since(self, time: datetime | None) -> bool:
        names = ((_REVIEW.fullmatch(blob.key.rpartition("/")[2]), blob) for blob in self._blobs.walk(self.prefix))
        return time is not None and any(name and name[3] and blob.modified > time.timestamp() for name, blob in names)

    def review(self, page: int, text_id: str, revision: int) -> Review | None:
        return self._load(f"{page}.{text_id}" + f".{revision}" * bool(revision), Review)

    def add_review(self, review: Review, text_id: str, revision: int) -> bool:
        """False if that revision is there already."""
        return self._add(f"{review.page}.{text_id}.{revision}", review)

    def accepted_text(self, page: int, text_id: str) -> PageRecord | None:
        found = self._load(f"{page}.{text_id}.accepted", _AcceptedText)
        return found and found.record

    def keep_accepted_text(self, record: PageRecord, text_id: str) -> None:
        """A later conversion may never give it again."""
        self._add(f"{record.number}.{text_id}.accepted", _AcceptedText(record=record))

    def answer(self, page: int, model: str) -> VisionAnswer | None:
        """One that an earlier release stored may begin with the model's reasoning, or hold nothing else."""
        found = self._load(_of_model(page, model), VisionAnswer)
        return found.but(markdown=text) if found and (text := text_in(found.markdown)) else None

    def add_answer(self, page: int, answer: VisionAnswer) -> None:
        """The first usable one stays."""
        name = _of_model(page, answer.model)
        if not (self._add(name, answer) or self.answer(page, answer.model)):
            self._blobs.delete(f"{self.prefix}/{name}.json")
            self._add(name, answer)

    def _add(self, name: str, record: Frozen) -> bool:
        return self._blobs.create(f"{self.prefix}/{name}.json", record.model_dump_json().encode())

    def _load(self, name: str, kind: type[_Settlement]) -> _Settlement | None:
        with suppress(FileNotFoundError):
            return kind.model_validate_json(self._blobs.get(f"{self.prefix}/{name}.json"))
        return None


def revisions_in(reviewed: dict[int, dict[str, int]]) -> int:
    return sum(sum(texts.values()) for texts in reviewed.values())


def _of_model(page: int, model: str) -> str:
    return f"{page}.vision-{hashlib.sha256(model.encode()).hexdigest()[:16]}"
