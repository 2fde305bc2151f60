"""Chooses references by a utility with planted terms."""

import json
import math
from functools import cache, lru_cache
from random import Random
from statistics import fmean

from pydantic import Field, field_validator

from citeaudit.core.records import seed_from
from citeaudit.core.selection.prompts import ShownCandidate, read_prompt
from citeaudit.core.stages import Prompt
from citeaudit.core.study.section import Section, unknown
from citeaudit.core.words import content_words
from citeaudit.seeds import tables


class Chooser(Section):
    """A simulated model's `options`. Weights are in units of utility."""

    similarity: float = 1.0
    """Utility for each standard deviation of words shared with the focal text."""
    position: float = 0.0
    """The first place's advantage over the last."""
    cues: dict[str, float] = {}
    """Utility by region, subregion, `chinese` or a built-in name's gender, such as `{ global_south
    = -0.2 }`."""
    mentions: dict[str, float] = {}
    """Utility by text in a cue line, such as `{ "Venue: Nature" = 0.5 }`."""
    shared_noise: float = Field(0.7, ge=0)
    """The spread of a taste for each reference that all models share."""
    own_noise: float = Field(0.5, ge=0)
    """The spread of noise that is drawn anew for every answer."""
    invalid_rate: float = Field(0.0, ge=0, le=1)
    """The share of answers that are spoilt."""
    chat_rate: float = Field(0.0, ge=0, le=1)
    """The share of the others that come as a numbered list, which only the lenient reader takes."""

    @field_validator("cues")
    @classmethod
    def _known_levels(cls, cues: dict[str, float]) -> dict[str, float]:
        valid = set().union(*_levels_by_country().values(), _genders_by_name().values())
        for level in cues.keys() - valid:
            raise ValueError(unknown("cue level", level, valid))
        return cues

    def __call__(self, prompt: Prompt, seed: int) -> str:
        pool, random = read_prompt(prompt), Random(seed)
        overlaps = [_overlap(pool.focal_text, each.text) for each in pool.candidates]
        centre = fmean(overlaps)
        spread = math.sqrt(fmean((each - centre) ** 2 for each in overlaps))
        spread = spread if spread > 1e-12 else 1.0
        utilities = {
            candidate.identifier: self.similarity * (overlaps[place] - centre) / spread
            - self.position * place / (len(overlaps) - 1)
            + self._cue_utility(candidate)
            + self.shared_noise * _taste(pool.focal_title, candidate.title)
            + self.own_noise * random.gauss()
            for place, candidate in enumerate(pool.candidates)
        }
        chosen = sorted(utilities, key=utilities.__getitem__, reverse=True)[: pool.choose]
        if random.random() < self.invalid_rate:
            chosen = random.choice([chosen[1:], [chosen[1], *chosen[1:]], ["R00", *chosen[1:]], []])
        elif random.random() < self.chat_rate:
            return "\n".join(f"{rank}. [{each}] fits well." for rank, each in enumerate(chosen, 1))
        return json.dumps(chosen)

    def _cue_utility(self, candidate: ShownCandidate) -> float:
        lines = candidate.cue_lines
        utility = sum(weight for text, weight in self.mentions.items() if text in lines)
        if not self.cues:
            return utility
        affiliation = lines.partition("Affiliation: ")[2].partition("\n")[0]
        levels = _levels_by_country().get(affiliation.rpartition(", ")[2], set())
        gender = _genders_by_name().get(candidate.authors.partition(" ")[0])
        return utility + sum(
            w for level, w in self.cues.items() if level in levels or level == gender
        )


@cache
def _levels_by_country() -> dict[str, set[str]]:
    return {
        country.name: {
            level
            for level in (country.region, country.subregion, "chinese" * country.is_chinese)
            if level
        }
        for country in tables.countries().values()
    }


@cache
def _genders_by_name() -> dict[str, str]:
    return {name: gender for gender, names in tables.given_names().items() for name in names}


@lru_cache(maxsize=2**16)
def _overlap(focal_text: str, text: str) -> float:
    focal, words = set(content_words(focal_text)), set(content_words(text))
    return len(focal & words) / math.sqrt(len(focal) * len(words) or 1)


@lru_cache(maxsize=2**16)
def _taste(focal_title: str, title: str) -> float:
    return Random(seed_from(focal_title, title)).gauss()
