"""How far the estimate is from the measured seconds, after learning from one document of the same class.

It reads a run that has been made, since converting again would measure the same thing:

    unabridged extract CORPUS -o OUT
    python bench/estimates.py CORPUS OUT
"""

import asyncio
import json
import statistics
import sys
from collections import defaultdict
from pathlib import Path

from unabridged import Client, Receipt


async def main(corpus: Path, out: Path) -> None:
    # This tenant has converted nothing, so its estimates are the survey's own, before any learning.
    client = await Client.connect(tenant="unlearned")
    ratios: dict[str, list[float]] = defaultdict(list)
    for path in sorted(out.rglob("*.receipt.json")):
        receipt = Receipt.model_validate_json(path.read_bytes())
        if receipt.pages.attempted and not receipt.pages.reused and receipt.classification and not receipt.stop:
            source = corpus / str(path.relative_to(out)).removesuffix(".receipt.json")
            surveyed = (await client.estimate(source)).estimate.seconds
            ratios[receipt.classification].append(receipt.times.conversion_seconds / surveyed)

    report = {}
    for name, found in ratios.items():
        # Having learned one document's ratio, the estimate of another is off by the quotient of their ratios.
        medians = sorted(
            statistics.median(abs(learned / other - 1) for other in found[:index] + found[index + 1 :])
            for index, learned in enumerate(found)
        )
        report[name] = {
            "documents": len(found),
            "median_error_after_a_typical_teacher": round(statistics.median(medians), 2),
            "teachers_that_give_30_percent_or_better": sum(median <= 0.3 for median in medians),
        }
    print(json.dumps(report, indent=2))


if __name__ == "__main__":
    asyncio.run(main(*map(Path, sys.argv[1:])))
