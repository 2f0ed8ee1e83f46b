"""A container's text with its members', where there is one stream for all."""

import json
from collections.abc import Iterator
from itertools import islice

from ..render.output.formats import Form
from ..render.output.markdown import member_heading
from .result import Result


def one_after_another(result: Result, form: Form) -> Iterator[str]:
    """In Markdown each member is under its name, and in JSON it is the next value."""
    for each in result.walk():
        if each is not result and form.format == "markdown":
            yield member_heading(each.source or "")
        yield from each.stream(form, partial=True)


def as_one_value(result: Result, form: Form) -> Iterator[str]:
    """JSON in which a container has `members`, at any depth, each with its `path`."""
    yield '{"members": ['
    for index, member in enumerate(islice(result.walk(), 1, None)):
        yield f'{"," if index else ""}{{"path": {json.dumps(member.source)}, '
        yield from _opened(member, form)
    yield "], "
    yield from _opened(result, form)


def _opened(result: Result, form: Form) -> Iterator[str]:
    pieces = result.stream(form, partial=True)
    yield next(pieces).removeprefix("{")
    yield from pieces
