"""The one reader for users' tables: CSV, TSV or JSON Lines, gzipped or not."""

import csv
import io
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path

import orjson

from citeaudit.core.errors import BadInputError
from citeaudit.core.user_files import holds_json, json_records, open_user_file

MAX_LINES_ABOVE_HEADER = 50
MAX_CELL_CHARACTERS = 10_000_000
MAX_COLUMNS = 1000
_MAX_HEADER_CHARACTERS = 100_000
_SEPARATORS = ",;\t|"

Row = dict[str, str]


def iter_table(
    path: Path, required_columns: Sequence[str], aliases: Mapping[str, str] | None = None
) -> Iterator[Row]:
    """Each row, by column name in snake case. `aliases` maps other names to ours.

    Cells are stripped text, empty where missing. A JSON list or object comes as its JSON.
    """
    read = _json_rows if holds_json(path) else _delimited_rows
    return read(path, required_columns, aliases or {})


def _json_rows(path: Path, required: Sequence[str], aliases: Mapping[str, str]) -> Iterator[Row]:
    for number, record in enumerate(json_records(path), start=1):
        try:
            cells = list(map(_cell, record.values()))
        except orjson.JSONEncodeError as error:
            raise BadInputError(f"{path}, record {number}, is nested too deeply.") from error
        row = dict(zip(_columns(list(record), aliases), cells, strict=True))
        if missing := [column for column in required if column not in row]:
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
        reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
        try:
            for written in reader:
                guard.end_record()
                cells = [cell.strip() for cell in written]
                if not any(cells) or cells == header:
                    continue
                if any(cells[len(header) :]):
                    raise csv.Error(f"more cells than columns; quote any that holds {separator!r}")
                yield {name: cells[at] if at < len(cells) else "" for name, at in places.items()}
        except csv.Error as error:
            raise BadInputError(
                f"{path}, line {header_line + reader.line_num}: {error}."
            ) from error


def _find_header(
    path: Path, lines: Iterator[str], required: Sequence[str], aliases: Mapping[str, str]
) -> tuple[int, str, list[str]]:
    """The first line that names every required column, and the separator that splits it best."""
    for number, line in enumerate(islice(lines, MAX_LINES_ABOVE_HEADER + 1), start=1):
        for separator in sorted(_SEPARATORS, key=line.count, reverse=True):
            start = [line[:_MAX_HEADER_CHARACTERS]]
            cells = next(csv.reader(start, delimiter=separator, skipinitialspace=True))
            columns = _columns(cells, aliases)
            if any(columns) and set(required) <= set(columns):
                return number, separator, [cell.strip() for cell in cells]
    raise BadInputError(f"{path} needs a header row with the columns {', '.join(required)}.")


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
