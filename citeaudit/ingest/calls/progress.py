"""How far each model has come, and its display."""

import time
from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Self

from rich.console import Console
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.table import Table
from rich.text import Text

from citeaudit.core.spend import Spend

_PLAIN_INTERVAL_S = 30


@dataclass(frozen=True)
class Progress:
    """`done` counts the calls that need no more asking, the invalid and failed ones among them."""

    stage: str  # the counts are of this stage; the spend is of all the model's calls
    total: int
    done: int
    invalid: int
    failed: int
    spend: Spend | None  # None if the price is unknown
    seconds_left: float | None = None
    stopped: str | None = None  # the reason


def together(parts: Sequence[Progress]) -> Progress:
    """Of one model whose calls are divided among workers."""
    return Progress(
        stage=" and ".join(sorted({name for p in parts for name in p.stage.split(" and ")})),
        total=sum(part.total for part in parts),
        done=sum(part.done for part in parts),
        invalid=sum(part.invalid for part in parts),
        failed=sum(part.failed for part in parts),
        spend=parts[0].spend,  # only offline models are divided, and they cost nothing
        seconds_left=max(part.seconds_left or 0 for part in parts) or None,
        stopped=next((part.stopped for part in parts if part.stopped), None),
    )


class ProgressDisplay:
    """Use it in a `with` block, and pass it as `on_progress`. Piped, it prints plain lines."""

    def __init__(self, console: Console | None = None) -> None:
        self._console = console or Console(stderr=True)
        self._models: dict[str, Progress] = {}
        self._printed: dict[str, tuple[float, Progress | None]] = {}
        self._live = Live(console=self._console, get_renderable=self._table, refresh_per_second=4)

    def __call__(self, model_name: str, progress: Progress) -> None:
        self._models[model_name] = progress
        printed_at, printed = self._printed.setdefault(model_name, (time.monotonic(), None))
        has_stopped = progress.stopped and not (printed and printed.stopped)
        is_due = time.monotonic() - printed_at > _PLAIN_INTERVAL_S
        if progress.done == progress.total or has_stopped or is_due:
            self._print(model_name)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._live.stop()
        for name in self._models:
            self._print(name)

    def _print(self, name: str) -> None:
        progress = self._models[name]
        if not self._console.is_terminal and self._printed[name][1] != progress:
            self._printed[name] = (time.monotonic(), progress)
            line = f"{name}, {progress.stage}: {', '.join(filter(None, _figures(progress)))}"
            self._console.print(Text(line), soft_wrap=True)

    def _table(self) -> Table:
        table = Table.grid(padding=(0, 2))
        for name, progress in list(self._models.items()):
            bar = ProgressBar(progress.total, progress.done, width=20)
            table.add_row(Text(name), Text(progress.stage), bar, *_figures(progress))
        return table


def _figures(progress: Progress) -> list[str]:
    outlook = ""
    if progress.stopped:
        outlook = f"stopped ({progress.stopped})"
    elif progress.seconds_left:
        outlook = f"{timedelta(seconds=round(progress.seconds_left))} left"
    return [
        f"{progress.done:,}/{progress.total:,} done",
        f"{progress.invalid:,} invalid",
        f"{progress.failed:,} failed" if progress.failed else "",
        str(progress.spend or "price unknown"),
        outlook,
    ]
