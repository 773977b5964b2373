"""Counts and lists for sentences, and users' text made safe for the places that would otherwise act on it."""

import json
import math
import unicodedata
from collections.abc import Callable, Iterable
from typing import Any


def one_line(text: str, width: int | None = None) -> str:
    """Text for a terminal or a figure: line breaks and escape codes become spaces, and a long name is cut."""
    line = "".join(" " if unicodedata.category(char) in ("Cc", "Zl", "Zp") else char for char in text)
    return line if width is None or len(line) <= width else line[: width - 1] + "…"


def counted(n: int, noun: str, plural: str | None = None) -> str:
    return f"{n:,} {noun if n == 1 else plural or noun + 's'}"


def quoted(name: object) -> str:
    return f'"{one_line(str(name), 60)}"'


def listed[Item](items: Iterable[Item], most: int = 25, show: Callable[[Item], str] = quoted) -> str:
    """The first few items, and how many more there are."""
    every = list(items)
    return ", ".join(map(show, every[:most])) + (f" and {len(every) - most:,} more" if len(every) > most else "")


def spreadsheet_text(text: str) -> str:
    """Text for a CSV file: a leading apostrophe keeps a spreadsheet from running it as a formula."""
    return f"'{text}" if text.lstrip(" ").startswith(("=", "+", "-", "@", "\t", "\r", "\n")) else text


def to_json(value: Any, *, indent: int | None = None) -> str:
    """Strict JSON, which has no infinity or NaN: they become "inf", "-inf" and null."""
    return json.dumps(_plain(value), indent=indent, allow_nan=False)


def _plain(value: Any) -> Any:
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {str(key): _plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_plain(item) for item in value]
    if isinstance(value, float) and not math.isfinite(value):
        return None if math.isnan(value) else str(value)
    return value
