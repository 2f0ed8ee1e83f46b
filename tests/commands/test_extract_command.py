import json
import os
import pty
import select
import signal
import socket
import subprocess
import sys
from pathlib import Path

import pytest
from support import documents
from support.commands import finish
from support.waiting import frozen, until

EXAMPLE = Path(__file__).parents[2] / "examples" / "harbour-report.pdf"


def manifest(shell, folder="out"):
    return {row["path"]: row for row in map(json.loads, shell.read(f"{folder}/manifest.jsonl").splitlines())}


def test_the_example_gives_prose_a_list_a_table_and_its_scanned_page(shell):
    ran = shell("extract", str(EXAMPLE))

    assert ran.code == 0
    assert ran.out.startswith("# Harbour survey\n")
    for expected in ("\n## Depths\n", "\n- Dredge the fuel berth before the autumn gales.\n", "| Fuel berth | 3.1 |"):
        assert expected in ran.out
    assert "The north light was out for two nights" in ran.out
    assert "2 of 2 pages accepted (1 by text, 1 by ocr)" in ran.err


def test_stdin_json_and_an_output_folder_give_the_same_document(shell):
    data = documents.pdf(2, title="three ways")
    piped = shell("extract", "-", stdin=data)
    written = shell("extract", shell.write("a b.pdf", data), "-o", "out", "--json")

    assert shell.files("out") == ["a b.pdf.md", "a b.pdf.receipt.json"]
    assert shell.read("out/a b.pdf.md") == piped.out
    assert written.json == json.loads(shell.read("out/a b.pdf.receipt.json"))
    assert written.json["cache"]["lookup"] == "hit"


def test_a_range_and_each_format_have_names_of_their_own(shell):
    name = shell.write("a.pdf", documents.pdf(8))
    assert "pages 3-7 of 8 only" in shell("extract", name, "-o", "out", "--pages", "3-7").err
    shell("extract", name, "-o", "out", "--format", "chunks")

    assert shell.files("out") == [
        "a.pdf.chunks.jsonl",
        "a.pdf.p3-7.md",
        "a.pdf.p3-7.receipt.json",
        "a.pdf.receipt.json",
    ]
    assert shell.read("out/a.pdf.p3-7.md").startswith("> [unabridged] A range: pages 3-7 of 8.")
    assert json.loads(shell.read("out/a.pdf.chunks.jsonl").splitlines()[0])["headings"] == ["Section lantern 1"]


def test_incomplete_text_never_reaches_stdout_or_a_md_file_unasked(shell):
    name = shell.write("a.pdf", documents.pdf(3))
    shell("extract", name, "-o", "out")
    shell.write(name, documents.pdf(3, damaged=[2]))

    quiet, asked = shell("extract", name), shell("extract", name, "--partial")
    assert (quiet.code, quiet.out, asked.code) == (1, "", 1)
    assert "Page 2 is damaged" in quiet.err
    assert "--pages 1,3" in quiet.err
    assert Path(quiet.err.split("The incomplete text is in ")[1].strip()).read_text() == asked.out
    assert asked.out.startswith("> [unabridged] INCOMPLETE TEXT (failed).")

    shell("extract", name, "-o", "out")
    assert shell.files("out") == ["a.pdf.md.partial", "a.pdf.receipt.json"]
    shell("extract", shell.write(name, documents.pdf(3)), "-o", "out")
    assert shell.files("out") == ["a.pdf.md", "a.pdf.receipt.json"]


def test_in_a_folder_the_content_decides_and_what_is_left_unread_counts(shell):
    files = {"SCAN0001": documents.pdf(1), "a.txt": "Müller".encode(), "b.txt": "Gebühr".encode("cp1252")}
    for name, data in (files | {"old.wpd": b"\xffWPC\x10\0\0\0", ".git/index": b"DIRC\0"}).items():
        shell.write(f"in/{name}", data)
    ran = shell("extract", "in", "-o", "out", "--encoding", "cp1252")

    assert (ran.code, "Left unread as unsupported: 1 .wpd." in ran.err) == (1, True)
    assert [shell.read(f"out/{name}.txt.md").strip() for name in "ab"] == ["Müller", "Gebühr"]
    assert documents.marker(1) in shell.read("out/SCAN0001.md")


