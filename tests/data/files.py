"""A small table as files of each kind, and what dvfi reads from them."""

import csv
import datetime as dt
import io

import openpyxl
import pandas as pd

from dvfi.data.labelled import label
from dvfi.data.options import TableOptions
from dvfi.data.read import from_frame, read_file
from tests.data.columns import cells

HEADER = ["town", "cost", "visits", "smoker", "seen", "outcome"]
ROWS = [
    ["Zürich", 1234.5, 3, "yes", dt.date(2024, 1, 31), "home"],
    ["Cork, West", -0.25, 12000, "no", dt.date(2023, 2, 1), "died"],
    [None, None, 7, "no", None, "home"],
    ["Zürich", 80.0, None, "yes", dt.date(2024, 12, 5), "died"],
]
EXPECTED = {
    "town": ("flag", ["Zürich", "Cork, West", None, "Zürich"]),
    "cost": ("number", [1234.5, -0.25, None, 80]),
    "visits": ("number", [3, 12000, 7, None]),
    "smoker": ("flag", ["yes", "no", "no", "yes"]),
    "seen": ("date", [dt.datetime(2024, 1, 31), dt.datetime(2023, 2, 1), None, dt.datetime(2024, 12, 5)]),
    "outcome": ("category", ["home", "died", "home", "died"]),
}


def csv_text(rows=(HEADER, *ROWS), **dialect):
    text = io.StringIO()
    csv.writer(text, **{"lineterminator": "\n"} | dialect).writerows(rows)
    return text.getvalue()


def workbook(path, **sheets):
    book = openpyxl.Workbook()
    book.remove(book.active)
    for name, rows in sheets.items():
        sheet = book.create_sheet(name)
        for row in rows:
            sheet.append(row)
    book.save(path)
    return path


def saved(folder, content, name="t.csv"):
    (folder / name).write_bytes(content.encode() if isinstance(content, str) else content)
    return folder / name


def read(source, **options):
    """A file or DataFrame, labelled."""
    raw = from_frame(source) if isinstance(source, pd.DataFrame) else read_file(source, sheet=options.get("sheet"))
    return label(raw, TableOptions(**options))


def contents(labelled):
    """Each column's kind and plain values, the target's too."""
    return {
        column.name: (column.kind, [cell.item() if hasattr(cell, "item") else cell for cell in cells(column)])
        for column in filter(None, (*labelled.table, labelled.target))
    }
