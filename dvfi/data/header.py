"""Find the header under a title, export details or a row of group names, and notice when there is none."""

import re
from collections import Counter
from collections.abc import Sequence

from dvfi.data.raw import RawColumn, RawTable, spell

HEAD_ROWS = 60

_NUMBER_OR_DATE = re.compile(r"[-+]?[.,]?\d[\d.,:/ TeE+-]*")


def find_header(head: Sequence[Sequence[str]]) -> int | None:
    """The header's place among a file's first rows, or None if they are all empty.

    A row that is much emptier than the table, or of another length, is a title, but only if the row that would then be
    the header reads as one. So a header with gaps, or a ragged file, never costs its first rows in silence.
    """
    rows = {place: [cell.strip() for cell in row] for place, row in enumerate(head) if "".join(row).strip()}
    if not rows:
        return None
    lengths = Counter(map(len, rows.values()))
    length = max(lengths, key=lambda length: (lengths[length], length))
    table = {place: row for place, row in rows.items() if len(row) == length}
    width = max(map(_filled, table.values()))

    first_full = next(place for place, row in table.items() if not _is_sparse(row, width))
    above = [place for place in rows if place < first_full]
    below = [row for place, row in table.items() if place > first_full]
    if not above or (below and _reads_as_names(rows[first_full], below)):
        return first_full

    # Numbers can be names too. A row above is then the header, with gaps, unless it is plainly a caption.
    def is_caption(place: int) -> bool:
        alone = _filled(rows[place]) == 1 and width > 2
        return alone or rows[place][0].endswith(":") or not set(range(place, first_full)) <= set(rows)

    return next((place for place in above if not is_caption(place)), first_full)


def lacks_header(raw: RawTable) -> bool:
    """Whether the names are really a row of data. Numbers can be names too, as years or wavelengths are."""
    numbers = [column.name for column in raw if _NUMBER_OR_DATE.fullmatch(column.name)]
    words = [column for column in raw if column.name and not _NUMBER_OR_DATE.fullmatch(column.name)]
    if not numbers or any(map(_holds_numbers, words)):
        return False
    if words:
        return any(column.text().index(column.name).as_py() >= 0 for column in words)
    in_order = numbers in (sorted(numbers), sorted(numbers, key=lambda name: (len(name.partition(".")[0]), name)))
    return len(set(numbers)) < len(numbers) or not (in_order or all(map(str.isdigit, numbers)))


def _holds_numbers(column: RawColumn) -> bool:
    cells = [spell(cell).strip() for cell in column.cells[:HEAD_ROWS].to_pylist() if cell not in (None, "")]
    return bool(cells) and all(map(_NUMBER_OR_DATE.fullmatch, cells))


def _filled(row: Sequence[str]) -> int:
    return sum(map(bool, row))


def _is_sparse(row: Sequence[str], width: int) -> bool:
    lacks_only_an_index_name = not row[0] and all(row[1:])
    return _filled(row) < width and _filled(row) <= max(2, width / 2) and not lacks_only_an_index_name


def _reads_as_names(row: Sequence[str], below: Sequence[Sequence[str]]) -> bool:
    """Names are words, and do not come again in their own columns."""
    return not any(
        _NUMBER_OR_DATE.fullmatch(name) or any(other[position] == name for other in below)
        for position, name in enumerate(row)
        if name
    )
