"""The bodies of our own routes, and how OpenAPI is told of bodies that the routes read themselves."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from ...contract.request.budgets import IfBusy
from ...contract.request.profile import ProfileName
from .failures import ErrorBody
from .firecrawl_options import ParseOptions, ScrapeOptions

LONGEST_WAIT_SECONDS = 3600
ERRORS: dict[int | str, dict[str, Any]] = {"default": {"model": ErrorBody, "description": "An error, with its code"}}

_REFERENCE = "#/components/schemas/{model}"
_Short = Annotated[str, Field(max_length=2000)]


class BudgetBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    wait: float = Field(default=0, ge=0, le=LONGEST_WAIT_SECONDS, description="Seconds to wait for the job's end.")
    queue_budget: float | None = None
    processing_budget: float | None = None
    objective: float | None = None
    if_busy: IfBusy | None = None
    refresh: bool | None = None

    def options(self) -> Any:
        """As the SDK's keywords."""
        return self.model_dump(exclude={"wait", "url"})


class UploadBody(BudgetBody):
    pages: _Short | None = Field(default=None, description="As in 1-5,9 or 7-.")
    profile: ProfileName | None = None
    lang: _Short | None = None
    encoding: _Short | None = None
    keep_hidden: bool | None = Field(default=None, description="Keep text that a viewer does not show, marked.")
    max_fallback: float | None = None
    degrade_on_deadline: bool | None = None
    # Empty and not None, which would try the operator's UNABRIDGED_PASSWORD on a caller's file.
    password: _Short = ""


class UrlBody(UploadBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://example.org/report.pdf"}]})

    url: str
    headers: dict[str, str] | None = Field(default=None, description="Sent to the URL's own origin only.")


def definitions() -> dict[str, Any]:
    models = (BudgetBody, UrlBody, ParseOptions, ScrapeOptions)
    return models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)[1]["$defs"]


def reference(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=model.__name__)}


def body(*, json: type[BaseModel] | None = None, form: dict[str, Any] | None = None) -> dict[str, Any]:
    """`form` is the fields that may come with a file."""
    content: dict[str, Any] = {}
    if form is not None:
        fields = {"file": {"type": "string", "format": "binary"}, **form}
        content["multipart/form-data"] = {"schema": {"type": "object", "required": ["file"], "properties": fields}}
    if json is not None:
        content["application/json"] = {"schema": reference(json)}
    return {"requestBody": {"content": content}}
