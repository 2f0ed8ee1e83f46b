"""The application: its routes, its probes, its documentation and its upkeep."""

import asyncio
import contextlib
import functools
import logging
from collections.abc import AsyncGenerator
from importlib.metadata import version
from typing import Any

from fastapi import APIRouter, Depends, FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import PlainTextResponse, RedirectResponse
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from ...contract.receipt.stop import storage_stop
from ...telemetry import prometheus
from ...telemetry.logs import event, place_of
from ..probe import NO_WORKER
from . import batches, firecrawl, jobs, outputs, resuming, schemas, unkept
from .bodies import refuse_repeats
from .errors import bad_request, error_response
from .failures import Failure
from .gate import DOCS_FILES, Gatekeeper
from .keys import Keys
from .service import Service, service_of

_UPKEEP_SECONDS = 30.0
# FastAPI's own spans and logs would hold URLs, bodies and exception messages.
NO_TELEMETRY = dict.fromkeys(("tracing", "metrics", "logs", "operation_spans", "auto_configure"), False)

_probes = APIRouter(tags=["probes"])


@_probes.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process is alive. It asks nothing of Temporal or the store."""
    return {"status": "ok"}


@_probes.get("/readyz", responses=schemas.ERRORS)
async def readyz(request: Request) -> dict[str, str]:
    """Temporal, the store and at least one worker answer."""
    service = service_of(request)
    temporal, store = await asyncio.gather(service.temporal_answers(), service.store_answers())
    if not temporal:
        raise Failure(503, "temporal_unavailable", "Temporal does not answer.")
    if not store:
        stop = storage_stop(full=False)
        raise Failure(503, stop.reason, stop.message)
    if not await service.a_worker_answers():
        raise Failure(503, "no_worker", NO_WORKER)
    return {"status": "ready"}


@_probes.get("/metrics", response_class=PlainTextResponse)
def metrics() -> Response:
    """This process's requests and resources, for Prometheus. They name no tenant."""
    return Response(prometheus.exposition(), media_type=prometheus.MEDIA_TYPE)


@_probes.get("/", include_in_schema=False)
async def front_page() -> Response:
    return RedirectResponse("docs")


def application(service: Service, keys: Keys | None, tenant: str) -> FastAPI:
    app = FastAPIOffline(
        title="unabridged",
        version=version("unabridged"),
        summary="Documents to Markdown, with a receipt that accounts for every page.",
        redoc_url=None,
        static_url=DOCS_FILES,
        swagger_ui_parameters={"validatorUrl": None},
        telemetry=NO_TELEMETRY,
        lifespan=_lifespan,
        exception_handlers=dict.fromkeys((HTTPException, RequestValidationError), _handle),
    )
    app.state.service = service
    app.add_middleware(Gatekeeper, keys=keys, tenant=tenant)
    for router in (jobs.router, outputs.router, batches.router):
        app.include_router(router, dependencies=[Depends(_refuse_unknown_query)])
    for router in (firecrawl.router, _probes):
        app.include_router(router)
    generated = app.openapi

    @functools.cache
    def openapi() -> dict[str, Any]:
        document = generated()
        document["components"]["schemas"].update(schemas.definitions())
        if keys:
            document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
            document["security"] = [{"key": []}]
        return document

    app.openapi = openapi
    return app


async def _refuse_unknown_query(request: Request) -> None:
    """FastAPI would drop a parameter that the route does not take, and all but the last of one that is repeated."""
    if given := [name for name, _ in request.query_params.multi_items()]:
        operation = request.app.openapi()["paths"][request.scope["route"].path][request.method.lower()]
        known = [each["name"] for each in operation.get("parameters", ()) if each["in"] == "query"]
        if unknown := set(given) - set(known):
            raise bad_request(
                f"{min(unknown)}: unknown here. This route's query takes {', '.join(known) or 'nothing'}."
            )
        refuse_repeats(given)


async def _handle(_: Request, error: Exception) -> Response:
    return error_response(error)


@contextlib.asynccontextmanager
async def _lifespan(app: FastAPI) -> AsyncGenerator[None]:
    upkeep = asyncio.create_task(_upkeep(app.state.service))
    try:
        yield
    finally:
        upkeep.cancel()


async def _upkeep(service: Service) -> None:
    while True:
        try:
            # This also keeps a local stack from exiting as idle under a service that says it is ready.
            await service.connection.revive()
            for client in service.clients.values():
                await unkept.sweep(client, await resuming.sweep(client))
        except Exception as error:
            event("http.upkeep_failed", logging.WARNING, error=place_of(error))
        await asyncio.sleep(_UPKEEP_SECONDS)
