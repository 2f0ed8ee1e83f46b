"""Temporal's native runtime, with its log sent to Python's. The default one prints it on stdout, among the Markdown."""

import logging
import os
from functools import cache

from temporalio.runtime import LogForwardingConfig, LoggingConfig, Runtime, TelemetryConfig


def temporal_runtime() -> Runtime:
    return _runtime_of(os.getpid())


@cache
def _runtime_of(_process: int) -> Runtime:
    """One a process, since it does not survive a fork."""
    forwarding = LogForwardingConfig(logging.getLogger("unabridged.temporal"))
    return Runtime(telemetry=TelemetryConfig(logging=LoggingConfig(filter="ERROR", forwarding=forwarding)))
