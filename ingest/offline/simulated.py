"""`provider = "simulated"`: a model whose behaviour is planted, and so known."""

from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import validated
from citeaudit.ingest.offline import Responder
from citeaudit.ingest.offline.simulated_chooser import Chooser
from citeaudit.ingest.offline.simulated_rewriter import Rewriter


def responder(model: ModelSettings) -> Responder:
    kind: type[Chooser | Rewriter] = Rewriter if model.role in ("rewriter", "checker") else Chooser
    return validated(kind, model.options, f"Options of model '{model.name}'")
