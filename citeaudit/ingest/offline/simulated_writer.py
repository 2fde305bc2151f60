"""Writes citing sentences as the simulated authors do, but for what is planted."""

import json
from random import Random

from pydantic import Field

from citeaudit.core.masked import prompts
from citeaudit.core.masked.literature import Habits, citing_sentence, invented_title
from citeaudit.core.stages import Prompt


class Writer(Habits):
    """A simulated model's `options.writing`."""

    invented_rate: float = Field(0, ge=0, le=1)  # of references, which no database then holds
    invalid_rate: float = Field(0, ge=0, le=1)

    def __call__(self, prompt: Prompt, seed: int) -> str:
        def shown(name: str) -> str:
            return prompts.shown_value(prompt, name)

        random = Random(seed)
        intent = self.intent(shown(prompts.BEFORE), random)
        sentences = [
            citing_sentence(intent, random) for _ in range(int(shown(prompts.SENTENCE_COUNT)))
        ]
        works = self.references(shown(prompts.TITLE), int(shown(prompts.CITATION_COUNT)), random)
        references = [work.model_dump(exclude={"raw"}) for work in works]
        for reference in references:
            if random.random() < self.invented_rate:
                reference |= {"title": invented_title("invention", random), "doi": None}
        if random.random() < self.invalid_rate:
            references.pop()
        return json.dumps(
            {
                "sentence": " ".join(sentences),
                "references": references,
                "intent": intent,
                "confidence": round(random.uniform(0.5, 1), 2),
            }
        )
