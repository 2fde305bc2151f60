"""Holds an audit to the design and the model settings that it began with."""

from collections.abc import Iterator, Sequence
from importlib.metadata import version
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.providers.cautions import unhonoured
from citeaudit.core.records import now
from citeaudit.core.study.analysis import AnalysisSettings
from citeaudit.core.study.file import Study
from citeaudit.core.study.models import ModelSettings
from citeaudit.experiments.kinds import kinds_of
from citeaudit.pipeline.studies import stored_study, unanswerable_hypotheses
from citeaudit.warehouse.audits import Audit, Manifest, Renaming, all_audits, renamed
from citeaudit.warehouse.bundles import derived_tables
from citeaudit.warehouse.losses import refuse_damage, refuse_lost_audits
from citeaudit.warehouse.raw import RawStore


def refuse_changes(
    audit: Audit, study: Study, design: dict[str, Any], *, accepts_loss: bool = False
) -> None:
    """Afterwards `audit` knows its models by the names that the study now gives them."""
    refuse_lost_audits(study.outputs)
    if not audit.exists:
        return
    refuse_damage(audit, accepts_loss=accepts_loss)
    if derived_tables(audit).exists():
        raise BadInputError(
            f"Audit {audit.audit_id} came in a bundle without its texts, so it can only be rebuilt."
        )
    audit.rename(_new_names(audit, study.models))
    begun = stored_study(audit).model_copy(update={"models": tuple(audit.models().values())})
    frozen = _answerable(audit.manifest().design, begun, audit.renamings())
    if changed := list(changes(frozen, _answerable(design, begun))):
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
        if earlier.hide != model.hide:
            raise BadInputError(
                f"Model '{model.name}' hides other fields than when audit {audit.audit_id} planned "
                "its prompts. Undo that, or give the new one a new name."
            )
        # Until a model has answered, a wrong name or setting can still be mended.
        if changed and (earlier.role != model.role or _has_answered(audit, model.name)):
            raise BadInputError(
                f"Model '{model.name}' has changed since it answered in audit {audit.audit_id}: "
                f"{', '.join(changed)}. Undo that, give the new one a new name, or start a new "
                "audit with --audit NEW_NAME."
            )


def refuse_unhonoured(study: Study, models: Sequence[ModelSettings]) -> None:
    """A model that an audit already has may go on, since a change would lose its history."""
    for model in models:
        for fault in unhonoured(model):
            audits = all_audits(RawStore(study.outputs.raw))
            if all(m.identity != model.identity for each in audits for m in each.models().values()):
                raise BadInputError(f"{model.label}: {fault}.")


def record_start(
    audit: Audit, study: Study, design: dict[str, Any], *, accepts_loss: bool = False
) -> None:
    audit.record_renamings()
    if not audit.exists or stored_study(audit).model_dump() != study.model_dump():
        audit.record_settings("studies", study)
    recorded = {name: model.model_dump() for name, model in audit.models().items()}
    audit.record_settings(
        "models", *(m for m in study.models if recorded.get(m.name) != m.model_dump())
    )
    manifest = Manifest(
        study_name=study.name,
        created_at=now(),
        citeaudit_version=version("citeaudit"),
        design=design,
    )
    audit.freeze("manifest", [manifest])
    audit.note_start(accepts_loss=accepts_loss)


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


def _new_names(audit: Audit, models: Sequence[ModelSettings]) -> dict[str, str]:
    """A model that the audit has under a name which the study no longer gives it was renamed.

    While both names are in the study, they are two models, and each is asked.
    """
    recorded, names = audit.models(), {}
    kept = {m.name for m in models if m.name in recorded and _is_same(recorded[m.name], m)}
    for model in (each for each in models if each.name not in kept):
        free = (name for name in recorded if name not in kept and name not in names)
        if old := next((name for name in free if recorded[name].identity == model.identity), None):
            names[old] = model.name
    for old, new in names.items():
        if new in recorded and new not in names:
            raise BadInputError(
                f"Model '{old}' cannot be renamed '{new}': audit {audit.audit_id} has another "
                "model of that name. Choose a name that it has not used."
            )
    return names


def _is_same(one: ModelSettings, other: ModelSettings) -> bool:
    return _frozen_settings(one) == _frozen_settings(other)


def _frozen_settings(model: ModelSettings) -> dict[str, Any]:
    return model.answer_settings() | {"role": model.role}


def _has_answered(audit: Audit, model_name: str) -> bool:
    attempts = audit.rows("attempts")
    return any(row["model_name"] == model_name and row["outcome"] != "failed" for row in attempts)


def _answerable(
    design: dict[str, Any], study: Study, renamings: Sequence[Renaming] = ()
) -> dict[str, Any]:
    """Without the hypotheses that no estimate could answer, which a study file may not keep."""
    names = [each.names for each in renamings]
    hypotheses = [
        each
        | {"models": [renamed(name, names) for name in each.get("models", [])]}
        | ({"judge": renamed(each["judge"], names)} if "judge" in each else {})
        for each in design["analysis"].get("hypotheses", [])
    ]
    declared = AnalysisSettings.model_validate({"hypotheses": hypotheses})
    void = unanswerable_hypotheses(study.model_copy(update={"analysis": declared}))
    kept = [each for each in declared.hypotheses if each.name not in void]
    return design | {"analysis": design["analysis"] | {"hypotheses": kept}}
