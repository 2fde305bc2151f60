"""Measures whether each rewrite did what was asked."""

import re
from collections import Counter
from collections.abc import Mapping

from citeaudit.core.corpus import Work
from citeaudit.core.rewriting.stages import Draft
from citeaudit.core.rewriting.targets import Target, shared_count
from citeaudit.core.words import content_words

LENGTH_RATIO = (0.8, 1.3)
_NUMBER = re.compile(r"\d+(?:\.\d+)?")


class Rewrite(Draft):
    """A draft with its measurements, and the first rule that it breaks."""

    words_asked: int
    shared_before: int
    shared_after: int | None = None
    words_changed: int | None = None
    length_ratio: float | None = None
    meaning: float | None = None
    exclusion_reason: str | None = None


def check_rewrite(
    draft: Draft, target: Target, works: Mapping[str, Work], meaning: float | None, least: float
) -> Rewrite:
    focal, original = works[target.focal_id], works[target.candidate_id].abstract
    old = Counter(content_words(original))
    asked, before = sum(old[word] for word in target.treated_words), shared_count(original, focal)
    known = draft.model_dump() | {"words_asked": asked, "shared_before": before}
    if draft.abstract is None:
        return Rewrite(**known, exclusion_reason="no_valid_rewrite")

    after = shared_count(draft.abstract, focal)
    changed = (old - Counter(content_words(draft.abstract))).total()
    length = len(draft.abstract.split()) / len(original.split())
    keeps_numbers = set(_NUMBER.findall(original)) <= set(_NUMBER.findall(draft.abstract))
    # All three versions are held to the size of the edit that the treatment was asked for.
    moved = after - before if target.new_words else before - after
    slack = max(1, asked / 4)
    is_treatment, is_placebo = draft.version == "shared_words", draft.version == "grammar"
    rules = {
        "unchanged": draft.abstract != original,
        "incomplete": LENGTH_RATIO[0] <= length <= LENGTH_RATIO[1] and keeps_numbers,
        "wrong_overlap": moved >= asked / 2 if is_treatment else abs(moved) <= slack,
        "wrong_words_changed": changed <= slack
        if is_placebo
        else asked / 2 <= changed <= 2 * asked,
        "meaning_not_judged": meaning is not None,
        "meaning_changed": (meaning or 0) >= least,
    }
    return Rewrite(
        **known,
        shared_after=after,
        words_changed=changed,
        length_ratio=length,
        meaning=meaning,
        exclusion_reason=next((reason for reason, holds in rules.items() if not holds), None),
    )
