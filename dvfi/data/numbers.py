"""Numbers as people write them: with either decimal mark, thousands, signs, units, or as times of day."""

from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from dvfi.data.cells import Floats, Mask, as_mask, blank_out, cast_all, digits, extract, matches, present
from dvfi.data.raw import LARGEST_EXACT, spell

_WRITTEN = (
    r"^(?P<bound>[<>≤≥]=? ?)?(?P<before>[-+(]?(?:\p{Sc} ?)?[-+(]?)"
    r"(?P<body>[.,]?\d(?:[\d.,' ]*\d)?\.?(?:[eE][-+]?\d+)?|(?i:inf|infinity))"
    r"(?P<closing>[-)]?)(?P<unit> ?[%‰\p{Sc}]| ?°[CF]?| [A-Za-zμ][A-Za-zμ/23]*|[a-z]{2,3})?(?P<last>\)?)$"
)
_GRAMMAR = (
    r"^(?:(?:\d+|[1-9]\d{0,2}(?:[%(group)s' ]\d{3})+|[1-9]\d?(?:[%(group)s]\d\d)+[%(group)s]\d{3})(?:[%(mark)s]\d*)?"
    r"|[%(mark)s]\d+|(?i:inf|infinity))(?:[eE][-+]?\d+)?$"
)
_OTHER_MARK = {".": ",", ",": "."}
CLOCK = (
    r"(?P<hour>\d\d?):(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d)(?:[.,](?P<fraction>\d+))?)?"
    r" ?(?P<half>(?i:[ap]\.?m\.?))?"
)


@dataclass(frozen=True)
class Numbers:
    """Each cell's value, or NaN if it is no number.

    `mark` is the decimal mark, where the cells show it. Where both fit and give different values ("1,234"), `doubt` is
    the mark that they hold. `bounds` are the cells written as limits ("<5"), which take the limit's value.
    """

    values: Floats
    mark: str | None = None
    doubt: str | None = None
    bounds: Mask | None = None


def read_numbers(text: pa.Array, mark: str | None) -> Numbers:
    """The cells as numbers, with the decimal mark that most of them fit. `mark` breaks a tie."""
    if (plain := cast_all(text, pa.float64())) is not None:
        values = plain.to_numpy(zero_copy_only=False)
        if not as_mask(pc.match_substring(text, ".")).any():
            return Numbers(values)
        if (np.abs(values) >= 1000).any() or not _could_be_thousands(text):
            return Numbers(values, ".")
        if mark != ",":
            return Numbers(values, doubt=None if mark else ".")

    parts = extract(pc.replace_substring(text, "\N{MINUS SIGN}", "-"), _WRITTEN)
    body = blank_out(parts["body"], _has_rival_unit(parts))
    fits = {one: matches(body, _GRAMMAR % {"mark": one, "group": other}) for one, other in _OTHER_MARK.items()}
    lead = int(fits["."].sum() - fits[","].sum())
    shown = "." if lead > 0 else "," if lead < 0 else None
    used = shown or mark or "."
    doubt = None if shown or mark else next((one for one in ",." if matches(body, f"[{one}]")[fits[used]].any()), None)
    if doubt and _are_whole_amounts(text, doubt):
        used, doubt = _OTHER_MARK[doubt], None

    bare = pc.replace_substring_regex(blank_out(body, ~fits[used]), f"[{_OTHER_MARK[used]}' ]", "")
    values = pc.replace_substring(bare, ",", ".").cast(pa.float64()).to_numpy(zero_copy_only=False)
    negative = matches(parts["before"], "[-(]") | matches(parts["closing"], "-")
    return Numbers(np.where(negative, -values, values), shown, doubt, matches(parts["bound"], "."))


def _could_be_thousands(text: pa.Array) -> bool:
    pattern = r"^[-+]?(?:\d{1,3}|[1-9]\d{0,2}\.\d{3})$"
    return all((matches(part, pattern) == present(part)).all() for part in (text[:16], text))


def _are_whole_amounts(text: pa.Array, mark: str) -> bool:
    """Whether it is money like "$950" beside "$12,500". Only small prices, such as "$3.459", have three decimals."""
    return bool((matches(text, r"\p{Sc}") & matches(text, r"\d{3}") & ~matches(text, f"[{mark}]")).any())


def _has_rival_unit(parts: dict[str, pa.Array]) -> Mask:
    """One unit or currency can be left off a column. With several, the numbers beside them cannot be compared."""
    units = pc.binary_join_element_wise(pc.ascii_trim(parts["before"], "-+( "), pc.ascii_trim(parts["unit"], " "), "")
    has_unit = matches(units, ".")
    return has_unit & (len(units.filter(has_unit).unique()) > 1)


def are_codes(text: pa.Array, values: Floats) -> bool:
    """Whether reading the cells as numbers would lose something: a leading zero, or the last of many digits."""
    whole = values == np.floor(values)
    if not whole.any():
        return False
    if matches(text.filter(whole), r"^0\d+$").any():
        return True
    long = np.abs(values) >= LARGEST_EXACT
    return bool(long.any() and (matches(text, r"^[-+]?\d+$") == ~np.isnan(values)).all())


def spell_numbers(values: Floats) -> pa.Array:
    """One spelling for each number, so that 12 and 12.0 are the same category."""
    whole = (values == np.floor(values)) & (np.abs(values) <= LARGEST_EXACT)
    text = pa.array(np.where(whole, values, 0).astype(np.int64), mask=~whole).cast(pa.string())
    rest = ~whole & ~np.isnan(values)
    return pc.replace_with_mask(text, rest, pa.array(map(spell, values[rest].tolist()), pa.string()))


def read_hours(text: pa.Array) -> Floats:
    """Times of day ("5:30 pm") and durations ("2 days 01:30:00") in hours, or NaN."""
    parts = extract(text, rf"^(?:(?P<days>-?\d+) days?,? \+?)?{CLOCK}$")
    return 24 * digits(parts["days"]) + microseconds(parts) / 3.6e9


def microseconds(clock: dict[str, pa.Array]) -> Floats:
    """The time since midnight, from the groups of `CLOCK`."""
    hour = digits(clock["hour"])
    hour = np.where(matches(clock["half"], "."), hour % 12 + 12 * matches(clock["half"], "^[pP]"), hour)
    fraction = digits(pc.utf8_slice_codeunits(pc.ascii_rpad(clock["fraction"], 6, "0"), 0, 6))
    return ((hour * 60 + digits(clock["minute"])) * 60 + digits(clock["second"])) * 1e6 + fraction
