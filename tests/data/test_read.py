import bz2
import csv
import datetime as dt
import gzip
import lzma
import zipfile
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pytest

from dvfi.data import limits
from dvfi.data.read import from_frame, read_file
from dvfi.errors import InputError
from tests.data.files import EXPECTED, HEADER, ROWS, contents, csv_text, read, saved, workbook

CLEAN = csv_text()
GERMAN = """\
town;cost;visits;smoker;seen;outcome
Zürich;1.234,5;3;ja;31.01.2024;home
Cork, West;-0,25;12.000;nein;01.02.2023;died
;;7;nein;;home
Zürich;80,0;;ja;05.12.2024;died
"""
AMERICAN = """\
town,cost,visits,smoker,seen,outcome
Zürich,"$1,234.50",3,Y,1/31/2024,home
"Cork, West",($0.25),"12,000",N,2/1/2023,died
,N/A,7,FALSE,?,home
Zürich,$80.00,-,True,12/5/2024,died
"""
SAVED_AS = {
    "clean": CLEAN,
    "semicolons and decimal commas": GERMAN,
    "thousands and currency": AMERICAN,
    "tabs": csv_text(delimiter="\t"),
    "bars": csv_text(delimiter="|"),
    "all quoted": csv_text(quoting=csv.QUOTE_ALL),
    "byte-order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": csv_text(delimiter="\t").encode("utf-16"),
    "Windows text": GERMAN.encode("cp1252"),
    "accents apart": CLEAN.replace("ü", "u\u0308", 1),
    "CRLF": csv_text(lineterminator="\r\n"),
    "CR": csv_text(lineterminator="\r"),
    "no last line end": CLEAN.rstrip(),
    "title": f"Visits, by town\n\n{CLEAN}",
    "padded title": f"Visits;;;;;\nExported:;2024-12-31;;;;\n;;;;;\n{GERMAN}",
    "separator line": f"sep=;\n{GERMAN}",
    "group names": f"Place,Money,,,,\n{CLEAN}",
    "empty rows": CLEAN.replace("died\n", "died\n\n,,,,,\n   \n"),
    "empty last column": CLEAN.replace("\n", ",\n"),
    "stray spaces": CLEAN.replace(",", ", ").replace(",  West", ", West").replace("\n", " \n"),
    "row of units": CLEAN.replace("outcome\n", "outcome\n,EUR,per year,,,\n"),
    "row of totals": f"{CLEAN}Total,1314.25,12010,,,\n",
}


@pytest.mark.parametrize("way", SAVED_AS)
def test_a_csv_reads_the_same_however_it_was_saved(tmp_path, way):
    assert contents(read(saved(tmp_path, SAVED_AS[way]), target="outcome")) == EXPECTED


@pytest.mark.parametrize(
    ("name", "pack"),
    [
        ("t.csv.gz", gzip.compress),
        ("t.CSV.BZ2", bz2.compress),
        ("t.csv.xz", lzma.compress),
        ("t.csv.zst", lambda data: pa.compress(data, "zstd", asbytes=True)),
    ],
)
def test_compressed_files_are_unpacked(tmp_path, name, pack):
    assert contents(read(saved(tmp_path, pack(CLEAN.encode()), name), target="outcome")) == EXPECTED


def test_a_zip_must_hold_one_table(tmp_path):
    with zipfile.ZipFile(tmp_path / "t.zip", "w") as archive:
        archive.writestr("export/t.csv", CLEAN)
    assert contents(read(tmp_path / "t.zip", target="outcome")) == EXPECTED
    with zipfile.ZipFile(tmp_path / "t.zip", "a") as archive:
        archive.writestr("u.csv", CLEAN)
    with pytest.raises(InputError, match="holds 2 files"):
        read(tmp_path / "t.zip")


def test_parquet_is_read_without_the_row_labels_of_pandas(tmp_path):
    pd.DataFrame(ROWS, columns=HEADER, index=[5, 3, 9, 1]).to_parquet(tmp_path / "t.parquet")
    assert contents(read(tmp_path / "t.parquet", target="outcome")) == EXPECTED


