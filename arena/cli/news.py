"""Showing that a fetch or a build is getting on."""

from collections.abc import Iterator
from contextlib import contextmanager

from rich.console import Console
from rich.text import Text

from arena.bots.runtime import News
from arena.text import for_terminal


@contextmanager
def showing_news() -> Iterator[News]:
    """Prints each step's title once, and on a terminal keeps its latest line beside a spinner."""
    console = Console(stderr=True)
    titles: set[str] = set()
    with console.status("") as status:

        def news(title: str, line: str) -> None:
            if title not in titles:
                titles.add(title)
                console.print(Text(f"{for_terminal(title)}..."), soft_wrap=True)
            status.update(Text(for_terminal(line)[: console.width - 4], style="dim"))

        yield news
