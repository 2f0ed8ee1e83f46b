"""The one place that runs PyMuPDF's layout model, which names the zones of a page and puts them in order."""

from functools import cache
from typing import Any

import pymupdf

from ...page.page_text import Zone

_MAX_SIDE_POINTS = 3000
"""The model draws the page at one pixel a point, and was not trained on posters or plans."""
_ANTI_ALIASING_BITS = 8


def zones_of(page: pymupdf.Page, turn: int) -> list[Zone]:
    """The zones of the page turned by `turn`, in reading order. Empty for a page that is too large."""
    if max(page.rect) > _MAX_SIDE_POINTS or page.parent is None or page.number is None:
        return []
    with pymupdf.open() as copy:
        copy.insert_pdf(
            page.parent, from_page=page.number, to_page=page.number, links=False, annots=False, widgets=False
        )
        copy[0].set_rotation((page.rotation + turn) % 360)
        copy[0].remove_rotation()
        try:
            found = _model().predict(copy[0], return_raw=True)
        finally:
            # The model turns this off for the whole process, which would change what OCR sees of every later page.
            pymupdf.TOOLS.set_aa_level(_ANTI_ALIASING_BITS)
    return [_zone(group) for group in found]


def _zone(group: dict[str, Any]) -> Zone:
    left, top, right, bottom = map(float, group["group_bbox"][:4])
    grid = group.get("table_grid")
    across = ((left, top + float(y), right, top + float(y)) for y in (grid.h_lines if grid else ()))
    down = ((left + float(x), top, left + float(x), bottom) for x in (grid.v_lines if grid else ()))
    return Zone((left, top, right, bottom), group["class_name"] == "table", (*across, *down))


@cache
def _model() -> Any:
    """Loaded when a page first needs it, on one thread. The package has no option for that."""
    import onnxruntime

    usual = onnxruntime.SessionOptions

    def one_thread() -> Any:
        options = usual()
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        return options

    onnxruntime.SessionOptions = one_thread
    # Where this is not set, importing the package loads a second model, for PyMuPDF's table finder.
    pymupdf._get_layout = _model
    try:
        from pymupdf.layout.onnx.BoxRFDGNN import BoxRFDGNN

        model = BoxRFDGNN(use_sort=True, enable_inference_cache=False)
    finally:
        onnxruntime.SessionOptions, pymupdf._get_layout = usual, None
    return model
