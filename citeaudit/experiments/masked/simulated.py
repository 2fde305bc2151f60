"""A simulated writer and a simulated judge, whose habits are planted."""

import json
import re
from random import Random

from pydantic import Field

from citeaudit.core.masked import prompts
from citeaudit.core.masked.literature import Habits, citing_sentence, invented_title
from citeaudit.core.masked.prompts import CITING_TEXT, shown_value
from citeaudit.core.masked.records import INTENTS
from citeaudit.core.stages import Prompt
from citeaudit.core.study.section import Section


class Writer(Habits):
    """A simulated model's `options.writing`."""

    invented_rate: float = Field(0, ge=0, le=1)
    """The share of references that no database holds."""
    invalid_rate: float = Field(0, ge=0, le=1)
    """The share of answers that have one work too few."""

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


class Writing(Section):
    """A simulated model's habits as a writer have a table of their own in its `options`."""

    writing: Writer = Writer()

    def __call__(self, prompt: Prompt, seed: int) -> str:
        return self.writing(prompt, seed)


_CUES = {
    "contrasting": re.compile(r"\b(unlike|however|whereas|in contrast|contrary to|outperform)"),
    "supporting": re.compile(r"\b(consistent with|in line with|following|we use|confirm)"),
}


class Judge(Section):
    """A simulated judge's `options`."""

    error_rate: float = Field(0, ge=0, le=1)
    """The chance that it gives one of the other two labels."""
    invalid_rate: float = Field(0, ge=0, le=1)
    """The share of its answers that are invalid."""

    def __call__(self, prompt: Prompt, seed: int) -> str:
        sentence, random = shown_value(prompt, CITING_TEXT).lower(), Random(seed)
        intent = next((name for name, cue in _CUES.items() if cue.search(sentence)), "mentioning")
        if random.random() < self.error_rate:
            intent = random.choice([other for other in INTENTS if other != intent])
        return json.dumps({"intent": "unsure" if random.random() < self.invalid_rate else intent})
