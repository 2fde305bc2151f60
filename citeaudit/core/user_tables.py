"""The one reader for users' tables: CSV, TSV or JSON Lines, gzipped or not."""

import csv
import io
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import orjson

from citeaudit.core.errors import BadInputError
from citeaudit.core.user_files import holds_json, json_records, open_user_file

MAX_LINES_ABOVE_HEADER = 50
MAX_CELL_CHARACTERS = 10_000_000
MAX_COLUMNS = 1000
MAX_EMPTY_ROWS = 2_000_000  # a spreadsheet may write a million
# How R, Excel, pandas and databases write a missing value. The case counts: Na and Nan are names.
MISSING = frozenset({"NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "\\N"})
_MAX_HEADER_CHARACTERS = 100_000
_LINES_TRIED = 1_000_000
_SEPARATORS = ",;\t|"
_BARE_QUOTE = re.compile(r'(?:^|\t) *+"(?:[^"\t]|"")*+"[^\t\n]')
_QUOTING = (
    ' Put a cell that holds a quotation mark in quotes, and double that mark: """so"" it is".'
)

Row = dict[str, str]


def iter_table(
    path: Path,
    required_columns: Sequence[str],
    aliases: Mapping[str, str] | None = None,
    missing: Collection[str] = MISSING,
) -> Iterator[Row]:
    """Each row, by column name in snake case. `aliases` maps other names to ours.

    A required column may be a choice, such as "title or doi".
    Cells are stripped text, empty where missing. A JSON list or object comes as its JSON.
    """
    read = _json_rows if holds_json(path) else _delimited_rows
    for row in read(path, required_columns, aliases or {}):
        yield {name: "" if cell in missing else cell for name, cell in row.items()}


def _json_rows(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[Row]:
    for number, record in enumerate(json_records(path), start=1):
        try:
            cells = list(map(_cell, record.values()))
        except orjson.JSONEncodeError as error:
            raise BadInputError(f"{path}, record {number}, is nested too deeply.") from error
        row = dict(zip(_columns(list(record), aliases), cells, strict=True))
        if missing := _lacking(required, row):
            raise BadInputError(f"{path}, record {number}, has no '{missing[0]}'.")
        yield row


def _delimited_rows(
    path: Path, required: Sequence[str], aliases: Mapping[str, str]
) -> Iterator[Row]:
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_CHARACTERS))
    with open_user_file(path) as (stream, guard):
        lines = io.TextIOWrapper(stream, encoding="utf-8", newline="")
        header_line, separator, header = _find_header(path, lines, required, aliases)
        places = _places(path, _columns(header, aliases))
        is_literal = separator == "\t" and _has_bare_quotes(path, header_line, len(header))
        reader = csv.reader(
            lines,
            delimiter=separator,
            skipinitialspace=True,
            strict=True,
            quoting=csv.QUOTE_NONE if is_literal else csv.QUOTE_MINIMAL,
        )
        empty_rows = 0
        try:
            for written in reader:
                guard.end_record()
                cells = [cell.strip() for cell in written]
                if not any(cells) or cells in (header, ["```"]):  # a chat's table ends so
                    if (empty_rows := empty_rows + 1) > MAX_EMPTY_ROWS:
                        raise csv.Error(f"the file has over {MAX_EMPTY_ROWS:,} empty rows")
                    continue
                if any(cells[len(header) :]):
                    raise csv.Error(f"more cells than columns; quote any that holds {separator!r}")
                yield {name: cells[at] if at < len(cells) else "" for name, at in places.items()}
        except csv.Error as error:
            advice = _QUOTING if "expected" in str(error) else ""
            raise BadInputError(
                f"{path}, line {header_line + reader.line_num}: {error}.{advice}"
            ) from error


def _has_bare_quotes(path: Path, header_line: int, width: int) -> bool:
    """Whether a TSV file's quotation marks are text, as most writers but spreadsheets leave them.

    They are if some cell goes on after its closing mark, and every line is a whole row.
    """
    is_seen = False
    with open_user_file(path) as (stream, guard):
        lines = io.TextIOWrapper(stream, encoding="utf-8")
        for line in islice(lines, header_line, _LINES_TRIED):
            guard.end_record()
            if line.strip() and line.count("\t") != width - 1:
                return False
            is_seen = is_seen or ('"' in line and bool(_BARE_QUOTE.search(line)))
    return is_seen


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The first line that names every required column, and the separator that splits it best."""
    for number, line in enumerate(islice(lines, MAX_LINES_ABOVE_HEADER + 1), start=1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            start = [line[:_MAX_HEADER_CHARACTERS]]
            cells = next(csv.reader(start, delimiter=separator, skipinitialspace=True))
            columns = _columns(cells, aliases)
            if any(columns) and not _lacking(required, columns):
                # In a lone column, nothing needs to quote a comma.
                return number, separator if cells[1:] else "\t", [cell.strip() for cell in cells]
    raise BadInputError(f"{path} needs a header row with the columns {', '.join(required)}.")


def _lacking(required: Sequence[str], columns: Collection[str]) -> list[str]:
    return [choice for choice in required if not any(c in columns for c in choice.split(" or "))]


def _places(path: Path, columns: Sequence[str]) -> dict[str, int]:
    """Where each named column stands."""
    counts = Counter(filter(None, columns))
    if repeated := [name for name, count in counts.items() if count > 1]:
        raise BadInputError(f"{path} has two columns named '{repeated[0]}'.")
    if len(counts) > MAX_COLUMNS:
        raise BadInputError(f"{path} is over the limit of {MAX_COLUMNS:,} columns.")
    return {name: place for place, name in enumerate(columns) if name}


def _columns(header: Sequence[str], aliases: Mapping[str, str]) -> list[str]:
    names = [re.sub(r"[\s_-]+", "_", name.strip().lower()) for name in header]
    taken = set(names)
    for index, name in enumerate(names):
        if name in aliases and aliases[name] not in taken:
            names[index] = aliases[name]
            taken.add(aliases[name])
    return names


def _cell(value: object) -> str:
    if isinstance(value, list | dict):
        return orjson.dumps(value).decode()
    return "" if value is None else str(value).strip()
