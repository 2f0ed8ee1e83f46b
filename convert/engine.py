"""The door through which a child process reaches the converters."""

import platform
from collections import defaultdict
from importlib.metadata import distributions, version
from pathlib import Path

from ..contract.conversion import CONVERSION_VERSION
from ..contract.receipt.stop import Stopped, StopReason
from ..contract.request import identity, media
from ..contract.request.plan import PLANS, Inventory, plan_of
from ..contract.request.profile import Reading
from . import registry
from .formats.pdf.glyph_naming import draw_models
from .pipeline import Pipeline

LIBRARIES = (
    *("compressed-rtf", "markdown-it-py", "extract-msg", "py7zr", "python-calamine", "tnefparse"),
    *("firecrawl-anydoc", "lxml", "msoffcrypto-tool", "numpy", "olefile", "opencv-python-headless", "pillow"),
    *(
        "py3langid",
        "onnxruntime",
        "pi-heif",
        "pymupdf",
        "pypdfium2",
        "pytesseract",
        "pyyaml",
        "rapidfuzz",
        "w3lib",
        "xlrd",
        "cssselect",
    ),
)
EXTRAS = ("libpff-python",)
"""These two are all that `convert/` and `render/` import. A test keeps the list whole."""


class Engine:
    def __init__(self) -> None:
        """Loads every part of ours, so that no page pays for that, and so that a part can refuse to start."""
        self._ours = {name: registry.load(name) for plan in PLANS.values() for name in plan.parts}

    def warm_up(self) -> None:
        """Does, while no page is waiting, what the first pages would otherwise pay for."""
        draw_models()

    def inventory(self) -> Inventory:
        """Everything that can shape a text. The digest of its versions is the engine fingerprint."""
        versions = {
            "conversion": str(CONVERSION_VERSION),
            "plans": identity.digest_of({name: plan.model_dump() for name, plan in PLANS.items()})[:12],
            # Its Unicode tables, codecs and parsers change from one minor version to the next.
            "python": ".".join(platform.python_version_tuple()[:2]),
            **{name: version(name) for name in LIBRARIES},
            **{name: each.version for name in EXTRAS for each in distributions(name=name)},
        }
        of_parts = {name: part.versions() for name, part in self._ours.items()}
        of_parts |= {name: {f"plugin:{name}": package} for name, package in registry.plugins().items()}
        users: dict[str, tuple[str, ...]] = defaultdict(tuple)
        for part, own in of_parts.items():
            versions |= own
            for name in own:
                users[name] += (part,)
        return Inventory(versions=versions, users=users)

    def open(self, path: Path, media_type: str, reading: Reading) -> Pipeline:
        if (plan := plan_of(reading)) is None:
            raise Stopped(StopReason.UNSUPPORTED, "The worker does not know that profile. Upgrade it.")
        parts = registry.Parts.of(plan)
        with path.open("rb") as file:
            head = file.read(media.HEAD_BYTES)
        with registry.blaming_plugins():
            for format_ in parts.formats:
                if format_.recognises(media_type, head):
                    return Pipeline(format_.open(path, media_type, reading), parts, reading)
        raise Stopped(
            StopReason.UNSUPPORTED,
            "The content is not of a kind that is read, whatever its name says. Check that it is the document itself, "
            "or save it as a PDF. Text from a pipe or a server is known by a suffix, such as .txt, .md or .csv.",
        )
