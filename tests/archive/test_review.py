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
BLOTTED = "610.29"
TABLE = [
    ("Vessel", "Berth", "Dues"),
    ("Heron", "North", "128.40"),
    ("Petrel", "South", "97.15"),
    ("Gannet", "East", "342.60"),
    ("Fulmar", "West", "55.90"),
    ("Osprey", "North", "730.45"),
    ("Curlew", "South", BLOTTED),
    ("Plover", "East", "84.75"),
    ("Dunlin", "West", "216.30"),
]


def scanned_table():
    """It runs over two pages, and a blot lies on one amount."""
    scan = pymupdf.open()
    for own in (TABLE[:5], [TABLE[0], *TABLE[5:]]):
        page = pymupdf.open().new_page(width=360, height=170)
        for row, cells in enumerate(own):
            for column, text in enumerate(cells):
                cell = pymupdf.Rect(30, 30, 130, 52) + (100 * column, 22 * row) * 2
                page.draw_rect(cell, width=0.6)
                page.insert_text(cell.bl + (8, -7), text, fontsize=11)  # noqa: RUF005
                if text == BLOTTED:
                    page.draw_oval((cell.x0 + 12, cell.y0 + 5, cell.x0 + 27, cell.y1 - 5), fill=(0, 0, 0))
        picture = page.get_pixmap(dpi=200, colorspace=pymupdf.csGRAY)
        scan.new_page(width=360, height=170).insert_image(page.rect, pixmap=picture)
    return scan.tobytes(deflate_images=True)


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


class Clerk:
    def __init__(self, browser):
        self.browser = browser

    def text(self, selector):
        """Once the page is at rest."""
        look = "return document.body.dataset.state == 'ready' && [document.querySelector(arguments[0])?.textContent]"
        return until(lambda: self.browser.execute_script(look, selector), selector)[0]

    def keys(self, *keys):
        self.text("h1")
        ActionChains(self.browser).send_keys(*keys).perform()

    def click(self, selector):
        self.text("h1")
        self.browser.find_element(By.XPATH if selector[0] == "/" else By.CSS_SELECTOR, selector).click()

    def go_to(self, title):
        self.click(f"//option[contains(., '{title}')]")
        assert self.text("h1") == title

    def written(self, words):
        until(lambda: self.text("#message") == f"Saved and written. {words}.", words)


def texts(rig, name):
    paths = (path for path in (rig.folder / "out").rglob("*") if path.is_file())
    named = {str(path.relative_to(rig.folder / "out")): path for path in paths}
    return {key: path.read_bytes() for key, path in named.items() if key.startswith(name) and "receipt" not in key}


def mend_a_scanned_table(rig, clerk):
    """Gives its files with the doubt answered, and with one more cell mended."""
    assert (clerk.text("h1"), clerk.text("#which")) == ("0.pdf, page 2", "Doubt 1 of 1:")
    in_view = """const inside = (inner, outer) => inner.top >= outer.top && inner.bottom <= outer.bottom;
        const box = (selector) => document.querySelector(selector).getBoundingClientRect();
        return [inside(box("#frame"), box("#source")), inside(box("td .doubt.current"), box("#reading"))]"""
    assert clerk.browser.execute_script(in_view) == [True, True]
    clerk.keys(Keys.ENTER, "café", Keys.BACKSPACE * 4, BLOTTED[:3])
    clerk.browser.refresh()
    clerk.keys(Keys.END, BLOTTED[3:], Keys.ENTER)
    clerk.written("0.pdf is complete")
    answered = texts(rig, "0.pdf")
    clerk.go_to("0.pdf, page 2")
    clerk.click("//td/span[.='730.45']")
    clerk.keys(Keys.END, Keys.BACKSPACE, "8", Keys.ENTER)
    clerk.written("0.pdf is complete")
    return answered, texts(rig, "0.pdf")


def settle_whole_pages(clerk):
    at_once = """const shown = () => document.getElementById("loading").checkVisibility(), before = shown();
        step(() => open(0));
        return [before, shown()]"""
    assert clerk.browser.execute_script(at_once) == [False, True]
    clerk.go_to("<i>a.pdf, page 1")
    assert "onerror=document.title=1" in clerk.text("#reading")
    assert (clerk.browser.title, clerk.browser.find_elements(By.TAG_NAME, "img")) == ("Review doubtful pages", [])
    clerk.keys("a", Keys.ENTER, " ")
    assert clerk.text("#reasons").startswith("it reads badly.")
    ActionChains(clerk.browser).key_down(Keys.CONTROL).send_keys(Keys.ENTER).key_up(Keys.CONTROL).perform()
    assert clerk.text("h1") == "<i>a.pdf, page 3"
    clerk.click("#edit")
    clerk.keys(" Paid 41.50")
    clerk.browser.refresh()
    clerk.click("#save-page")
    assert clerk.text("h1") == "b.pdf, page 1"
    clerk.keys(Keys.PAGE_DOWN)
    assert clerk.text("h1") == "c.zip/d.pdf, page 1"
    clerk.click("#right")
    assert clerk.text("h1") == "Done"


