"""Models that need no key. Like any other, they see the rendered prompt and nothing else."""

from collections.abc import Callable
from importlib import import_module

from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings

Responder = Callable[[Prompt, int], str]


def responder(model: ModelSettings) -> Responder:
    """A function from a prompt and a seed to an answer. Refuses settings that it cannot honour."""
    # Imported on demand: the local models load scikit-learn or ONNX.
    answer: Responder = import_module(f"{__name__}.{model.provider}").responder(model)
    return answer
