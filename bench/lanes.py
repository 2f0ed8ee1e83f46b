"""A worker's children, by their lanes."""

import contextlib

import psutil


def in_lane(worker: psutil.Process, *lanes: str) -> list[psutil.Process]:
    """Each child holds a file open that is named after its lane."""
    found = []
    for process in worker.children(recursive=True):
        with contextlib.suppress(psutil.Error, OSError):
            forked = any(word.endswith(".child_main") for word in process.cmdline())
            if forked and any(file.path.rpartition("/")[2] in lanes for file in process.open_files()):
                found.append(process)
    return found
