"""The sheets of an Excel or OpenDocument workbook, as the CSV text that each would be saved as."""

import csv
import io
import re
import unicodedata
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile, is_zipfile

from python_calamine import CalamineError, CalamineWorkbook, CellError

from ...theory.errors import InputError, quoted

# A formula that no spreadsheet has calculated yet, in xlsx and then in ods. In xlsx, a formula
# whose result is empty text has the type "str".
_UNSAVED_FORMULA = re.compile(
    rb"""<c\b (?![^<>]*\bt="str") [^<>]*+> \s*+ <f\b [^<>]*+> (?:[^<]*+</f>)? \s*+
        (?: <v\s*/> | <v></v> )? \s*+ </c>
    | <table:table-cell\b (?![^<>]*value-type=) (?=[^<>]*table:formula=) [^<>]*+ (?<=/)>""",
    re.VERBOSE,
)


def filled_sheets(path: Path, data: bytes) -> dict[str, str]:
    """The text of each sheet that has cells, by the sheet's name."""
    try:
        book = CalamineWorkbook.from_filelike(io.BytesIO(data))
        texts = {name: _as_csv(book, name) for name in book.sheet_names}
        _refuse_unsaved_formulas(path, data)
    except (CalamineError, BadZipFile, zlib.error) as error:
        raise InputError(f"cannot read {quoted(path)} as a workbook: {quoted(error)}") from None
    return {name: text for name, text in texts.items() if text.strip(',"\n ')}


def _refuse_unsaved_formulas(path: Path, data: bytes) -> None:
    """Such a cell would read as empty, and its row could vanish."""
    if not is_zipfile(io.BytesIO(data)):
        return
    with ZipFile(io.BytesIO(data)) as archive:
        for part in archive.namelist():
            if not re.fullmatch(r"xl/worksheets/[^/]*\.xml|content\.xml", part):
                continue
            content = archive.read(part)
            has_formulas = b"</f>" in content or b"table:formula" in content
            if has_formulas and (found := _UNSAVED_FORMULA.search(content)):
                cell = re.search(rb'\br="([A-Z]+[0-9]+)"', found[0])
                place = f" in the cell {cell[1].decode()}" if cell else ""
                raise InputError(
                    f"{quoted(path)} has a formula with no saved value{place}; open the workbook "
                    "in a spreadsheet program and save it, so that its formulas are calculated"
                )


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
