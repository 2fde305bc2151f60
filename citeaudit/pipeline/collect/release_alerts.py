"""What the watches tell a study's owner."""

from citeaudit.core.alerts import Alert
from citeaudit.core.releases import Notices
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.watch import WatchSettings
from citeaudit.warehouse.audits import Audit

LOG = "release_notices"


def recorded(audit: Audit) -> tuple[Alert, ...]:
    return [Notices(), *audit.records(LOG, Notices)][-1].alerts


def unreachable(audit: Audit, watch: WatchSettings, cause: str) -> Alert:
    return Alert(
        audit_id=audit.audit_id,
        kind="list_unreachable",
        subject=watch.address,
        message=f"The list of models at {watch.address} could not be fetched ({cause}), so new "
        "and retired models may have gone unnoticed.",
        advice="`citeaudit doctor` tries it. The next run looks again.",
    )


def held(audit: Audit, model: ModelSettings) -> Alert:
    return Alert(
        audit_id=audit.audit_id,
        kind="model_held",
        model_name=model.name,
        subject=model.address,  # two providers may list one name
        message=f"{model.provider} lists '{model.model}', but its price is unknown, so it could "
        "not be kept to a cap and is held back.",
        advice="To audit it, give it a [[models]] entry with a `price`, or give its watch one, "
        f"and run again with --audit {audit.audit_id}. "
        "To hear no more of it, add it to the watch's `exclude`.",
    )


def over_cap(audit: Audit, model: ModelSettings, why: str) -> Alert:
    return Alert(
        audit_id=audit.audit_id,
        kind="model_over_cap",
        model_name=model.name,
        subject=model.address,
        message=f"{model.provider} lists the new '{model.model}', which was left out: {why}.",
        advice="It is considered again for the next audit. To audit it now, raise that cap or "
        f"give it a [[models]] entry, and run again with --audit {audit.audit_id}. "
        "To pass it over, add it to `exclude`.",
    )


def retired(audit: Audit, model: ModelSettings) -> Alert:
    if model.role == "audited":
        advice = "It is asked no more, and its results are kept. Nothing needs doing."
    else:
        advice = f"The study needs its {model.role}, so name another `model` for it."
    return Alert(
        audit_id=audit.audit_id,
        kind="model_retired",
        model_name=model.name,
        subject=model.model,
        message=f"{model.name}: {model.provider} has retired '{model.model}'.",
        advice=advice,
    )
