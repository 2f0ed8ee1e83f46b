"""The search for the scale, turn, script and language at which a picture reads well. Most need one attempt."""

from collections.abc import Iterable, Iterator
from dataclasses import replace

from ...contract.limits import MAX_OCR_PIXELS
from ..page.pixels import Pixels
from . import languages, tesseract
from .attempt import CREDIBLE, SURE, Attempt, Setting
from .doubt import A_FEW, A_PARAGRAPH, LEAST_CONFIDENCE, doubt_of
from .measure import TypeMeasure
from .second_pass import read_the_rest

# Heights of a letter, in pixels.
IDEAL_LETTER, QUICK_LETTER = 20, 13
GOOD_LETTERS = (15, 22)
_IDEOGRAPH_PIXELS = 32
_MOST_ENLARGED_PIXELS = 20_000_000

_MISREAD_CONFIDENCE = 0.65
"""Below this confidence the fault may be in the turn or the script, and not in the print."""
_GOOD_CONFIDENCE = 0.87
_WELL_MEASURED_CHARACTERS = 30
_SHARED_SIGNS = ("Han", "Japanese", "Korean", "Hangul", "Katakana", "Hiragana")
_GUESSED_LINES_PER_PAGE, _UNLEVELLED_SIDE_SHARE = 150, 0.7
SENTENCE_CHARACTERS = 3 * A_FEW
_FEW_WORDS = 3
_STILL_UNREAD_SHARE, _SLACK_CHARACTERS = 0.6, 3
_MIXED_SCRIPTS_RATIO, _ONE_BLOCK_UNREAD_RATIO = 0.25, 0.15
_LANGUAGE_CONFIDENCE, _OWN_LANGUAGE_MERIT_SHARE = 0.5, 0.97
_WELL_READ_UNREAD_RATIO = 0.12
_FAINT_SCRIPT_SCORE, _FAIR_SCRIPT_SCORE, _SURE_SCRIPT_SCORE = 0.25, 0.9, 2.5


def setting_for(page: Pixels, found: TypeMeasure, lang: str, ideal: float = IDEAL_LETTER) -> Setting:
    letter = found.height or max(GOOD_LETTERS[0], max(page.shape) / _GUESSED_LINES_PER_PAGE)
    if ideal == IDEAL_LETTER and lang.startswith(("chi", "jpn", "kor")):
        ideal = _IDEOGRAPH_PIXELS
    zoom = min(
        1.0 if ideal == IDEAL_LETTER and GOOD_LETTERS[0] <= letter <= GOOD_LETTERS[1] else ideal / letter,
        max(1, (_MOST_ENLARGED_PIXELS / page.size) ** 0.5),
        (MAX_OCR_PIXELS / page.size) ** 0.5,
        # With room for the picture to grow as it is levelled.
        _UNLEVELLED_SIDE_SHARE * tesseract.LONGEST_SIDE / max(page.shape),
    )
    if "_vert" in lang:
        return Setting(lang, zoom, letter * zoom, found.skew, segmentation=tesseract.ONE_VERTICAL_BLOCK)
    return Setting(lang, zoom, letter * zoom, found.skew, 90 * found.sideways, needs=found.needs)


def attempt_at(page: Pixels, setting: Setting) -> Attempt:
    attempt = Attempt(page, setting)
    if (
        attempt.confidence >= _MISREAD_CONFIDENCE
        and attempt.unread > max(attempt.read / 2, SENTENCE_CHARACTERS)
        and not setting.lang.startswith("eng")
    ):
        # Tesseract's page layout breaks up the lines of some scripts, Korean above all.
        whole = Attempt(page, replace(setting, segmentation=tesseract.ONE_BLOCK))
        attempt = max(attempt, whole, key=lambda each: each.merit)
    if attempt.confidence >= LEAST_CONFIDENCE or len(attempt.words) < _FEW_WORDS:
        read_the_rest(attempt)
    return attempt


def best_of(page: Pixels, best: Attempt, settings: Iterable[Setting]) -> Attempt:
    """The best of the attempts, up to the first that reads well.

    Another language's data must read clearly better, for it has more signs to guess with.
    """
    for setting in settings:
        if _reads_well(best) and best.confidence > _GOOD_CONFIDENCE:
            break
        other = attempt_at(page, setting)
        if setting.lang != best.setting.lang and not _reads_well(best):
            clear = other.confidence >= LEAST_CONFIDENCE and other.unread <= _STILL_UNREAD_SHARE * best.unread + 1
        else:
            clear = (
                other.confidence >= CREDIBLE and other.read - other.unread > best.read - best.unread - _SLACK_CHARACTERS
            )
        if clear and other.merit > max(best.merit, 0):
            best = other
    return best


