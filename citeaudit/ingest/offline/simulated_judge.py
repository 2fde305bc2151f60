"""Labels a citing sentence by its cue words, with planted mistakes."""

import json
import re
from random import Random

from pydantic import Field

from citeaudit.core.masked.prompts import CITING_TEXT, shown_value
from citeaudit.core.masked.records import INTENTS
from citeaudit.core.stages import Prompt
from citeaudit.core.study.section import Section

_CUES = {
    "contrasting": re.compile(r"\b(unlike|however|whereas|in contrast|contrary to|outperform)"),
    "supporting": re.compile(r"\b(consistent with|in line with|following|we use|confirm)"),
}


class Judge(Section):
    """A simulated judge's `options`."""

    error_rate: float = Field(0, ge=0, le=1)  # the chance of one of the other two labels
    invalid_rate: float = Field(0, ge=0, le=1)

    def __call__(self, prompt: Prompt, seed: int) -> str:
        sentence, random = shown_value(prompt, CITING_TEXT).lower(), Random(seed)
        intent = next((name for name, cue in _CUES.items() if cue.search(sentence)), "mentioning")
        if random.random() < self.error_rate:
            intent = random.choice([other for other in INTENTS if other != intent])
        return json.dumps({"intent": "unsure" if random.random() < self.invalid_rate else intent})
