"""The search for the turn, scale and language at which a picture reads well, and the judgement of the result."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import cv2
import numpy as np

from ...contract.limits import MAX_OCR_PIXELS
from . import languages, paper, tesseract
from .attempt import CREDIBLE, SURE, Attempt, Setting
from .ink import Ink
from .measure import Type, measure
from .paper import Pixels

# Heights of a letter, in pixels.
_IDEAL_LETTER = 20
_GOOD_LETTERS = (15, 22)
_QUICK_LETTER = 13
_INTRICATE_LETTER = 32
"""For scripts whose signs have many strokes or small marks."""
_MOST_ENLARGED_PIXELS = 20_000_000

_LEAST_CONFIDENCE = 0.75
_MISREAD = 0.65
"""Below this confidence the fault may be in the turn or the script, and not in the print."""
_MOST_UNREAD_SHARE = 0.2
_A_FEW_CHARACTERS = 12
A_PARAGRAPH = 150
TOO_DARK = "the scan is black nearly all over, so any text on it cannot be seen; scan it again"
_ONE_BLOCK, _ONE_VERTICAL_BLOCK = 6, 5


@dataclass(frozen=True, slots=True)
class Recognition:
    attempt: Attempt | None
    """None for a picture without ink."""
    doubt: str | None = None
    unread: int = 0
    reduced: bool = False
    """The type needed more pixels than the cap allows."""


def recognise(
    grey: Pixels, lang: str, *, capped: bool = False, quick: bool = False, figure: bool = False
) -> Recognition:
    """`capped` says that the source has more detail than this picture of it.

    A `figure` stands beside other text. Charts and logos always have labels that OCR cannot read, so it is doubted,
    and worked on at length, only where they come to a paragraph.
    """
    page = paper.whiten(grey)
    if _is_empty(page):
        dark = np.median(grey[::8, ::8]) < 40
        return Recognition(None, TOO_DARK if dark and not figure else None)
    found = measure(page)
    first = _setting(page, found, lang, _QUICK_LETTER if quick else _IDEAL_LETTER)
    if quick:
        best = Attempt(page, first)
        return Recognition(best, _doubt(grey, best, figure), best.unread)
    best, script = _try(page, first), None
    if not figure or best.unread > max(3 * _A_FEW_CHARACTERS, best.read / 2) or best.unread >= A_PARAGRAPH:
        best, script = _improve(page, found, best)
    if best.read + best.unread < _A_FEW_CHARACTERS and (light := _light_writing(grey)):
        best = _best_of(light[0], best, [_setting(*light, lang, _IDEAL_LETTER)])
    best, language = _in_its_language(page, best)
    doubt = _doubt(grey, best, figure)
    if not doubt and (figure or best.confidence < _LEAST_CONFIDENCE):
        best.lines = [line for line in best.lines if line.confidence >= _LEAST_CONFIDENCE]
    if wanted := language or (doubt and script):
        doubt = f"it seems to be in another language or script than was asked for; {languages.advice(wanted)}"
    reduced = (capped or first.zoom < 1) and (found.height or 0) * min(first.zoom, 1) < _GOOD_LETTERS[0]
    return Recognition(best, doubt, best.unread, reduced and bool(best.lines))


def _light_writing(grey: Pixels) -> tuple[Pixels, Type] | None:
    """White letters over a photograph, which neither way round is ink on paper."""
    light = np.clip((paper.WHITE - grey.astype(np.int16) - 15) * 5, 0, paper.WHITE).astype(np.uint8)
    if np.count_nonzero(light[::4, ::4] < 128) > 0.3 * light.size / 16:
        return None
    found = measure(light)
    return (light, found) if found.letters >= 5 else None


def holds_writing(grey: Pixels) -> bool:
    """Whether a picture has anything like a row of letters. Far cheaper than asking Tesseract."""
    page = paper.whiten(grey)
    found = measure(page)
    if found.height is not None:
        zoom = min(1, _IDEAL_LETTER / found.height)
        ink = Ink(paper.turned(paper.resized(page, zoom), 90 * found.sideways), found.height * zoom)
        if found.letters >= _A_FEW_CHARACTERS or any(blots >= 3 for _, blots in ink.rows(ink.writing)):
            return True
    return _light_writing(grey) is not None


def _is_empty(page: Pixels) -> bool:
    """Nothing but dust and the shadow of the paper's edge: no blot as large as the smallest legible letter."""
    ink = (page <= paper.FAINTEST_INK).view(np.uint8)
    if cv2.countNonZero(ink) > 0.005 * ink.size:
        return False
    left, top, width, height, _ = cv2.connectedComponentsWithStats(ink)[2][1:].T
    at_edge = (left == 0) | (top == 0) | (left + width == ink.shape[1]) | (top + height == len(ink))
    return not (~at_edge & (np.maximum(width, height) >= np.clip(max(page.shape) / 250, 5, 12))).any()