def test_a_folder_is_mirrored_past_its_bad_files_and_not_done_twice(shell):
    odd = os.fsdecode(b"caf\xe9 \x1b[31m[bold].PDF") if sys.platform == "linux" else "caf \x1b[31m[bold].PDF"
    files = {
        "good.pdf": documents.pdf(1, title="good"),
        f"deep/er/{odd}": documents.pdf(2, title="odd"),
        "locked.pdf": documents.locked(),
        "empty.pdf": b"",
        "song.mp3": b"ID3\x04" + bytes(40),
    }
    for name, data in files.items():
        shell.write(f"in/{name}", data)
    ran = shell("extract", "in", "-o", "in/out")

    assert ran.code == 1
    assert {path: row["reason"] for path, row in manifest(shell, "in/out").items()} == {
        "good.pdf": None,
        f"deep/er/{odd}": None,
        "locked.pdf": "encrypted",
        "empty.pdf": "empty",
        "song.mp3": "skipped",
    }
    assert sum(name.endswith(".receipt.json") for name in shell.files("in/out")) == 4
    assert documents.marker(2) in shell.read(f"in/out/deep/er/{odd}.md")
    assert "Skipped, as holding no text or being a system's own: 1 .mp3." in ran.err
    assert "\x1b" not in ran.err + shell("jobs").out

    untouched = shell.read("in/out/good.pdf.receipt.json")
    shell.write("in/empty.pdf", documents.pdf(1, title="mended"))
    shell.write(f"in/deep/er/{odd}", documents.pdf(3, title="changed"))
    again = shell("extract", "in", "-o", "in/out", UNABRIDGED_PASSWORD="sesame")
    assert (again.code, shell.read("in/out/good.pdf.receipt.json")) == (0, untouched)
    assert "4 documents, of which 1 done before" in again.err
    assert documents.marker(3) in shell.read(f"in/out/deep/er/{odd}.md")
    assert len(shell.read("in/out/manifest.jsonl").splitlines()) == 5


def test_output_is_replaced_by_news_of_the_document_and_by_nothing_else(shell):
    name = shell.write("x" * 245 + ".pdf", documents.pdf(1, title="first version"))
    first = shell("extract", name, "-o", "out", "--json").json["ids"]["job"]
    before = shell.files("out")
    assert len(before) == 2

    mistyped = shell("extract", f"elsewhere/{name}", "-o", "out")
    assert (mistyped.code, shell.files("out"), "left as it is" in mistyped.err) == (1, before, True)

    shell("extract", shell.write(name, documents.pdf(2, title="second version")), "-o", "out", "--format", "json")
    after = shell.files("out")
    assert [file.rpartition("~")[2][8:] for file in after] == [".json", ".receipt.json"]

    old = shell("resume", first)
    assert (old.code, shell.files("out"), documents.marker(1) in old.out) == (0, after, True)


def test_files_that_are_not_ours_are_never_removed(shell):
    own = {"side/a.pdf.json": b'{"author": "me"}', "side/b.pdf.md": b"typed by me"}
    for name, data in own.items():
        shell.write(name, data)
    for pages in (1, 2):
        shell("extract", shell.write("side/a.pdf", documents.pdf(pages)), "-o", "side")
        shell("extract", "absent/b.pdf", "-o", "side")

    assert {name: shell.read(name).encode() for name in own} == own


def test_a_silent_server_is_reported_and_not_waited_for_past_the_wait(cold_shell):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        address = f"127.0.0.1:{silent.getsockname()[1]}"
        name = cold_shell.write("a.pdf", documents.pdf(1))
        ran = cold_shell("extract", name, "--wait", "1", "--json", TEMPORAL_ADDRESS=address)

    assert (ran.code, ran.json["verdict"]) == (3, "unknown")
    assert ran.err.startswith("Temporal does not answer.")
    assert f"unabridged resume {ran.json['ids']['job']}" in ran.err


def test_wait_status_cancel_jobs_and_resume_follow_one_job(shell):
    name = shell.write("scan.pdf", documents.pdf(12, scanned=[12], title="followed"))
    with frozen(shell.converters()):
        left = shell("extract", name, "-o", "out", "--wait", "0", "--json")
        job = left.json["ids"]["job"]
        assert (left.code, left.json["verdict"], left.json["timeout"]["source"]) == (5, None, "caller")
        assert f"unabridged resume {job}" in left.err

        assert shell("cancel", job).code == 0
    status = shell("status", job)
    assert status.code == 3
    assert "scan.pdf: INCOMPLETE" in status.out
    (row,) = [row for row in shell("jobs", "--json").json if row["job"] == job]
    assert (row["source"], row["reason"]) == (str(shell.folder / name), "cancelled")

    (shell.folder / name).unlink()
    assert shell("resume", job).code == 0
    assert documents.marker(12) in shell.read("out/scan.pdf.md")


