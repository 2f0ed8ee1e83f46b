"""Documents in, Markdown out, with a receipt that accounts for every page and every second."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from .client.batch.batch import Batch
    from .client.blocking import extract
    from .client.client import Client
    from .client.continuation import Resume
    from .client.forgetting import Forgotten
    from .client.integrations.langchain import UnabridgedLoader as UnabridgedLoader
    from .client.integrations.llama_index import UnabridgedReader as UnabridgedReader
    from .client.job import Job
    from .client.outputs.changes import Change, changes
    from .client.result import Result
    from .contract.errors import JobNotFound, StackError, UnabridgedError
    from .contract.job.state import Start
    from .contract.job.webhook import Webhook
    from .contract.page.about import About
    from .contract.page.ranges import PageSet
    from .contract.page.records import PageState
    from .contract.page.result import Page
    from .contract.receipt.batch import BatchReceipt
    from .contract.receipt.explain import Explanation
    from .contract.receipt.incomplete import IncompleteResult
    from .contract.receipt.receipt import Receipt
    from .contract.receipt.stop import StopReason
    from .contract.receipt.verdict import Verdict
    from .render.output.blocks import Field, PlacedBlock, Region
    from .render.output.chunks import Chunk
    from .workflows.child import run_document

__all__ = [
    "About",
    "Batch",
    "BatchReceipt",
    "Change",
    "Chunk",
    "Client",
    "Explanation",
    "Field",
    "Forgotten",
    "IncompleteResult",
    "Job",
    "JobNotFound",
    "Page",
    "PageSet",
    "PageState",
    "PlacedBlock",
    "Receipt",
    "Region",
    "Result",
    "Resume",
    "StackError",
    "Start",
    "StopReason",
    "UnabridgedError",
    "Verdict",
    "Webhook",
    "changes",
    "extract",
    "run_document",
]

_HOMES = {
    "client.batch.batch": ("Batch",),
    "contract.receipt.batch": ("BatchReceipt",),
    "client.blocking": ("extract",),
    "client.client": ("Client",),
    "client.integrations.langchain": ("UnabridgedLoader",),
    "client.integrations.llama_index": ("UnabridgedReader",),
    "client.forgetting": ("Forgotten",),
    "client.outputs.changes": ("Change", "changes"),
    "client.job": ("Job",),
    "client.result": ("Result",),
    "client.continuation": ("Resume",),
    "contract.receipt.incomplete": ("IncompleteResult",),
    "contract.errors": ("JobNotFound", "StackError", "UnabridgedError"),
    "contract.receipt.explain": ("Explanation",),
    "contract.job.state": ("Start",),
    "contract.job.webhook": ("Webhook",),
    "contract.page.ranges": ("PageSet",),
    "contract.receipt.receipt": ("Receipt",),
    "contract.page.records": ("PageState",),
    "contract.page.result": ("Page",),
    "contract.receipt.stop": ("StopReason",),
    "contract.receipt.verdict": ("Verdict",),
    "contract.page.about": ("About",),
    "render.output.blocks": ("Field", "PlacedBlock", "Region"),
    "render.output.chunks": ("Chunk",),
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
