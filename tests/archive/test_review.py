"""A person settles doubt, in a real browser."""

import asyncio
import contextlib
import json
import signal

import httpx
import pymupdf
from selenium.webdriver import ActionChains, Keys
from selenium.webdriver.common.by import By
from service_rig import served
from support import documents
from support.browser import firefox
from support.commands import finish
from support.containers import zip_of
from support.waiting import until

HOSTILE = "</textarea><img src=x onerror=document.title=1><script>document.title=2</script>"


@contextlib.contextmanager
def reviewing(rig):
    process = rig.shell.start("review", "out", "--by", "Ada", "--no-browser", **rig.environment)
    try:
        yield process.stdout.readline().decode().strip()
    finally:
        process.send_signal(signal.SIGINT)
        finish(process)


def rows(rig):
    return {row["path"]: row for row in map(json.loads, rig.shell.read("out/manifest.jsonl").splitlines())}


async def test_a_folder_is_reviewed_to_its_end_by_keyboard_and_the_reviews_last(rig):
    shell, first = rig.shell, rig.scripted(3, faults={1: "doubtful", 3: "doubtful"})
    with pymupdf.open(stream=first.data) as pdf:
        pdf[0].insert_text((40, 400), HOSTILE, fontsize=9)
        data = pdf.tobytes()
    shell.write("in/<i>a.pdf", data)
    shell.write("in/b.pdf", rig.scripted(1, faults={1: "doubtful"}).data)
    shell.write("in/c.zip", zip_of({"d.pdf": rig.scripted(1, faults={1: "doubtful"}).data}))
    await rig.command("extract", "in", "-o", "out")
    artifact = json.loads(shell.read("out/<i>a.pdf.receipt.json"))["ids"]["artifact"]

    def review():
        with reviewing(rig) as address, firefox() as browser:

            def at(title):
                look = "return document.body.dataset.state != 'busy' && document.querySelector('h1').textContent"
                until(lambda: browser.execute_script(look) == title, title)

            browser.get(address)
            at("<i>a.pdf, page 1")
            assert "onerror=document.title=1" in browser.find_element(By.ID, "text").get_property("value")
            assert browser.find_element(By.ID, "picture").get_property("naturalWidth") > 1000
            assert browser.find_element(By.ID, "reasons").text.lower() == "it reads badly."
            assert (browser.title, len(browser.find_elements(By.TAG_NAME, "img"))) == ("Review doubtful pages", 1)
            ActionChains(browser).send_keys("a").perform()
            at("<i>a.pdf, page 3")
            ActionChains(browser).send_keys("e", " Paid 41.50").key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(
                Keys.CONTROL
            ).perform()
            at("b.pdf, page 1")
            assert rows(rig)["<i>a.pdf"]["verdict"] == "complete_with_declared_fallback"
            ActionChains(browser).send_keys("l").perform()
            at("c.zip/d.pdf, page 1")
            browser.find_element(By.ID, "accept").click()
            at("Done")
            loaded = browser.execute_script("return performance.getEntriesByType('resource').map((each) => each.name)")
            assert [name for name in loaded if not name.startswith(address.rsplit("/", 2)[0])] == []

            with httpx.Client(trust_env=False) as http:
                strangers = [
                    {"Origin": "http://example.org"},
                    {"Host": "example.org"},
                    {"Sec-Fetch-Site": "cross-site"},
                ]
                assert {http.get(f"{address}queue", headers=each).status_code for each in strangers} == {403}
                assert http.get(f"{address.rsplit('/', 2)[0]}/queue").status_code == 404
                assert http.post(f"{address}pages/2", json={"text_id": "another text"}).status_code == 409

    await asyncio.to_thread(review)
    receipt = json.loads(shell.read("out/<i>a.pdf.receipt.json"))
    assert [(each["page"], each["action"], each["by"]) for each in receipt["reviews"]] == [
        (1, "accepted", "Ada"),
        (3, "corrected", "Ada"),
    ]
    assert (receipt["cache"]["admission"], receipt["ids"]["artifact"] == artifact) == ("fallback", False)
    assert "Paid 41.50" in (text := shell.read("out/<i>a.pdf.md"))
    assert {path: row["reason"] for path, row in rows(rig).items() if row["reason"]} == {"b.pdf": "doubtful_pages"}
    assert first.reads == [1, 2, 3]

    await rig.command("extract", "in", "-o", "out")
    assert {row["change"] for row in rows(rig).values()} == {"unchanged"}
    assert (await rig.client.extract(data, refresh=True)).markdown == text
    assert (await rig.client.extract(data, max_fallback=0)).receipt.verdict == "unknown"

    assert (await rig.command("forget", "in/<i>a.pdf")).code == 0
    again = (await rig.client.extract(data, refresh=True)).receipt
    assert (again.verdict, again.reviews) == ("unknown", ())


async def test_a_file_is_uploaded_on_the_docs_page_at_the_first_try(rig):
    path = rig.folder / rig.shell.write("a.pdf", documents.pdf(1))

    def upload(url):
        with firefox() as browser:

            def find(selector):
                return until(lambda: browser.find_elements(By.CSS_SELECTOR, selector), selector)[0]

            browser.get(f"{url}/docs")
            find(".opblock-post .opblock-summary-control").click()
            find(".try-out__btn").click()
            find("input[type=file]").send_keys(str(path))
            find(".execute").click()
            return find(".live-responses-table tbody .response-col_status").text, find(".curl-command").text

    async with served(rig.client) as http:
        status, sent = await asyncio.to_thread(upload, http.url)
        fields = (await http.get("/openapi.json")).json()["components"]["schemas"]["UrlBody"]["properties"]

    assert (status in ("200", "202"), "=true" in sent) == (True, False)
    assert all("description" in each for each in fields.values())
