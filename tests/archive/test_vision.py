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
from unabridged.contract.errors import StackError
from unabridged.contract.page import answers
from unabridged.contract.page.blocks import Block, Run
from unabridged.contract.page.findings import Finding, Weight
from unabridged.contract.page.records import PageRecord
from unabridged.contract.page.settling import VisionAnswer, answered
from unabridged.store.folder import FolderBlobs
from unabridged.store.settlements import Settlements

KEY = "sk-CONFIDENTIAL"
UNSUPPORTED = {"error": {"message": f"Unsupported parameter: 'seed' for {KEY}", "code": "unsupported_parameter"}}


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
        answer = {"choices": [{"message": {"content": text}, "finish_reason": finish}]}
        body = json.dumps(step if isinstance(step, dict) else answer).encode()
        self.send_response(step if isinstance(step, int) else 400 if isinstance(step, dict) else 200)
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
        vision = VisionEndpoint(f"http://127.0.0.1:{model.server_port}/v1", KEY, seconds=3, parameters={"seed": 7})
        async with bare_rig.worker(children=1, vision=vision):
            unasked = await client.extract(sure.data)
            assert (unasked.receipt.verdict, model.asked) == ("unknown", [])
            text = unasked.pages[1].markdown

            model.script = ["silence", 429, 503, (f"I see 12 lines.</think>\n```markdown\n{text}\n```", "eos")]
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
            assert model.asked[0][1].keys() == {"model", "messages", "seed"}

            parts = [{"type": "thinking"}, {"type": "text", "text": text.replace("number 2", "number 7")}]
            model.script = [(parts, "stop")]
            for refresh in (False, True):
                alone = (await client.extract(wrong.data, vision="reader", refresh=refresh)).receipt
                assert ([each.reason for each in alone.fallbacks], alone.cache.admission) == (
                    ["vision_unconfirmed"],
                    "fallback",
                )
            assert (await client.extract(wrong.data, vision="reader", max_fallback=0)).receipt.verdict == "unknown"

            model.script = [("Section half way", "length"), 401, UNSUPPORTED]
            for note in ("cut off", "HTTP 401", "unsupported_parameter: Unsupported parameter: 'seed' for …"):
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
        ("| item | sum |\n" + "| Monthly service fee | 4.00 |\n" * 12, "stop", None),
        ("<table>" + "<tr><td>Monthly service fee</td><td>4.00</td></tr>" * 12 + "</table>", "stop", None),
        ("| Rope " + "| Not applicable " * 12 + "|", "stop", None),
        ("1 Bottled water 1.50\n" * 12, "stop", None),
        ("| Monthly service fee | 4.00 |\n" * 300, "stop", "loop"),
        ("words", "eos", None),
        ("words", "STOP", None),
    ],
)
def test_a_refusal_a_cut_and_a_loop_are_no_text(text, finish, word):
    found = answers.objection(text, finish, refused=False)
    assert word in found if word else found is None


@pytest.mark.parametrize(
    ("content", "text"),
    [
        ("<think>It is a bill.</think>\n\nTotal 4.10", "Total 4.10"),
        ("It is a bill. I end with </think> now.</think><answer>Total 4.10</answer>", "Total 4.10"),
        ("[THINK]It is a bill.[/THINK]Total 4.10", "Total 4.10"),
        ("<think>It is a bill, and", ""),
        ("Models put it in <think> and </think> tags.", "Models put it in <think> and </think> tags."),
    ],
)
def test_reasoning_is_no_text(content, text):
    assert answers.text_in(content) == text


def test_reasoning_that_an_earlier_release_stored_is_left_out(tmp_path):
    settlements, now = Settlements(FolderBlobs(tmp_path), "of"), datetime.now(UTC)
    for page, stored in enumerate(["It is a bill.</think>Total 4.10", "It is a bill.</think>"]):
        settlements.add_answer(page, VisionAnswer(model="m", at=now, markdown=stored))
    assert (settlements.answer(0, "m").markdown, settlements.answer(1, "m")) == ("Total 4.10", None)

    for page in (0, 1):
        settlements.add_answer(page, VisionAnswer(model="m", at=now, markdown="Total 9.90"))
    assert [settlements.answer(page, "m").markdown for page in (0, 1)] == ["Total 4.10", "Total 9.90"]


@pytest.mark.parametrize(
    ("status", "body", "reason"),
    [
        (404, {"error": "model 'x' not found"}, "HTTP 404: model 'x' not found"),
        (
            400,
            {"message": "No images.", "type": "BadRequestError", "code": 400},
            "HTTP 400: BadRequestError: No images.",
        ),
        (400, [{"error": {"message": "Bad url 'data:image/png;base64,iVBO...gg=='"}}], "HTTP 400: Bad url …"),
        (400, {"detail": "Failed: req_0a1b2c3d4e5f6a7b at http://inside/v1"}, "HTTP 400: Failed: … at …"),
        (422, {"detail": [{"input": "iVBOR"}]}, "HTTP 422"),
        (401, {"error": {"message": "Wrong key sk-CON...IAL", "code": "invalid_api_key"}}, "HTTP 401: invalid_api_key"),
        (400, "a page of a proxy", "HTTP 400"),
    ],
)
def test_a_refusal_keeps_the_servers_reason_and_nothing_of_the_request(status, body, reason):
    assert answers.refusal(status, json.dumps(body).encode(), KEY).endswith(f"({reason})")


def test_the_operator_sets_the_parameters_of_a_request(monkeypatch):
    monkeypatch.setenv("UNABRIDGED_VISION_URL", "http://127.0.0.1:1/v1")
    assert VisionEndpoint.from_environment().parameters == {}
    monkeypatch.setenv("UNABRIDGED_VISION_PARAMETERS", '{"temperature": 0}')
    assert VisionEndpoint.from_environment().parameters == {"temperature": 0}
    for wrong in ("temperature=0", "[]", '{"stream": true}'):
        monkeypatch.setenv("UNABRIDGED_VISION_PARAMETERS", wrong)
        with pytest.raises(StackError, match="is a JSON object"):
            VisionEndpoint.from_environment()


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
