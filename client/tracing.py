"""How a request carries its caller's trace to the workers."""

from ..contract.request import identity
from ..contract.request.request import Request
from ..telemetry import traces


def traced(request: Request) -> Request:
    """The workers' spans for it become children of the current one."""
    return request.but(caller=request.caller.but(trace=traces.traceparent()))


def submitted(request: Request) -> Request:
    """For a batch's document, which the batch starts later."""
    with traces.span("submit", job=identity.job_id(request)):
        return traced(request)