def improve(page: Pixels, found: TypeMeasure, best: Attempt, *, figure: bool) -> tuple[Attempt, str | None]:
    """The best attempt, and the data for a script that was seen, where that is not installed.

    Data that was tried and read no better says that the script was a wrong guess, as it often is at handwriting.
    """
    known = best.read + best.unread
    if known < SENTENCE_CHARACTERS and best.read < A_FEW and found.letters < _WELL_MEASURED_CHARACTERS:
        # The few components that gave the scale and the turn may not have been letters.
        unmeasured = setting_for(page, TypeMeasure(None), best.setting.lang)
        best = best_of(page, best, [unmeasured] * (unmeasured != best.setting))
    if not (best.lines or best.unread) or (_reads_well(best) and not doubt_of(best)):
        return best, None
    asked, misread = best.setting, _is_misread(best)
    seen = tesseract.orientation(best.leftover())
    codes = languages.for_script(seen.script) if seen and _is_telling(seen, misread) else []
    # Small or blurred Latin type passes for Fraktur, and a figure has little else.
    if set(codes) & set(asked.lang.split("+")) or (figure and codes == languages.for_script("Fraktur")):
        codes = []
    turn = (asked.turn + seen.turn) % 360 if seen and misread else asked.turn
    if turn != asked.turn and codes in ([], ["eng"]):
        best = best_of(page, best, [replace(asked, turn=turn)])
    beside = asked.lang if best.read > _MIXED_SCRIPTS_RATIO * best.unread else None
    best = best_of(page, best, _in_other_scripts(page, found, codes, turn, beside))
    if _is_misread(best):
        turns = [other for other in ((270, 0, 180) if asked.turn else (180,)) if other != turn or codes]
        best = best_of(page, best, (replace(asked, turn=other) for other in turns))
    tolerated = max(A_FEW, _ONE_BLOCK_UNREAD_RATIO * best.read)
    if best.unread > tolerated and best.setting.segmentation == tesseract.AUTOMATIC:
        best = best_of(page, best, [replace(best.setting, segmentation=tesseract.ONE_BLOCK)])
    named = codes and seen and _is_telling(seen, False) and best.setting.lang == asked.lang
    return best, codes[0] if named and not languages.usable(codes) else None


def in_its_language(page: Pixels, best: Attempt) -> tuple[Attempt, str | None]:
    """The best attempt, and the data for its language if that is not installed.

    Data for one language reads another of the same script with confidence, and gets that one's own letters wrong.
    """
    legible = best.confidence >= _LANGUAGE_CONFIDENCE
    language = languages.language_of(" ".join(word.text for word in best.words)) if legible else None
    if language is None or language in best.setting.lang.split("+"):
        return best, None
    if not languages.usable([language]):
        return best, language
    other = attempt_at(page, replace(best.setting, lang=f"{language}+{best.setting.lang}"))
    return (other if other.merit > _OWN_LANGUAGE_MERIT_SHARE * best.merit else best), None


def _reads_well(attempt: Attempt) -> bool:
    return attempt.confidence >= SURE and attempt.unread <= min(A_PARAGRAPH / 2, _WELL_READ_UNREAD_RATIO * attempt.read)


def _is_misread(attempt: Attempt) -> bool:
    return attempt.confidence < _MISREAD_CONFIDENCE or attempt.read < A_FEW


def _is_telling(seen: tesseract.Orientation, misread: bool) -> bool:
    """Whether to believe the detected script. Less is asked of Chinese, Japanese and Korean, which share signs."""
    shared = seen.script in _SHARED_SIGNS
    return seen.script_confidence >= (
        _FAINT_SCRIPT_SCORE if shared and misread else _FAIR_SCRIPT_SCORE if shared or misread else _SURE_SCRIPT_SCORE
    )


def _in_other_scripts(
    page: Pixels, found: TypeMeasure, codes: list[str], turn: int, beside: str | None
) -> Iterator[Setting]:
    for code in languages.usable([f"{code}_vert" for code in codes]) if found.sideways and not beside else ():
        yield setting_for(page, found, code)
    for code in languages.usable(codes):
        yield replace(setting_for(page, found, f"{code}+{beside}" if beside else code), turn=turn)
