"""What the wording of a text shows. Layout and rendering both read these, so that they agree."""

import re

UNSPACED_SCRIPT = re.compile("[\u2e80-\u30ff\u3400-\u9fff\uf900-\ufaff\uff00-\uffef]")
"""A character of Chinese or Japanese, which put no spaces between words."""
SENTENCE_END = r"[.!?:。！？：؟][\"'”’»)\]」』）]*"
CONNECTIVES = "and|at|by|for|from|in|of|on|or|the|to|with"
"""Words that leave a phrase unfinished."""
DIVISION_WORDS = "chapter|appendix|part|section"
CAPTION_WORDS = r"table|figure|fig\.|exhibit|chart"
_OTHER_CAPTION_WORDS = r"tab(?:elle|leau|la|ella|ela|el|\.)|figura|abbildung|表|図|图"
CAPTION = re.compile(
    rf"(?:{CAPTION_WORDS}|{_OTHER_CAPTION_WORDS})\s*[A-Z]{{0,2}}[-.]?\s?\d|(?:sources?|notes?)\s?:", re.IGNORECASE
)
"""The opening of a caption, or of the note under a table or figure."""
FIGURE_CAPTION = re.compile(r"(?i:figure|fig\.?|figura|abbildung|abb\.|chart)\s*[A-Z]?[-.]?\d[\d.-]*+(?!,|\s+[a-z(])")
"""The opening of a figure's caption, and not of a sentence about the figure."""
CONJUNCTIONS = "and|und|oder|bzw|sowie|och|eller"
"""Words that end hardly any other word, so that a hyphen before them is suspended: "pre- and post-war"."""
SHORT_CONJUNCTIONS = "or|nor|to|versus|vs|bis|als|en|of|et|ou|og|ja|tai|és|vagy|i|lub|y|e|o"
"""A hyphen before these may be suspended too, or they may be a word's last syllable."""
_ADDRESS = re.compile(r"\w@\w|://|\bwww\.|\w\.(?:com|org|net|edu|gov)\b|\w\.[a-z]{2}/")


def cuts_address(before: str, after: str) -> bool:
    """Whether the break between two texts falls in an e-mail or web address, in which every hyphen stays."""
    return _ADDRESS.search(before.rsplit(None, 1)[-1] + after.split(None, 1)[0]) is not None


def space_between(before: str, after: str) -> str:
    """What stands for the break between two texts: a space, or nothing within Chinese or Japanese."""
    return "" if UNSPACED_SCRIPT.match(before[-1:]) and UNSPACED_SCRIPT.match(after) else " "
