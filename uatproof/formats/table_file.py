"""Truth tables as spreadsheets save them: any usual separator, titles above the header, empty rows and columns."""

from __future__ import annotations

import csv
import re
from collections.abc import Collection, Iterator, Sequence
from fractions import Fraction
from functools import lru_cache
from itertools import chain, islice, zip_longest

from uatproof.errors import InputError, counted, quoted
from uatproof.formats.formula import canonical
from uatproof.formats.numbers import SIGNED, read_decimal
from uatproof.model.specification import Cell, Table

_SEPARATORS = ",;\t| "
_SAMPLE_ROWS = 200
_TRUTHS = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}
# A comment, a rule or a Markdown fence. A spreadsheet's #N/A, #REF! and #### are cells that went wrong.
_NOT_A_ROW = re.compile(r"\s*#(?:[\s\da-z+-]|[A-Z][a-z]|#+ \w|$)|(?=.*[-=]{3})[\s|:+=-]*$|```")
_DECIMAL_COMMA = re.compile(r"(?<=[0-9]),(?=[0-9])")
_THOUSANDS = re.compile(r"[-+−–]?[1-9][0-9]{0,2}[.,][0-9]{3}")
_REMARKS = re.compile(r"(remark|note|comment)s?", re.IGNORECASE)
_Cells = tuple[str, ...]
_Row = tuple[int, _Cells]


@lru_cache(maxsize=1024)
def _value(cell: str) -> Cell | None:
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    top, slash, bottom = _DECIMAL_COMMA.sub(".", cell).partition("/")
    if not SIGNED.fullmatch(top) or (slash and not SIGNED.fullmatch(bottom)):
        return None
    try:
        return read_decimal(top, None) / read_decimal(bottom, None) if slash else read_decimal(top, None)
    except (InputError, ZeroDivisionError):
        return None


def _rows(lines: Sequence[str], separator: str, source: str) -> Iterator[_Row]:
    """The rows that hold anything, with their line numbers."""
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = tuple(map(str.strip, row))
            if any(cells):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"this is not a table ({error}). Save it as CSV.", f"{source}:{reader.line_num}") from None


def _is_data(cells: _Cells) -> bool:
    """Data has no words, or is mostly numbers: a slip in the first row must not turn it into a header."""
    values = [_value(cell) for cell in cells if cell]
    numbers = sum(isinstance(value, Fraction) for value in values)
    return len(values) > 1 and (all(value is not None for value in values) or 2 * numbers > len(values))


def _separator(lines: Sequence[str], source: str) -> str:
    """The separator under which the first rows have the most values, less their other cells."""

    def fit(separator: str) -> int:
        try:
            rows = [cells for _, cells in islice(_rows(lines, separator, source), _SAMPLE_ROWS) if _is_data(cells)]
        except InputError:
            return 0
        return sum(-1 if _value(cell) is None else 1 for cells in rows for cell in cells if cell)

    return max(_SEPARATORS, key=fit)


def _header(above: list[_Row], line: int, source: str) -> _Row:
    if not above:
        fix = "Name the columns in a row above that is not a comment, as in x1,x2,y."
        raise InputError(f"the table has no header. {fix}", f"{source}:{line}")
    header_line, names = above[-1]
    place = f"{source}:{header_line}"
    for name in names:
        if isinstance(_value(name), Fraction):
            fault = f"this row has the number {quoted(name)} but not all numbers, so it is neither a header nor data."
            raise InputError(f"{fault} Write names in the header, and a number in every cell below.", place)
    if len(above) > 1 and [bool(cell) for cell in above[-2][1]] == [bool(name) for name in names]:
        fault = f"both this row and line {above[-2][0]} could be the header."
        raise InputError(f"{fault} Keep one, with only numbers below it.", place)
    return header_line, names


def _refuse_thousands(distinct: Collection[str], data: list[_Row], source: str) -> None:
    """1,500 is one and a half if another cell, such as 0,5, shows that commas are decimal. Then 1.500 is in doubt."""
    mark = "." if any("," in cell and not _THOUSANDS.fullmatch(cell) for cell in distinct) else ","
    if doubtful := {cell for cell in distinct if mark in cell and _THOUSANDS.fullmatch(cell)}:
        line, cell = next((line, cell) for line, cells in data for cell in cells if cell in doubtful)
        choice = f"{cell.replace(mark, '')}, or {cell}0"
        raise InputError(f"{quoted(cell)} could mean two things. Write {choice}.", f"{source}:{line}")


def _asides(names: _Cells, data: list[_Row]) -> set[int]:
    """The columns that are no part of the function: remarks, and the row numbers that pandas and R put first."""
    remarks = {i for i, name in enumerate(names) if _REMARKS.fullmatch(name)}
    asides = {i for i in remarks if all(_value(cell) is None for _, cells in data for cell in cells[i : i + 1])}
    numbered = not names[0] and any(all(row[1][0] == str(i) for i, row in enumerate(data, start)) for start in (0, 1))
    return asides | {0} if numbered else asides


def _without(columns: set[int], cells: _Cells) -> _Cells:
    return tuple(cell for i, cell in enumerate(cells) if i not in columns)


def _values(cells: _Cells, names: _Cells, place: str) -> tuple[Cell, ...]:
    values = []
    for name, cell in zip_longest(names, cells, fillvalue=""):
        if name:
            if (value := _value(cell)) is None:
                fault = f"{quoted(cell)} is not a number" if cell else "a cell is empty"
                fix = "Write one, or delete the row to leave it free."
                raise InputError(f"{fault}, in column {quoted(name)}. {fix}", place)
            values.append(value)
        elif cell:
            fault = f"this row has a value outside the header's {counted(sum(map(bool, names)), 'column')}."
            raise InputError(f"{fault} Name every column, and write decimals with a point.", place)
    return tuple(values)


def read_table(text: str, source: str) -> Table:
    lines = ["\n" if _NOT_A_ROW.match(line) else line + "\n" for line in text.split("\n")]
    rows = list(_rows(lines, _separator(lines, source), source))
    first = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        fix = "Write a header such as x1,x2,y and rows such as 0,1,1."
        raise InputError(f"the table has no rows of numbers. {fix}", source)
    header_line, names = _header(rows[:first], rows[first][0], source)
    data = [row for row in rows[first:] if row[1] != names]
    if asides := _asides(names, data):
        names, data = _without(asides, names), [(line, _without(asides, cells)) for line, cells in data]
    columns = [canonical(re.sub(r"(?<=[^\W\d_])\s(?=\d+$)", "", name)) for name in names if name]
    if len(set(columns)) < len(columns):
        raise InputError("two columns have the same name. Rename one.", f"{source}:{header_line}")
    distinct = set(chain.from_iterable(cells for _, cells in data))
    _refuse_thousands(distinct, data, source)
    known = {cell: value for cell in distinct if (value := _value(cell)) is not None}
    is_clean = len(known) == len(distinct) and all(names)
    values = [
        tuple(map(known.__getitem__, cells))
        if is_clean and len(cells) == len(names)
        else _values(cells, names, f"{source}:{line}")
        for line, cells in data
    ]
    return Table(columns, values, [line for line, _ in data], source)
