"""The reviews and the vision model's answers for one source. Each is written once, and no prune removes it."""

import hashlib
import re
from contextlib import suppress
from typing import TypeVar

from ..contract.model import Frozen
from ..contract.page.records import PageRecord
from ..contract.page.settling import Review, VisionAnswer
from .blobs import Blobs

_Settlement = TypeVar("_Settlement", bound=Frozen)
_REVIEW = re.compile(r"(\d+)\.([0-9a-f]+)\.json")


class _AcceptedText(Frozen):
    format: int = 1
    record: PageRecord


class Settlements:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self.prefix = blobs, prefix

    def count(self) -> int:
        return len(self._blobs.names(self.prefix))

    def reviewed(self) -> dict[int, list[str]]:
        """For each page, the ids of the texts that have a review."""
        found: dict[int, list[str]] = {}
        for name in filter(None, map(_REVIEW.fullmatch, self._blobs.names(self.prefix))):
            found.setdefault(int(name[1]), []).append(name[2])
        return found

    def review(self, page: int, text_id: str) -> Review | None:
        return self._load(f"{page}.{text_id}", Review)

    def add_review(self, review: Review, text_id: str) -> bool:
        """False if that text has one already."""
        return self._add(f"{review.page}.{text_id}", review)

    def accepted_text(self, page: int, text_id: str) -> PageRecord | None:
        found = self._load(f"{page}.{text_id}.accepted", _AcceptedText)
        return found and found.record

    def keep_accepted_text(self, record: PageRecord, text_id: str) -> None:
        """A later conversion may never give it again."""
        self._add(f"{record.number}.{text_id}.accepted", _AcceptedText(record=record))

    def answer(self, page: int, model: str) -> VisionAnswer | None:
        return self._load(_of_model(page, model), VisionAnswer)

    def add_answer(self, page: int, answer: VisionAnswer) -> bool:
        return self._add(_of_model(page, answer.model), answer)

    def _add(self, name: str, record: Frozen) -> bool:
        return self._blobs.create(f"{self.prefix}/{name}.json", record.model_dump_json().encode())

    def _load(self, name: str, kind: type[_Settlement]) -> _Settlement | None:
        with suppress(FileNotFoundError):
            return kind.model_validate_json(self._blobs.get(f"{self.prefix}/{name}.json"))
        return None


def _of_model(page: int, model: str) -> str:
    return f"{page}.vision-{hashlib.sha256(model.encode()).hexdigest()[:16]}"
