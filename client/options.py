"""The SDK's keyword options, checked and turned into the contract's terms."""

import os
import re
import uuid
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, TypedDict, TypeVar

from pydantic import ValidationError

from ..contract.errors import StackError
from ..contract.model import Frozen
from ..contract.page.ranges import LAST_NUMBER, PageSet
from ..contract.request.budgets import Budgets, IfBusy
from ..contract.request.profile import Profile, ProfileName
from ..contract.request.request import DEFAULT_TENANT, TENANT_PATTERN, Caller, Request, Source

_Model = TypeVar("_Model", bound=Frozen)

_PROFILE = {
    "profile": "name",
    "lang": "lang",
    "encoding": "encoding",
    "keep_hidden": "keep_hidden",
    "plugins": "plugins",
    "vision": "vision",
    "max_fallback": "max_fallback",
    "degrade_on_deadline": "degrade_on_deadline",
}
_BUDGETS = {
    "queue_budget": "queue_seconds",
    "processing_budget": "processing_seconds",
    "objective": "objective_seconds",
    "if_busy": "if_busy",
}


class BudgetOptions(TypedDict, total=False):
    """The options that are no part of a job's identity."""

    queue_budget: float | None
    processing_budget: float | None
    objective: float | None
    if_busy: IfBusy | None
    refresh: bool | None


class Options(BudgetOptions, total=False):
    pages: str | Iterable[int] | None
    profile: ProfileName | None
    lang: str | None
    encoding: str | None
    keep_hidden: bool | None
    plugins: Sequence[str] | None
    vision: str | None
    max_fallback: float | None
    degrade_on_deadline: bool | None
    password: str | None
    headers: Mapping[str, str] | None


class BadOption(ValueError):
    def __init__(self, option: str, problem: str) -> None:
        super().__init__(f"{option}: {problem}")
        self.option, self.problem = option, problem


@dataclass(frozen=True)
class Asked:
    """A request that lacks only its source."""

    pages: PageSet | None
    profile: Profile
    caller: Caller
    password: str | None = field(repr=False)
    headers: Mapping[str, str] = field(repr=False)

    def request(self, tenant: str, source: Source) -> Request:
        return Request(tenant=tenant, source=source, pages=self.pages, profile=self.profile, caller=self.caller)


def read_options(options: Options) -> Asked:
    refuse_unknown(options, Options)
    return Asked(
        pages=_pages(options.get("pages")),
        profile=_build(Profile, _PROFILE, options),
        caller=_caller(options),
        password=password_or_default(options.get("password")),
        headers=_headers(options.get("headers") or {}),
    )


def tenant_name(given: str | None = None) -> str:
    tenant = given or os.environ.get("UNABRIDGED_TENANT") or DEFAULT_TENANT
    if not re.fullmatch(TENANT_PATTERN, tenant):
        raise StackError("A tenant's name is up to 48 lower-case letters, digits, - and _.")
    return tenant


def password_or_default(given: str | None) -> str | None:
    return (os.environ.get("UNABRIDGED_PASSWORD") if given is None else given) or None


def read_budgets(options: BudgetOptions) -> Caller:
    refuse_unknown(options, BudgetOptions)
    return _caller(options)


def refuse_unknown(options: Mapping[str, Any], known: type) -> None:
    if unknown := options.keys() - known.__annotations__.keys():
        raise TypeError(f"unknown option {min(unknown)!r}")


def _caller(options: BudgetOptions) -> Caller:
    budgets = _build(Budgets, _BUDGETS, options)
    return Caller(operation=f"op-{uuid.uuid4().hex[:20]}", budgets=budgets, refresh=bool(options.get("refresh")))


def _build(model: type[_Model], fields: dict[str, str], options: Mapping[str, Any]) -> _Model:
    try:
        return model(**{name: options[option] for option, name in fields.items() if options.get(option) is not None})
    except ValidationError as error:
        first = error.errors()[0]
        option = next(option for option, name in fields.items() if name == first["loc"][0])
        raise BadOption(option, first["msg"].removeprefix("Value error, ")) from None


def _pages(pages: str | Iterable[int] | None) -> PageSet | None:
    if pages is None:
        return None
    try:
        chosen = PageSet.parse(pages) if isinstance(pages, str) else PageSet.of(min(n, LAST_NUMBER) for n in pages)
    except (ValueError, TypeError) as error:
        problem = str(error) if isinstance(pages, str) else "give a range such as '1-5', or a list of numbers from 1"
        raise BadOption("pages", problem) from None
    if not chosen or 0 in chosen:
        raise BadOption("pages", "name at least one page, counting from 1")
    return chosen


def _headers(headers: Mapping[str, str]) -> Mapping[str, str]:
    for name, value in headers.items():
        if not re.fullmatch(r"[!#$%&'*+.^_`|~0-9A-Za-z-]+", name) or re.search(r"[\x00-\x08\x0a-\x1f\x7f]", str(value)):
            raise BadOption("headers", "a header is `Name: value` on one line")
        if name.lower() in ("content-length", "transfer-encoding"):
            raise BadOption("headers", f"a download sends no body, and so no {name}")
    return {name: str(value).strip() for name, value in headers.items()}
