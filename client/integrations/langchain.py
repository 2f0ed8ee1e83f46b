"""A document loader for LangChain. It needs `pip install 'unabridged[langchain]'`."""

from collections.abc import AsyncIterator, Iterator
from typing import Any

from langchain_core.document_loaders import BaseLoader
from langchain_core.documents import Document

from ...render.output.chunks import Chunk
from .loading import Loading, Sources, metadata_of


class UnabridgedLoader(BaseLoader):
    def __init__(self, sources: Sources, **options: Any) -> None:
        """It takes `chunk_size`, `tokenizer`, `max_tokens`, `overlap`, `partial`, and the options of `extract`."""
        self._sources, self._loading = sources, Loading(**options)

    def lazy_load(self) -> Iterator[Document]:
        return map(_document, self._loading.chunks(self._sources))

    async def alazy_load(self) -> AsyncIterator[Document]:
        async for chunk in self._loading.async_chunks(self._sources):
            yield _document(chunk)


def _document(chunk: Chunk) -> Document:
    return Document(id=chunk.id, page_content=chunk.text, metadata=metadata_of(chunk))
