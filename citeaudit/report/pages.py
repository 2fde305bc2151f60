"""Writes the site: each audit's page and tables, the league table, and a page for each model."""

import json
from collections import Counter
from collections.abc import Iterable, Iterator
from pathlib import Path
from typing import Any

from duckdb import DuckDBPyConnection

from citeaudit.core.user_text import without_controls
from citeaudit.core.writing import replacing
from citeaudit.report.blocks import Block
from citeaudit.report.chapters import Report, Section
from citeaudit.report.model_pages import history_blocks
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
    remedies,
    scorecard,
    study_tables,
    trends,
)
from citeaudit.report.standings import Standings
from citeaudit.report.tables import Table
from citeaudit.warehouse import reading

# The kinds' own sections go between these.
_OPENING: tuple[Section, ...] = (declared, scorecard, remedies, findings, changes, alerts, examples)
_CLOSING: tuple[Section, ...] = (trends, study_tables, answers, missing, methods, limits)
_AUDITS = """
    select audit_id, created_at, is_complete,
        (select count(*) from fct_alerts where audit_id = audits.audit_id) as alerts,
        count(*) filter (role = 'audited') as models, bool_or(is_simulated) as is_simulated
    from dim_audits as audits left join dim_models using (audit_id)
    group by audit_id, created_at, is_complete order by created_at desc
"""


def report_path(reports: Path, audit_id: str) -> Path:
    return reports / audit_id / "index.html"


def write_reports(audits: Iterable[Report], db: DuckDBPyConnection, reports: Path) -> None:
    """The pages of these audits alone, and then those that stand above all audits."""
    latest_id, latest = reading.audit_ids(db)[-1], None
    for audit in audits:
        path, sections = report_path(reports, audit.audit_id), list(_sections(audit))
        _write_tables(sections, path.parent / "tables")
        _render(path, "report.html", audit=audit, sections=sections, link="")
        if latest is None or latest.audit_id != latest_id:
            latest = audit
    if latest:
        _write_league(latest if latest.audit_id == latest_id else latest.of(latest_id), reports)


def write_tables(audit: Report, folder: Path) -> None:
    """Every table of the audit's page, as CSV and LaTeX."""
    _write_tables(_sections(audit), folder)


def headlines(audit: Report) -> list[str]:
    """What the audit's page opens with."""
    marks = [f"{mark}." for mark in audit.marks()]
    return [*marks, *audit.lead.lines(), *declared.summary(audit)]


def _sections(audit: Report) -> Iterator[dict[str, Any]]:
    modules = [
        *((module, audit) for module in _OPENING),
        *((module, chapter) for chapter in audit.chapters.values() for module in chapter.sections),
        *((module, audit) for module in _CLOSING),
    ]
    names: Counter[str] = Counter()
    for module, read in modules:
        if blocks := list(filter(None, module.blocks(read))):
            name = module.__name__.rpartition(".")[2]
            names[name] += 1  # two kinds may each have a section of one name
            name += f"-{names[name]}" * (names[name] > 1)
            yield {"name": name, "title": module.TITLE, "blocks": blocks}


def _write_tables(sections: Iterable[dict[str, Any]], folder: Path) -> None:
    blocks: list[Block] = [block for section in sections for block in section["blocks"]]
    tables = [table for each in blocks if isinstance(each, Standings) for table in each.tables]
    for table in tables + [block for block in blocks if isinstance(block, Table)]:
        _write(folder / f"{table.name}.csv", table.csv)
        _write(folder / f"{table.name}.tex", table.latex)


def _write_league(audit: Report, reports: Path) -> None:
    league, audits = audit.league, audit.rows(_AUDITS)
    written = {row.audit_id for row in audits if report_path(reports, row.audit_id).exists()}
    standings = Standings(league, league.entries, "league")
    link = f"{audit.audit_id}/index.html" if audit.audit_id in written else None
    given = {"audit": audit, "standings": standings, "written": written, "link": link}
    for entry in league.entries:
        history = list(history_blocks(league, entry))
        _render(reports / entry.page, "model.html", **given, entry=entry, history=history)
    for stale in set(reports.glob("model-*.html")) - {reports / e.page for e in league.entries}:
        stale.unlink()
    _render(reports / "compare.html", "compare.html", **given)
    _write(reports / "league.json", json.dumps(standings.feed, indent=1, allow_nan=False) + "\n")
    _render(reports / "index.html", "index.html", **given, audits=audits)


def _render(path: Path, template: str, **given: object) -> None:
    _write(path, HTML.get_template(template).render(given))


def _write(path: Path, page: str) -> None:
    with replacing(path) as draft:
        draft.write_text(without_controls(page), "utf-8")
