"""How far the estimate is from the measured seconds, after learning from one other document of the same class."""

import argparse
import asyncio
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

import psutil
from fleet import running_fleet

from unabridged.contract.job.estimate import Costs, Lesson
from unabridged.contract.page.records import PageClass
from unabridged.contract.request.media import DOCUMENT_SUFFIXES


def summary(page_class: PageClass, lessons: list[Lesson]) -> dict[str, float]:
    """Each document is the teacher in turn, and the product's own rule turns its lesson into a factor."""
    medians = []
    for index, lesson in enumerate(lessons):
        factor, others = (
            Costs().learning({page_class: lesson}).factor(page_class),
            lessons[:index] + lessons[index + 1 :],
        )
        medians.append(statistics.median(abs(factor / other.ratio - 1) for other in others))
    return {
        "documents": len(lessons),
        "median_error": round(statistics.median(medians), 2),
        "teachers_within_30_percent": sum(median <= 0.3 for median in medians),
    }


async def main(folders: list[Path], pages: int) -> None:
    lessons: dict[PageClass, list[Lesson]] = defaultdict(list)
    paths = sorted(path for folder in folders for path in folder.rglob("*") if path.suffix in DOCUMENT_SUFFIXES)
    async with running_fleet(workers=1, children=psutil.cpu_count() or 1, bucket=False) as fleet:
        for path in paths:
            # A new tenant has learned nothing, so its estimate is the survey's own.
            rig = await fleet.rig.for_new_tenant(fleet.rig.folder)
            receipt = (await rig.client.extract(path, pages=f"1-{pages}")).receipt
            if receipt.classification and receipt.estimate.seconds and not receipt.stop:
                measured, estimated = receipt.times.conversion_seconds, receipt.estimate.seconds
                lessons[receipt.classification].append(Lesson(ratio=measured / estimated, pages=receipt.pages.done))
                print(receipt.classification, receipt.pages.done, estimated, measured, path.name, file=sys.stderr)
    print(json.dumps({name: summary(name, found) for name, found in lessons.items() if len(found) > 1}, indent=2))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folders", type=Path, nargs="+")
    parser.add_argument("--pages", type=int, default=6, help="how many of each document's first pages to convert")
    arguments = parser.parse_args()
    asyncio.run(main(arguments.folders, arguments.pages))
