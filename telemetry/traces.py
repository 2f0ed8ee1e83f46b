"""Spans. They hold only what is set on them here: an exception's message and trace are never recorded."""

from collections.abc import Generator
from contextlib import contextmanager

from opentelemetry import trace
from opentelemetry.trace.propagation.tracecontext import TraceContextTextMapPropagator

Value = str | float | bool | None

_tracer = trace.get_tracer("unabridged")
_propagator = TraceContextTextMapPropagator()


@contextmanager
def span(name: str, parent: str | None = None, **attributes: Value) -> Generator[None]:
    """`parent` is a `traceparent` that came with a request."""
    context = _propagator.extract({"traceparent": parent}) if parent else None
    with _tracer.start_as_current_span(
        f"unabridged.{name}", context, record_exception=False, set_status_on_exception=False
    ) as current:
        describe(**attributes)
        try:
            yield
        except Exception as error:
            current.set_status(trace.StatusCode.ERROR, type(error).__name__)
            raise


def describe(**attributes: Value) -> None:
    known = {f"unabridged.{name}": value for name, value in attributes.items() if value is not None}
    trace.get_current_span().set_attributes({name: str(v) if isinstance(v, str) else v for name, v in known.items()})


def traceparent() -> str | None:
    carrier: dict[str, str] = {}
    _propagator.inject(carrier)
    return carrier.get("traceparent")
