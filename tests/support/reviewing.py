"""`unabridged review`, answered as its page answers it."""

import asyncio
import contextlib
import signal

import httpx

from unabridged.tests.support.commands import finish


class Reviewer:
    def __init__(self, http, pages):
        self._http, self.pages = http, pages

    @classmethod
    @contextlib.asynccontextmanager
    async def of(cls, rig, output, *flags, by="Ada", **settings):
        """Every doubtful page is loaded at the start, as if each were on somebody's screen."""
        process = rig.shell.start("review", output, "--by", by, "--no-browser", *flags, **rig.environment | settings)
        try:
            address = (await asyncio.to_thread(process.stdout.readline)).decode().strip()
            async with httpx.AsyncClient(base_url=address, trust_env=False, timeout=90) as http:
                queue = (await http.get("queue")).json()["pages"]
                shown = [each | (await http.get(f"pages/{place}")).json() for place, each in enumerate(queue)]
                yield cls(http, shown)
        finally:
            process.send_signal(signal.SIGINT)
            await asyncio.to_thread(finish, process)

    def _place(self, name):
        return next(place for place, page in enumerate(self.pages) if page["name"] == name)

    async def picture(self, name):
        return await self._http.get(f"pages/{self._place(name)}/picture")

    async def settle(self, name, markdown=None):
        """The whole of that file's first page. Gives what became of its outputs, with any error of the answer."""
        place = self._place(name)
        decision = {"version": self.pages[place]["version"], "text": markdown}
        answer = (await self._http.post(f"pages/{place}", json=decision)).json()
        self.pages[place] |= answer
        return (await self._http.post(f"pages/{place}/outputs")).json() | {"error": answer.get("error")}
