"""Every metric. Attributes are tenants, classes, states and codes, never ids."""

import asyncio
import contextlib
import time
from collections.abc import Callable
from functools import cache

import psutil
from opentelemetry import metrics
from opentelemetry.metrics import CallbackOptions, Histogram, Observation

from ..contract.job.tasks import Outcome, PageBatch
from ..contract.receipt.receipt import Receipt
from ..contract.request.request import account_of

_LAG_SAMPLE_SECONDS = 0.25
_METHODS = ("GET", "HEAD", "POST", "DELETE")
_SECONDS = (0.001, 0.005, 0.02, 0.1, 0.25, 0.5, 1, 2.5, 5, 15, 60, 300, 900)
_RATIOS = (0.01, 0.03, 0.1, 0.25, 0.5, 0.7, 0.9, 1, 1.3, 2, 4, 10)

_meter = metrics.get_meter("unabridged")


def _histogram(name: str, unit: str, description: str) -> Histogram:
    buckets = _SECONDS if unit == "s" else _RATIOS
    return _meter.create_histogram(f"unabridged.{name}", unit, description, explicit_bucket_boundaries_advisory=buckets)


_queue_age = _histogram("queue.age", "s", "How long a task waited for a child")
_lease_use = _histogram("lease.use", "1", "The share of its lease that a task used")
_page_time = _histogram("page.duration", "s", "A child's seconds for each page of a batch")
_estimate_error = _histogram("estimate.error", "1", "The difference between measured and estimated, over measured")
_loop_lag = _histogram("event_loop.lag", "s", "How late the worker's event loop wakes")
_request_time = _histogram("http.request.duration", "s", "How long the service took to answer")
_pages = _meter.create_counter("unabridged.pages", "{page}", "Pages converted")
_fallbacks = _meter.create_counter("unabridged.fallbacks", "{page}", "Pages read by a lesser route")
_verdicts = _meter.create_counter("unabridged.verdicts", "{job}", "Runs finished")
_cache = _meter.create_counter("unabridged.cache.decisions", "{job}", "Cache lookups and admissions")


def task_claimed(tenant: str, task: str, waited: float) -> None:
    _queue_age.record(waited, {"tenant": account_of(tenant), "task": task})


def batch_ended(tenant: str, batch: PageBatch, outcome: Outcome) -> None:
    of = {"tenant": account_of(tenant), "class": batch.page_class.value}
    _lease_use.record(outcome.seconds / batch.lease_seconds, of | {"ending": outcome.ending.value})
    if done := len(outcome.coverage.pages):
        _page_time.record(outcome.seconds / done, of)
    for group in outcome.coverage.groups:
        _pages.add(len(group.pages), of | {"state": group.state.value})
    for fallback, pages in outcome.coverage.fallbacks.items():
        _fallbacks.add(len(pages), of | {"reason": fallback.value, "cause": fallback.cause})


def job_finished(tenant: str, receipt: Receipt) -> None:
    of, cache = {"tenant": account_of(tenant), "class": str(receipt.classification or "none")}, receipt.cache
    source = receipt.timeout.source if receipt.timeout else "none"
    _verdicts.add(1, of | {"verdict": str(receipt.verdict), "timeout_source": source})
    decided = {"lookup": cache.lookup, "admission": cache.admission, "reason": cache.reason}
    _cache.add(1, {"tenant": account_of(tenant)} | {name: value or "none" for name, value in decided.items()})
    estimated, measured = receipt.estimate.seconds, receipt.times.conversion_seconds
    if receipt.complete and estimated and measured:
        _estimate_error.record(abs(measured - estimated) / measured, of)


def request_answered(method: str, route: str | None, status: int | None, seconds: float) -> None:
    """With no tenant, since the service shows its metrics to whoever can reach it."""
    known = method if method in _METHODS else "other"
    _request_time.record(seconds, {"method": known, "route": route or "none", "status": str(status or "none")})


async def watch_worker() -> None:
    _observe_processes()
    while True:
        start = time.monotonic()
        await asyncio.sleep(_LAG_SAMPLE_SECONDS)
        _loop_lag.record(max(0.0, time.monotonic() - start - _LAG_SAMPLE_SECONDS))


def _over_children(measure: Callable[[psutil.Process], float]) -> float:
    total = 0.0
    for child in psutil.Process().children(recursive=True):
        with contextlib.suppress(psutil.Error):
            total += measure(child)
    return total


def _by_part(worker: float, children: float) -> list[Observation]:
    return [Observation(worker, {"part": "worker"}), Observation(children, {"part": "children"})]


def _cpu_seconds(_: CallbackOptions) -> list[Observation]:
    """A process that has ended counts under the one that waited for it."""
    own, living = psutil.Process().cpu_times(), _over_children(lambda child: sum(child.cpu_times()[:4]))
    return _by_part(own.user + own.system, living + own.children_user + own.children_system)


def _memory(_: CallbackOptions) -> list[Observation]:
    return _by_part(psutil.Process().memory_info().rss, _over_children(lambda child: child.memory_info().rss))


@cache
def _observe_processes() -> None:
    _meter.create_observable_counter("unabridged.worker.cpu.time", [_cpu_seconds], "s", "CPU time")
    _meter.create_observable_gauge("unabridged.worker.memory", [_memory], "By", "Resident memory")
