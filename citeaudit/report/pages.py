"""Writes each audit's report and tables, and the page that lists the audits."""

from collections.abc import Iterable
from itertools import zip_longest
from pathlib import Path

from duckdb import DuckDBPyConnection

from citeaudit.core.user_text import without_controls
from citeaudit.core.writing import replacing
from citeaudit.report.audit import PublishedAudit
from citeaudit.report.chapters import Report, Section
from citeaudit.report.rendering import HTML
from citeaudit.report.sections import (
    alerts,
    answers,
    changes,
    declared,
    examples,
    findings,
    limits,
    methods,
    missing,
    scorecard,
    study_tables,
    trends,
)
from citeaudit.report.tables import Table
from citeaudit.report.wording import counted
from citeaudit.warehouse import reading

# The kinds' own sections go between these.
_OPENING: tuple[Section, ...] = (declared, findings, scorecard, changes, alerts)
_CLOSING: tuple[Section, ...] = (trends, study_tables, examples, answers, missing, methods, limits)
_HEADLINES = 6


def report_path(reports: Path, audit_id: str) -> Path:
    return reports / audit_id / "index.html"


def write_reports(audits: Iterable[Report], db: DuckDBPyConnection, reports: Path) -> None:
    for audit in audits:
        path = report_path(reports, audit.audit_id)
        write_paper_tables(audit, path.parent / "tables")
        _write(path, _report(audit))
    _write(reports / "index.html", _index(db, reports))


def write_paper_tables(audit: Report, folder: Path) -> None:
    for table in study_tables.blocks(audit):
        if isinstance(table, Table):
            _write(folder / f"{table.name}.csv", table.csv)
            _write(folder / f"{table.name}.tex", table.latex)


def headlines(audit: Report) -> list[str]:
    """The declared results, every headline that found a difference, then each topic in turn."""
    marks, by_topic = [f"{mark}." for mark in audit.marks()], findings.by_topic(audit)
    if not by_topic:
        return [*marks, findings.NOTHING]
    in_turn = (each for turn in zip_longest(*by_topic) for each in turn)
    others = sorted(filter(None, in_turn), key=lambda f: (f.is_missing, not f.is_headline))
    stated = [finding for finding in others if finding.is_stated]
    first = list(declared.findings(audit))
    found = [*first, *stated, *(finding for finding in others if not finding.is_stated)]
    shown = max(_HEADLINES, min(len(first), _HEADLINES) + len(stated))
    lines = [str(finding) for finding in found[:shown]]
    if len(found) > shown:
        lines.append(f"The report has {counted(len(found) - shown, 'more finding')}.")
    return [*marks, *lines]


def _report(audit: Report) -> str:
    modules = [
        *((module, audit) for module in _OPENING),
        *((module, chapter) for chapter in audit.chapters.values() for module in chapter.sections),
        *((module, audit) for module in _CLOSING),
    ]
    sections = [
        {"name": module.__name__.rpartition(".")[2], "title": module.TITLE, "blocks": blocks}
        for module, read in modules
        if (blocks := list(filter(None, module.blocks(read))))
    ]
    return HTML.get_template("report.html").render(audit=audit, sections=sections)


def _index(db: DuckDBPyConnection, reports: Path) -> str:
    audits = [PublishedAudit(db, audit_id) for audit_id in reversed(reading.audit_ids(db))]
    written = {a.audit_id for a in audits if report_path(reports, a.audit_id).exists()}
    return HTML.get_template("index.html").render(audits=audits, written=written)


def _write(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_text(without_controls(page), "utf-8")
