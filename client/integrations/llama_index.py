"""A reader for LlamaIndex. It needs `pip install 'unabridged[llama-index]'`."""

from collections.abc import Iterator, Mapping
from typing import Any

from llama_index.core.readers.base import BaseReader
from llama_index.core.schema import Document

from .loading import Loading, Sources, metadata_of


class UnabridgedReader(BaseReader):
    def __init__(self, **options: Any) -> None:
        """It takes `chunk_size`, `tokenizer`, `max_tokens`, `overlap`, `partial`, and the options of `extract`."""
        self._loading = Loading(**options)

    def lazy_load_data(self, file: Sources, extra_info: Mapping[str, Any] | None = None) -> Iterator[Document]:
        for chunk in self._loading.chunks(file):
            metadata = {**metadata_of(chunk), **(extra_info or {})}
            # LlamaIndex would put the metadata before the text that it embeds, and so pass the limit.
            yield Document(
                id_=chunk.id,
                text=chunk.text,
                metadata=metadata,
                excluded_embed_metadata_keys=[*metadata],
                excluded_llm_metadata_keys=[
                    name for name in metadata if name not in ("source", "title", "page", "verdict")
                ],
            )