def test_a_workbook_is_read_from_its_first_table_or_the_sheet_named(tmp_path):
    titled = [["Visits"], [], *([None, *row] for row in (HEADER, *ROWS))]
    path = workbook(tmp_path / "t.xlsx", Notes=[["Read me"]], Visits=titled, Other=[["a", "b"], [1, 2], [3, 4]])
    first = read(path, target="outcome")
    assert contents(first) == EXPECTED
    assert 'sheet "Visits"' in first.notes[0]
    assert read(path, sheet="other").table.names == ["a", "b"]
    with pytest.raises(InputError, match='Did you mean "Visits"'):
        read(path, sheet="Visit")


@pytest.mark.parametrize("backend", ["numpy_nullable", "pyarrow"])
def test_nullable_and_arrow_backed_frames_read_as_the_file_does(backend):
    frame = pd.DataFrame(ROWS, columns=HEADER).astype({"seen": "datetime64[ns]"})
    assert contents(read(frame.convert_dtypes(dtype_backend=backend), target="outcome")) == EXPECTED


@pytest.mark.parametrize("dtype", ["category", object])
def test_categorical_and_object_frames_read_as_the_file_does(dtype):
    assert contents(read(pd.DataFrame(ROWS, columns=HEADER).astype(dtype), target="outcome")) == EXPECTED


@pytest.mark.parametrize(
    ("series", "kind", "values"),
    [
        (pd.Series([True, None, False], dtype="boolean"), "flag", ["yes", None, "no"]),
        (pd.Series([0.1, None, 0.3], dtype="float32"), "number", [0.1, None, 0.3]),
        (pd.Series([1, 0, 2.5], dtype="Sparse[float]"), "number", [1, 0, 2.5]),
        (pd.Series(np.array([1, 5, 2], ">i4")), "number", [1, 5, 2]),
        (pd.Series([Decimal("1.10"), None, Decimal(2)]), "number", [1.1, None, 2]),
        (pd.Series([1, "2.5", pd.NA]), "number", [1, 2.5, None]),
        (pd.Series(pd.to_timedelta(["90min", None, "2 days"])), "number", [1.5, None, 48]),
        (pd.Series([2**63 + 1, 2**63 + 2], dtype="uint64"), "flag", [str(2**63 + 1), str(2**63 + 2)]),
        (pd.Series([[1], [2], None]), "flag", ["[1]", "[2]", None]),
        (
            pd.Series(pd.to_datetime(["2024-07-01 01:30", None])).dt.tz_localize("Asia/Tokyo"),
            "date",
            [dt.datetime(2024, 7, 1, 1, 30), None],
        ),
    ],
)
def test_any_dtype_is_read_by_its_values(series, kind, values):
    assert contents(read(series.to_frame("c"))) == {"c": (kind, values)}


def test_precise_measurements_keep_every_value():
    values = [*np.random.default_rng(0).normal(size=1200).round(3).tolist(), None, 0.0, -0.0, None, 1e300]
    assert contents(read(pd.DataFrame({"c": values}))) == {"c": ("number", values)}


def test_odd_names_stay_as_they_are(tmp_path):
    names = ["a<b", "[c]", "5%", 'say "d"', "e, f", "g\nh", "été", "i" * 300, "7"]
    rows = [names, range(9), range(1, 10)]
    assert read(saved(tmp_path, csv_text(rows))).table.names == names
    assert read(workbook(tmp_path / "t.xlsx", Sheet=[[*names[:-1], 7], *map(list, rows[1:])])).table.names == names


def test_repeated_and_absent_names_are_told_apart(tmp_path):
    expected = ["a", "a (3)", "column 3", "a (2)"]
    assert read(saved(tmp_path, "a,a,,a (2)\n1,2,3,4\n")).table.names == expected
    assert from_frame(pd.DataFrame([[1, 2, 3, 4]], columns=["a", "a", "", "a (2)"])).names == expected


