"""A million rows against 100,000, as CSV and as a workbook, with each child's memory capped at 1 GiB."""

import asyncio
import contextlib
import os
import time
import zipfile
from collections.abc import Iterator
from pathlib import Path

import openpyxl
import psutil
from fleet import running_fleet
from lanes import in_lane

SIZES = (100_000, 1_000_000)


def rows(count: int) -> Iterator[tuple[str, str, str, str, str]]:
    for number in range(count):
        yield (
            f"INV-{number:07}",
            f"Quay {number % 97}",
            str(number % 1000),
            f"{number * 0.37:.2f}",
            str(2000 + number % 26),
        )


def write_csv(path: Path, count: int) -> None:
    with path.open("w") as file:
        file.writelines(",".join(row) + "\n" for row in rows(count))


def write_xlsx(path: Path, count: int) -> None:
    """Its sheet is written as text, since a library would take longer than the conversion."""
    openpyxl.Workbook().save(empty := path.with_suffix(".empty"))
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as new:
        for name in (name for name in old.namelist() if "sheet1" not in name):
            new.writestr(name, old.read(name))
        with new.open("xl/worksheets/sheet1.xml", "w") as sheet:
            sheet.write(b'<worksheet xmlns="http://schemas.openxmlformats.org/spreadsheetml/2006/main"><sheetData>')
            for row in rows(count):
                words = "".join(f'<c t="inlineStr"><is><t>{text}</t></is></c>' for text in row[:2])
                sheet.write(f"<row>{words}{''.join(f'<c><v>{value}</v></c>' for value in row[2:])}</row>".encode())
            sheet.write(b"</sheetData></worksheet>")


async def main() -> None:
    os.environ["UNABRIDGED_CHILD_MEMORY_MB"] = "1024"
    async with running_fleet(workers=1, children=1, bucket=False) as fleet:
        worker = psutil.Process(fleet.workers[0].pid)
        for suffix, write in ((".csv", write_csv), (".xlsx", write_xlsx)):
            seconds = []
            for count in SIZES:
                write(path := fleet.rig.folder / f"rows{suffix}", count)
                start, peak, work = time.monotonic(), 0, asyncio.create_task(fleet.rig.client.extract(path))
                while not (await asyncio.wait([work], timeout=0.2))[0]:
                    with contextlib.suppress(psutil.Error):
                        peak = max(
                            [peak, *(child.memory_info().rss for child in in_lane(worker, "convert", "inspect"))]
                        )
                result = work.result()
                verdict = result.receipt.verdict
                lines = result.partial_markdown.count("\n| INV-") + result.partial_markdown.startswith("| INV-")
                seconds.append(time.monotonic() - start)
                print(f"{suffix} {count:,}: {verdict}, {lines:,} rows, {seconds[-1]:.1f} s, {peak >> 20} MiB")
            print(f"{suffix}: {seconds[1] / seconds[0]:.1f} times the time")


if __name__ == "__main__":
    asyncio.run(main())
