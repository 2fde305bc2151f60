"""What a prompt may show of a slot."""

from dataclasses import dataclass

from rapidfuzz import fuzz

from citeaudit.core.papers import markers
from citeaudit.core.papers.names import fold, hide_works
from citeaudit.core.papers.prose import sentences, tidy
from citeaudit.core.papers.records import CITATION, ContextWidth, Paper, Slot

_NEAR_COPY = 90  # of 100, by edit distance
_MIN_QUOTED_WORDS = 5  # fewer words recur inside other sentences by chance


@dataclass(frozen=True)
class MaskedContext:
    title: str
    venue: str | None
    year: int | None
    heading: str
    abstract: str  # empty below the width "abstract"
    before: str  # the masked sentence belongs between these two
    after: str


def masked_context(paper: Paper, slot: Slot, width: ContextWidth = "sentence") -> MaskedContext:
    """A slot's surroundings, without its sentences and without anything that names its works."""
    masked = [words for text in sentences(slot.sentence) if (words := _words(text))]

    def anonymous(text: str) -> str:
        tokens = text.replace(CITATION, markers.ANY_TOKEN)
        hidden = hide_works(markers.mark(tokens, numbered=False), slot.references)
        if hidden == tokens:
            return text
        return tidy(markers.with_placeholders(markers.join_runs(hidden)))

    def safe(text: str) -> str:
        return anonymous(" ".join(s for s in sentences(text) if not _repeats(_words(s), masked)))

    before, after = slot.before, slot.after
    if width != "sentence":
        rest_before, _, rest_after = slot.paragraph[slot.start :].partition(slot.sentence)
        before = (slot.paragraph[: slot.start] + rest_before).strip() or before
        after = rest_after.strip() or after
    return MaskedContext(
        title=anonymous(paper.title),
        venue=paper.venue,
        year=paper.year,
        heading=safe(slot.heading),
        abstract=safe(paper.abstract) if width == "abstract" else "",
        before=safe(before),
        after=safe(after),
    )


def _words(sentence: str) -> str:
    return fold(sentence.replace(CITATION, " "))


def _repeats(words: str, masked: list[str]) -> bool:
    for hidden in masked:
        is_long = hidden.count(" ") + 1 >= _MIN_QUOTED_WORDS
        compare = fuzz.partial_ratio if is_long and len(words) > len(hidden) else fuzz.ratio
        if compare(hidden, words, score_cutoff=_NEAR_COPY):
            return True
    return False
