"""A table, and the same table as CSV and LaTeX."""

import io
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from citeaudit.core.spreadsheet import write_csv
from citeaudit.report.audit import PublishedAudit, Row
from citeaudit.report.rendering import LATEX
from citeaudit.report.wording import MISSING, Value, listed, model_label, sentences, shown_as

Cell = str | Value | None
Cells = dict[str, Cell]  # by column
Stub = Mapping[str, Callable[[Row], str]]  # the columns that say what a row is about

_MOST_NAMED_ROWS = 12
SOURCE, PUBLISHED = "Source", "Published"
BY_MODEL: Stub = {"Model": lambda row: model_label(row.model_name)}
BY_TERM: Stub = {"Shown as": lambda row: shown_as(row.term)}


def as_csv(rows: Sequence[Mapping[str, Any]]) -> str:
    columns = list(dict.fromkeys(column for row in rows for column in row))
    file = io.StringIO()
    write_csv(file, [columns, *([row.get(column) for column in columns] for row in rows)])
    return file.getvalue()


@dataclass(frozen=True)
class Table:
    name: str
    title: str
    rows: Sequence[Cells]
    marks: tuple[str, ...]
    note: str = ""
    is_folded: bool = False
    number: str = ""  # in the published study
    naming: tuple[str, ...] = ()  # the columns by which every note names its rows
    template = "table.html"

    def __bool__(self) -> bool:
        return bool(self.rows)

    @cached_property
    def columns(self) -> list[str]:
        return list(dict.fromkeys(column for row in self.rows for column in row))

    @cached_property
    def numeric(self) -> set[str]:
        return {name for row in self.rows for name, cell in row.items() if isinstance(cell, Value)}

    @cached_property
    def notes(self) -> str:
        values = [cell for row in self.rows for cell in row.values() if isinstance(cell, Value)]
        caveats = sentences(self.caveats)
        reasons = dict.fromkeys(v.reason for v in values if v.estimate is None and v.reason)
        missing = f"A dash means no estimate: {'; '.join(reasons)}." if reasons else ""
        return " ".join(filter(None, (self.note.strip(), caveats, missing)))

    @cached_property
    def caveats(self) -> list[str]:
        """A note that holds for only some rows or columns names them."""
        places: dict[str, tuple[dict[str, None], dict[str, None]]] = {}
        names = [
            ", ".join(c for c in map(row.get, self.naming or row) if isinstance(c, str))
            for row in self.rows
        ]
        for name, row in zip(names, self.rows, strict=True):
            for column, cell in row.items():
                if isinstance(cell, Value) and cell.note and cell.estimate is not None:
                    rows, columns = places.setdefault(cell.note, ({}, {}))
                    rows[name] = columns[column] = None
        return [
            f"{where}: {note}" if (where := self._where(*place)) else note
            for note, place in places.items()
        ]

    def _where(self, rows: Collection[str], columns: Collection[str]) -> str:
        is_all = len(rows) == len(self.rows) and not self.naming
        which = "; ".join(rows) if len(rows) <= _MOST_NAMED_ROWS else "the rows with a dagger"
        under = listed(f"“{column}”" for column in columns)
        is_few = len(columns) < min(len(self.numeric), 3)
        parts = [f"for {which}"] * (not is_all) + [f"under {under}"] * is_few
        where = ", ".join(parts)
        return where[:1].upper() + where[1:]

    @cached_property
    def csv(self) -> str:
        """Numbers in full, each end of an interval in its own column, and the marks on each row."""
        rows = [dict(_spread(row)) for row in self.rows]
        blank = dict.fromkeys(
            name for column in self.columns for row in self.rows
            for name, _ in _spread({column: row.get(column)})
        )  # fmt: skip
        for row, cells in zip(rows, self.rows, strict=True):
            marks = [PUBLISHED] if row.get(SOURCE) == PUBLISHED else self.marks
            row |= {"Marks": "; ".join(marks), "Notes": self.notes if row is rows[0] else ""}
            row |= {
                f"{column}, row of fct_estimates": cell.source
                for column, cell in cells.items()
                if isinstance(cell, Value) and cell.source
            }
        return as_csv([blank | row for row in rows])

    @cached_property
    def latex(self) -> str:
        cells = [[_plain(row.get(column)) for column in self.columns] for row in self.rows]
        return LATEX.get_template("table.tex").render(table=self, cells=cells)


def crosstab(stub: Stub, columns: Mapping[str, Iterable[Row]]) -> list[Cells]:
    """Estimates side by side. An empty column is left out."""
    rows: dict[tuple[str, ...], Cells] = {}
    for column, estimates in columns.items():
        for estimate in estimates:
            key = {header: describe(estimate) for header, describe in stub.items()}
            rows.setdefault(tuple(key.values()), {**key})[column] = Value.of(estimate)
    return list(rows.values())


def estimate_table(
    audit: PublishedAudit,
    name: str,
    title: str,
    stub: Stub,
    columns: Mapping[str, Sequence[Row]],
    note: str = "",
) -> Table:
    """The numbers behind a section's figures, folded away until they are wanted.

    With no number in it the table has no rows, and the section on missing estimates says why.
    """
    if all(row.estimate is None for rows in columns.values() for row in rows):
        columns = {}
    marks = audit.marks(row for rows in columns.values() for row in rows)
    note = f"Brackets hold 95% intervals unless a heading says otherwise. {note}"
    return Table(name, title, crosstab(stub, columns), marks, note, is_folded=True)


def _plain(cell: Cell) -> str:
    return f"{cell.point} {cell.brackets}" if isinstance(cell, Value) else cell or MISSING


def _spread(row: Cells) -> Iterator[tuple[str, Any]]:
    for column, cell in row.items():
        if not isinstance(cell, Value):
            yield column, cell
            continue
        yield column, cell.estimate
        if cell.bounds:
            yield from ((f"{column}, low", cell.low), (f"{column}, high", cell.high))
        if cell.verdict:
            yield f"{column}, verdict", cell.verdict
