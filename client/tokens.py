"""A tokenizer, however the user gives it, as a function that counts a text's tokens."""

import os
from collections.abc import Callable, Sized
from functools import lru_cache
from pathlib import Path
from typing import Any

from ..contract.errors import UnabridgedError
from ..render.output.chunks import DEFAULT_TOKENS, Limit

TokenizerLike = str | os.PathLike[str] | Callable[[str], int | Sized] | Any
"""A model's name on the Hugging Face Hub, a `tokenizer.json` or its folder, a tokenizer, or a function."""


def limit_of(size: int, tokenizer: TokenizerLike | None, max_tokens: int | None, overlap: int) -> Limit:
    if tokenizer is not None:
        return Limit(DEFAULT_TOKENS if max_tokens is None else max_tokens, overlap, counter(tokenizer))
    if max_tokens is not None:
        raise ValueError("a limit in tokens needs a tokenizer")
    return Limit(size, overlap)


def counter(tokenizer: TokenizerLike) -> Callable[[str], int]:
    """The model's special tokens count. Truncation and padding, which many tokenizers come with, are off."""
    import tokenizers

    if isinstance(tokenizer, str | os.PathLike):
        tokenizer = _named(os.fspath(tokenizer))
    tokenizer = tokenizer.compile() if isinstance(tokenizer, tokenizers.Tokenizer) else tokenizer
    if isinstance(tokenizer, tokenizers.CompiledTokenizer):
        return lambda text: len(tokenizer.encode(text, padding=None, truncation=None).ids)
    encode: Any = getattr(tokenizer, "encode", tokenizer)
    return lambda text: found if isinstance(found := encode(text), int) else len(found)


@lru_cache(maxsize=4)
def _named(name: str) -> Any:
    import tokenizers

    path = Path(name, "tokenizer.json") if Path(name).is_dir() else Path(name)
    try:
        if path.exists() or name.endswith(".json") or Path(name).is_dir():
            return tokenizers.Tokenizer.from_file(str(path)).compile()
        return tokenizers.Tokenizer.from_pretrained(name).compile()
    except Exception as error:
        problem = str(error).strip().partition("\n")[0]
        raise UnabridgedError(
            f"The tokenizer {name} cannot be loaded: {problem.rstrip('.')}. Name a model, or a tokenizer.json."
        ) from None
