"""Heartbeats for an activity that only waits."""

import asyncio
from collections.abc import Awaitable
from typing import TypeVar

from temporalio import activity

_Awaited = TypeVar("_Awaited")
_BEAT_SECONDS = 2.0


async def beating(work: Awaitable[_Awaited], *details: object) -> _Awaited:
    task = asyncio.ensure_future(work)
    try:
        while not task.done():
            activity.heartbeat(*details)
            await asyncio.wait([task], timeout=_BEAT_SECONDS)
        return task.result()
    finally:
        task.cancel()
