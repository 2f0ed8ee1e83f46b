"""What the loader and the reader share: sources to chunks, one document at a time, with plain metadata."""

import asyncio
import json
from collections.abc import AsyncIterator, Iterator
from typing import Unpack

from ...render.output.chunks import DEFAULT_SIZE, Chunk
from ..batch.submitting import Sources, documents_in
from ..blocking import extract
from ..client import Client
from ..options import Options, read_options
from ..result import Result
from ..tokens import TokenizerLike, limit_of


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
        for source in documents_in(sources):
            yield from self._chunks(extract(source, **self._options))

    async def async_chunks(self, sources: Sources) -> AsyncIterator[Chunk]:
        client = await Client.connect()
        for source in documents_in(sources):
            chunks = self._chunks(await client.extract(source, **self._options))
            while chunk := await asyncio.to_thread(next, chunks, None):
                yield chunk

    def _chunks(self, result: Result) -> Iterator[Chunk]:
        for each in result.walk():
            yield from each.iter_chunks(self._limit, partial=self._partial)


def metadata_of(chunk: Chunk) -> dict[str, str | int]:
    """Only strings and numbers, which every vector store takes. Lists are JSON."""
    fields = chunk.model_dump(mode="json", exclude={"format", "id", "text"}, exclude_none=True)
    fields |= {"page": chunk.pages[0]} if chunk.pages else {}
    return {name: json.dumps(own, ensure_ascii=False) if isinstance(own, list) else own for name, own in fields.items()}
