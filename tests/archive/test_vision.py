"""A vision model settles doubt, at an endpoint on loopback that misbehaves as it is told."""

import contextlib
import json
import threading
from datetime import UTC, datetime
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
from support import documents
from support.waiting import eventually, survey

from unabridged.activities.endpoint import VisionEndpoint
from unabridged.bench.lanes import in_lane
from unabridged.contract.page import answers
from unabridged.contract.page.blocks import Block, Run
from unabridged.contract.page.findings import Finding, Weight
from unabridged.contract.page.records import PageRecord
from unabridged.contract.page.settling import VisionAnswer, answered

KEY = "sk-CONFIDENTIAL"


class Endpoint(BaseHTTPRequestHandler):
    def do_POST(self):
        self.server.asked.append(
            (self.headers["Authorization"], json.loads(self.rfile.read(int(self.headers["Content-Length"]))))
        )
        step = self.server.script.pop(0)
        if step == "silence":
            self.server.over.wait()
            return
        text, finish = step if isinstance(step, tuple) else ("", "")
        body = json.dumps({"choices": [{"message": {"content": text}, "finish_reason": finish}]}).encode()
        self.send_response(step if isinstance(step, int) else 200)
        self.send_header("Retry-After", "1")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextlib.contextmanager
def endpoint():
    with ThreadingHTTPServer(("127.0.0.1", 0), Endpoint) as server:
        server.asked, server.script, server.over = [], [], threading.Event()
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.over.set()
            server.shutdown()


async def test_only_doubtful_pages_are_sent_and_only_a_whole_answer_is_text(bare_rig, monkeypatch):
    monkeypatch.setenv("UNABRIDGED_VISION_KEY", KEY)
    client, (sure, wrong, cut) = bare_rig.client, (bare_rig.scripted(2, faults={2: "doubtful"}) for _ in range(3))
    with endpoint() as model:
        async with bare_rig.worker(
            children=1, vision=VisionEndpoint(f"http://127.0.0.1:{model.server_port}/v1", KEY, seconds=3)
        ):
            unasked = await client.extract(sure.data)
            assert (unasked.receipt.verdict, model.asked) == ("unknown", [])
            text = unasked.pages[1].markdown

            model.script = ["silence", 429, 503, (f"```markdown\n{text}\n```", "stop")]
            job = await client.submit(sure.data, vision="reader")
            await eventually(lambda: model.asked)
            assert (await client.extract(documents.pdf(1))).complete, "the one child is free while the model is silent"
            confirmed = await job.result()
            assert (confirmed.receipt.verdict, confirmed.pages[1].route, sure.reads) == (
                "complete_declared_quality",
                "vision",
                [1, 2],
            )
            assert [(key, body["model"]) for key, body in model.asked] == [(f"Bearer {KEY}", "reader")] * 4

            model.script = [(text.replace("number 2", "number 7"), "stop")]
            for refresh in (False, True):
                alone = (await client.extract(wrong.data, vision="reader", refresh=refresh)).receipt
                assert ([each.reason for each in alone.fallbacks], alone.cache.admission) == (
                    ["vision_unconfirmed"],
                    "fallback",
                )
            assert (await client.extract(wrong.data, vision="reader", max_fallback=0)).receipt.verdict == "unknown"

            model.script = [("Section half way", "length"), 401]
            for note in ("cut off", "HTTP 401"):
                result = await client.extract(cut.data, vision="reader")
                assert (result.receipt.verdict, "half way" in result.partial_markdown) == ("unknown", False)
                assert note in " ".join(result.receipt.pages.notes)
            assert not any(KEY in own.values() for _, own in survey(in_lane(psutil.Process(), "convert"), "environ"))

    (history,) = await bare_rig.histories(job.id)
    assert not any(
        word in event.SerializeToString() for event in history.events for word in (KEY.encode(), b"opening of leaf")
    )


@pytest.mark.parametrize(
    ("text", "finish", "word"),
    [
        ("I'm sorry, but I can't help with that.", "stop", "refused"),
        ("words", "content_filter", "refused"),
        ("words", None, "cut off"),
        ("---", "stop", "empty"),
        ("<loc_40><loc_82></text>", "stop", "empty"),
        ("Total 4.10\n" + "and the sum of it\n" * 12, "stop", "loop"),
        ("| a | b |\n" + "|  |  |\n" * 60 + "." * 300, "stop", None),
        ("| item | sum |\n" + "".join(f"| rope | {n}.00 |\n" for n in range(60)), "stop", None),
    ],
)
def test_a_refusal_a_cut_and_a_loop_are_no_text(text, finish, word):
    found = answers.objection(text, finish, refused=False)
    assert word in found if word else found is None


@pytest.mark.parametrize(
    ("theirs", "state"),
    [
        ("| Rope | -11.50 |\n| Tar | 3.10 |", "accepted"),
        ("Rope -11.50 Tar 8.10", "fallback"),
        ("Rope 11.50 Tar 8.10", "doubtful"),
        ("Rope -11.50 Tar [unreadable]", "doubtful"),
    ],
)
def test_a_wrong_number_is_never_accepted_and_may_not_replace_one_that_was_confirmed(theirs, state):
    doubt = Finding(kind="unconfirmed", reason="r", weight=Weight.MATERIAL, region=(0, 0, 1, 1))
    block = Block(kind="paragraph", runs=(Run(text="Rope -11.50 Tar 3.10"),))
    record = PageRecord(number=1, state="doubtful", blocks=(block,), findings=(doubt,))
    assert answered(record, VisionAnswer(model="m", at=datetime.now(UTC), markdown=theirs)).state == state
