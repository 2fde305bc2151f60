"""`provider = "simulated"`: a model whose behaviour is planted, and so known."""

from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import validated
from citeaudit.ingest.offline import Responder
from citeaudit.ingest.offline.simulated_chooser import Chooser


def responder(model: ModelSettings) -> Responder:
    return validated(Chooser, model.options, f"Options of model '{model.name}'")
