"""Export over OTLP, when the standard `OTEL_*` settings name a collector, and to `/metrics` where that is served."""

import os
import threading
from importlib import import_module
from typing import Any

from opentelemetry import metrics, trace

_first_call = threading.Lock()


def export_if_asked(service: str, *, scraped: bool = False) -> None:
    """A process's first call decides. A program that has set up its own providers keeps them, and ours go there."""
    if not (_first_call.acquire(blocking=False) and isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider)):
        return
    if spans := _exporters("TRACES", "trace_exporter"):
        from opentelemetry.sdk.trace import TracerProvider
        from opentelemetry.sdk.trace.export import BatchSpanProcessor

        provider = TracerProvider(resource=_resource(service))
        provider.add_span_processor(BatchSpanProcessor(spans.OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    if readers := _metric_readers(scraped=scraped):
        from opentelemetry.sdk.metrics import MeterProvider

        metrics.set_meter_provider(MeterProvider(readers, _resource(service)))


def _metric_readers(*, scraped: bool) -> list[Any]:
    readers: list[Any] = []
    if measures := _exporters("METRICS", "metric_exporter"):
        from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader

        readers.append(PeriodicExportingMetricReader(measures.OTLPMetricExporter()))
    if scraped:
        from opentelemetry.exporter.prometheus import PrometheusMetricReader

        # The target's info would show the machine's OTEL_RESOURCE_ATTRIBUTES to whoever can reach the port.
        readers.append(PrometheusMetricReader(disable_target_info=True, scope_info_enabled=False))
    return readers


def _resource(service: str) -> Any:
    from opentelemetry.sdk.resources import Resource

    named = "OTEL_SERVICE_NAME" in os.environ or "service.name=" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
    return Resource.create({} if named else {"service.name": service})


def _exporters(signal: str, module: str) -> Any:
    """The exporter's module for this signal. With no endpoint there is none, and not the default of localhost."""

    def setting(name: str) -> str:
        return os.environ.get(f"OTEL_EXPORTER_OTLP_{signal}_{name}") or os.environ.get(f"OTEL_EXPORTER_OTLP_{name}", "")

    chosen = os.environ.get(f"OTEL_{signal}_EXPORTER", "")
    if "otlp" not in (chosen or ("otlp" if setting("ENDPOINT") else "")):
        return None
    return import_module(
        f"opentelemetry.exporter.otlp.proto.{'grpc' if setting('PROTOCOL') == 'grpc' else 'http'}.{module}"
    )
