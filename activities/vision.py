"""Ask a vision model about one page, at an endpoint that speaks OpenAI's chat completions."""

import asyncio
import base64
import json
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from typing import Any

import httpx
from temporalio import activity
from temporalio.exceptions import ApplicationError

from ..contract import names
from ..contract.job.tasks import VisionQuestion
from ..contract.page import answers
from ..contract.page.settling import VisionAnswer
from ..contract.request import identity
from ..network.retry_after import seconds_asked
from ..store.blobs import Blobs, Corrupt
from ..store.pictures import page_pictures
from ..store.tenant import Store
from ..telemetry.heartbeat import beating
from ..telemetry.logs import event
from .endpoint import VisionEndpoint

_MOST_ANSWER_BYTES = 1024**2
_LONGEST_PAUSE_SECONDS = 600
_PASSING = (408, 409, 429)


class VisionActivities:
    def __init__(self, blobs: Blobs, endpoint: VisionEndpoint) -> None:
        self._blobs, self._endpoint = blobs, endpoint

    @activity.defn(name=names.ASK_VISION)
    async def ask(self, question: VisionQuestion) -> str | None:
        """None once the page has a stored answer, and else why it has none. An error means: ask again later."""
        return await beating(self._answer(question))

    async def _answer(self, question: VisionQuestion) -> str | None:
        request, page, model = question.request, question.page, question.request.profile.vision or ""
        store = Store(self._blobs, request.tenant)
        settlements = store.settlements(request.source.digest)
        if await asyncio.to_thread(settlements.answer, page, model):
            return None
        drawn: dict[int, bytes] = {}
        with suppress(OSError, Corrupt):
            source = await asyncio.to_thread(store.sources.path, request.source.digest)
            drawn = await asyncio.to_thread(page_pictures, source, identity.source_id(request.source), {page: []})
        if page not in drawn:
            return "it could not be drawn for the vision model"
        response, body = await self._post(model, drawn[page])
        status, code = response.status_code, None if response.is_success else answers.error_code(body)
        event("vision.answered", job=activity.info().workflow_id, page=page, status=status, code=code)
        if status in _PASSING or response.is_server_error:
            raise _busy(response)
        if status != httpx.codes.OK:
            return answers.refusal(status, body, self._endpoint.key)
        try:
            choice = json.loads(body)["choices"][0]
            text, refused = answers.text_in(_content_of(choice["message"])), choice["message"].get("refusal")
            objection = answers.objection(text, choice.get("finish_reason"), refused=bool(refused))
            answer = VisionAnswer(model=model, at=datetime.now(UTC), markdown=text)
        except (ValueError, LookupError, TypeError, AttributeError):
            return "the vision endpoint's answer was no chat completion"
        if objection is None:
            await asyncio.to_thread(settlements.add_answer, page, answer)
        return objection

    async def _post(self, model: str, picture: bytes) -> tuple[httpx.Response, bytes]:
        endpoint, body = self._endpoint, b""
        content: list[dict[str, Any]] = [
            {"type": "image_url", "image_url": {"url": f"data:image/png;base64,{base64.b64encode(picture).decode()}"}},
            {"type": "text", "text": endpoint.prompt},
        ]
        asked = {**endpoint.parameters, "model": model, "messages": [{"role": "user", "content": content}]}
        headers = {"Authorization": f"Bearer {endpoint.key}"} if endpoint.key else {}
        async with (
            asyncio.timeout(endpoint.seconds),
            httpx.AsyncClient(timeout=None) as session,
            session.stream("POST", f"{endpoint.url}/chat/completions", json=asked, headers=headers) as response,
        ):
            async for chunk in response.aiter_bytes():
                if len(body := body + chunk) > _MOST_ANSWER_BYTES:
                    break
            return response, body


def _busy(response: httpx.Response) -> ApplicationError:
    wait = seconds_asked(response.headers.get("Retry-After"), datetime.now(UTC))
    pause = timedelta(seconds=min(wait, _LONGEST_PAUSE_SECONDS)) if wait else None
    return ApplicationError("busy", type=f"HTTP {response.status_code}", next_retry_delay=pause)


def _content_of(message: dict[str, Any]) -> str:
    """Some servers give a list of parts, among which is the reasoning."""
    content = message.get("content") or ""
    return content if isinstance(content, str) else "".join(part["text"] for part in content if part["type"] == "text")
