"""`citeaudit check`. Results go to standard output, and all else to standard error."""

import sys
from collections import Counter
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import fields
from pathlib import Path

import orjson
from rich.console import Console
from rich.progress import MofNCompleteColumn, TaskID
from rich.progress import Progress as Bars

from citeaudit.cli.terminal import complain, say, show_table, write_json
from citeaudit.core.errors import ExitCode
from citeaudit.core.resolution import GRADES, LookupKind
from citeaudit.core.spreadsheet import write_csv
from citeaudit.core.study.metadata import ResolverSettings
from citeaudit.references.checking import Checked, check_file
from citeaudit.references.lookups import Progress

_STEPS: dict[LookupKind, str] = {
    "doi": "DOIs in OpenAlex",
    "crossref_doi": "DOIs in Crossref",
    "registry": "DOIs in DataCite and doi.org",
    "crossref_search": "Titles in Crossref",
    "title": "Titles in OpenAlex",
    "near": "Titles without subtitles in OpenAlex",
}


def show_check(file: Path, settings: ResolverSettings, output: str) -> ExitCode:
    console = Console(stderr=True, markup=False, highlight=False)
    with _progress(console, settings) as progress:
        rows, stop = check_file(file, settings, progress)
    {"table": _table, "csv": _csv, "json": _json}[output](rows)
    sys.stdout.flush()
    counts = Counter(row.grade for row in rows)
    summary = ", ".join(f"{counts[grade]:,} {grade}" for grade in GRADES if counts[grade])
    console.print(f"{len(rows):,} in all: {summary}.", soft_wrap=True)
    if stop:
        complain(stop)
    if counts["unchecked"]:
        return ExitCode.STOPPED_EARLY
    return ExitCode.DONE if counts["verified"] == len(rows) else ExitCode.ALERTS


@contextmanager
def _progress(console: Console, settings: ResolverSettings) -> Iterator[Progress]:
    """Bars on a terminal, and a line for each step in a log."""
    columns = (*Bars.get_default_columns(), MofNCompleteColumn())
    has_bars = console.is_terminal and not settings.works
    with Bars(*columns, console=console, transient=True, disable=not has_bars) as bars:
        tasks: list[TaskID] = []

        def show(kind: LookupKind, done: int, total: int) -> None:
            if not done:
                tasks.append(bars.add_task(_STEPS[kind], total=total))
                if not console.is_terminal:
                    console.print(f"{_STEPS[kind]}: {total:,} to look up.", soft_wrap=True)
            bars.update(tasks[-1], completed=done)

        yield show


def _table(rows: Sequence[Checked]) -> None:
    if not Console().is_terminal:  # a table would pad every line to the longest title and details
        for row in rows:
            say(f"{row.key}  {row.grade}  {row.title or ''}".rstrip())
            for detail in filter(None, row.details.split(" | ")):
                say(f"    {detail}")
        return
    cells = ((row.key, row.grade, row.title, row.details.replace(" | ", "\n")) for row in rows)
    show_table(["key", "grade", "title", "details"], cells)


def _csv(rows: Sequence[Checked]) -> None:
    cells = (list((vars(row) | {"problems": " ".join(row.problems)}).values()) for row in rows)
    write_csv(sys.stdout, [[field.name for field in fields(Checked)], *cells])


def _json(rows: Sequence[Checked]) -> None:
    write_json(orjson.dumps(rows, option=orjson.OPT_INDENT_2 | orjson.OPT_APPEND_NEWLINE))
