"""Tables and paragraphs for people. Nothing printed here is read as markup, since it holds users' names."""

import sys
from collections.abc import Iterable, Sequence

from rich import box
from rich.console import Console
from rich.table import Table

from dvfi.text import listed, one_line

_PIPE_WIDTH = 200


def console(*, stderr: bool = False) -> Console:
    stream = sys.stderr if stderr else sys.stdout
    width = None if stream.isatty() else _PIPE_WIDTH
    return Console(stderr=stderr, markup=False, emoji=False, highlight=False, width=width)


def say(out: Console, text: str, style: str | None = None) -> None:
    out.print(one_line(text), style=style, soft_wrap=True)


def table(out: Console, header: Sequence[str], rows: Iterable[Sequence[str]], *, numbers: Iterable[int] = ()) -> None:
    """`numbers` are the positions of the columns to align on the right."""
    right = set(numbers)
    grid = Table(box=box.SIMPLE_HEAD, pad_edge=False, show_edge=False, collapse_padding=True)
    for place, title in enumerate(header):
        grid.add_column(title, justify="right" if place in right else "left", overflow="fold", no_wrap=place in right)
    for row in rows:
        grid.add_row(*map(one_line, row))
    out.print(grid)
    out.print()


def names(items: Sequence[str], most: int = 12) -> str:
    return listed(items, most, lambda name: one_line(name, 40))
