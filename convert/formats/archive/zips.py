"""A zip that is no office package."""

import re
import stat
import zipfile
from contextlib import suppress
from functools import partial

from ....contract.request import media
from ...interfaces import Enclosure
from ..office.package import Package
from .listing import MemberListing
from .names import Names

_UTF8_FLAG = 0x800
_UNICODE_PATH = re.compile(rb"up(..)\x01....", re.DOTALL)
"""The extra field in which Info-ZIP, 7-Zip and WinRAR give a name again."""


def listing(package: Package, encoding: str | None) -> MemberListing:
    """Every file, also those that share a name. A link is none."""
    names = Names(encoding, "cp437")
    files = (each for each in package.entries if not (each.is_dir() or stat.S_ISLNK(each.external_attr >> 16)))
    members = [Enclosure(_name_of(each, names), partial(package.chunks, each)) for each in files]
    return MemberListing(media.ZIP, members, names.doubt)


def _name_of(member: zipfile.ZipInfo, names: Names) -> str:
    if member.flag_bits & _UTF8_FLAG or member.filename.isascii():
        return member.filename
    with suppress(UnicodeError):
        if field := _UNICODE_PATH.search(member.extra):
            return member.extra[field.end() :][: int.from_bytes(field[1], "little") - 5].decode()
    return names.of(member.orig_filename.encode("cp437"))
