"""The sheets of an Excel or OpenDocument workbook, as the CSV text that each would be saved as."""

import csv
import io
import unicodedata
from pathlib import Path

from python_calamine import CalamineError, CalamineWorkbook, CellError

from ...theory.errors import InputError, quoted


def filled_sheets(path: Path, data: bytes) -> dict[str, str]:
    """The text of each sheet that has cells, by the sheet's name."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        texts = {name: _as_csv(book, name) for name in book.sheet_names}
    except CalamineError as error:
        raise InputError(f"cannot read {quoted(path)} as a workbook: {quoted(error)}") from None
    return {name: text for name, text in texts.items() if text.strip(',"\n ')}


def _as_csv(book: CalamineWorkbook, name: str) -> str:
    sheet = book.get_sheet_by_name(name, load_merged_cells=False)
    # Empty rows above the table are kept, so that a message gives the sheet's own row numbers.
    text = io.StringIO()
    text.write("\n" * (sheet.start[0] if sheet.start else 0))
    rows = sheet.to_python(preserve_errors=True)
    csv.writer(text, lineterminator="\n").writerows(map(_as_text, row) for row in rows)
    return unicodedata.normalize("NFC", text.getvalue())


def _as_text(cell: object) -> str:
    """A workbook stores every number as a float, and shows the whole ones without a point."""
    if isinstance(cell, CellError):
        return cell.value
    return str(cell).removesuffix(".0") if isinstance(cell, float) else str(cell)
