"""Speed against table quality, as a picture."""

from pathlib import Path

import matplotlib
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter

_OURS, _THEIRS = "#0b6e4f", "#6b7280"


def draw(points: dict[str, tuple[float, float]], cores: int, path: Path) -> None:
    """`points` holds each converter's pages a second and its table F1."""
    figure = Figure(figsize=(6.4, 3.8), layout="constrained")
    axes = figure.subplots()
    for name, (speed, quality) in points.items():
        colour = _OURS if name.startswith("unabridged") else _THEIRS
        axes.scatter(speed, quality, color=colour, s=50)
        # Our two profiles stand close together, so their names go to either side.
        offset, side = ((8, -4), "left") if name.endswith("fast") else ((-8, -4), "right")
        axes.annotate(name, (speed, quality), xytext=offset, textcoords="offset points", ha=side, color=colour)
    speeds, qualities = zip(*points.values(), strict=True)
    axes.set(xscale="log", xlim=(min(speeds) / 3, max(speeds) * 2.5), ylim=(min(qualities) - 0.06, 1.01))
    axes.set(xlabel=f"pages a second on three manuals, {cores} cores", ylabel="table F1 on ICDAR 2013")
    axes.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
    axes.spines[["top", "right"]].set_visible(False)
    axes.grid(alpha=0.25)
    with matplotlib.rc_context({"svg.fonttype": "none", "svg.hashsalt": "unabridged"}):
        figure.savefig(path, metadata={"Date": None} if path.suffix == ".svg" else None)
