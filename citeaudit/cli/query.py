"""`citeaudit sql`."""

import sys
from collections.abc import Iterator
from decimal import Decimal
from itertools import chain, islice
from pathlib import Path
from typing import Any

import duckdb
import orjson

from citeaudit.cli.terminal import say, show_table, write_json
from citeaudit.core.errors import BadInputError
from citeaudit.core.spreadsheet import write_csv
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.texts import add_text_views, names_a_text_view
from citeaudit.warehouse.reading import open_warehouse

MAX_TABLE_ROWS = 500


def show_query(warehouse: Path, query: str, output: str) -> None:
    if not query.strip():
        raise BadInputError("The query is empty. Try: show tables")
    with open_warehouse(warehouse) as db:
        try:
            if names_a_text_view(query):
                add_text_views(db, Outputs(warehouse.parent))
            db.execute(query)
            names = [column[0] for column in db.description or []]
            rows = chain.from_iterable(iter(lambda: db.fetchmany(10_000), []))
            {"table": _table, "csv": _csv, "json": _json}[output](names, rows)
        except duckdb.Error as error:
            raise BadInputError(str(error)) from None


def _table(names: list[str], rows: Iterator[Any]) -> None:
    show_table(names, islice(rows, MAX_TABLE_ROWS))
    if next(rows, None) is not None:
        say(f"Only the first {MAX_TABLE_ROWS} rows are shown. --format csv gives them all.", "bold")


def _csv(names: list[str], rows: Iterator[Any]) -> None:
    write_csv(sys.stdout, chain([names], rows))


def _json(names: list[str], rows: Iterator[Any]) -> None:
    if len(set(names)) < len(names):
        raise BadInputError(
            "Two columns have one name, which JSON cannot hold. Rename one with AS."
        )
    write_json(b"[")
    for number, row in enumerate(rows):
        record = dict(zip(names, row, strict=True))
        write_json(b",\n" if number else b"")
        write_json(orjson.dumps(record, default=_plain, option=orjson.OPT_NON_STR_KEYS))
    write_json(b"]\n")


def _plain(value: Any) -> Any:
    return float(value) if isinstance(value, Decimal) else str(value)
