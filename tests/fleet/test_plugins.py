"""The example package, installed as a user would install it."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support import documents

EXAMPLE = Path(__file__).parents[2] / "examples/subtitles"
FILM = (
    b"\xef\xbb\xbf1\r\n00:00:01,000 --> 00:00:03,000\r\nCast off!\r\n\r\n2\r\n00:01:04,000 --> 00:01:06,000\r\nAye.\r\n"
)
PLUGINS = ["srt", "cues"]


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("plugin")
    source = shutil.copytree(EXAMPLE, folder / "source")
    subprocess.run(
        [sys.executable, "-m", "pip", "install", "-q", "--target", folder / "1.0", source],
        check=True,
        capture_output=True,
    )
    return folder / "1.0"


@pytest.fixture
def install(monkeypatch):
    before = os.environ["PYTHONPATH"]
    return lambda site: monkeypatch.setenv("PYTHONPATH", f"{site}{os.pathsep}{before}")


async def test_an_outside_format_and_reader_convert_only_when_they_are_named(bare_rig, site, install):
    install(site)
    (bare_rig.folder / "films").mkdir()
    (bare_rig.folder / "films/a.srt").write_bytes(FILM)
    async with bare_rig.worker(children=1):
        ran = await bare_rig.command("extract", "films", "-o", "out", "--plugin", "srt", "--plugin", "cues")
        cut = await bare_rig.client.extract(FILM + b"\r\n3\r\n00:0", plugins=PLUGINS)
        unnamed = await bare_rig.client.extract(FILM)
        unread = await bare_rig.client.extract(FILM, plugins=["srt"])
        absent = await bare_rig.client.extract(FILM, plugins=["vtt"])

    assert ran.code == 0
    assert (bare_rig.folder / "out/a.srt.md").read_text() == "**00:00:01** Cast off!\n\n**00:01:04** Aye.\n"
    assert (cut.receipt.verdict, cut.receipt.pages.faults[0].reason) == ("unknown", "1 cue(s) cannot be read")
    assert unnamed.receipt.stop.reason == "unsupported"
    assert unread.receipt.pages.faults[0].reason == "no reader in the plan can read it"
    assert "The plugin vtt cannot be used: no package gives it" in absent.receipt.stop.message


async def test_a_plugins_results_have_keys_of_their_own_and_it_moves_no_others(bare_rig, site, install):
    report, upgraded = documents.pdf(1), shutil.copytree(site, bare_rig.folder / "2.0")
    (metadata,) = upgraded.glob("*.dist-info/METADATA")
    metadata.write_text(metadata.read_text().replace("Version: 1.0", "Version: 2.0"))
    receipts = []
    for folder in (site, upgraded):
        install(folder)
        async with bare_rig.worker(children=1):
            receipts += [(await bare_rig.client.extract(report, plugins=named)).receipt for named in ([], PLUGINS)]
    plain, named, _, named_later = receipts

    assert [receipt.cache.lookup for receipt in receipts] == ["miss", "miss", "hit", "miss"]
    assert [receipt.pages.reused for receipt in (named, named_later)] == [0, 0]
    assert plain.ids.job != named.ids.job == named_later.ids.job
    assert len({receipt.cache.key for receipt in (plain, named, named_later)}) == 3
    assert named_later.engines["plugin:cues"] == "unabridged-subtitles 2.0"


async def test_an_error_in_a_plugin_names_the_plugin_and_not_the_file(bare_rig, site, install):
    broken = shutil.copytree(site, bare_rig.folder / "broken")
    module = broken / "unabridged_subtitles.py"
    module.write_text(module.read_text().replace("cues.count(None)", "cues.count(None) / 0"))
    install(broken)
    async with bare_rig.worker(children=1):
        receipt = (await bare_rig.client.extract(FILM, plugins=PLUGINS)).receipt

    assert "The plugin cues or srt cannot be used: it raised ZeroDivisionError" in receipt.stop.message
    assert not receipt.pages.damaged
