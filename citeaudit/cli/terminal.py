"""Writes to the terminal. What models and publishers wrote is never markup or an escape code."""

import logging
import sys
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from rich import box
from rich.console import Console
from rich.table import Column, Table
from rich.text import Text

from citeaudit.cli.waiting import WAITING
from citeaudit.core.user_text import without_controls

if TYPE_CHECKING:
    from citeaudit.core.alerts import Alert

_UNLIMITED_WIDTH = 100_000


class Saying(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        say(record.getMessage())


def say(text: str = "", style: str = "") -> None:
    with WAITING.hidden():
        Console().print(_plain(text, style), soft_wrap=True)


def complain(text: str) -> None:
    Console(stderr=True).print(_plain(f"Error: {text}", "red"), soft_wrap=True)


def show_alerts(alerts: Iterable["Alert"], study: Path) -> None:
    """Models that one cause has stopped share their words, which are said once."""
    for words in dict.fromkeys(alert.in_words(study) for alert in alerts):
        say(f"Alert: {words}", "yellow")


def show_table(headers: Sequence[str], rows: Iterable[Sequence[Any]]) -> None:
    console = Console()
    if not console.is_terminal:
        console.width = _UNLIMITED_WIDTH
    columns = (Column(_plain(header), overflow="fold") for header in headers)
    lines = box.SIMPLE_HEAD if console.is_terminal else None
    table = Table(*columns, box=lines, pad_edge=False, show_edge=False)
    for row in rows:
        table.add_row(*(_plain(_cell(value)) for value in row))
    with WAITING.hidden():
        console.print(table)


def write_json(data: bytes) -> None:
    """A pipe or a file gets it exactly."""
    sys.stdout.buffer.write(
        without_controls(data.decode()).encode() if sys.stdout.isatty() else data
    )


def _cell(value: Any) -> str:
    if isinstance(value, float):
        return f"{value:.6g}" if abs(value) < 1e5 else f"{value:.2f}"
    return "" if value is None else str(value)


def _plain(text: str, style: str = "") -> Text:
    return Text(without_controls(text), style)