def _setting(page: Pixels, found: Type, lang: str, ideal: float) -> Setting:
    letter = found.height or max(_GOOD_LETTERS[0], max(page.shape) / 150)
    if ideal == _IDEAL_LETTER and lang.startswith(("chi", "jpn", "kor")):
        ideal = _INTRICATE_LETTER
    zoom = 1.0 if ideal == _IDEAL_LETTER and _GOOD_LETTERS[0] <= letter <= _GOOD_LETTERS[1] else ideal / letter
    zoom = min(
        zoom,
        max(1, (_MOST_ENLARGED_PIXELS / page.size) ** 0.5),
        (MAX_OCR_PIXELS / page.size) ** 0.5,
        0.85 * tesseract.LONGEST_SIDE / max(page.shape),
    )
    if "_vert" in lang:
        return Setting(lang, zoom, letter * zoom, found.skew, segmentation=_ONE_VERTICAL_BLOCK)
    return Setting(lang, zoom, letter * zoom, found.skew, 90 * found.sideways)


def _reads_well(attempt: Attempt) -> bool:
    return attempt.confidence >= SURE and attempt.unread <= min(A_PARAGRAPH / 3, 0.1 * attempt.read)


def _try(page: Pixels, setting: Setting) -> Attempt:
    attempt = Attempt(page, setting)
    if attempt.confidence >= _LEAST_CONFIDENCE or len(attempt.words) < 3:
        attempt.read_the_rest()
    return attempt


def _best_of(page: Pixels, best: Attempt, settings: Iterable[Setting]) -> Attempt:
    """Stops at the first that reads well. Other data must read clearly better, for it has more signs to guess with."""
    for setting in settings:
        if _reads_well(best) and best.confidence > 0.87:
            break
        other = _try(page, setting)
        if setting.lang != best.setting.lang and not _reads_well(best):
            clear = other.confidence >= _LEAST_CONFIDENCE and other.unread <= 0.6 * best.unread + 1
        else:
            clear = other.confidence >= CREDIBLE and other.read - other.unread > best.read - best.unread - 3
        if clear and other.merit > max(best.merit, 0):
            best = other
    return best


