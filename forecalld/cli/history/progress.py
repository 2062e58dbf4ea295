"""A progress bar for a person who is watching."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager

from forecalld.clients.transcripts.timeline import Advance


@contextmanager
def bar(title: str, total_bytes: int) -> Iterator[Advance]:
    if not sys.stderr.isatty():
        yield lambda _: None
        return
    from rich.console import Console
    from rich.progress import BarColumn, DownloadColumn, Progress, TimeRemainingColumn

    columns = (title, BarColumn(), DownloadColumn(), TimeRemainingColumn())
    with Progress(*columns, console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task(title, total=total_bytes)
        yield lambda read: progress.advance(task, read)
