"""Operations on a column's distinct cells, as Arrow text in which null means missing."""

import unicodedata
from collections import Counter, defaultdict
from collections.abc import Callable, Collection, Mapping
from typing import Literal

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

type Mask = NDArray[np.bool_]
type Floats = NDArray[np.float64]

# Missing among numbers, dates and yes/no answers, in any letter case. Among text they are values like any other.
MARKERS = (
    *("?", "na", "n/a", "n.a.", "nan", "nat", "<na>", "null", "\\n", ".", "-", "--", "\N{EN DASH}", "\N{EM DASH}"),
    *("#n/a", "#div/0!", "#value!", "#ref!", "#name?", "#num!", "#null!"),
)
# Beside "yes" and "no" these are a third answer, so they are missing only among numbers and dates.
MARKER_WORDS = ("none", "missing", "unknown")

_YES = ("yes", "y", "true", "t", "1", "ja", "oui", "si", "sí", "sim", "wahr", "vrai")
_NO = ("no", "n", "false", "f", "0", "nein", "nee", "non", "não", "falsch", "faux")
YES_NO = dict.fromkeys(_YES, "yes") | dict.fromkeys(_NO, "no")

# The quotes and dashes that a word processor puts in, and the keys that were pressed.
_TYPEWRITER = str.maketrans("\u2018\u2019\u201c\u201d\u2013\u2014", "''\"\"--")


def as_mask(flags: pa.Array) -> Mask:
    return (flags.fill_null(False) if flags.null_count else flags).to_numpy(zero_copy_only=False)


def present(text: pa.Array) -> Mask:
    return as_mask(text.is_valid())


def matches(text: pa.Array, pattern: str) -> Mask:
    return as_mask(pc.match_substring_regex(text, pattern))


def blank_out(text: pa.Array, where: Mask) -> pa.Array:
    return pc.if_else(where, None, text) if where.any() else text


def among(text: pa.Array, words: Collection[str]) -> Mask:
    return as_mask(pc.is_in(text, pa.array(words, pa.string())))


def without_markers(text: pa.Array, markers: Collection[str]) -> pa.Array:
    return blank_out(text, among(pc.ascii_lower(text), markers))


def tidy(text: pa.Array, missing: Collection[str], form: Literal["NFC", "NFKC"]) -> pa.Array:
    """One Unicode form and no outer spaces, with null for an empty cell and for each of `missing`."""
    text = pc.ascii_trim(_foreign_mapped(text, lambda cell: unicodedata.normalize(form, cell).strip()), " \t\r\n\0")
    return blank_out(text, among(text, ["", *missing]))


def _foreign_mapped(text: pa.Array, change: Callable[[str], str]) -> pa.Array:
    """`change` of each cell that is not ASCII. Those are few, so Python is quick enough."""
    if not (foreign := as_mask(pc.invert(pc.string_is_ascii(text)))).any():
        return text
    return pc.replace_with_mask(text, foreign, pa.array(map(change, text.filter(foreign).to_pylist()), pa.string()))


def cast_all(text: pa.Array, to: pa.DataType) -> pa.Array | None:
    """Arrow's own reading of the cells, if it can read every one."""
    try:
        text[:16].cast(to)  # a cast that fails is slow, so most are made to fail early
        return text.cast(to)
    except pa.ArrowInvalid:
        return None


def extract(text: pa.Array, pattern: str) -> dict[str, pa.Array]:
    """Each named group of the pattern: null where a cell does not match, and empty where the group took no part."""
    groups = pc.extract_regex(text, pattern)
    return {field.name: part for field, part in zip(groups.type, groups.flatten(), strict=True)}


def digits(part: pa.Array) -> Floats:
    """A group of digits as numbers: NaN where the cell did not match, and 0 where the group took no part."""
    return pc.if_else(pc.equal(part, ""), "0", part).cast(pa.float64()).to_numpy(zero_copy_only=False)


def translate(text: pa.Array, words: Mapping[str, str]) -> pa.Array:
    """What `words` gives for each cell, or null."""
    return pa.array(words.values(), pa.string()).take(pc.index_in(text, pa.array(words, pa.string())))


def answers(text: pa.Array) -> pa.Array:
    """Each spelling of an answer as "yes" or "no", and anything else as null."""
    return translate(pc.utf8_lower(text), YES_NO)


def usual_spellings(text: pa.Array, counts: NDArray[np.intp]) -> dict[str, str]:
    """For words that differ only in typography, letter case or a final full stop, the commonest spelling of each.

    Case can carry meaning in short codes, beside digits, and where a capital follows a small letter ("AaBb").
    """
    meanings = _foreign_mapped(text, lambda cell: unicodedata.normalize("NFKC", cell).translate(_TYPEWRITER))
    if not matches(meanings, "[a-z][A-Z]").any():
        folded = pc.utf8_rtrim(pc.utf8_lower(meanings), ".")
        meanings = pc.if_else(matches(folded, r"^\D{3,}$"), folded, meanings)
    if len(meanings.unique()) == len(text.unique()):
        return {}
    known = present(text)
    return commonest(meanings.filter(known), text.filter(known), counts[known])


def commonest(meanings: pa.Array, words: pa.Array, counts: NDArray[np.intp]) -> dict[str, str]:
    """For each word that has a commoner one of the same meaning, that one."""
    groups: dict[str, Counter[str]] = defaultdict(Counter)
    for meaning, word, count in zip(meanings.to_pylist(), words.to_pylist(), counts.tolist(), strict=True):
        groups[meaning][word] += count
    usual = {meaning: max(sorted(group), key=group.__getitem__) for meaning, group in groups.items()}
    return {word: usual[meaning] for meaning, group in groups.items() for word in group if word != usual[meaning]}


def respell(text: pa.Array, spellings: Mapping[str, str]) -> pa.Array:
    return pc.coalesce(translate(text, spellings), text) if spellings else text
