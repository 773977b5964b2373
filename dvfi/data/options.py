"""What a user can say about a table, on the command line or in a dataset file."""

from dataclasses import dataclass, field


@dataclass
class TableOptions:
    """How to read a table, and the roles of its columns."""

    target: str | None = None
    group: str | None = None
    drop: list[str] = field(default_factory=list)
    keep: list[str] = field(default_factory=list)
    kinds: dict[str, str] = field(default_factory=dict)
    missing: list[str] = field(default_factory=list)
    sheet: str | None = None
    dayfirst: bool | None = None


@dataclass
class DatasetSpec(TableOptions):
    """Where a table comes from, and how to prepare it. One of `path`, `builtin` and `id` names the source."""

    name: str | None = None
    path: str | None = None
    builtin: str | None = None
    id: int | None = None  # on OpenML
    rows: int | None = None  # raw rows of the synthetic hospital table
    synthetic: bool = False
    collapse_by: list[str] = field(default_factory=list)
    durations: dict[str, list[str]] = field(default_factory=dict)  # new column: [start, end]
    nights: dict[str, list[str]] = field(default_factory=dict)  # new column: [start, end]
    drop_later: list[str] = field(default_factory=list)  # columns that serve only as keys or for durations
    holiday_country: str | None = None
    sample: int | None = None


@dataclass
class Protocol:
    """The choices in which the paper's protocol differs from ours."""

    identifiers_are_features: bool = False
    always_drop_duplicates: bool = False
    ignore_groups: bool = False
    max_rows: int | None = None
