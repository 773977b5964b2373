"""HTML pages: each is one file that loads nothing, and in which users' text stays text.

A template extends `base.html`, and fills its blocks `title`, `subtitle`, `contents` (links) and `body`. Its filters
are `png`, `percent`, `fixed`, `points`, `number`, `counted`, `duration` and `short`. A `<table class="sortable">` sorts
by a click on a heading, by each cell's `data-value` or else its text.
"""

import base64
import hashlib
import math
from importlib.resources import files
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from dvfi import __version__
from dvfi.text import counted, one_line

MISSING = "\N{EN DASH}"
MINUS = "\N{MINUS SIGN}"


def render(template: str, **context: Any) -> bytes:
    return _ENVIRONMENT.get_template(template).render(**context).encode(errors="replace")


def png_uri(image: bytes) -> str:
    """For `<img src="{{ image | png }}">`."""
    return f"data:image/png;base64,{base64.b64encode(image).decode()}"


def percent(share: float | None, digits: int = 1) -> str:
    return MISSING if share is None or math.isnan(share) else f"{share:.{digits}%}"


def fixed(value: float | None, digits: int = 2, sign: str = "") -> str:
    """So many decimals. With `sign="+"`, a positive number has its sign too. Zero never has one."""
    if value is None or math.isnan(value):
        return MISSING
    return f"{value:{sign}.{digits}f}".replace("-", MINUS) if round(value, digits) else f"{0:.{digits}f}"


def points(change: float | None, digits: int = 1) -> str:
    """A change in a score from 0 to 1, in signed points of 100."""
    return fixed(None if change is None else 100 * change, digits, "+")


def number(value: float | None) -> str:
    """Three significant digits, or all of the whole part."""
    if value is None or math.isnan(value):
        return MISSING
    text = f"{value:,.0f}" if 999 < abs(value) < 1e7 else f"{value + 0:.3g}"
    return text.replace("-", MINUS).replace("inf", "\N{INFINITY}")


def duration(seconds: float | None) -> str:
    if seconds is None or math.isnan(seconds):
        return MISSING
    if seconds < 120:
        return f"{seconds:.{2 if seconds < 1 else 1}f} s"
    return f"{seconds / 60:.1f} min" if seconds < 7200 else f"{seconds / 3600:.1f} h"


def short(text: object, width: int = 60) -> str:
    return one_line(str(text), width)


def _environment() -> Environment:
    environment = Environment(
        loader=PackageLoader("dvfi.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    filters = (percent, fixed, points, number, counted, duration, short)
    environment.filters.update({"png": png_uri} | {function.__name__: function for function in filters})
    # The page's content security policy lets this script run, by its hash, and no other.
    script = (files("dvfi.report") / "templates" / "tables.js").read_text(encoding="utf-8")
    digest = base64.b64encode(hashlib.sha256(script.encode()).digest()).decode()
    environment.globals.update(script=Markup(script), script_hash=digest, version=__version__)
    return environment


_ENVIRONMENT = _environment()
