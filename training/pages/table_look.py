"""The choices that make one table look unlike another."""

from .drawing import Type
from .writer import Writer


class Look:
    def __init__(self, w: Writer, size: float = 1) -> None:
        uniform = w.rng.uniform
        self.type = w.type._replace(size=size)
        self.pitch = size * w.pick(w.pitch, uniform(1.05, 1.3))
        self.ruling = w.pick(*["grid"] * 4, *["rows"] * 3, *["head"] * 4, *["none"] * 3, "posts", "stripes", "stripes")
        self.walled = self.ruling in ("grid", "posts")
        parted = self.ruling in ("grid", "rows", "stripes")
        self.padding = w.pick(uniform(0, 0.3), w.spread(0.2, 2)) if parted else w.pick(0, 0, *[w.spread(0.1, 2)] * 3)
        self.gap = w.spread(0.25, 2) if self.walled else w.pick(w.spread(0.35, 1.2), *[w.spread(0.8, 4)] * 3)
        self.tight = w.pick(0, 0, 0, 0.2, 0.5)
        """The share of its columns that stand no more than a space or two from the next."""
        self.pitch *= w.pick(*[1] * 9, uniform(1, 1.7)) if self.ruling == "grid" else 1
        self.framed = w.chance(0.85 if self.walled else 0.15)
        self.rules_in_pieces = w.chance(0.15) and not self.walled

        self.head_type = w.pick(*[self._but(bold=True)] * 5, *[self.type] * 3, self._but(italic=True))
        self.head_type = self.head_type._replace(size=size * w.pick(1, 1, 1, uniform(0.75, 1.2)))
        self.head_align = w.pick(None, None, None, None, 0.5, 0.5, 0)
        self.head_height = w.pick(1, 1, 0.5, 0.5, 0) if parted else w.pick(1, 1, 1, 1, 0.5, 0)
        self.head_marks = w.pick("", "", "", "", "", "underlines", "columns", "band", "boxes")
        self.head_drift = w.pick(0, 0, 0, 0.5, 1.2) * (not self.walled)
        """How far a head that was placed by hand may miss its column."""
        self.group_align = w.pick(*[0.5] * 8, 0, 1)
        self.group_rules = w.chance(0.75 if self.group_align == 0.5 else 1)

        self.height = w.pick(0, 0, 0, 0.5, 0.5, 1) if parted or self.padding > 0.5 else w.pick(*[0] * 8, 0.5, 1)
        """Where a short cell stands in its row: 0 at the top, 1 at the foot."""
        self.figure_height = w.pick(self.height, self.height, 1) if self.height == 0 else self.height
        self.span_height = w.pick(0, 0.5) if self.height < 1 else 0
        self.hanging = w.pick(0, 0, 0.6, 1.2)
        self.section_type = w.pick(self._but(bold=True), self._but(bold=True), self._but(italic=True), self.type)
        self.section_space = w.pick(0, 0, 0.5, 1.2)
        self.total_type = w.pick(self._but(bold=True), self.type)
        self.total_rules = w.pick("", "columns", "columns", "whole")
        self.stub_type = w.pick(*[self.type] * 6, self._but(bold=True))
        self.signs = w.pick(*[""] * 5, "ends", "ends", "all") if not self.walled else w.pick(*[""] * 9, "all")
        self.leaders = w.pick(*[""] * 14, ".", ". ") if not parted else ""
        self.one_line_heads = w.chance(0.25)
        self.bullet_tab = w.pick(0.7, w.spread(0.7, 2.2))
        self.bold_leads = w.chance(0.15)
        """The first of a cell's paragraphs is its title."""
        self.justified = w.chance(0.1)
        self.turned_heads = w.chance(0.025)

    def _but(self, **changes: bool) -> Type:
        return self.type._replace(**changes)
