"""CSV in which text stays text when a spreadsheet opens it."""

import csv
import re
from collections.abc import Iterable
from typing import Any, TextIO

from citeaudit.core.user_text import without_controls

FORMULA = r"^ *[=+\-@\t\r]"


def write_csv(file: TextIO, rows: Iterable[Iterable[Any]]) -> None:
    """Text that would start a formula gets a leading apostrophe. Numbers are left alone."""
    if file.isatty():
        rows = ([without_controls(c) if isinstance(c, str) else c for c in row] for row in rows)
    csv.writer(file, lineterminator="\n").writerows(map(_inert, row) for row in rows)


def _inert(cell: Any) -> Any:
    is_formula = isinstance(cell, str) and re.match(FORMULA, cell)
    return f"'{cell}" if is_formula else cell
