"""OpenAlex records from a file, or from a folder of snapshot parts."""

import re
from collections.abc import Collection, Iterator
from pathlib import Path

from citeaudit.core.errors import BadInputError
from citeaudit.core.user_files import json_records
from citeaudit.ingest.openalex.records import Json, short_id

_PART = re.compile(r"(part_\d+|[^.].*\.(jsonl?|ndjson))(\.gz)?", re.IGNORECASE)


def read_records(path: Path) -> Iterator[tuple[str, Json]]:
    """Each record with its short id, in the same order every time. An id may recur."""
    is_empty = True
    for part in _parts(path):
        for number, record in enumerate(json_records(part), start=1):
            if not isinstance(record.get("id"), str):
                raise BadInputError(f"{part}, record {number}, has no OpenAlex 'id'.")
            is_empty = False
            yield short_id(record["id"]), record
    if is_empty:
        raise BadInputError(
            f"{path} holds no records. Give OpenAlex records as JSON or JSON Lines."
        )


def version_of(record: Json) -> str:
    """Of two records with one id, the one with the greater version counts."""
    return str(record.get("updated_date") or "")


def read_by_id(path: Path, ids: Collection[str]) -> dict[str, Json]:
    found: dict[str, Json] = {}
    for identifier, record in read_records(path):
        if identifier in ids:
            found[identifier] = max(found.get(identifier, record), record, key=version_of)
    return found


def _parts(path: Path) -> list[Path]:
    if not path.is_dir():
        return [path]
    return sorted(
        part
        for part in path.rglob("*")
        if _PART.fullmatch(part.name) and part.name != "manifest.json" and part.is_file()
    )
