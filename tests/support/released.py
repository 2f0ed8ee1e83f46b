"""The real engine under the fingerprint of the saved release, as in an upgrade that leaves the text alone."""

import json
from pathlib import Path

from unabridged.contract.request.plan import Inventory
from unabridged.convert import engine

SAVED = Path(__file__).parents[1] / "saved/1"
JOB = json.loads((SAVED / "expected.json").read_text())["continued"]
VERSIONS = json.loads((SAVED / f"store/default/jobs/{JOB['job']}/latest.receipt.json").read_text())["engines"]
FINGERPRINT = VERSIONS.pop("fingerprint")


class Engine(engine.Engine):
    def inventory(self):
        return Inventory(versions=VERSIONS)