def test_ctrl_c_leaves_the_job_running_and_says_how_to_return(shell):
    with frozen(shell.converters()):
        process = shell.start("extract", shell.write("interrupted.pdf", documents.pdf(2, title="ctrl-c")))
        until(lambda: "interrupted.pdf" in shell("jobs").out)
        process.send_signal(signal.SIGINT)
        ran = finish(process)

    job = ran.err.split("unabridged resume ")[1].split()[0]
    assert (ran.code, f"unabridged cancel {job}" in ran.err) == (130, True)
    until(lambda: shell("status", job).code == 0)


def test_a_password_is_asked_for_at_the_terminal_and_not_shown(shell):
    keyboard, terminal = pty.openpty()
    try:
        name = shell.write("a.pdf", documents.locked("open sesame"))
        process = shell.start("extract", name, "--ask-password", terminal=terminal)
        # What is typed before the prompt is thrown away.
        assert process.stderr.read(len("Password: ")) == b"Password: "
        os.write(keyboard, b"open sesame\n")
        ran = finish(process, None)
        echoed = select.select([keyboard], [], [], 0)[0]
    finally:
        os.close(keyboard)
        os.close(terminal)

    assert (ran.code, documents.marker(2) in ran.out) == (0, True)
    assert (echoed, "sesame" in ran.err) == ([], False)


@pytest.mark.parametrize(("source", "piped"), [("a.pdf", b""), ("-", b"%PDF-1.7\n")])
def test_with_no_terminal_a_piped_document_is_not_taken_for_the_password(shell, source, piped):
    ran = shell("extract", source, "--ask-password", stdin=piped)

    assert (ran.code, "no terminal to ask at" in ran.err) == (2, True)


def test_an_estimate_and_a_refusal_have_their_exit_codes(shell):
    name = shell.write("scan.pdf", documents.scan(6, title="estimated"))
    estimated = shell("estimate", name)

    assert (estimated.code, estimated.out.splitlines()[0]) == (0, "scan.pdf: 6 pages (6 scanned)")
    assert shell("extract", name, "--processing-budget", "0.01").code == 4
    assert shell("status", "job-nonsense").code == shell("extract", "absent.pdf").code == 1


@pytest.mark.parametrize(
    ("arguments", "named"),
    [
        (["a.pdf", "--pages", "5-1"], "--pages"),
        (["a.pdf", "--max-fallback", "2"], "--max-fallback"),
        (["a.pdf", "--header", "X: a\nHost: b"], "--header"),
        (["a.pdf", "--wait", "nan"], "--wait"),
        (["a.pdf", "-o", "a.pdf"], "it is a file"),
        (["a.pdf", "sub/a.pdf", "-o", "out"], "both be written"),
        (["."], "-o DIR"),
    ],
)
def test_wrong_usage_exits_2_before_anything_starts(cold_shell, arguments, named):
    cold_shell.write("a.pdf", b"%PDF-")
    ran = cold_shell("extract", *arguments)

    assert (ran.code, named in ran.err, cold_shell.home.exists()) == (2, True, False)


def test_the_blocking_call_works_inside_a_running_loop_and_loads_no_converter(shell):
    program = """if True:
        import asyncio, sys, unabridged
        async def notebook():
            return unabridged.extract(sys.argv[1], pages=range(2, 3))
        print(asyncio.run(notebook()).markdown, unabridged.extract(sys.argv[1]).receipt.verdict)
        print([name for name in ("pymupdf", "unabridged.convert") if name in sys.modules])
    """
    environment = os.environ | {"UNABRIDGED_HOME": str(shell.home)}
    command = [sys.executable, "-c", program, shell.write("a.pdf", documents.pdf(2))]
    out = subprocess.run(command, cwd=shell.folder, env=environment, capture_output=True, text=True, check=True).stdout

    assert documents.marker(2) in out
    assert out.endswith("complete_declared_quality\n[]\n")


def test_help_and_status_import_no_converter(shell):
    job = shell("extract", shell.write("a.pdf", documents.pdf(1)), "--json").json["ids"]["job"]
    for arguments in (["--help"], ["status", job]):
        ran = shell(*arguments, PYTHONPROFILEIMPORTTIME="1")
        imported = {line.rpartition("|")[2].strip() for line in ran.err.splitlines()}
        assert (ran.code, "unabridged.client.cli.arguments" in imported) == (0, True)
        assert imported.isdisjoint({"unabridged.convert", "pymupdf", "pypdfium2", "pytesseract", "cv2", "numpy", "PIL"})


def test_the_command_loads_temporals_sdk_and_the_progress_bar_only_when_it_needs_them():
    program = "import sys, unabridged.client.cli.extract; print({'temporalio', 'rich'} & sys.modules.keys())"

    assert (
        subprocess.run([sys.executable, "-c", program], capture_output=True, text=True, check=True).stdout == "set()\n"
    )
