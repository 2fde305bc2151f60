"""The kinds of audit. Beside its own folders, a new kind needs only its place in `KINDS`."""

from pathlib import Path
from typing import TYPE_CHECKING, Any

from citeaudit.core.stages import Stage
from citeaudit.core.study.file import Study
from citeaudit.experiments.kind import Experiment, Kind
from citeaudit.experiments.masked.kind import Masked
from citeaudit.experiments.search.kind import Search
from citeaudit.experiments.selection.kind import Selection

if TYPE_CHECKING:
    from citeaudit.warehouse.audits import Audit

KINDS: list[Kind] = [Selection(), Masked(), Search()]


def kinds_of(study: Study) -> list[Kind]:
    return [kind for kind in KINDS if study.has(kind.name)]


def sql_folders() -> dict[str, Path | None]:
    return {kind.name: kind.sql for kind in KINDS}


def design_of(study: Study) -> dict[str, Any]:
    """All that is frozen with an audit's first call."""
    declared = study.analysis.model_dump(
        mode="json", include={"hypotheses", "margin_pp"}, exclude_defaults=True
    )
    designs = {kind.name: kind.experiment().design_of(study) for kind in kinds_of(study)}
    return {"analysis": declared} | designs


def experiments(study: Study, audit: "Audit", design: dict[str, Any]) -> list[Experiment]:
    running = [kind.experiment()(study, audit, design[kind.name]) for kind in kinds_of(study)]
    headline_count = sum(kind.headline_count(study) for kind in kinds_of(study))
    for experiment in running:
        experiment.headline_count = max(headline_count, 1)
    return running


def stages_of(running: list[Experiment]) -> dict[str, Stage]:
    return {name: stage for each in running for name, stage in each.stages().items()}
