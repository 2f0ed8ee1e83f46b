"""What each golden document gave under the recorded conversion version. Run this file to record them again."""

import json
import sys
import tempfile
from pathlib import Path

sys.path += [str(Path(__file__).parents[1] / folder) for folder in ("", "evidence", "layout", "office")]

from golden_documents import DOCUMENTS

from unabridged.contract.conversion import CONVERSION_VERSION
from unabridged.contract.request import media
from unabridged.contract.request.profile import Reading
from unabridged.convert.engine import Engine
from unabridged.render.structure.pages import render_pages

RECORDS = Path(__file__).with_name("records.json")


def recorded():
    return json.loads(RECORDS.read_bytes())


def converted(name, folder):
    """The pages as they are stored, less OCR's confidence and word places, whose last digits differ by processor."""
    draw, how = DOCUMENTS[name]
    path, quick = folder / name, how.get("quick", False)
    path.write_bytes(data := draw())
    document = Engine().open(path, media.sniff(data[: media.HEAD_BYTES], path.suffix), Reading(**how))
    records = [document.read(number, quick=quick) for number in range(1, document.shape.total + 1)]
    document.close()
    pages = render_pages(lambda: records)
    return [page.model_dump(mode="json", exclude_defaults=True, exclude={"confidence", "words"}) for page in pages]


def changed_under_its_version(old, new):
    """The documents whose output differs though the version does not."""
    if old["conversion"] != new["conversion"]:
        return []
    return [name for name, pages in new["documents"].items() if old["documents"].get(name, pages) != pages]


if __name__ == "__main__":
    import conftest

    conftest.pytest_configure()
    with tempfile.TemporaryDirectory() as scratch:
        found = {"conversion": CONVERSION_VERSION, "documents": {n: converted(n, Path(scratch)) for n in DOCUMENTS}}
    if RECORDS.exists() and (changed := changed_under_its_version(recorded(), found)):
        sys.exit(f"{', '.join(changed)} changed. Raise CONVERSION_VERSION in contract/conversion.py first.")
    RECORDS.write_text(json.dumps(found, indent=1, ensure_ascii=False) + "\n", "utf-8")
