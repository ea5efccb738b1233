"""Truth tables as spreadsheets save them: any usual separator, titles above the header, empty rows and columns."""

from __future__ import annotations

import csv
import io
import re
from collections.abc import Iterator
from fractions import Fraction
from functools import lru_cache
from itertools import islice

from uatproof.errors import InputError, counted, quoted
from uatproof.formats.formula import canonical
from uatproof.formats.numbers import SIGNED, read_decimal
from uatproof.model.specification import Cell, Table

_SEPARATORS = ",;\t| "
_TRUTHS = {"true": True, "t": True, "yes": True, "false": False, "f": False, "no": False}
_Row = tuple[int, list[str]]


@lru_cache(maxsize=1024)
def _value(cell: str) -> Cell | None:
    if cell.lower() in _TRUTHS:
        return _TRUTHS[cell.lower()]
    top, slash, bottom = cell.replace(",", ".").partition("/")
    if not SIGNED.fullmatch(top) or (slash and not SIGNED.fullmatch(bottom)):
        return None
    try:
        return read_decimal(top, None) / (read_decimal(bottom, None) if slash else 1)
    except (InputError, ZeroDivisionError):
        return None


def _rows(text: str, separator: str, source: str) -> Iterator[_Row]:
    """The rows that hold anything, with their line numbers."""
    reader = csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=True)
    try:
        for row in reader:
            cells = [cell.strip() for cell in row]
            if any(cells) and not cells[0].startswith("#"):
                yield reader.line_num, cells
    except csv.Error as error:
        raise InputError(f"this is not a table ({error}). Save it as CSV.", f"{source}:{reader.line_num}") from None


def _values_in(cells: list[str]) -> int:
    return sum(_value(cell) is not None for cell in cells)


def _is_data(cells: list[str]) -> bool:
    """Data has no words, or is mostly numbers: a slip in the first row must not turn it into a header."""
    filled = [cell for cell in cells if cell]
    numbers = sum(isinstance(_value(cell), Fraction) for cell in filled)
    return len(filled) > 1 and (_values_in(filled) == len(filled) or 2 * numbers > len(filled))


def _header(above: list[_Row], line: int, source: str) -> _Row:
    if not above:
        raise InputError("the table has no header. Name the columns in a row above, as in x1,x2,y.", f"{source}:{line}")
    header_line, names = above[-1]
    for name in names:
        if isinstance(_value(name), Fraction):
            fault = f"this row mixes words and numbers such as {quoted(name)}, so it is neither a header nor data."
            raise InputError(f"{fault} Write names in the header, and a number in every cell below.", f"{source}:{header_line}")
    if len(above) > 1 and [bool(cell) for cell in above[-2][1]] == [bool(name) for name in names]:
        fault = f"both this row and line {above[-2][0]} could be the header."
        raise InputError(f"{fault} Keep one, with only numbers below it.", f"{source}:{header_line}")
    return header_line, names


def read_table(text: str, source: str) -> Table:
    def fit(separator: str) -> int:
        return sum(_values_in(cells) for _, cells in islice(_rows(text, separator, source), 200) if _is_data(cells))

    rows = list(_rows(text, max(_SEPARATORS, key=fit), source))
    first = next((i for i, (_, cells) in enumerate(rows) if _is_data(cells)), None)
    if first is None:
        raise InputError("the table has no rows of numbers. Write a header such as x1,x2,y and rows such as 0,1,1.", source)
    header_line, names = _header(rows[:first], rows[first][0], source)
    kept = [i for i, name in enumerate(names) if name]
    columns = [canonical(re.sub(r"(?<=[^\W\d_]) (?=\d+$)", "", names[i])) for i in kept]
    if len(set(columns)) < len(columns):
        raise InputError("two columns have the same name. Rename one.", f"{source}:{header_line}")
    data = [row for row in rows[first:] if row[1] != names]
    # pandas and R put row numbers in a first column that has no name.
    numbered = not names[0] and any([cells[0] for _, cells in data] == [str(i + k) for i in range(len(data))] for k in (0, 1))
    values = []
    for line, cells in data:
        place = f"{source}:{line}"
        if any(cell and (i >= len(names) or not names[i]) for i, cell in enumerate(cells) if i or not numbered):
            fault = f"this row has a value outside the header's {counted(len(kept), 'column')}."
            raise InputError(f"{fault} Name every column, and write decimals with a point.", place)
        row = []
        for i, column in zip(kept, columns):
            cell = cells[i] if i < len(cells) else ""
            if (value := _value(cell)) is None:
                found = f"{quoted(cell)} is not a number" if cell else "a cell is empty"
                raise InputError(f"{found}, in column {quoted(column)}. Write one, or delete the row to leave it free.", place)
            row.append(value)
        values.append(tuple(row))
    return Table(columns, values, [line for line, _ in data], source)
