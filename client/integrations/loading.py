"""What the loader and the reader share: sources to chunks, one document at a time, with plain metadata."""

import asyncio
import json
import os
from collections.abc import AsyncIterator, Iterable, Iterator
from pathlib import Path
from typing import Any, Unpack

from ...contract.request.media import DOCUMENT_SUFFIXES
from ...render.output.chunks import DEFAULT_SIZE, Chunk
from ..blocking import extract
from ..client import Client
from ..intake.intake import SourceLike, is_url
from ..options import Options, read_options
from ..tokens import TokenizerLike, limit_of

Sources = SourceLike | Iterable[SourceLike]


class Loading:
    def __init__(
        self,
        *,
        chunk_size: int = DEFAULT_SIZE,
        tokenizer: TokenizerLike | None = None,
        max_tokens: int | None = None,
        overlap: int = 0,
        partial: bool = False,
        **options: Unpack[Options],
    ) -> None:
        """Incomplete text raises `IncompleteResult`, unless `partial` asks for it with its notices."""
        self._limit, self._partial = limit_of(chunk_size, tokenizer, max_tokens, overlap), partial
        self._options = options
        self._options["pages"] = read_options(options).pages

    def chunks(self, sources: Sources) -> Iterator[Chunk]:
        for source in _each(sources):
            yield from extract(source, **self._options).iter_chunks(self._limit, partial=self._partial)

    async def async_chunks(self, sources: Sources) -> AsyncIterator[Chunk]:
        client = await Client.connect()
        for source in _each(sources):
            result = await client.extract(source, **self._options)
            chunks = result.iter_chunks(self._limit, partial=self._partial)
            while chunk := await asyncio.to_thread(next, chunks, None):
                yield chunk


def _each(sources: Sources) -> Iterator[SourceLike]:
    """A folder stands for the documents in it, at any depth."""
    single = isinstance(sources, str | bytes | os.PathLike) or hasattr(sources, "read")
    given: Any = [sources] if single else sources
    for source in given:
        if isinstance(source, str | os.PathLike) and not is_url(source) and os.path.isdir(source):  # noqa: PTH112
            files = sorted(Path(source).rglob("*"))
            yield from (path for path in files if path.suffix.lower() in DOCUMENT_SUFFIXES and path.is_file())
        else:
            yield source


def metadata_of(chunk: Chunk) -> dict[str, str | int]:
    """Only strings and numbers, which every vector store takes. Lists are JSON."""
    fields = chunk.model_dump(mode="json", exclude={"format", "id", "text"}, exclude_none=True)
    fields |= {"page": chunk.pages[0]} if chunk.pages else {}
    return {name: json.dumps(own, ensure_ascii=False) if isinstance(own, list) else own for name, own in fields.items()}
