"""The options that shape an output, checked alike for the command, the SDK and the service."""

from collections.abc import Mapping
from typing import Any, Literal, TypedDict

from pydantic import ValidationError

from ..render.output.chunks import LEAST_SIZE
from ..render.output.formats import Form
from .options import BadOption, Options, refuse_unknown
from .tokens import limit_of

_FORMAT_OF = {"page_markers": "markdown"} | dict.fromkeys(
    ("chunk_size", "tokenizer", "max_tokens", "overlap"), "chunks"
)


class TextOptions(TypedDict, total=False):
    format: Literal["markdown", "json", "chunks"] | None
    page_markers: bool | None
    keep_margins: bool | None
    chunk_size: int | None
    tokenizer: str | None
    max_tokens: int | None
    overlap: int | None


class SyncOptions(Options, TextOptions, total=False):
    figures: bool | None
    tables: bool | None
    searchable: bool | None


def read_form(options: Mapping[str, Any], earlier: Form | None = None) -> Form:
    """From those of the options that are a form's. One that would have no effect is refused."""
    given = {name: value for name in Form.model_fields if (value := options.get(name)) is not None}
    try:
        form = (earlier or Form()).but(**given)
    except ValidationError as error:
        raise BadOption(str(error.errors()[0]["loc"][0]), error.errors()[0]["msg"]) from None
    changed = form.model_dump(include=set(given), exclude_defaults=True)
    for name in changed:
        if (own := _FORMAT_OF.get(name, form.format)) != form.format:
            raise BadOption(name, f"it is for the format {own}, and the format is {form.format}")
    if form.chunk_size < LEAST_SIZE:
        raise BadOption("chunk_size", f"a chunk holds at least {LEAST_SIZE} characters")
    if form.tokenizer and "chunk_size" in changed:
        raise BadOption("chunk_size", "it counts characters, and with a tokenizer the limit is in tokens")
    if form.format == "chunks":
        _check_limit(form)
    return form


def read_text_form(options: TextOptions) -> Form:
    refuse_unknown(options, TextOptions)
    return read_form(options)


def _check_limit(form: Form) -> None:
    for name, overlap in (("max_tokens", 0), ("overlap", form.overlap)):
        try:
            limit_of(form.chunk_size, form.tokenizer, form.max_tokens, overlap)
        except ValueError as error:
            raise BadOption(name, str(error)) from None
