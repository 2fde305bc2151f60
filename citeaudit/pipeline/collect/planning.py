"""What a run would ask and cost. It calls no model and imports no function."""

from dataclasses import dataclass

from citeaudit.core.alerts import Alert
from citeaudit.core.prices import price_of
from citeaudit.core.providers.cautions import cautions
from citeaudit.core.study.file import Study
from citeaudit.core.waiting import step
from citeaudit.experiments.kind import Preview, Workload
from citeaudit.experiments.kinds import design_of, experiments, kinds_of
from citeaudit.pipeline.collect.caps import Cap, default_cap, stated_cap
from citeaudit.pipeline.collect.freezing import refuse_changes, refuse_unhonoured
from citeaudit.pipeline.collect.releases import Roster
from citeaudit.pipeline.state import current_audit
from citeaudit.warehouse.progress import model_progress
from citeaudit.warehouse.raw import RawStore


@dataclass(frozen=True)
class Outlook:
    audit_id: str
    previews: dict[str, Preview]  # by kind
    alerts: list[Alert]  # of the watches
    cautions: list[str]
    cap: Cap | None  # unknown if only some models are planned
    answered: int


def outlook_of(study: Study, audit_id: str | None, model_names: list[str] | None) -> Outlook:
    audit = current_audit(RawStore(study.outputs.raw), audit_id)
    named, stated = [model.name for model in study.models], stated_cap(study, audit)
    refuse_unhonoured(study, study.models)
    alerts = []
    if study.watch:
        roster = Roster(study, audit, stated.usd if stated else None)
        study, alerts = roster.study, roster.alerts
    models, design = study.chosen(model_names), design_of(study)
    refuse_changes(audit, study, design)
    previews = {}
    for kind, experiment in zip(kinds_of(study), experiments(study, audit, design), strict=True):
        with step(f"Planning the {kind.name} audit"):
            previews[kind.name] = experiment.preview(models)
    workloads = [load for preview in previews.values() for load in preview.workloads]
    return Outlook(
        audit.audit_id,
        previews,
        alerts,
        [caution for model in models for caution in cautions(model)],
        None if model_names else stated or default_cap(workloads, named),
        sum(model.valid for model in model_progress(audit)),
    )


def costs_of(workload: Workload) -> tuple[float, float] | None:
    """Of bare answers, and at the caps. None if the price is unknown."""
    price = price_of(workload.model)
    return (workload.cost_usd(price), workload.cost_usd(price, at_the_caps=True)) if price else None
