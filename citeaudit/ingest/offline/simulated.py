"""`provider = "simulated"`: a model whose behaviour is planted, and so known."""

from citeaudit.core.masked.records import GENERATION
from citeaudit.core.stages import Prompt
from citeaudit.core.study.models import ModelSettings
from citeaudit.core.study.section import validated
from citeaudit.ingest.offline import Responder
from citeaudit.ingest.offline.simulated_chooser import Chooser
from citeaudit.ingest.offline.simulated_judge import Judge
from citeaudit.ingest.offline.simulated_rewriter import Rewriter
from citeaudit.ingest.offline.simulated_writer import Writer


class Audited(Chooser):
    """Takes part in both audits. `writing` holds what is planted in the masked-citation one."""

    writing: Writer = Writer()

    def __call__(self, prompt: Prompt, seed: int) -> str:
        answer = self.writing if prompt.task == GENERATION else super().__call__
        return answer(prompt, seed)


_BY_ROLE: dict[str, type[Audited | Judge | Rewriter]] = {
    "audited": Audited,
    "judge": Judge,
    "rewriter": Rewriter,
    "checker": Rewriter,
}


def responder(model: ModelSettings) -> Responder:
    return validated(_BY_ROLE[model.role], model.options, f"Options of model '{model.name}'")
