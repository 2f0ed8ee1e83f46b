"""The plan that a profile resolves to: the parts that may shape a document's text, by name and in order."""

from ..model import Frozen
from .profile import Reading


class Plan(Frozen):
    """The defaults are the `standard` profile. Each name is an entry point in the group `unabridged.parts`."""

    formats: tuple[str, ...] = ("pdf", "picture", "office")
    readers: tuple[str, ...] = ("blank_page", "text_layer", "office_text")
    ocr_readers: tuple[str, ...] = ("line_ocr", "page_ocr", "figure_ocr", "pp_ocr", "rereading", "embedded_ocr")
    """Asked after the others. A text for which none was asked does not depend on their versions."""
    layouts: tuple[str, ...] = ("rules", "tab_stops", "projection", "layout_model", "unruled")
    enrichers: tuple[str, ...] = ()
    checks: tuple[str, ...] = ("letters_kept", "unmapped_symbols", "embedded_layer")
    plugins: tuple[str, ...] = ()
    """Parts of any kind from other packages. A format among them is asked before ours, and any other part after."""

    @property
    def parts(self) -> tuple[str, ...]:
        return tuple(name for names in vars(self).values() for name in names)


_WITHOUT_MODELS = tuple(name for name in Plan().ocr_readers if name != "pp_ocr")
PLANS = {
    "standard": Plan(),
    "fast": Plan(ocr_readers=_WITHOUT_MODELS, layouts=("rules", "tab_stops", "projection", "unruled"), enrichers=()),
    "ocr": Plan(readers=("blank_page", "office_text")),
}


def plan_of(reading: Reading) -> Plan | None:
    """None for a profile that only a later release knows."""
    plan = PLANS.get(reading.name)
    return plan and plan.but(plugins=reading.plugins)


class Inventory(Frozen):
    """Everything on one worker that can shape a text."""

    versions: dict[str, str] = {}
    users: dict[str, tuple[str, ...]] = {}
    """For a version that only some parts depend on, those parts."""

    def used_by(self, parts: set[str]) -> dict[str, str]:
        return {name: version for name, version in self.versions.items() if parts & set(self.users.get(name, parts))}
