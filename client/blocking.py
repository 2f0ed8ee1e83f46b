"""The one-liner."""

import asyncio
from concurrent.futures import ThreadPoolExecutor
from typing import Unpack

from .client import Client
from .continuation import Resume
from .intake.intake import SourceLike
from .job import OnProgress
from .options import Options, read_options
from .result import Result


def extract(
    source: SourceLike,
    *,
    caller_budget: float | None = None,
    resume: Resume | None = None,
    on_progress: OnProgress | None = None,
    **options: Unpack[Options],
) -> Result:
    """Connect, convert one source and wait. It takes what `Client.extract` takes."""
    options["pages"] = read_options(options).pages

    async def run() -> Result:
        client = await Client.connect()
        return await client.extract(
            source, caller_budget=caller_budget, resume=resume, on_progress=on_progress, **options
        )

    try:
        asyncio.get_running_loop()
    except RuntimeError:
        pass
    else:
        # A notebook's thread already has a loop.
        with ThreadPoolExecutor(1) as thread:
            return thread.submit(asyncio.run, run()).result()
    return asyncio.run(run())
