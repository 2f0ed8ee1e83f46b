"""An explanation's page, with the pictures of the pages that need a look."""

from base64 import b64encode
from collections.abc import Iterator
from itertools import chain

from ..contract.page.ranges import NO_PAGES, PageSet
from ..contract.receipt.explain import Explanation
from ..render.output.explanation import explanation_html
from ..render.settling.view import Backdrop
from ..store.pictures import size_of
from .result import Result

_MOST_PICTURES = 12


def explanation_page(
    explanation: Explanation, result: Result | None, name: str | None = None, asked: PageSet = NO_PAGES
) -> Iterator[str]:
    """The pages that were `asked` for are drawn first, then those at fault, then those with a preserved region."""
    lines = explanation.receipt.pages
    wanted = [*dict.fromkeys(chain(asked & lines.requested, lines.doubtful | lines.damaged, lines.preserved))]
    pages, pictures = (
        (result.pages, result.page_pictures(wanted[:_MOST_PICTURES], framed=False)) if result else ((), {})
    )
    backdrops = {
        number: Backdrop(f"data:image/png;base64,{b64encode(picture).decode()}", *size_of(picture))
        for number, picture in pictures.items()
    }
    return explanation_html(explanation, pages, backdrops, name)
