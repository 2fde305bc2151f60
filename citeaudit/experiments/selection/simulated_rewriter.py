"""Edits abstracts as it is told, and judges an edit by how much of the text is left."""

import json
import re
from random import Random

from pydantic import Field

from citeaudit.core.rewriting.stages import MEANING, shown
from citeaudit.core.stages import Prompt
from citeaudit.core.study.section import Section
from citeaudit.core.words import WORD


class Rewriter(Section):
    cut_rate: float = Field(0.0, ge=0, le=1)
    """The share of rewrites that end half way."""

    def __call__(self, prompt: Prompt, seed: int) -> str:
        if prompt.task == MEANING:
            lengths = sorted(len(shown(prompt, label).split()) for label in ("First", "Second"))
            return json.dumps({"meaning": lengths[0] / lengths[1]})
        random, abstract = Random(seed), shown(prompt, "Abstract")
        words, vocabulary = (WORD.findall(shown(prompt, each)) for each in ("Words", "Vocabulary"))
        synonyms = {word: random.choice(vocabulary or [f"{word}oid"]) for word in words}

        def replaced(match: re.Match[str]) -> str:
            return str(synonyms.get(match[0].lower(), match[0]))

        edited = WORD.sub(replaced, abstract) if words else f"It is this: {abstract}"
        if random.random() < self.cut_rate:
            edited = edited[: len(edited) // 2]
        return json.dumps({"abstract": edited})
