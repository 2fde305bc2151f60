"""How a run or a rebuild ended."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from duckdb import DuckDBPyConnection

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import ExitCode
from citeaudit.core.study.location import Outputs
from citeaudit.experiments.kinds import KINDS
from citeaudit.pipeline.texts import add_text_views
from citeaudit.warehouse.reading import open_warehouse, published_alerts

if TYPE_CHECKING:
    from citeaudit.report.chapters import Report


@dataclass(frozen=True)
class Outcome:
    audit_id: str
    report: Path
    findings: list[str]
    alerts: list[Alert]

    @property
    def exit_code(self) -> ExitCode:
        if any(alert.kind == "stopped" for alert in self.alerts):
            return ExitCode.STOPPED_EARLY
        return ExitCode.ALERTS if self.alerts else ExitCode.DONE

    def lines(self) -> Iterator[tuple[str, str]]:
        """What a run says at its end, each line with its style on a terminal."""
        yield from ((finding, "") for finding in self.findings)
        for words in dict.fromkeys(each.in_words(self.report.parents[2]) for each in self.alerts):
            yield f"Alert: {words}", "yellow"
        yield f"League table: {self.report.parents[1] / 'index.html'}", ""
        yield f"Report: {self.report}", "bold"


def write_outcome(
    outputs: Outputs, audit_id: str, others: set[str], alerts: list[Alert]
) -> Outcome:
    """Write the reports of what was published, and gather what the user should hear."""
    from citeaudit.report.pages import headlines, report_path, write_reports

    with open_warehouse(outputs.warehouse) as db:
        add_text_views(db, outputs)
        own = report_of(db, audit_id)
        reports = (
            own if name == audit_id else own.of(name) for name in sorted({audit_id, *others})
        )
        write_reports(reports, db, outputs.reports)
        return Outcome(
            audit_id,
            report_path(outputs.reports, audit_id),
            [*headlines(own), *_warnings(db, audit_id)],
            published_alerts(db, audit_id) + alerts,
        )


def report_of(db: DuckDBPyConnection, audit_id: str, *, is_public: bool = False) -> "Report":
    from citeaudit.report.chapters import Report

    return Report(db, audit_id, {kind.name: kind.chapter() for kind in KINDS}, is_public=is_public)


def _warnings(db: DuckDBPyConnection, audit_id: str) -> list[str]:
    failed = db.execute(
        "select observed, description from fct_quality_checks "
        "where audit_id = ? and severity = 'warning' and not passed order by check_name",
        [audit_id],
    ).fetchall()
    return [
        f"Warning: the check “{rule.rstrip('.')}” failed (observed {observed:.3g})."
        for observed, rule in failed
    ]
