"""Run the command line as a user does: in a process of its own."""

import json
import os
import subprocess
import sys
from dataclasses import dataclass

import psutil

from unabridged.tests.support.waiting import PATIENCE, having, until, warm_converters

from . import forked

# A shell's background job inherits an ignored Ctrl-C, which a user's terminal does not.
_PROGRAM = """if True:
    import signal
    from unabridged.client.cli.main import main
    signal.signal(signal.SIGINT, signal.default_int_handler)
    raise SystemExit(main())
"""
COMMAND = [sys.executable, "-P", "-c", _PROGRAM]


@dataclass
class Ran:
    code: int
    out: str
    err: str

    @property
    def json(self):
        return json.loads(self.out)


class Shell:
    """A working folder with an UNABRIDGED_HOME, and so a local stack."""

    def __init__(self, folder, home):
        self.folder, self.home = folder, home

    def start(self, *arguments, terminal=None, **settings):
        """With `terminal`, that is its stdin. It never has the terminal of whoever runs the tests."""
        environment = self._environment(settings)
        pipes = {"stdin": terminal or subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
        command = [*COMMAND, *arguments]
        return subprocess.Popen(command, cwd=self.folder, env=environment, start_new_session=True, **pipes)

    def __call__(self, *arguments, stdin=b"", **settings):
        return finish(self.start(*arguments, **settings), stdin)

    def quickly(self, *arguments, **settings):
        """For what does not depend on how Python starts, or on stdin."""
        if not all(name.startswith(("UNABRIDGED_", "TEMPORAL_", "AWS_")) for name in settings):
            return self(*arguments, **settings)
        return _checked(Ran(*forked.run(arguments, self.folder, self._environment(settings), 2 * PATIENCE)))

    def _environment(self, settings):
        return os.environ | {"UNABRIDGED_HOME": str(self.home), "UNABRIDGED_CHILDREN": "2", **settings}

    def write(self, name, data):
        path = self.folder / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_bytes(data)
        return name

    def files(self, folder):
        root = self.folder / folder
        return sorted(str(path.relative_to(root)) for path in root.rglob("*") if path.is_file())

    def read(self, name):
        return (self.folder / name).read_text()

    def stack(self):
        """The supervisor, and all that runs under it."""
        supervisor = psutil.Process(json.loads((self.home / "stack.json").read_text())["pid"])
        return [supervisor, *supervisor.children(recursive=True)]

    def converters(self):
        if not (self.home / "stack.json").exists():
            self("up")
        worker = having(self.stack(), "local_worker")[0]
        return until(lambda: warm_converters(worker), "two warm converters")


def finish(process, stdin=b""):
    try:
        out, err = process.communicate(stdin, timeout=2 * PATIENCE)
    finally:
        process.kill()
    return _checked(Ran(process.returncode, out.decode(), err.decode()))


def _checked(ran):
    assert "Traceback" not in ran.err, ran.err
    return ran
