"""Runs of styled text to inline Markdown, or to HTML inside an HTML table."""

import html
import unicodedata
from collections.abc import Mapping, Sequence
from itertools import groupby
from operator import attrgetter
from typing import NamedTuple

from ...contract.page.blocks import Run
from .. import escape

Notes = Mapping[str, str]
"""The page's footnotes: from each one's printed label to its name in the document."""

_TAGS = {"**": "b", "*": "i", "~~": "s"}
_KIND = attrgetter("math", "raised", "lowered", "code", "unbuilt")


class _Surroundings(NamedTuple):
    notes: Notes
    has_math: bool


def markdown(runs: Sequence[Run], notes: Notes) -> str:
    """The runs as inline Markdown, with line breaks as bare line feeds."""
    around = _Surroundings(notes, any(run.math for run in runs))
    for run in runs:
        if run.link or run.bold or run.italic or run.struck or run.hidden:
            break
    else:
        return _bare(runs, around)
    text: list[str] = []
    for hidden, group in groupby(runs, key=lambda run: run.hidden):
        inner = _linked(list(group), around)
        _append(text, _marked_hidden(inner) if hidden else inner)
    return "".join(text)


def _marked_hidden(text: str) -> str:
    lead, core, trail = _spaces_apart(text)
    return f"{lead}[hidden: {core}]{trail}" if core else text


def _linked(runs: Sequence[Run], around: _Surroundings) -> str:
    text: list[str] = []
    for link, group in groupby(runs, key=lambda run: run.link):
        linked = list(group)
        target = link and escape.link_target(link)
        inner = _styled(linked, around._replace(notes={}) if target else around)
        if target and inner.strip():
            lead, core, trail = _spaces_apart(inner)
            shown = "".join(run.text for run in linked).strip()
            inner = lead + (f"<{target}>" if shown == target else f"[{core}]({target})") + trail
        _append(text, inner)
    return "".join(text)


def as_html(runs: Sequence[Run]) -> str:
    parts: list[str] = []
    for run in runs:
        text = f"${escape.formula(run.text)}$" if run.math else escape.clean(run.text)
        text = escape.verbatim(html.escape(text, quote=False))
        text = f"[formula: {text}]" if run.unbuilt else text
        for tag, is_set in (
            ("code", run.code),
            ("sup", run.raised),
            ("sub", run.lowered),
            ("i", run.italic),
            ("b", run.bold),
            ("s", run.struck),
        ):
            text = f"<{tag}>{text}</{tag}>" if is_set and text.strip() else text
        target = run.link and escape.link_target(run.link)
        text = f'<a href="{html.escape(target)}">{text}</a>' if target else text
        parts.append(_marked_hidden(text) if run.hidden else text)
    return "".join(parts).strip().replace("\n", "<br>")


def _append(text: list[str], more: str) -> None:
    """Appends `more`, escaped where it would form markup with the text before: `!` and a link, or `]` and `(`."""
    if not more:
        return
    if text and text[-1][-1] == "!" and more[0] == "[":
        text[-1] = text[-1][:-1] + "\\!"
    elif text and text[-1][-1] == "]" and more[0] in "(:":
        more = "\\" + more
    text.append(more)


def _styled(runs: list[Run], around: _Surroundings) -> str:
    groups = [(marks, _bare(list(group), around)) for marks, group in groupby(runs, key=_marks)]
    text: list[str] = []
    for index, (marks, inner) in enumerate(groups):
        lead, core, trail = _spaces_apart(inner)
        if core and ("~~" in marks or (marks and any(map(str.isalnum, core)))):
            next_marks, next_text = groups[index + 1] if index + 1 < len(groups) else ((), " ")
            before = lead or (text[-1] if text else " ")
            after = trail or ("*" if next_marks and next_text[:1].strip() else next_text) or " "
            core = _marked(core, marks, before[-1], after[0])
        _append(text, lead + core + trail)
    return "".join(text)


def _marked(text: str, marks: tuple[str, ...], before: str, after: str) -> str:
    # Strikethrough's marks stand outside the others, which are punctuation to them.
    inside = "*" if "~~" in marks and len(marks) > 1 else text
    if _can_flank(before, inside[0]) and _can_flank(after, inside[-1]) and "\n" not in text:
        return "".join(marks) + text + "".join(reversed(marks))
    return "".join(f"<{_TAGS[mark]}>" for mark in marks) + text + "".join(f"</{_TAGS[mark]}>" for mark in marks[::-1])


def _marks(run: Run) -> tuple[str, ...]:
    struck = ("~~",) if run.struck else ()
    if run.code or run.raised or run.lowered or run.math or run.unbuilt:
        return struck
    return struck + ("**",) * run.bold + ("*",) * run.italic


def _can_flank(outside: str, inside: str) -> bool:
    """Whether an emphasis mark works here. CommonMark takes none between a letter outside and punctuation inside."""
    return outside not in "*~" and (not _is_punctuation(inside) or outside.isspace() or _is_punctuation(outside))


def _is_punctuation(character: str) -> bool:
    return unicodedata.category(character)[0] in "PS"


def _bare(runs: Sequence[Run], around: _Surroundings) -> str:
    notes = around.notes
    text: list[str] = []
    for (math, raised, lowered, code, unbuilt), group in groupby(runs, key=_KIND):
        lead, core, trail = _spaces_apart(escape.clean((" " if math else "").join([run.text for run in group])))
        if not core:
            pass
        elif math:
            core = f"${escape.formula(core)}$"
        elif unbuilt:
            core = f"[formula: {escape.inline(core)}]"
        elif raised:
            core = f"[^{notes[core]}]" if core in notes else f"<sup>{escape.inline(core)}</sup>"
        elif lowered:
            core = f"<sub>{escape.inline(core)}</sub>"
        elif code:
            core = _code(core)
        else:
            core = escape.inline(core, beside_math=around.has_math)
        _append(text, lead + core + trail)
    return "".join(text)


def _code(text: str) -> str:
    text = escape.verbatim(text.replace("\n", " "))
    if "`" not in text:
        return f"`{text}`"
    fence = escape.fence_for(text, 1)
    return f"{fence} {text} {fence}"


def _spaces_apart(text: str) -> tuple[str, str, str]:
    core = text.strip()
    if len(core) == len(text):
        return "", core, ""
    start = len(text) - len(text.lstrip())
    return text[:start], core, text[start + len(core) :]
