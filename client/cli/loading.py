"""How a command loads its modules."""

import gc
from collections.abc import Generator
from contextlib import contextmanager


@contextmanager
def for_good() -> Generator[None]:
    """Modules are never garbage. Looking for some among them, as they load and at exit, is a fifth of a command."""
    gc.disable()
    try:
        yield
    finally:
        gc.freeze()
        gc.enable()
