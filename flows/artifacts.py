"""Leaves a run's summary and checks with Prefect."""

import textwrap

from prefect.artifacts import create_markdown_artifact, create_table_artifact

from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.outcome import Outcome
from citeaudit.warehouse.reading import open_warehouse


def leave_artifacts(outputs: Outputs, outcome: Outcome) -> None:
    lines = [
        *outcome.findings,
        *(f"Alert: {alert.message} {alert.advice}" for alert in outcome.alerts),
        f"Report: {outcome.report}",
    ]
    # An indented block, in which a model's words are not Markdown.
    block = textwrap.indent("\n\n".join(textwrap.fill(line, 100) for line in lines), "    ")
    heading = f"# Audit {outcome.audit_id}: {outcome.exit_code.name.lower().replace('_', ' ')}"
    create_markdown_artifact(f"{heading}\n\n{block}", key="citeaudit-summary")
    with open_warehouse(outputs.warehouse) as db:
        query = "from fct_quality_checks where audit_id = $1 order by passed, check_name"
        checks = db.sql(query, params=[outcome.audit_id]).to_arrow_table().to_pylist()
    create_table_artifact(checks, key="citeaudit-checks")
