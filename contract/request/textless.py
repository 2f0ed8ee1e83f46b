"""The files that are known to hold no text. Only these are skipped in a folder or a container."""

import re

import filetype  # pyright: ignore[reportMissingTypeStubs]

from . import media

_OF_A_SYSTEM = re.compile(
    r"(?:^|/)(?:~\$|\._|\.~lock\.|(?:__MACOSX|\.AppleDouble|\.git|\.hg|\.svn|__pycache__)/"
    r"|(?:\.DS_Store|Thumbs\.db|desktop\.ini)$)|:Zone\.Identifier$",
    re.IGNORECASE,
)
_KINDS = re.compile("(?:audio|video)/|.*(?:font|msdownload|executable|wasm)")
_SUFFIXES = frozenset(
    re.split(r"\s+", """.exe .dll .so .dylib .o .a .class .pyc .wasm .jar .msi .mp3 .m4a .aac .wav .wma .ogg .opus .flac
    .aiff .mid .mp4 .m4v .mov .avi .mkv .webm .wmv .mpg .mpeg .ttf .otf .ttc .woff .woff2 .eot .ico .icc .p7s""")
)  # fmt: skip


def is_litter(path: str) -> bool:
    """Whether a system or a program keeps it beside the documents, as it does a lock file or a resource fork."""
    return _OF_A_SYSTEM.search(path) is not None


def is_named_as_textless(suffix: str) -> bool:
    return suffix.lower() in _SUFFIXES


def holds_no_text(head: bytes, suffix: str) -> bool:
    """Whether it is empty, or a program, a sound, a film or a font. No name says so of a document."""
    found = media.sniff(head[: media.HEAD_BYTES], suffix, named=True)
    kind = str(filetype.guess_mime(head))  # pyright: ignore
    by_name, by_bytes = is_named_as_textless(suffix), _KINDS.match(kind) is not None
    known = {
        media.UNKNOWN: by_name or by_bytes,
        media.TEXT: by_name and by_bytes,
        media.ZIP: by_name,
        media.OLE: by_name,
    }
    return not head or known.get(found, False)
