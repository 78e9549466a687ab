"""Progress of long work, on standard error."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import nullcontext
from threading import Lock
from typing import TypeVar

T = TypeVar("T")
SECONDS_BEFORE_BAR = 0.5
SECONDS_BETWEEN_LINES = 10
_terminal = Lock()  # it has room for one bar


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal and an occasional line anywhere else.

    Where `LOCATIVE_PROGRESS` names a file the lines are appended to it instead, which is how
    the book's build shows progress without it landing on the page.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    log = os.environ.get("LOCATIVE_PROGRESS")
    on_terminal = not log and sys.stderr.isatty()
    items, shown = iter(items), time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        waited = time.monotonic() - shown
        if on_terminal and waited > SECONDS_BEFORE_BAR and _terminal.acquire(blocking=False):
            try:
                yield from _with_bar(items, label, done, total)
            finally:
                _terminal.release()
        elif not on_terminal and waited > SECONDS_BETWEEN_LINES and done != total:
            shown = time.monotonic()
            with open(log, "a", encoding="utf-8") if log else nullcontext(sys.stderr) as stream:
                print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), file=stream)


def _with_bar(items: Iterator[T], label: str, done: int, total: int | None) -> Iterator[T]:
    from rich.console import Console  # slow to import, and quick work needs no bar
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
        task = bar.add_task(label, total=total, completed=done)
        for item in items:
            yield item
            bar.advance(task)
