"""What the warehouse holds beside the audits: alert deliveries and the study's own dbt models."""

import shutil
from pathlib import Path

import duckdb

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project.own_models import (
    SCHEMA,
    build_own_models,
    drop_own_models,
    own_models_version,
)
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse.origin import TRUST, is_own
from citeaudit.warehouse.outbox import Outbox
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore


def add_deliveries(draft: Draft, outputs: Outputs) -> None:
    outbox = Outbox(RawStore(outputs.raw))
    version = digest(outbox.folder.fingerprint(), draft.fingerprints)
    if draft.renew("deliveries", version):
        key = ("audit_id", "alert_id", "target_id")
        draft.replace_rows("fct_alert_deliveries", outbox.rows(), key)


def add_own_models(draft: Draft, outputs: Outputs, audit_id: str) -> list[Alert]:
    """A fault in one of them is an alert: it must not hold back results that were paid for."""
    folder = outputs.own_models
    if any(folder.rglob("*.sql")) and not is_own(outputs):
        message = f"The models in {folder.name}/ were not run: they may have come with a bundle."
        return [Alert(audit_id=audit_id, kind="own_models", message=message, advice=TRUST)]
    if not draft.renew(SCHEMA, digest(own_models_version(folder), draft.fingerprints)):
        return []
    with duckdb.connect(draft.path) as db:
        drop_own_models(db, folder)
    if not any(folder.rglob("*.sql")):
        return []
    # They run on a copy, so that a half-built or failing model is never published.
    trial = draft.path.parent / "trial" / draft.path.name
    trial.parent.mkdir(exist_ok=True)
    try:
        build_own_models(folder, Path(shutil.copyfile(draft.path, trial)), trial.parent)
    except CiteauditError as error:
        draft.renew(SCHEMA, "failed")
        message = f"The models in {folder.name}/ are not in the warehouse. {error}"
        advice = "Mend them, then run `citeaudit rebuild`, which makes no call."
        return [Alert(audit_id=audit_id, kind="own_models", message=message, advice=advice)]
    with duckdb.connect(trial) as db:
        db.execute("checkpoint")  # rows still in the log would not move with the file
    trial.replace(draft.path)
    return []


def publish_deliveries(outputs: Outputs) -> None:
    """Alerts go out after the warehouse does, so their record follows them."""
    if Outbox(RawStore(outputs.raw)).deliveries():
        draft = Draft(outputs, code_version())
        if draft.fingerprints:
            add_deliveries(draft, outputs)
            draft.publish()
