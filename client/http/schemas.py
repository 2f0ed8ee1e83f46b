"""The bodies of our own routes, and how OpenAPI is told of bodies that the routes read themselves."""

from typing import Annotated, Any

from pydantic import BaseModel, ConfigDict, Field
from pydantic.json_schema import models_json_schema

from ...contract.request.budgets import IfBusy
from ...contract.request.profile import ProfileName
from .failures import ErrorBody
from .firecrawl_options import ParseOptions, ScrapeOptions

LONGEST_WAIT_SECONDS = 3600
MOST_IN_A_BATCH = 1000
ERRORS: dict[int | str, dict[str, Any]] = {"default": {"model": ErrorBody, "description": "An error, with its code"}}

_REFERENCE = "#/components/schemas/{model}"
_Short = Annotated[str, Field(max_length=2000)]


class BudgetBody(BaseModel):
    model_config = ConfigDict(extra="forbid")

    wait: float = Field(default=0, ge=0, le=LONGEST_WAIT_SECONDS, description="Seconds to wait for the job's end.")
    queue_budget: float | None = Field(
        default=None, description="Seconds that work may wait for a converter. The default is 900."
    )
    processing_budget: float | None = Field(
        default=None, description="Seconds of converters' time. The default follows the estimate."
    )
    objective: float | None = Field(
        default=None, description="In how many seconds the result is wanted. It informs admission."
    )
    if_busy: IfBusy | None = Field(
        default=None, description="What to do when the backlog is too long. The default is schedule."
    )
    refresh: bool | None = Field(default=None, description="Convert again, past the cache and the checkpoints.")
    webhook: _Short | None = Field(default=None, description="A URL to post to at the end.")
    webhook_secret: _Short | None = Field(default=None, description="It signs that post: whsec_ and then Base64.")
    # Empty and not None, which would try the operator's UNABRIDGED_PASSWORD on a caller's file.
    password: _Short = Field(default="", description="For an encrypted file.")

    def options(self) -> Any:
        """As the SDK's keywords."""
        return self.model_dump(exclude={"wait", "url", "urls", "webhook", "webhook_secret"})


class UploadBody(BudgetBody):
    pages: _Short | None = Field(default=None, description="As in 1-5,9 or 7-.")
    profile: ProfileName | None = Field(default=None, description="fast uses no models, and ocr reads only pictures.")
    lang: _Short | None = Field(default=None, description="OCR's languages, as in deu or eng+fra. The default is eng.")
    encoding: _Short | None = Field(
        default=None, description="Of a text file that does not declare its own, as in cp1252."
    )
    keep_hidden: bool | None = Field(default=None, description="Keep text that a viewer does not show, marked.")
    max_fallback: float | None = Field(
        default=None, description="The share of pages that may fall back. The default is 0.1."
    )
    degrade_on_deadline: bool | None = Field(
        default=None, description="Take quicker, worse routes when the budget runs out."
    )
    vision: _Short | None = Field(
        default=None, description="The model to ask about doubtful pages, at the workers' endpoint."
    )


class UrlBody(UploadBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"url": "https://example.org/report.pdf"}]})

    url: str = Field(description="An http or https URL.")
    headers: dict[str, str] | None = Field(default=None, description="Sent to the URL's own origin only.")


class BatchBody(UploadBody):
    model_config = ConfigDict(json_schema_extra={"examples": [{"urls": ["https://example.org/report.pdf"]}]})

    urls: list[str] = Field(min_length=1, max_length=MOST_IN_A_BATCH, description="http or https URLs.")


def form_of(model: type[BaseModel]) -> dict[str, Any]:
    """Each field as text that starts blank. The page at `/docs` would fill any other with a value of its own."""
    fields: dict[str, Any] = {}
    for name, schema in model.model_json_schema()["properties"].items():
        kind = schema.get("anyOf", [schema])[0]
        choices = kind.get("enum") or (["true", "false"] if kind.get("type") == "boolean" else None)
        fields[name] = {"type": "string", "default": "", "description": schema["description"]}
        fields[name] |= {"enum": ["", *choices]} if choices else {}
    return fields


def definitions() -> dict[str, Any]:
    models = (BudgetBody, UrlBody, BatchBody, ParseOptions, ScrapeOptions)
    return models_json_schema([(model, "validation") for model in models], ref_template=_REFERENCE)[1]["$defs"]


def reference(model: type[BaseModel]) -> dict[str, str]:
    return {"$ref": _REFERENCE.format(model=model.__name__)}


def body(
    *, json: type[BaseModel] | None = None, form: dict[str, Any] | None = None, many: bool = False
) -> dict[str, Any]:
    """`form` is the fields that may come with a file."""
    content: dict[str, Any] = {}
    if form is not None:
        file = {"type": "string", "format": "binary"}
        fields = {"file": {"type": "array", "items": file} if many else file, **form}
        content["multipart/form-data"] = {"schema": {"type": "object", "required": ["file"], "properties": fields}}
    if json is not None:
        content["application/json"] = {"schema": reference(json)}
    return {"requestBody": {"content": content}}
