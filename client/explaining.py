"""An explanation's page, with the pictures of the pages at fault."""

from collections.abc import Iterator

from ..contract.receipt.explain import Explanation
from ..render.output.explanation import explanation_html
from .result import Result

_MOST_PICTURES = 12


def explanation_page(explanation: Explanation, result: Result | None, name: str | None = None) -> Iterator[str]:
    at_fault = (explanation.receipt.pages.doubtful | explanation.receipt.pages.damaged).take(_MOST_PICTURES)
    pages, pictures = (result.pages, result.page_pictures([*at_fault])) if result else ((), {})
    return explanation_html(explanation, pages, pictures, name)
