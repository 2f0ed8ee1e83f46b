"""What is certainly white on a PowerPoint slide. `pages` are the slide, its layout and its master."""

from collections.abc import Container, Iterator, Sequence

from ..office.package import Element, attribute, local

_WHITE = "FFFFFF"
_BARE = ("xfrm", "prstGeom", "noFill", "ln", "extLst")
_PLAIN_TYPE = ("solidFill", "latin", "ea", "cs", "sym", "extLst")
_FIRST_GROUND_STYLE = "1001"
_UNPLACED = (".//{*}AlternateContent", ".//{*}xfrm[@rot]", ".//{*}animMotion", ".//{*}animClr")
"""With any of these, a shape's box or colour does not tell how it is seen."""


def may_have_white_text(slide: Element) -> bool:
    colours = slide.iterfind(".//{*}r/{*}rPr/{*}solidFill/*")
    return any(colour.get("val", "").upper() in (_WHITE, "BG1", "LT1") for colour in colours)


def white_names(pages: Sequence[Element], theme: Element) -> set[str]:
    """The values, in upper case, by which these pages name white."""
    light = theme.find(".//{*}clrScheme/{*}lt1/*")
    if (attribute(light, "lastClr") or attribute(light, "val")).upper() != _WHITE:
        return {_WHITE}
    maps = (entry for page in pages for entry in page.iter("{*}clrMap", "{*}overrideClrMapping"))
    return {_WHITE, "LT1", "BG1"} if all(entry.get("bg1") == "lt1" for entry in maps) else {_WHITE, "LT1"}


def has_plain_white_ground(pages: Sequence[Element], theme: Element, whites: Container[str]) -> bool:
    if any(page.find(path) is not None for page in pages for path in _UNPLACED):
        return False
    ground = next((each for page in pages for each in page.iterfind("{*}cSld/{*}bg/*")), None)
    if ground is None or ground.get("idx") != _FIRST_GROUND_STYLE:
        return ground is not None and _is_one_of(ground.find("{*}solidFill"), whites)
    return _is_one_of(theme.find(".//{*}bgFillStyleLst/*"), {"PHCLR"}) and _is_one_of(ground, whites)


def is_bare(shape: Element) -> bool:
    """Whether it is a text box with no fill, of its own or from a style or a layout."""
    plain = local(shape) == "sp" and shape.find("{*}style") is None and shape.find(".//{*}ph") is None
    return plain and all(local(entry) in _BARE for entry in shape.iterfind("{*}spPr/*"))


def white_texts(shape: Element, whites: Container[str]) -> Iterator[Element]:
    """The texts of the runs that are white, with no outline, highlight or effect, and are no links."""
    for style in shape.iterfind(".//{*}r/{*}rPr"):
        if _is_one_of(style.find("{*}solidFill"), whites) and all(local(entry) in _PLAIN_TYPE for entry in style):
            yield from style.itersiblings("{*}t")


def _is_one_of(fill: Element | None, names: Container[str]) -> bool:
    """Whether a fill is one of these colours, neither darkened nor tinted."""
    return fill is not None and len(fill) == 1 and not len(fill[0]) and fill[0].get("val", "").upper() in names
