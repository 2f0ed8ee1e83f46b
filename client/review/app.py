"""The review page's server. It answers only its own page, at an address with a secret in it."""

from collections.abc import Awaitable, Callable
from pathlib import Path
from typing import Annotated, Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field

from ...contract.errors import UnabridgedError
from ...contract.limits import MAX_UNIT_CHARACTERS
from ...contract.page.findings import Weight
from ..http.app import NO_TELEMETRY
from ..intake.addresses import from_another_site
from ..intake.intake import label_of
from .desk import Desk

_FILES = {
    "": ("index.html", "text/html"),
    "page.js": ("page.js", "text/javascript"),
    "page.css": ("page.css", "text/css"),
}
_HEADERS = {
    "Content-Security-Policy": "default-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
    "X-Content-Type-Options": "nosniff",
    "Cache-Control": "no-store",
    "Referrer-Policy": "same-origin",
}


class Decision(BaseModel):
    text_id: str
    markdown: Annotated[str, Field(max_length=MAX_UNIT_CHARACTERS)] | None = None


def application(desk: Desk, secret: str) -> FastAPI:
    router = APIRouter(prefix=f"/{secret}")

    def known(place: int) -> int:
        if not 0 <= place < len(desk.queue):
            raise HTTPException(404)
        return place

    @router.get("/queue")
    async def queue() -> dict[str, Any]:
        pages = [
            {
                "name": label_of(file.places[0][0]),
                "unit": file.receipt.pages.unit,
                "number": number,
                "settled": number in file.settled,
            }
            for file, number in desk.queue
        ]
        return {"by": desk.by, "pages": pages}

    @router.get("/pages/{place}")
    async def page(place: int) -> dict[str, Any]:
        found = await desk.page(known(place))
        reasons = [found.reason, *(each.reason for each in found.findings if each.weight is not Weight.NOTE)]
        return {
            "markdown": found.markdown,
            "text_id": found.text_id,
            "reasons": [*dict.fromkeys(filter(None, reasons))],
        }

    @router.get("/pages/{place}/picture")
    async def picture(place: int) -> Response:
        drawn = await desk.picture(known(place))
        return Response(drawn, media_type="image/png") if drawn else Response(status_code=404)

    @router.post("/pages/{place}")
    async def settle(place: int, decision: Decision) -> dict[str, Any]:
        await desk.settle(known(place), decision.text_id, decision.markdown)
        return {"complete": desk.queue[place][0].receipt.complete, "withheld": [*map(label_of, desk.withheld)]}

    @router.get("/{name:path}")
    async def own_file(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404)
        return Response((Path(__file__).parent / "page" / _FILES[name][0]).read_bytes(), media_type=_FILES[name][1])

    app = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY)  # pyright: ignore[reportArgumentType]
    app.include_router(router)

    @app.middleware("http")
    async def guard(request: Request, answer: Callable[[Request], Awaitable[Response]]) -> Response:
        try:
            response = (
                Response(status_code=403)
                if from_another_site(request.method, request.headers)
                else await answer(request)
            )
        except (UnabridgedError, OSError) as error:
            response = JSONResponse({"error": label_of(getattr(error, "strerror", None) or str(error))}, 409)
        response.headers.update(_HEADERS)
        return response

    return app
