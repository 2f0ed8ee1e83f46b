"""The four identities: source, job, cache key and artifact."""

import hashlib
import json
import re
from typing import Any

from ..model import Frozen
from ..page.coverage import Coverage
from ..page.result import RESULT_FORMAT
from .budgets import BUDGET_POLICY_VERSION
from .plan import Inventory, Plan, plan_of
from .profile import Reading
from .request import Request, Source

KEY_VERSION = 1

_FIRST_OPTIONS = {"name", "lang", "encoding", "max_fallback", "degrade_on_deadline"}
"""Those of version 1 of the keys, which each have a place of their own in them."""
_JOB_ID = re.compile(r"job-[0-9a-f]{24}")


class Policy(Frozen):
    """The versions of our own rules that a cache key depends on."""

    budgets: int = BUDGET_POLICY_VERSION
    output: int = RESULT_FORMAT
    key: int = KEY_VERSION


def digest_of(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _options(reading: Reading) -> list[Any]:
    """Every option of a reading. One at its default adds nothing, so a new option moves no id that users hold."""
    later = reading.model_dump(mode="json", exclude_defaults=True, exclude=_FIRST_OPTIONS)
    return [reading.name, reading.lang, reading.encoding, *([later] if later else [])]


def _named(request: Request) -> list[Any]:
    profile, pages = request.profile, request.pages
    options = [*_options(profile), float(profile.max_fallback)]
    return [request.tenant, source_id(request.source), None if pages is None else str(pages), options]


def reading_id(reading: Reading) -> str:
    return digest_of(_options(reading))[:16]


def source_id(source: Source) -> str:
    return f"sha256:{source.digest};{source.media_type}"


def digest_in(source: str) -> str:
    """From a source's id."""
    return source.removeprefix("sha256:").partition(";")[0]


def fingerprint(engines: dict[str, str]) -> str:
    """Workers with the same one give the same text for every request, so it names their queues and checkpoints."""
    return digest_of(engines)[:16]


def conversion(reading: Reading, inventory: Inventory, *, ocr_asked: bool) -> str:
    """The digest of a reading's plan, with the versions of those of its parts that can have shaped the text."""
    plan = plan_of(reading) or Plan()
    parts = set(plan.parts) - (set() if ocr_asked else set(plan.ocr_readers))
    return digest_of(plan.model_dump(), inventory.used_by(parts))[:16]


def job_id(request: Request) -> str:
    return "job-" + digest_of(_named(request), request.profile.degrade_on_deadline)[:24]


def is_job_id(text: str) -> bool:
    return _JOB_ID.fullmatch(text) is not None


def batch_id(*parts: Any) -> str:
    return "batch-" + digest_of(*parts)[:24]


def members_id(request: Request) -> str:
    """Of the batch of a container's members."""
    return batch_id(job_id(request), *filter(None, [request.caller.room]))


def is_batch_id(text: str) -> bool:
    return re.fullmatch(r"batch-[0-9a-f]{24}", text) is not None


def cache_key(request: Request, conversion: str, policy: Policy | None = None) -> str:
    policy = policy or Policy()
    return digest_of(_named(request), conversion, policy.budgets, policy.output, policy.key)


def checkpoint_key(request: Request, fingerprint: str) -> str:
    """Shared by every job and range that reads this source's pages in the same way."""
    return digest_of(request.source.media_type, fingerprint, *_options(request.profile.but(vision=None)))[:24]


def artifact_id(key: str, classification: str | None, coverage: Coverage, settled: str | None = None) -> str:
    """`settled` stands for the reviews and the vision model's answers that are in the text."""
    fallbacks = {name: str(pages) for name, pages in coverage.fallbacks.items()}
    return "artifact-" + digest_of(key, classification, str(coverage.read), fallbacks, *filter(None, [settled]))[:24]
