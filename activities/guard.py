"""Tie a process group's life to ours, even if we are killed outright."""

import contextlib
import os
import signal
import subprocess

# A shell that waits on a pipe only we can write to. Unlike a thread in the guarded process, it needs no interpreter
# lock; unlike Linux's parent-death signal, it reaches the whole group, Tesseract included, and works on macOS.
_SCRIPT = 'read _; kill -KILL "-$1"; [ -z "$2" ] || rm -rf "$2"'


class Guard:
    def __init__(self, group: int, scratch: str = "") -> None:
        """`scratch` is a folder that goes with the group."""
        self._group = group
        self._shell = subprocess.Popen(
            ["/bin/sh", "-c", _SCRIPT, "unabridged-guard", str(group), scratch],
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,
            stderr=subprocess.DEVNULL,
            env={"PATH": os.defpath},
            process_group=0,
        )

    def kill(self) -> None:
        if self._shell.returncode is None:
            with contextlib.suppress(ProcessLookupError, PermissionError):
                os.killpg(self._group, signal.SIGKILL)

    def close(self) -> None:
        """Kill the group, and wait until its folder is gone."""
        self._shell.communicate()
