"""The errors that dvfi explains to its user, instead of showing a traceback."""

from collections.abc import Iterable
from difflib import get_close_matches


class InputError(ValueError):
    """Something that the user gave cannot be used.

    The message is one line that names the cause and the remedy. It never quotes a cell, so it is safe to log.
    """


def did_you_mean(typed: str, options: Iterable[str]) -> str:
    """The closing sentence of a message about a wrong name: the nearest right one, or else the first few."""
    names = {name.casefold(): name for name in options}
    if close := get_close_matches(typed.casefold(), names, n=1):
        return f'Did you mean "{names[close[0]]}"?'
    shown = ", ".join(f'"{name}"' for name in list(names.values())[:8])
    return f"Choose from {shown}{', ...' if len(names) > 8 else '.'}"
