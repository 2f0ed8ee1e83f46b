"""From any exception to the one form of error. No answer quotes an exception that is not our own."""

import logging
from collections.abc import Sequence
from datetime import UTC, datetime
from http import HTTPStatus
from typing import Any

from fastapi import Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect
from temporalio.service import RPCError

from ...contract.errors import JobNotFound, NewerRelease, StackError, StillOpen, UsageError
from ...contract.receipt.incomplete import IncompleteResult
from ...contract.receipt.stop import storage_stop
from ...store.blobs import is_full
from ...telemetry.logs import event, place_of
from ..options import BadOption
from .failures import Failure, failure_of

_CALLER_LEFT = 499


def bad_request(message: str) -> Failure:
    return Failure(400, "bad_request", message)


def invalid(errors: Sequence[Any], whole: str = "the body") -> Failure:
    """Without the value, which may be a credential."""
    first = errors[0]
    place = ".".join(str(step) for step in first["loc"] if step != "query")
    return bad_request(f"{place or whole}: {first['msg'].removeprefix('Value error, ')}")


def error_response(error: Exception) -> Response:
    failure = _failure(error)
    headers = dict(error.headers or {}) if isinstance(error, HTTPException) else {}
    if failure.retry_after:
        headers["Retry-After"] = str(failure.retry_after)
    if failure.status == 401:
        headers["WWW-Authenticate"] = "Bearer"
    if failure.body.code == "body_stalled":
        headers["Connection"] = "close"
    absent = {name for name, value in failure.body if value is None}
    return Response(failure.body.model_dump_json(exclude=absent), failure.status, headers, "application/json")


def _failure(error: Exception) -> Failure:
    match error:
        case Failure():
            return error
        case IncompleteResult():
            return failure_of(error.receipt, datetime.now(UTC))
        case JobNotFound():
            return Failure(404, "job_not_found", "There is no such job or batch.")
        case StillOpen():
            message = f"Nothing was removed, since {error.args[0]} is open. Wait for it, or cancel it."
            return Failure(409, "still_open", message, details={"open": error.args[0]})
        case NewerRelease():
            return Failure(501, "newer_release", str(error))
        case BadOption() | UsageError():
            return bad_request(str(error))
        case RequestValidationError():
            return invalid(error.errors())
        case HTTPException():
            return Failure(error.status_code, HTTPStatus(error.status_code).name.lower(), error.detail)
        case ClientDisconnect():
            return Failure(_CALLER_LEFT, "caller_left", "The connection was closed.")
    event("http.error", logging.ERROR, error=place_of(error))
    match error:
        case StackError() | RPCError():
            return Failure(503, "temporal_unavailable", "Temporal cannot be used. `unabridged doctor` says why.")
        case OSError():
            stop = storage_stop(full=is_full(error))
            return Failure(507 if is_full(error) else 503, stop.reason, stop.message)
    return Failure(500, "internal_error", "The service failed. Its log says where.")
