"""Progress bars for long commands."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from functools import cache

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TaskID, TimeElapsedColumn

Report = Callable[[int, int], None]


@contextmanager
def progress_bar(what: str) -> Iterator[Report]:
    """A bar on standard error. Yields a function that takes the count done and the total."""
    with _display() as progress:
        task = progress.add_task(what, total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)


@contextmanager
def progress_when_needed() -> Iterator[Callable[[str], Report]]:
    """Shows each bar only once it has progress, and only on a terminal."""
    with ExitStack() as shown:

        @cache
        def display() -> Progress:
            progress = _display()
            return shown.enter_context(progress) if progress.console.is_terminal else progress

        @cache
        def task(what: str) -> TaskID:
            return display().add_task(what)

        def bar(what: str) -> Report:
            return lambda done, total: display().update(task(what), completed=done, total=total)

        yield bar


def _display() -> Progress:
    columns = ("{task.description}", BarColumn(), MofNCompleteColumn(), TimeElapsedColumn())
    return Progress(*columns, console=Console(stderr=True), redirect_stdout=False)
