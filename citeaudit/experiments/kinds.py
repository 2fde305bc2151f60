"""The kinds of audit, and which of them a study turns on."""

from typing import Any

from duckdb import DuckDBPyConnection

from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.expectations import calls
from citeaudit.expectations.suites import Suite
from citeaudit.experiments.kind import Experiment
from citeaudit.experiments.masked.experiment import MaskedExperiment
from citeaudit.experiments.selection.experiment import SelectionExperiment
from citeaudit.warehouse.audits import Audit

KINDS: tuple[type[Experiment], ...] = (SelectionExperiment, MaskedExperiment)
SQL_FOLDERS = dict.fromkeys(kind.section for kind in KINDS)


def design_of(study: Study) -> dict[str, Any]:
    """All that is frozen with an audit's first call."""
    declared = study.analysis.model_dump(
        mode="json", include={"hypotheses", "margin_pp"}, exclude_defaults=True
    )
    kinds = (kind for kind in KINDS if getattr(study, kind.section) is not None)
    return {"analysis": declared} | {kind.section: kind.design_of(study) for kind in kinds}


def experiments(study: Study, audit: Audit, design: dict[str, Any]) -> list[Experiment]:
    return [kind(study, audit, design[kind.section]) for kind in KINDS if kind.section in design]


def stages_of(running: list[Experiment]) -> dict[str, Stage]:
    return {name: stage for each in running for name, stage in each.stages().items()}


def suites_of(study: Study, running: list[Experiment], db: DuckDBPyConnection) -> list[Suite]:
    shared = calls.suites(db, study.alerts.max_invalid_rate)
    return [*shared, *(suite for each in running for suite in each.suites(db))]
