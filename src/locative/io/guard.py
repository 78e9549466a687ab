"""Keep a command's outputs apart from the files that it reads, and from each other.

Readers call `note_read`, and writers `note_output` before any work. Whichever comes second is
refused. Outside `one_run` nothing is recorded: a program may well save over what it loaded.
"""

import os
import signal
import sys
import threading
from collections.abc import Hashable, Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path

from locative.errors import InputError, LocativeError

LOST = "{} is also an input, and would be lost. Choose another output."
TWICE = "{} is named for two outputs. Choose another for one of them."
_runs: list[dict[Hashable, Path | None]] = []  # each file's name as an output, or None if read


@contextmanager
def one_run() -> Iterator[None]:
    """Record a command's files, and let it clear up its scratch files if it is told to stop."""
    with ExitStack() as stack:
        _runs.append({})
        stack.callback(_runs.pop)
        for name in ("SIGTERM", "SIGHUP"):
            number = getattr(signal, name, signal.SIGTERM)
            on_main = threading.current_thread() is threading.main_thread()
            if on_main and signal.getsignal(number) is signal.SIG_DFL:
                signal.signal(number, lambda number, _: sys.exit(128 + number))
                stack.callback(signal.signal, number, signal.SIG_DFL)
        yield


def note_read(file: str | Path | int) -> None:
    """Record that the run reads a file, given by its path or its descriptor."""
    if _runs and os.path.isfile(file) and (output := _runs[-1].setdefault(_identity(file))):
        raise LocativeError(LOST.format(output))  # A reader may pass over an `InputError`.


def note_output(path: Path) -> None:
    """Record that the run will replace a file."""
    if _runs and (earlier := _runs[-1].setdefault(_identity(path), path)) is not path:
        raise InputError((TWICE if earlier else LOST).format(path))


def _identity(file: str | Path | int) -> Hashable:
    """One value for all of a file's names and links."""
    try:
        status = os.stat(file)
    except OSError:
        return os.path.realpath(str(file))
    return status.st_dev, status.st_ino