def _improve(page: Pixels, found: Type, best: Attempt) -> tuple[Attempt, str | None]:
    """The best attempt, and the language of the script that was seen where it was not the one read."""
    settled = best.confidence >= SURE and best.unread < A_PARAGRAPH / 2 and not _doubt(page, best, False)
    if settled or not (best.lines or best.unread):
        return best, None
    asked = best.setting
    seen = tesseract.orientation(best.leftover())
    misread = best.confidence < _MISREAD or best.read < _A_FEW_CHARACTERS
    codes = languages.for_script(seen.script) if seen and _is_telling(seen, misread) else []
    if set(codes) & set(asked.lang.split("+")):
        codes = []
    turn = (asked.turn + seen.turn) % 360 if seen and misread else asked.turn
    if turn != asked.turn and codes in ([], ["eng"]):
        best = _best_of(page, best, [replace(asked, turn=turn)])
    partly = best.read > 0.25 * best.unread and not misread
    best = _best_of(page, best, _in_other_scripts(page, found, codes, turn, asked.lang if partly else None))
    if best.confidence < _MISREAD or best.read < _A_FEW_CHARACTERS:
        turns = [other for other in ((270, 0, 180) if asked.turn else (180,)) if other != turn or codes]
        best = _best_of(page, best, (replace(asked, turn=other) for other in turns))
    if best.unread > max(_A_FEW_CHARACTERS, 0.15 * best.read) and best.setting.segmentation == tesseract.AUTOMATIC:
        best = _best_of(page, best, [replace(best.setting, segmentation=_ONE_BLOCK)])
    named = codes and seen and _is_telling(seen, False) and best.setting.lang == asked.lang
    return best, codes[0] if named else None


def _is_telling(seen: tesseract.Orientation, misread: bool) -> bool:
    """Chinese, Japanese and Korean share their signs, so detection is never sure of any one of them."""
    shared = seen.script in ("Han", "Japanese", "Korean", "Hangul", "Katakana", "Hiragana")
    return seen.script_confidence >= (0.25 if shared and misread else 0.9 if shared or misread else 2.5)


def _in_other_scripts(page: Pixels, found: Type, codes: list[str], turn: int, beside: str | None) -> Iterator[Setting]:
    for code in languages.usable([f"{code}_vert" for code in codes]) if found.sideways else ():
        yield _setting(page, found, code, _INTRICATE_LETTER)
    for code in languages.usable(codes):
        yield replace(_setting(page, found, f"{code}+{beside}" if beside else code, _IDEAL_LETTER), turn=turn)


def _in_its_language(page: Pixels, best: Attempt) -> tuple[Attempt, str | None]:
    """Data for one language reads another of the same script with confidence, and gets its own letters wrong."""
    language = languages.language_of(" ".join(word.text for word in best.words))
    if language is None or language in best.setting.lang.split("+") or best.confidence < 0.5:
        return best, None
    if not languages.usable([language]):
        return best, language
    other = _try(page, replace(best.setting, lang=f"{language}+{best.setting.lang}"))
    return (other if other.merit > 0.97 * best.merit else best), None


def _doubt(grey: Pixels, attempt: Attempt, figure: bool) -> str | None:
    read, unread = attempt.read, attempt.unread
    if figure and (unread < A_PARAGRAPH or unread < read / (1 if attempt.ink.rules else 3)):
        return None
    if unread >= _A_FEW_CHARACTERS and unread > (0.05 if unread >= A_PARAGRAPH else _MOST_UNREAD_SHARE) * (
        read + unread
    ):
        return (
            f"OCR could not read about {unread / (read + unread):.0%} of its writing, which may be handwriting, "
            "a poor scan, or a language that needs --lang"
        )
    if read + unread >= _A_FEW_CHARACTERS and attempt.lines and attempt.confidence < _LEAST_CONFIDENCE:
        return f"OCR's confidence is only {attempt.confidence:.0%}; try a better scan, or --lang for another language"
    if read < _A_FEW_CHARACTERS and np.count_nonzero(grey[::4, ::4] < 40) > 0.8 * grey.size / 16:
        return TOO_DARK
    if read < _A_FEW_CHARACTERS and _is_noise(grey):
        return "the scan shows only noise, which may hide text; scan it again"
    return None


def _is_noise(grey: Pixels) -> bool:
    """Much contrast from grain to grain, and little from one part of the picture to another."""
    parts = cv2.resize(grey, (16, 16), interpolation=cv2.INTER_AREA)[2:-2, 2:-2]
    grain = float(grey[::3, ::3].std())
    return grain > 20 and float(parts.std()) < 0.15 * grain
