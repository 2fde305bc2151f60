"""Holds an audit to the design and the model settings that it began with."""

from collections.abc import Iterator
from importlib.metadata import version
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.records import now
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kinds import kinds_of
from citeaudit.pipeline.studies import stored_study, unanswerable_hypotheses
from citeaudit.warehouse.audits import Audit, Manifest
from citeaudit.warehouse.bundles import derived_tables


def refuse_changes(audit: Audit, study: Study, design: dict[str, Any]) -> None:
    if not audit.exists:
        return
    if derived_tables(audit).exists():
        raise BadInputError(
            f"Audit {audit.audit_id} came in a bundle without its texts, so it can only be rebuilt."
        )
    begun, frozen = stored_study(audit), audit.manifest().design
    if changed := list(changes(_answerable(frozen, begun), _answerable(design, begun))):
        raise BadInputError(
            f"The study has changed since audit {audit.audit_id} began: {', '.join(changed)}. "
            "Undo that, or start a new audit with --audit NEW_NAME."
        )
    for part in (part for kind in kinds_of(study) for part in kind.dropped(begun, study)):
        raise BadInputError(
            f"Audit {audit.audit_id} has {part}, which the study has changed or dropped. "
            "Put it back, or start a new audit with --audit NEW_NAME."
        )
    recorded = audit.models()
    for model in study.models:
        earlier = recorded.get(model.name, model)
        changed = list(changes(_frozen_settings(earlier), _frozen_settings(model)))
        # Until a model has answered, a wrong name or setting can still be mended.
        if changed and (earlier.role != model.role or _has_answered(audit, model.name)):
            raise BadInputError(
                f"Model '{model.name}' has changed since it answered in audit {audit.audit_id}: "
                f"{', '.join(changed)}. Undo that, give it a new name, or start a new audit with "
                "--audit NEW_NAME."
            )


def record_start(
    audit: Audit, study: Study, design: dict[str, Any], models: list[ModelSettings]
) -> None:
    if not audit.exists or stored_study(audit).model_dump() != study.model_dump():
        audit.record_settings("studies", study)
    recorded = audit.models()
    audit.record_settings(
        "models", *(model for model in models if recorded.get(model.name) != model)
    )
    manifest = Manifest(
        study_name=study.name,
        created_at=now(),
        citeaudit_version=version("citeaudit"),
        design=design,
    )
    audit.freeze("manifest", [manifest])
    audit.note_start()


def changes(old: dict[str, Any], new: dict[str, Any]) -> Iterator[str]:
    """The dotted names of the settings that differ."""
    for name in sorted(old.keys() | new.keys()):
        before, after = old.get(name), new.get(name)
        if isinstance(before, dict) and isinstance(after, dict):
            # The seed and the corpus belong to the whole study, whichever design holds them.
            for inner in changes(before, after):
                yield inner if inner.split(".")[0] in ("seed", "corpus") else f"{name}.{inner}"
        elif before != after:
            yield name


def _frozen_settings(model: ModelSettings) -> dict[str, Any]:
    return model.answer_settings() | {"role": model.role}


def _has_answered(audit: Audit, model_name: str) -> bool:
    attempts = audit.rows("attempts")
    return any(row["model_name"] == model_name and row["outcome"] != "failed" for row in attempts)


def _answerable(design: dict[str, Any], study: Study) -> dict[str, Any]:
    """Without the hypotheses that no estimate could answer, which a study file may not keep."""
    declared = AnalysisSettings.model_validate(design["analysis"])
    void = unanswerable_hypotheses(study.model_copy(update={"analysis": declared}))
    kept = [each for each in declared.hypotheses if each.name not in void]
    return design | {"analysis": design["analysis"] | {"hypotheses": kept}}
