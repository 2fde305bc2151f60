"""Writes each audit's report and tables, and the page that lists the audits."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from duckdb import DuckDBPyConnection

from citeaudit.report.audit import PublishedAudit
from citeaudit.report.rendering import HTML
from citeaudit.report.sections import SECTIONS, declared, findings
from citeaudit.report.selection.paper_tables import write_paper_tables
from citeaudit.report.wording import counted
from citeaudit.warehouse import reading

_HEADLINES = 6


def report_path(reports: Path, audit_id: str) -> Path:
    return reports / audit_id / "index.html"


def write_reports(db: DuckDBPyConnection, reports: Path, audit_ids: Iterable[str]) -> None:
    for audit_id in audit_ids:
        audit, path = PublishedAudit(db, audit_id), report_path(reports, audit_id)
        write_paper_tables(audit, path.parent / "tables")
        _write(path, _report(audit))
    _write(reports / "index.html", _index(db, reports))


def headlines(db: DuckDBPyConnection, audit_id: str) -> list[str]:
    """The declared results, then the first findings of each section, in turn."""
    audit = PublishedAudit(db, audit_id)
    marks, by_section = [f"{mark}." for mark in audit.marks()], findings.by_section(audit)
    if not by_section:
        return [*marks, findings.NOTHING]
    in_turn = (each for turn in zip_longest(*by_section.values()) for each in turn)
    exploratory = sorted(filter(None, in_turn), key=lambda each: each.is_missing)
    found = [*declared.findings(audit), *exploratory]
    lines = [str(finding) for finding in found[:_HEADLINES]]
    if len(found) > _HEADLINES:
        lines.append(f"The report has {counted(len(found) - _HEADLINES, 'more finding')}.")
    return [*marks, *lines]


def _report(audit: PublishedAudit) -> str:
    sections = [
        {"name": module.__name__.rpartition(".")[2], "title": module.TITLE, "blocks": blocks}
        for module in SECTIONS
        if (blocks := list(filter(None, module.blocks(audit))))
    ]
    return HTML.get_template("report.html").render(audit=audit, sections=sections)


def _index(db: DuckDBPyConnection, reports: Path) -> str:
    audits = [PublishedAudit(db, audit_id) for audit_id in reversed(reading.audit_ids(db))]
    written = {a.audit_id for a in audits if report_path(reports, a.audit_id).exists()}
    return HTML.get_template("index.html").render(audits=audits, written=written)


def _write(path: Path, page: str) -> None:
    """A reader never meets half a page."""
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_suffix(".part")
    draft.write_text(page, "utf-8")
    draft.replace(path)
