"""The command in a process that is forked with its libraries loaded, which saves most of a short command's time."""

import multiprocessing
import os
import sys
import tempfile
from pathlib import Path

from unabridged.client.cli.main import main

_CONTEXT = multiprocessing.get_context("forkserver")
_CONTEXT.set_forkserver_preload([__name__, "unabridged.client.client", "unabridged.client.cli.extract", "minio"])


def _run(arguments, folder, environment, outputs):
    os.setsid()
    os.chdir(folder)
    os.environ.clear()
    os.environ.update(environment)
    for descriptor in (1, 2):
        os.dup2(os.open(outputs / str(descriptor), os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["unabridged", *map(os.fspath, arguments)]
    sys.exit(main())


def run(arguments, folder, environment, seconds):
    """Its exit code, and what it wrote to stdout and to stderr."""
    with tempfile.TemporaryDirectory() as outputs:
        process = _CONTEXT.Process(target=_run, args=(arguments, folder, environment, Path(outputs)))
        process.start()
        process.join(seconds)
        code = process.exitcode
        process.kill()
        process.join()
        process.close()
        assert code is not None, f"{arguments} did not end"
        return code, *(Path(outputs, name).read_bytes().decode() for name in "12")
