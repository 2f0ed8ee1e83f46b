"""Documents in, Markdown out, with a receipt that accounts for every page and every second."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .client.blocking import extract
    from .client.client import Client
    from .client.job import Job
    from .client.result import Result
    from .contract.continuation import Resume
    from .contract.errors import IncompleteResult, JobNotFound, StackError, UnabridgedError
    from .contract.explain import Explanation
    from .contract.job import Start
    from .contract.ranges import PageSet
    from .contract.receipt import Receipt
    from .contract.records import PageState
    from .contract.result import Page
    from .contract.stop import StopReason
    from .contract.verdict import Verdict
    from .render.chunks import Chunk
    from .workflows.child import run_document

__all__ = [
    "Chunk",
    "Client",
    "Explanation",
    "IncompleteResult",
    "Job",
    "JobNotFound",
    "Page",
    "PageSet",
    "PageState",
    "Receipt",
    "Result",
    "Resume",
    "StackError",
    "Start",
    "StopReason",
    "UnabridgedError",
    "Verdict",
    "extract",
    "run_document",
]

_HOMES = {
    "client.blocking": ("extract",),
    "client.client": ("Client",),
    "client.job": ("Job",),
    "client.result": ("Result",),
    "contract.continuation": ("Resume",),
    "contract.errors": ("IncompleteResult", "JobNotFound", "StackError", "UnabridgedError"),
    "contract.explain": ("Explanation",),
    "contract.job": ("Start",),
    "contract.ranges": ("PageSet",),
    "contract.receipt": ("Receipt",),
    "contract.records": ("PageState",),
    "contract.result": ("Page",),
    "contract.stop": ("StopReason",),
    "contract.verdict": ("Verdict",),
    "render.chunks": ("Chunk",),
    "workflows.child": ("run_document",),
}


def __getattr__(name: str) -> Any:
    """Exports load on first use, so that workflows and children never load the client."""
    for module, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f".{module}", __name__), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")


def __dir__() -> list[str]:
    return __all__
