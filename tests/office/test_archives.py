"""Every kind of archive gives the same members, and a damaged one says so."""

import bz2
import gzip
import io
import lzma
import random
import tarfile
import zipfile
import zlib
from struct import pack

import py7zr
import pytest
from office_files import members, texts, zipped

from unabridged.contract import limits
from unabridged.contract.receipt.stop import Stopped
from unabridged.contract.request import textless

FILES = {"post/März.txt": b"Dues " * 4000, "empty.txt": b"", "b.csv": bytes(range(256)) * 40}


def tar(files=FILES, compression="", **how):
    with tarfile.open(fileobj=(buffer := io.BytesIO()), mode=f"w:{compression}", **how) as archive:
        for name, data in files.items():
            (entry := tarfile.TarInfo(name)).size = len(data)
            archive.addfile(entry, io.BytesIO(data))
        (link := tarfile.TarInfo("link.txt")).type, link.linkname = tarfile.SYMTYPE, "b.csv"
        archive.addfile(link)
    return buffer.getvalue()


def seven(files=FILES, **how):
    with py7zr.SevenZipFile(
        buffer := io.BytesIO(), "w", filters=None if how else [{"id": py7zr.FILTER_LZMA2, "preset": 1}], **how
    ) as archive:
        for name, data in files.items():
            archive.writestr(data, name)
    return buffer.getvalue()


MAKERS = {"tar": tar, "7z": seven, **{end: lambda end=end: tar(compression=end) for end in ("gz", "bz2", "xz")}}


@pytest.mark.parametrize("kind", MAKERS)
def test_an_archive_gives_its_files_whatever_it_is_called(files, kind):
    data = MAKERS[kind]()
    assert (members(files, data, ".pdf"), texts(files.record(data), "list_item")) == (
        FILES,
        [f"• {name}" for name in FILES],
    )


@pytest.mark.parametrize("kind", MAKERS)
@pytest.mark.parametrize("share", [0.3, 0.55, 0.8])
def test_a_cut_archive_never_gives_fewer_files_as_if_they_were_all(files, kind, share):
    data = MAKERS[kind]()
    with pytest.raises(Stopped, match="cut short"):
        members(files, data[: int(len(data) * share) // 512 * 512 if kind == "tar" else int(len(data) * share)])


def test_a_tar_that_is_cut_between_two_files_is_cut(files):
    assert files.stop(tar({"a.txt": b"a", "b.txt": b"b"}, format=tarfile.GNU_FORMAT)[:1024]).reason == "malformed"


def test_a_compressed_file_is_one_member(files):
    with gzip.GzipFile("dues.csv", "w", fileobj=(buffer := io.BytesIO())) as file:
        file.write(data := random.Random(1).randbytes(300_000))
    assert members(files, buffer.getvalue()) == {"dues.csv": data}
    assert members(files, bz2.compress(b"a,b")) == members(files, lzma.compress(b"a,b")) == {"contents": b"a,b"}


@pytest.mark.parametrize("kind", ["gz", "7z"])
def test_an_archive_that_unpacks_past_the_limit_is_refused(files, monkeypatch, kind):
    monkeypatch.setattr(limits, "MAX_UNPACKED_BYTES", 10_000)
    assert files.stop(MAKERS[kind]()).reason == "too_large"


def test_a_locked_7z_and_a_rar_are_named(files):
    assert files.stop(seven({"a.txt": b"a"}, password="sesame")).reason == "encrypted"
    assert "RAR" in files.stop(b"Rar!\x1a\x07\x01\0" + bytes(20)).message


def old_zip(name):
    """As Windows writes one, with a name in the machine's code page."""
    return zipped({"x" * len(name): "a,b"}).replace(b"x" * len(name), name)


@pytest.mark.parametrize(("name", "codec"), [("予定表.csv", "cp932"), ("Счёт.csv", "cp866")])
def test_names_in_a_code_page_are_in_doubt_until_it_is_named(files, name, codec):
    data = old_zip(name.encode(codec))
    record, (spelled,) = files.record(data), members(files, data)
    assert (record.state, "--encoding" in record.reason) == ("doubtful", True)
    assert (spelled.isascii(), "\\" in spelled, spelled.endswith(".csv")) == (True, False, True)
    assert (files.record(data, encoding=codec).state, [*members(files, data, encoding=codec)]) == ("accepted", [name])


@pytest.mark.parametrize("codec", ["cp437", "utf-8"])
def test_a_western_name_needs_no_encoding_and_none_spoils_it(files, codec):
    assert [*members(files, old_zip("Müller.csv".encode(codec)), encoding="cp932")] == ["Müller.csv"]


def test_a_name_that_is_also_given_in_unicode_is_that(files):
    entry, name = zipfile.ZipInfo("xxxx.csv"), "Счёт.csv"
    entry.extra = pack("<2sHBI", b"up", 5 + len(name.encode()), 1, zlib.crc32(name.encode("cp866"))) + name.encode()
    assert [*members(files, zipped({entry: "a,b"}).replace(b"xxxx.csv", name.encode("cp866")))] == [name]


@pytest.mark.parametrize(
    ("head", "suffix", "skipped"),
    [
        (b"ID3\x04\0\0" + bytes(40), ".mp3", True),
        (b"\x7fELF" + bytes(60), "", True),
        (b"MZ\x90\0" + bytes(60), ".dat", True),
        (b"", ".keep", True),
        (b"%PDF-1.7", ".mp3", False),
        (b"MZ Holdings owes us 40.", ".note", False),
        (b"\xffWPC\x10\0\0\0", ".wpd", False),
        (bytes(range(64)), "", False),
    ],
)
def test_only_what_is_known_to_hold_no_text_is_skipped(head, suffix, skipped):
    assert textless.holds_no_text(head, suffix) == skipped
