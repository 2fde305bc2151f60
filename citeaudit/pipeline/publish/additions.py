"""Adds the study's own dbt models to the warehouse."""

import shutil
from pathlib import Path

import duckdb

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import CiteauditError
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.dbt_project.own_models import build_own_models, drop_own_models, own_models_version
from citeaudit.pipeline.version import code_version
from citeaudit.warehouse.origin import TRUST, is_own
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.reading import OWN_SCHEMA


def add_own_models(draft: Draft, outputs: Outputs, audit_id: str) -> list[Alert]:
    """A fault in one of them is an alert: it must not hold back results that were paid for."""
    folder = outputs.own_models
    if any(folder.rglob("*.sql")) and not is_own(outputs):
        message = f"The models in {folder.name}/ were not run: they may have come with a bundle."
        return [Alert(audit_id=audit_id, kind="own_models", message=message, advice=TRUST)]
    if not draft.renew(OWN_SCHEMA, _version(draft, outputs)):
        return []
    if not (faults := _build_own_models(draft, outputs)):
        return []
    message = f"Not every model in {folder.name}/ is in the warehouse. {' '.join(faults)}"
    advice = "Mend them, then run `citeaudit dbt`, which builds these models alone."
    return [Alert(audit_id=audit_id, kind="own_models", message=message, advice=advice)]


def publish_own_models(outputs: Outputs) -> list[str]:
    """Builds them on the marts as they stand, and returns a line on each that failed."""
    draft = Draft(outputs, code_version())
    if not draft.fingerprints:
        raise CiteauditError(f"Cannot build on {outputs.warehouse}. Run `citeaudit rebuild`.")
    draft.renew(OWN_SCHEMA, "asked for")  # they may read what no version covers, such as a file
    draft.renew(OWN_SCHEMA, _version(draft, outputs))
    faults = _build_own_models(draft, outputs)
    draft.publish()
    return faults


def _version(draft: Draft, outputs: Outputs) -> str:
    return digest(own_models_version(outputs.own_models), draft.fingerprints)


def _build_own_models(draft: Draft, outputs: Outputs) -> list[str]:
    folder = outputs.own_models
    with duckdb.connect(draft.path) as db:
        drop_own_models(db, folder)
    if not any(folder.rglob("*.sql")):
        return []
    # They run on a copy, so that the draft is whole if dbt itself breaks down.
    trial = draft.path.parent / "trial" / draft.path.name
    trial.parent.mkdir(exist_ok=True)
    try:
        faults = build_own_models(folder, Path(shutil.copyfile(draft.path, trial)), trial.parent)
    except CiteauditError as error:
        faults = [f"None was built. {error}"]
    else:
        with duckdb.connect(trial) as db:
            db.execute("checkpoint")  # rows still in the log would not move with the file
        trial.replace(draft.path)
    if faults:
        draft.renew(OWN_SCHEMA, "failed")  # so that the next publication tries again
    return faults
