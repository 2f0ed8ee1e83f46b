"""The four identities: source, job, cache key and artifact."""

import hashlib
import json
import re
from typing import Any

from ..model import Frozen
from ..page.coverage import Coverage
from ..page.result import RESULT_FORMAT
from .budgets import BUDGET_POLICY_VERSION
from .request import Request, Source

KEY_VERSION = 1

_JOB_ID = re.compile(r"job-[0-9a-f]{24}")


class Policy(Frozen):
    """The versions of our own rules that a cache key depends on."""

    budgets: int = BUDGET_POLICY_VERSION
    output: int = RESULT_FORMAT
    key: int = KEY_VERSION


def _digest(*parts: Any) -> str:
    return hashlib.sha256(json.dumps(parts, sort_keys=True).encode()).hexdigest()


def _named(request: Request) -> list[Any]:
    """Spelled out, so that a field added to a model cannot move the ids that users have stored."""
    profile, pages = request.profile, request.pages
    return [
        request.tenant,
        source_id(request.source),
        None if pages is None else str(pages),
        [profile.name, profile.lang, profile.encoding, float(profile.max_fallback)],
    ]


def source_id(source: Source) -> str:
    return f"sha256:{source.digest};{source.media_type}"


def fingerprint(engines: dict[str, str]) -> str:
    return _digest(engines)[:16]


def job_id(request: Request) -> str:
    return "job-" + _digest(_named(request), request.profile.degrade_on_deadline)[:24]


def is_job_id(text: str) -> bool:
    return _JOB_ID.fullmatch(text) is not None


def cache_key(request: Request, engines: str, policy: Policy | None = None) -> str:
    policy = policy or Policy()
    return _digest(_named(request), engines, policy.budgets, policy.output, policy.key)


def checkpoint_key(request: Request, engines: str) -> str:
    """Shared by every job and range that reads this source's pages in the same way."""
    profile = request.profile
    return _digest(request.source.media_type, engines, profile.name, profile.lang, profile.encoding)[:24]


def artifact_id(key: str, classification: str | None, coverage: Coverage) -> str:
    fallbacks = {name: str(pages) for name, pages in coverage.fallbacks.items()}
    return "artifact-" + _digest(key, classification, str(coverage.read), fallbacks)[:24]
