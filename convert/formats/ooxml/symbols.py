"""The characters that symbol fonts draw in place of letters. Read as letters, 5 μg would be 5 mg."""

_FONT_PAGE = 0xF000
_SYMBOL = {
    0x20: " !∀#∃%&∋()∗+,−./0123456789:;<=>?≅ΑΒΧΔΕΦΓΗΙϑΚΛΜΝΟΠΘΡΣΤΥςΩΞΨΖ[∴]⊥_‾αβχδεφγηιϕκλμνοπθρστυϖωξψζ{|}∼",
    0xA0: "€ϒ′≤⁄∞ƒ♣♦♥♠↔←↑→↓°±″≥×∝∂•÷≠≡≈…⏐⎯↵ℵℑℜ℘⊗⊕∅∩∪⊃⊇⊄⊂⊆∈∉∠∇®©™∏√⋅¬∧∨⇔⇐⇑⇒⇓◊〈®©™∑",
}
_WINGDINGS = {
    0x20: " ",
    0x4A: "☺",
    0x4C: "☹",
    0x6C: "●",
    0x6E: "■☐☐☐☐",
    0x78: "☒",
    0xA7: "▪☐",
    0xDF: "←→↑↓",
    0xFB: "✗✓☒☑",
}

FONTS = {
    font: {
        page + code: character
        for first, characters in ranges.items()
        for code, character in enumerate(characters, first)
        for page in (0, _FONT_PAGE)
    }
    for font, ranges in {"Symbol": _SYMBOL, "Wingdings": _WINGDINGS}.items()
}
"""For each font, a table for `str.translate`."""
