"""Counts and lists of names, for the sentences that tell what preparation did."""

from collections.abc import Sequence

from dvfi.text import one_line

_MOST_NAMES = 25


def counted(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"


def listed(names: Sequence[str]) -> str:
    shown = ", ".join(f'"{one_line(name)}"' for name in names[:_MOST_NAMES])
    return shown if len(names) <= _MOST_NAMES else f"{shown} and {len(names) - _MOST_NAMES:,} more"
