"""The review page's server. It answers only its own page, at an address with a secret in it."""

import asyncio
import contextlib
from collections.abc import AsyncIterator, Awaitable, Callable
from pathlib import Path
from typing import Any

from fastapi import APIRouter, FastAPI, HTTPException, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse

from ...contract.errors import UnabridgedError
from ...render.settling.answering import Decision, answers_to
from ...render.settling.items import ReviewItem
from ...render.settling.readback import blocks_in
from ...render.settling.view import STYLE, Backdrop, sheet_view, text_view
from ...render.structure.places import turn_of
from ...store.pictures import size_of
from ..http.app import NO_TELEMETRY
from ..intake.addresses import from_another_site
from ..intake.intake import label_of
from .desk import Desk, OpenPage

_LAST_WRITE_SECONDS = 60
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


def _shown(place: int, page: OpenPage) -> dict[str, Any]:
    (record, review, *_), picture = page.state, page.picture
    backdrop = Backdrop(f"pages/{place}/picture", *size_of(picture), turn_of(record)) if picture else None
    retyped = review.markdown if review else None
    blocks, items = (record.blocks, page.items) if retyped is None else ([*blocks_in(retyped)], [])
    answers = answers_to(items, review)

    def described(at: int, item: ReviewItem) -> dict[str, Any]:
        said = answers[at].text if at in answers else None
        fields = {
            "readings": item.readings,
            "text": (item.text if said is None else said) if item.span else None,
            "reasons": [*dict.fromkeys(each.reason for each in item.doubts.values())],
            "answered": at in answers,
        }
        box = item.box
        return fields | ({"frame": backdrop.frame(box), "around": backdrop.around(box)} if backdrop and box else {})

    return {
        "version": page.version,
        "settled": page.settled,
        "whole": ("accepted" if retyped is None else "written anew") if review and review.whole else None,
        "items": [described(at, item) for at, item in enumerate(items)],
        "sheet": backdrop and sheet_view("sheet", backdrop, items, answers),
        "text": text_view(blocks, items, answers),
    }


def _pages_router(desk: Desk) -> APIRouter:
    router = APIRouter(prefix="/pages/{place}")

    def known(place: int) -> int:
        if not 0 <= place < len(desk.queue):
            raise HTTPException(404)
        return place

    @router.get("")
    async def page(place: int, drawn: bool = False) -> Response:
        return JSONResponse(_shown(place, await desk.page(known(place), drawn=drawn)))

    @router.post("")
    async def answer(place: int, decision: Decision) -> Response:
        return JSONResponse(_shown(place, await desk.answer(known(place), decision)))

    @router.get("/picture")
    async def picture(place: int) -> Response:
        drawn = await desk.picture(known(place))
        return Response(drawn, media_type="image/png") if drawn else Response(status_code=404)

    @router.get("/markdown")
    async def markdown(place: int) -> dict[str, str]:
        return {"markdown": await desk.markdown(known(place))}

    @router.post("/outputs")
    async def written(place: int) -> dict[str, Any]:
        """It returns once the outputs have every answer, or cannot be written."""
        file = desk.queue[known(place)][0]
        await desk.outputs.catch_up()
        withheld = [*map(label_of, file.withheld)]
        return {"complete": file.receipt.complete, "withheld": withheld, "problem": label_of(file.problem or "")}

    return router


def application(desk: Desk, secret: str) -> FastAPI:
    router = APIRouter(prefix=f"/{secret}")
    router.include_router(_pages_router(desk))

    @router.get("/queue")
    async def queue() -> dict[str, Any]:
        pages = [
            {"name": label_of(file.places[0][0]), "unit": file.receipt.pages.unit, "number": number, "settled": settled}
            for (file, number), settled in zip(desk.queue, desk.settled, strict=True)
        ]
        return {"by": desk.by, "pages": pages}

    @router.get("/{name:path}")
    async def own_file(name: str) -> Response:
        if name not in _FILES:
            raise HTTPException(404)
        data = (Path(__file__).parent / "page" / _FILES[name][0]).read_bytes()
        return Response(STYLE.encode() * name.endswith(".css") + data, media_type=_FILES[name][1])

    @contextlib.asynccontextmanager
    async def writing(_: FastAPI) -> AsyncIterator[None]:
        """A review that was killed may have left outputs behind their answers, and one that ends leaves none."""
        for file in (file for file in desk.outputs.files if file.behind):
            desk.outputs.write_soon(file)
        yield
        await asyncio.wait([asyncio.create_task(desk.outputs.catch_up())], timeout=_LAST_WRITE_SECONDS)

    app = FastAPI(openapi_url=None, telemetry=NO_TELEMETRY, lifespan=writing)  # pyright: ignore[reportArgumentType]
    app.include_router(router)
    app.add_exception_handler(RequestValidationError, lambda *_: JSONResponse({"error": "That is no answer."}, 422))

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