def check_the_guards(browser, address):
    loaded = browser.execute_script("return performance.getEntriesByType('resource').map((each) => each.name)")
    assert [name for name in loaded if not name.startswith(address.rsplit("/", 2)[0])] == []
    with httpx.Client(trust_env=False) as http:
        strangers = [{"Origin": "http://example.org"}, {"Host": "example.org"}, {"Sec-Fetch-Site": "cross-site"}]
        assert {http.get(f"{address}queue", headers=each).status_code for each in strangers} == {403}
        assert http.get(f"{address.rsplit('/', 2)[0]}/queue").status_code == 404
        assert http.post(f"{address}pages/3", json={"version": "another text"}).status_code == 409
        assert http.post(f"{address}pages/3", json={"item": "no"}).json() == {"error": "That is no answer."}


async def test_a_clerk_settles_a_folder_and_undoes_a_cell_after_a_restart(rig):
    shell, first = rig.shell, rig.scripted(3, faults={1: "doubtful", 3: "doubtful"})
    with pymupdf.open(stream=first.data) as pdf:
        pdf[0].insert_text((40, 400), HOSTILE, fontsize=9)
        data = pdf.tobytes()
    shell.write("in/0.pdf", scanned_table())
    shell.write("in/<i>a.pdf", data)
    shell.write("in/b.pdf", rig.scripted(1, faults={1: "doubtful"}).data)
    shell.write("in/c.zip", zip_of({"d.pdf": rig.scripted(1, faults={1: "doubtful"}).data}))
    extract = ("extract", "in", "-o", "out", "--tables", "--searchable")
    await rig.command(*extract)
    artifact, doubted = json.loads(shell.read("out/<i>a.pdf.receipt.json"))["ids"]["artifact"], texts(rig, "0.pdf")

    def review():
        with firefox() as browser:
            clerk = Clerk(browser)
            with reviewing(rig) as address:
                browser.get(address)
                answered, mended = mend_a_scanned_table(rig, clerk)
                settle_whole_pages(clerk)
                check_the_guards(browser, address)
            assert {path: row["reason"] for path, row in rows(rig).items() if row["reason"]} == {
                "b.pdf": "doubtful_pages"
            }
            with reviewing(rig) as address:
                browser.get(address)
                clerk.go_to("0.pdf, page 2")
                clerk.click("//td/span[.='730.48']")
                clerk.click("#undo")
                clerk.written("0.pdf is complete")
                assert texts(rig, "0.pdf") == answered
                clerk.click("#doubts button")
                clerk.click("#undo")
                clerk.written("0.pdf is not complete yet")
                clerk.go_to("c.zip/d.pdf, page 1")
                clerk.click("#undo")
                clerk.text("h1")
        return answered, mended

    answered, mended = await asyncio.to_thread(review)
    assert (texts(rig, "0.pdf"), "0.pdf.searchable.pdf.partial" in doubted) == (doubted, True)
    assert {*answered} == {*mended} == {"0.pdf.md", "0.pdf.tables/1.csv", "0.pdf.searchable.pdf"}
    assert answered["0.pdf.tables/1.csv"].decode("utf-8-sig").splitlines() == [",".join(row) for row in TABLE]
    for name in ("0.pdf.md", "0.pdf.tables/1.csv"):
        assert mended[name] == answered[name].replace(b"730.45", b"730.48") != answered[name]
    with pymupdf.open(stream=mended["0.pdf.searchable.pdf"]) as copy:
        assert [len(copy[1].search_for(each)) for each in (BLOTTED, "730.48", "730.45")] == [1, 1, 0]
    assert {path for path, row in rows(rig).items() if row["reason"]} == {"0.pdf", "b.pdf", "c.zip", "c.zip/d.pdf"}

    receipt = json.loads(shell.read("out/<i>a.pdf.receipt.json"))
    assert [(each["page"], each["action"], each["by"]) for each in receipt["reviews"]] == [
        (1, "accepted", "Ada"),
        (3, "corrected", "Ada"),
    ]
    assert (receipt["cache"]["admission"], receipt["ids"]["artifact"] == artifact) == ("fallback", False)
    assert "Paid 41.50" in (text := shell.read("out/<i>a.pdf.md"))
    assert first.reads == [1, 2, 3]

    await rig.command(*extract)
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
