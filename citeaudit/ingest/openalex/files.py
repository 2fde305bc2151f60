"""OpenAlex records from a file, or from a folder of snapshot parts."""

import re
from collections import defaultdict
from collections.abc import Callable, Collection, Container, Iterable, Iterator, Mapping
from functools import partial
from pathlib import Path
from typing import TypeVar

from citeaudit.core.cores import on_every_core
from citeaudit.core.errors import BadInputError
from citeaudit.core.user_files import JsonBlock, json_blocks
from citeaudit.core.waiting import step
from citeaudit.ingest.openalex.records import Json, short_id

LARGE_BYTES = 50 << 20  # of JSON, whose reading is worth every core
_PART = re.compile(r"(part_\d+|[^.].*\.(jsonl?|ndjson))(\.gz)?", re.IGNORECASE)

R = TypeVar("R")
Place = tuple[Path, int]  # a file and a line


def read_records(path: Path) -> Iterator[tuple[str, Json]]:
    """Each record with its short id, in the same order every time. An id may recur."""
    return ((i, record) for block in _blocks(path) for _, i, record in records_in(block))


def records_in(
    block: JsonBlock, lines: Container[int] | None = None
) -> Iterator[tuple[int, str, Json]]:
    """Each with its line and its short id."""
    for number, record in block.records(lines):
        if not isinstance(record.get("id"), str):
            raise BadInputError(f"{block.path}, record {number}, has no OpenAlex 'id'.")
        yield number, short_id(record["id"]), record


def map_blocks(path: Path, job: Callable[[JsonBlock], R], *, is_here: bool = False) -> Iterator[R]:
    """In the files' order. A job that keeps notes of its own must be done here."""
    is_large = path.exists() and _is_large(_parts(path)) and not is_here
    return on_every_core(job, _blocks(path), is_large=is_large)


def read_places(places: Mapping[str, Place], read: Callable[[Json], R]) -> dict[str, R]:
    """What `read` makes of the record of each id, whose place is known. It parses no other line."""
    by_part: dict[Path, dict[str, int]] = defaultdict(dict)
    for identifier, (part, line) in places.items():
        by_part[part][identifier] = line
    is_large = len(by_part) > 1 and _is_large(by_part)
    found = on_every_core(partial(_read_lines, read), sorted(by_part.items()), is_large=is_large)
    return {identifier: each for of_part in found for identifier, each in of_part.items()}


def _read_lines(read: Callable[[Json], R], wanted: tuple[Path, dict[str, int]]) -> dict[str, R]:
    part, line_of = wanted
    lines = set(line_of.values())
    records = (each for block in json_blocks(part) for each in records_in(block, lines))
    latest = _latest((i, record) for line, i, record in records if line_of.get(i) == line)
    return {identifier: read(record) for identifier, record in latest.items()}


def _is_large(parts: Iterable[Path]) -> bool:
    sizes = (part.stat().st_size * (5 if part.suffix == ".gz" else 1) for part in parts)
    return sum(sizes) > LARGE_BYTES


def version_of(record: Json) -> str:
    """Of two records with one id, the one with the greater version counts."""
    return str(record.get("updated_date") or "")


def read_by_id(path: Path, ids: Collection[str]) -> dict[str, Json]:
    return _latest(each for each in read_records(path) if each[0] in ids)


def _latest(records: Iterable[tuple[str, Json]]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for identifier, record in records:
        found[identifier] = max(found.get(identifier, record), record, key=version_of)
    return found


def _blocks(path: Path) -> Iterator[JsonBlock]:
    is_empty, read = True, 0
    with step(f"Reading {path.name}") as reading:
        for block in (block for part in _parts(path) for block in json_blocks(part)):
            is_empty = is_empty and not any(block.records())
            read += len(block.text)
            reading.so_far = f"{read >> 20:,} MB"
            yield block
    if is_empty:
        raise BadInputError(
            f"{path} holds no records. Give OpenAlex records as JSON or JSON Lines."
        )


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        part
        for part in path.rglob("*")
        if _PART.fullmatch(part.name) and part.name != "manifest.json" and part.is_file()
    )
