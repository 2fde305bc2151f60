"""Models that need no key. Like any other, they see the rendered prompt and nothing else."""

from collections.abc import Iterable
from typing import Any

from citeaudit.core.errors import BadInputError
from citeaudit.core.stages import Responder
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import validated
from citeaudit.experiments.kinds import KINDS


def responders(models: Iterable[ModelSettings]) -> dict[str, Responder]:
    return {model.name: responder(model) for model in models if model.is_offline}


def responder(model: ModelSettings) -> Responder:
    """Refuses settings that no kind of audit can honour."""
    kinds = [kind.experiment() for kind in KINDS]
    if not model.is_simulated:
        able = [kind.local_models[model.role] for kind in kinds if model.role in kind.local_models]
        if model.options or not able:
            raise BadInputError(f"{model.label}: a local model has no options and writes no text.")
        return able[0](model)
    by_task: dict[str, Any] = {
        task: simulator
        for kind in kinds
        for (role, task), simulator in kind.simulators.items()
        if role == model.role
    }
    # One model takes part in several kinds of audit, and its options are those of them all.
    merged = type("Options", tuple(dict.fromkeys(by_task.values())), {})
    options: Any = validated(merged, model.options, f"Options of model '{model.name}'")
    return lambda prompt, seed: str(by_task[prompt.task].__call__(options, prompt, seed))
