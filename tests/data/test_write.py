import csv
import datetime as dt
import zipfile

import openpyxl
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from openpyxl.comments import Comment

from dvfi.data.read import read_file
from dvfi.data.write import write_columns
from dvfi.errors import InputError
from tests.data.files import EXPECTED, HEADER, ROWS, contents, csv_text, read, saved, workbook

TRICKY = ["007", "1.50", "1e5", "NA", " x ", "=1+1", "<r>x</r>", "http://x.test", "12345678901234567890", "", "-0"]
CELLS = st.sampled_from(TRICKY) | st.text('ab1.,;" \né', max_size=6)


def copy(source, output, names=None):
    raw = read_file(source)
    write_columns(raw, names or raw.names, output)
    return output


def shown(cell):
    """A cell as a spreadsheet shows it."""
    if isinstance(cell.value, int | float) and cell.number_format != "General":
        return f"{cell.value:.{len(cell.number_format) - 2}f}"
    return "" if cell.value is None else str(cell.value)


def rows_of(path):
    if path.suffix == ".xlsx":
        return [[shown(cell) for cell in row] for row in openpyxl.load_workbook(path).active]
    if path.suffix == ".parquet":
        frame = pd.read_parquet(path).fillna("")
        return [list(frame), *frame.to_numpy().tolist()]
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.reader(file, delimiter="\t" if path.suffix == ".tsv" else ","))


@pytest.mark.parametrize("extension", ["csv", "tsv", "xlsx", "parquet"])
@given(st.lists(st.tuples(CELLS, CELLS), min_size=1, max_size=6))
def test_every_kept_cell_stays_as_it_was_typed(tmp_path, extension, cells):
    rows = [["a", "gone", "b", "n"], *([a, "x", b, str(n)] for n, (a, b) in enumerate(cells))]
    output = copy(saved(tmp_path, csv_text(rows)), tmp_path / f"out.{extension}", ["n", "b", "a"])
    assert rows_of(output) == [[a, b, n] for a, _, b, n in rows]


@pytest.mark.parametrize("output", ["o.csv", "o.tsv.gz", "o.csv.zip", "o.csv.zst", "o.xlsx", "o.parquet"])
@pytest.mark.parametrize("source", ["t.csv", "t.xlsx", "t.parquet"])
def test_any_format_is_written_from_any_other(tmp_path, source, output):
    saved(tmp_path, csv_text())
    workbook(tmp_path / "t.xlsx", Sheet=[HEADER, *ROWS])
    pd.DataFrame(ROWS, columns=HEADER).to_parquet(tmp_path / "t.parquet")
    assert contents(read(copy(tmp_path / source, tmp_path / output), target="outcome")) == EXPECTED


def test_a_workbooks_values_keep_their_types(tmp_path):
    rows = [["a", "b"], [0.25, "12"], [dt.datetime(2024, 1, 31, 9, 30), True], [7, "x"]]
    output = copy(workbook(tmp_path / "t.xlsx", Sheet=rows), tmp_path / "o.xlsx")
    assert [list(row) for row in openpyxl.load_workbook(output).active.values] == rows


def test_a_number_and_its_text_in_one_column_each_keep_their_type(tmp_path):
    rows = [["a", "b"], [12, "x"], ["12", "z"]]
    output = copy(workbook(tmp_path / "t.xlsx", Sheet=rows), tmp_path / "o.xlsx")
    assert [list(row) for row in openpyxl.load_workbook(output).active.values] == rows


def test_a_semicolon_file_keeps_its_separator_so_its_decimal_commas_need_no_quotes(tmp_path):
    output = copy(saved(tmp_path, "a;b;c\n1,5;x;2\n2,5;z;3\n"), tmp_path / "o.csv", ["a", "c"])
    assert output.read_text() == "a;c\n1,5;2\n2,5;3\n"


def test_a_lone_column_keeps_its_empty_cells(tmp_path):
    output = copy(saved(tmp_path, "a,b\n1,x\n,x\n3,z\n"), tmp_path / "o.csv", ["a"])
    assert contents(read(output)) == {"a": ("number", [1, None, 3])}


def test_a_workbook_carries_nothing_over_but_the_kept_values(tmp_path):
    rows = [["MARKER title"], [], ["kept", "gone", "sum"], ["=x", "MARKER", '=LEN("MARKER")'], ["visible", "MARKER", 2]]
    book = openpyxl.load_workbook(workbook(tmp_path / "t.xlsx", MARKER=rows, Other=[["MARKER"]]))
    book["MARKER"]["A4"].data_type = "s"
    book["MARKER"]["A5"].comment = Comment("MARKER", "MARKER")
    book.properties.creator = "MARKER"
    book.save(tmp_path / "t.xlsx")
    with zipfile.ZipFile(copy(tmp_path / "t.xlsx", tmp_path / "o.xlsx", ["kept", "sum"])) as archive:
        unzipped = b"".join(map(archive.read, archive.namelist()))
    assert [word in unzipped for word in (b"visible", b"=x", b"MARKER", b"<f>")] == [True, True, False, False]


def test_the_input_is_never_overwritten_even_through_a_link(tmp_path):
    source = saved(tmp_path, csv_text())
    (tmp_path / "link.csv").symlink_to(source)
    for output in (source, tmp_path / "link.csv"):
        with pytest.raises(InputError, match="never overwritten"):
            copy(source, output, ["cost"])
    assert source.read_bytes() == csv_text().encode()


def test_a_write_that_fails_part_way_leaves_the_earlier_file_and_no_other(tmp_path, monkeypatch):
    def fill_the_disk(columns, path, separator):
        path.write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr("dvfi.data.write._write_delimited", fill_the_disk)
    source, output = saved(tmp_path, csv_text()), saved(tmp_path, "earlier", "o.csv")
    with pytest.raises(InputError, match="No space left"):
        copy(source, output)
    assert output.read_text() == "earlier"
    assert set(tmp_path.iterdir()) == {source, output}


def test_a_cell_too_long_for_a_sheet_is_refused_not_cut(tmp_path):
    with pytest.raises(InputError, match="which a sheet cannot hold"):
        copy(saved(tmp_path, f"a,b\n1,{'x' * 40_000}\n"), tmp_path / "o.xlsx")
