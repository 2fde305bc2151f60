"""Rebuilds the audits whose inputs or code changed, and publishes them together."""

import hashlib
import shutil
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.resources import files
from pathlib import Path

from citeaudit.core.alerts import Alert
from citeaudit.core.errors import BadInputError, CiteauditError
from citeaudit.core.records import digest
from citeaudit.core.study.location import Outputs
from citeaudit.pipeline.publish.additions import add_deliveries, add_own_models
from citeaudit.pipeline.publish.building import Build, Perform, directly
from citeaudit.warehouse.audits import Audit, all_audits
from citeaudit.warehouse.publishing import Draft
from citeaudit.warehouse.raw import RawStore

# Applies a function to each build, on workers, and gives the results in order.
Spread = Callable[[Callable[[Build], str | None], Sequence[Build]], Iterable[str | None]]

_LAYERS = (
    "pipeline",
    "experiments",
    "references",
    "models",
    "expectations",
    "dbt_project",
    "ingest",
    "warehouse",
    "core",
    "seeds",
)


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
    perform: Perform = directly,
    spread: Spread | None = None,
) -> Publication:
    """If the `required` audit (by default the latest) fails its checks, nothing is published."""
    audits = all_audits(RawStore(outputs.raw))
    if not audits:
        raise BadInputError(f"{outputs.raw} holds no audit yet. `citeaudit run` starts one.")
    names = [audit.audit_id for audit in audits]
    required = required or names[-1]
    draft = Draft(outputs.warehouse, scratch, code_version(), reuse=reuse)
    draft.drop_audits(draft.fingerprints.keys() - set(names))
    builds = [Build(audit, scratch / "builds" / audit.audit_id) for audit in audits]

    def earlier(build: Build) -> dict[str, str]:
        before = names[: names.index(build.audit.audit_id)]
        return {name: built for name, built in draft.fingerprints.items() if name in before}

    def is_stale(build: Build) -> bool:
        built = draft.fingerprints.get(build.audit.audit_id)
        return built != _fingerprint(build.audit, earlier(build))

    fitted: dict[Build, str | None] = {}
    if spread:
        stale = list(filter(is_stale, builds))
        fitted = dict(zip(stale, spread(fit, stale), strict=True))
    rebuilt, left_out = [], []
    for build in filter(is_stale, builds):  # oldest first: each is compared with those before it
        audit = build.audit
        try:
            if build not in fitted:
                build.fit(perform)
            elif fault := fitted[build]:
                raise CiteauditError(fault)
            build.conclude(draft.path, earlier(build), perform)
            draft.replace_audit(audit.audit_id, _fingerprint(audit, earlier(build)), build.path)
            rebuilt.append(audit.audit_id)
        except CiteauditError as error:
            if audit.audit_id == required:
                raise CiteauditError(f"Audit {required} was not published. {error}") from error
            left_out.append(_left_out(audit, error))
        finally:
            shutil.rmtree(build.folder, ignore_errors=True)
    add_deliveries(draft, outputs)
    left_out += add_own_models(draft, outputs, required)
    draft.publish()
    return Publication(rebuilt, left_out)


def fit(build: Build) -> str | None:
    """Returns why it failed, so that one bad audit does not cancel the others' tasks."""
    try:
        build.fit()
    except CiteauditError as error:
        return str(error)
    return None


def _fingerprint(audit: Audit, earlier: dict[str, str]) -> str:
    try:
        ending = audit.last_event().model_dump(exclude={"at", "event"})
    except CiteauditError:  # its build will say what is damaged
        ending = None
    return digest(audit.fingerprint("runs"), ending, earlier)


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
