"""Progress of long work, on standard error."""

import os
import sys
import time
from collections.abc import Iterable, Iterator, Sized
from contextlib import nullcontext
from typing import TypeVar

from rich.console import Console
from rich.progress import Progress

T = TypeVar("T")
SECONDS_BETWEEN_LINES = 10


def track(items: Iterable[T], label: str, total: int | None = None) -> Iterator[T]:
    """Yield `items`, with a bar on a terminal and an occasional line anywhere else.

    Where `LOCATIVE_PROGRESS` names a file the lines are appended to it instead, which is how
    the book's build shows progress without it landing on the page.
    """
    if total is None and isinstance(items, Sized):
        total = len(items)
    log = os.environ.get("LOCATIVE_PROGRESS")
    if not log and sys.stderr.isatty():
        with Progress(console=Console(stderr=True), transient=True, redirect_stdout=False) as bar:
            yield from bar.track(items, total=total, description=label)
        return
    shown = time.monotonic()
    for done, item in enumerate(items, start=1):
        yield item
        if time.monotonic() - shown > SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            with open(log, "a", encoding="utf-8") if log else nullcontext(sys.stderr) as stream:
                print(f"{label}: {done:,}" + (f" of {total:,}" if total else ""), file=stream)