@pytest.mark.parametrize(
    ("text", "names"),
    [
        ("a, kg;b, cm\n1,5;2,5\n3,5;4,5\n", ["a, kg", "b, cm"]),
        ("a,b\nx;y,1\nx;z,2\n", ["a", "b"]),
        ("Sales,,,\nExported:,today,,\nshop,2021,2022,y\nx,1,2,p\nz,3,4,q\n", ["shop", "2021", "2022", "y"]),
        ("a,b,,\n1,2,3,4\n5,6,7,8\n", ["a", "b", "column 3", "column 4"]),
    ],
)
def test_a_header_is_not_mistaken(tmp_path, text, names):
    table = read(saved(tmp_path, text)).table
    assert (table.names, table.n_rows) == (names, 2)


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("t.csv", "", "is empty"),
        ("t.csv", "\ufeff\n\n", "is empty"),
        ("t.csv", "a,b", "header but no rows"),
        ("t.csv", "a,b\n,\n", "header but no rows"),
        ("t.csv", "a,b,c\n1,2,3\nSECRET,5", "Line 3 .* has 2 cells, but the header has 3"),
        ("t.csv", 'Title\n\na,b\n"1\n1",2\n3,4\nSECRET,5,6\n7,8\n', "Line 7 .* has 3 cells"),
        ("t.csv", 'a,b\n1,2\n3,"SECRET', "Line 3 .* opens a quote"),
        ("t.csv", 'a,b\n1,"SECRET\n3,4\n5,6\n', "Line 2 .* opens a quote"),
        ("t.csv", b"PK\x03\x04SECRET", "not text"),
        ("t.csv.gz", gzip.compress(b"a,b\nSECRET,1\n", mtime=0)[:-6], "truncated"),
        ("t.xlsx", "a,b\nSECRET,1\n", "cannot be opened as a workbook"),
        ("t.parquet", "PAR1SECRET", "truncated"),
    ],
)
def test_a_broken_file_gets_one_line_that_quotes_no_cell(tmp_path, name, content, message):
    with pytest.raises(InputError, match=message) as refusal:
        read_file(saved(tmp_path, content, name))
    assert "SECRET" not in str(refusal.value)
    assert "\n" not in str(refusal.value)


def test_too_many_columns_are_refused_from_the_header_alone(tmp_path):
    header = ",".join(f"c{i}" for i in range(limits.MAX_COLUMNS + 1))
    with pytest.raises(InputError, match="20,001 columns, and the limit is 20,000"):
        read_file(saved(tmp_path, f'{header}\n{header}\n{header}\n"never parsed'))


def test_too_many_rows_are_refused_in_every_format(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_ROWS", 3)
    frame = pd.DataFrame(ROWS, columns=HEADER)
    frame.to_parquet(tmp_path / "t.parquet")
    book = workbook(tmp_path / "t.xlsx", Sheet=[HEADER, *ROWS])
    for source in (frame, saved(tmp_path, CLEAN), book, tmp_path / "t.parquet"):
        with pytest.raises(InputError, match="rows, and the limit is 3"):
            read(source)


def test_unpacking_stops_at_the_limit(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "MAX_TEXT_BYTES", 10**6)
    never_ends_well = gzip.compress(b"1,2\n" * 10**6)[:-6]
    with pytest.raises(InputError, match="over the limit"):
        read_file(saved(tmp_path, never_ends_well, "t.csv.gz"))


@pytest.mark.parametrize(
    "text",
    ["007,ann@example.org,79,yes\n008,bo@example.org,61,no\n009,cy@example.org,55,yes\n", "5.1,3.5,0\n4.9,3.0,1\n"],
)
def test_a_file_with_no_header_is_refused(text, tmp_path):
    (tmp_path / "t.csv").write_text(text)
    with pytest.raises(InputError, match=r"^The first row of t\.csv holds data"):
        read_file(tmp_path / "t.csv")


@pytest.mark.parametrize("header", ["0,1,2", "7,0,3", "2020,2019,y", "400.5,401.0,401.5"])
def test_numbers_can_be_names(header, tmp_path):
    (tmp_path / "t.csv").write_text(f"{header}\n0,1,0\n7,0,1\n")
    assert read_file(tmp_path / "t.csv").names == header.split(",")


def test_a_format_that_is_not_read_is_named(tmp_path):
    (tmp_path / "t.json").write_text('[{"a": 1}]')
    with pytest.raises(InputError, match=r"does not read \.json"):
        read_file(tmp_path / "t.json")
