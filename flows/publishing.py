"""Rebuilds the audits whose inputs or code changed, and publishes them together."""

import hashlib
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path
from typing import Any

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.flows.additions import add_deliveries, add_own_models
from citeaudit.flows.building import Build
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore

Perform = Callable[[Callable[[], Any]], Any]  # runs one step, for instance as a Prefect task

_LAYERS = ("flows", "models", "expectations", "dbt_project", "warehouse", "core", "seeds")


@dataclass(frozen=True)
class Publication:
    rebuilt: list[str]
    left_out: list[Alert]  # earlier audits, or the study's own models, that do not build


def publish(
    outputs: Outputs,
    scratch: Path,
    required: str | None = None,
    *,
    reuse: bool = True,
    perform: Perform = lambda step: step(),
) -> Publication:
    """If the `required` audit (by default the latest) fails its checks, nothing is published."""
    audits = all_audits(RawStore(outputs.raw))
    if not audits:
        raise BadInputError(f"{outputs.raw} holds no audit yet. `citeaudit run` starts one.")
    required = required or audits[-1].audit_id
    draft = Draft(outputs.warehouse, scratch, code_version(), reuse=reuse)
    draft.drop_audits(draft.fingerprints.keys() - {audit.audit_id for audit in audits})
    rebuilt, left_out = [], []
    for place, audit in enumerate(audits):  # oldest first: each is compared with those before it
        before = {each.audit_id for each in audits[:place]}
        earlier = {name: built for name, built in draft.fingerprints.items() if name in before}
        try:
            fingerprint = digest(_fingerprint(audit), earlier)
            if draft.fingerprints.get(audit.audit_id) == fingerprint:
                continue
            with tempfile.TemporaryDirectory(dir=scratch) as folder:
                build = Build(audit, Path(folder), draft.path, earlier)
                for step in build.steps:
                    perform(step)
                draft.replace_audit(audit.audit_id, fingerprint, build.path)
            rebuilt.append(audit.audit_id)
        except CiteauditError as error:
            if audit.audit_id == required:
                raise CiteauditError(f"Audit {required} was not published. {error}") from error
            left_out.append(_left_out(audit, error))
    add_deliveries(draft, outputs)
    left_out += add_own_models(draft, outputs, required)
    draft.publish()
    return Publication(rebuilt, left_out)


def _fingerprint(audit: Audit) -> str:
    ending = audit.last_event().model_dump(exclude={"at", "event"})
    return digest(audit.fingerprint("runs"), ending)


def _left_out(audit: Audit, error: CiteauditError) -> Alert:
    return Alert(
        audit_id=audit.audit_id,
        kind="not_rebuilt",
        message=f"The earlier audit {audit.audit_id} could not be rebuilt. {error}",
        advice="Its raw files are untouched. Mend the cause, then run `citeaudit rebuild`.",
    )


@cache
def code_version() -> str:
    """A hash of all the code and reference data that a build depends on."""
    content = hashlib.sha256()
    for layer in _LAYERS:
        for path in sorted(Path(str(files(f"citeaudit.{layer}"))).rglob("*")):
            if path.suffix in (".py", ".sql", ".yml", ".md", ".csv"):
                content.update(path.read_bytes())
    return content.hexdigest()
