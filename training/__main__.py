"""python -m training FOLDER: make the layout model's weights from invented pages and the PDFs in the folder."""

import argparse
import logging
from collections.abc import Iterator
from pathlib import Path
from random import Random

import torch
from torch.utils.data import DataLoader

from unabridged.convert.layout.learned.network import WEIGHTS

from .batches import PAGES_IN_A_ROUND, Rounds, twice
from .documents import labelled_pages
from .fitting import export, fit
from .network import Network

_ROUNDS_BETWEEN_SAVES = 200


def main() -> None:
    parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
    parser.add_argument("folder", type=Path, help="PDFs with a text layer, none of which you score on")
    parser.add_argument("--pages", type=int, default=80_000, help="how many to learn from (default: %(default)s)")
    parser.add_argument("--seed", type=int, default=0)
    parser.add_argument("--out", type=Path, default=WEIGHTS, help="default: the package's own weights")
    arguments = parser.parse_args()
    if not arguments.folder.is_dir():
        parser.error(f"{arguments.folder} is no folder")
    logging.basicConfig(level=logging.INFO, format="%(message)s")

    real = [*labelled_pages(arguments.folder, Random(arguments.seed))]
    logging.info("%d real pages", len(real))
    rounds = Rounds(real, arguments.seed, max(1, arguments.pages // PAGES_IN_A_ROUND))
    sample = [torch.from_numpy(each) for each in rounds[0][0]]
    torch.set_num_threads(1)
    torch.set_flush_denormal(True)
    torch.manual_seed(arguments.seed)
    network = Network(sample[0].shape[-1], sample[1].shape[-1] + sample[3].shape[-1] + 1)
    # Arrays, since each tensor from the loader's process would hold a file open.
    made = DataLoader(rounds, batch_size=None, num_workers=1, collate_fn=list, prefetch_factor=8)

    def lessons() -> Iterator[tuple[float, list[torch.Tensor]]]:
        for number, batches in enumerate(twice(made), 1):
            yield from ((number / (2 * len(rounds)), [*map(torch.from_numpy, batch)]) for batch in batches)
            if not number % _ROUNDS_BETWEEN_SAVES:
                export(network, sample, arguments.out)

    fit(network, lessons())
    export(network, sample, arguments.out)


if __name__ == "__main__":
    main()
