"""Excel and OpenDocument workbooks."""

from pathlib import Path

from python_calamine import CalamineError, CalamineSheet, CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from dvfi.data.header import HEAD_ROWS, find_header
from dvfi.data.limits import check_size
from dvfi.data.raw import RawColumn, RawTable, spell
from dvfi.errors import InputError, did_you_mean
from dvfi.text import one_line


def read_workbook(path: Path, wanted: str | None) -> RawTable:
    """The values of the wanted sheet, or else of the first visible one that holds a table."""
    try:
        with path.open("rb") as file, CalamineWorkbook.from_filelike(file) as workbook:
            sheet = _first_table(workbook) if wanted is None else _named(workbook, wanted, path)
            others = [name for name in workbook.sheet_names if name != sheet.name]
    except CalamineError:
        raise InputError(
            f"{path.name} cannot be opened as a workbook: it is truncated, damaged or has a password. Save it again."
        ) from None

    source = one_line(f'{path.name} (sheet "{sheet.name}")') if others else path.name
    check_size(source, rows=sheet.height, columns=sheet.width)
    rows = sheet.to_python()
    head = [[spell(cell) for cell in row] for row in rows[:HEAD_ROWS]]
    if (place := find_header(head)) is None:
        raise InputError(f"{source} is empty. {'Choose another sheet with --sheet.' if others else 'Export it again.'}")
    body = rows[place + 1 :]
    columns = tuple(
        RawColumn.from_objects(name.strip(), [None if row[position] == "" else row[position] for row in body])
        for position, name in enumerate(head[place])
    )
    notes = (f"Read {source}. Choose another sheet with --sheet.",) if others and wanted is None else ()
    return RawTable(columns, len(body), source, path, notes=notes)


def _named(workbook: CalamineWorkbook, wanted: str, path: Path) -> CalamineSheet:
    for name in workbook.sheet_names:
        if name.casefold() == wanted.casefold():
            return workbook.get_sheet_by_name(name, load_merged_cells=False)
    raise InputError(one_line(f'No sheet "{wanted}" in {path.name}. {did_you_mean(wanted, workbook.sheet_names)}'))


def _first_table(workbook: CalamineWorkbook) -> CalamineSheet:
    for entry in workbook.sheets_metadata:
        if entry.typ == SheetTypeEnum.WorkSheet and entry.visible == SheetVisibleEnum.Visible:
            sheet = workbook.get_sheet_by_name(entry.name, load_merged_cells=False)
            if sheet.width > 1 and sheet.height > 2:
                return sheet
    return workbook.get_sheet_by_index(0, load_merged_cells=False)
