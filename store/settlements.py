"""The reviews and the vision model's answers for one source. Each is written once, and no prune removes it."""

import hashlib
from contextlib import suppress
from typing import TypeVar

from ..contract.model import Frozen
from ..contract.page.settling import Review, VisionAnswer
from .blobs import Blobs

_Settlement = TypeVar("_Settlement", bound=Frozen)


class Settlements:
    def __init__(self, blobs: Blobs, prefix: str) -> None:
        self._blobs, self.prefix = blobs, prefix

    def count(self) -> int:
        return len(self._blobs.names(self.prefix))

    def review(self, page: int, text_id: str) -> Review | None:
        return self._load(f"{page}.{text_id}", Review)

    def add_review(self, review: Review, text_id: str) -> bool:
        """False if that text has one already."""
        return self._add(f"{review.page}.{text_id}", review)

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
