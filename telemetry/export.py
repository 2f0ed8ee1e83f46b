"""Export over OTLP, when the standard `OTEL_*` settings name a collector."""

import os
from functools import cache
from importlib import import_module
from typing import Any

from opentelemetry import metrics, trace


@cache
def export_if_asked(service: str) -> None:
    """A program that has set up its own providers keeps them, and our spans and metrics go there."""
    if not isinstance(trace.get_tracer_provider(), trace.ProxyTracerProvider):
        return
    spans, measures = _exporters("TRACES", "trace_exporter"), _exporters("METRICS", "metric_exporter")
    if not (spans or measures):
        return
    from opentelemetry.sdk.metrics import MeterProvider
    from opentelemetry.sdk.metrics.export import PeriodicExportingMetricReader
    from opentelemetry.sdk.resources import Resource
    from opentelemetry.sdk.trace import TracerProvider
    from opentelemetry.sdk.trace.export import BatchSpanProcessor

    named = "OTEL_SERVICE_NAME" in os.environ or "service.name=" in os.environ.get("OTEL_RESOURCE_ATTRIBUTES", "")
    resource = Resource.create({} if named else {"service.name": service})
    if spans:
        provider = TracerProvider(resource=resource)
        provider.add_span_processor(BatchSpanProcessor(spans.OTLPSpanExporter()))
        trace.set_tracer_provider(provider)
    if measures:
        reader = PeriodicExportingMetricReader(measures.OTLPMetricExporter())
        metrics.set_meter_provider(MeterProvider([reader], resource))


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
