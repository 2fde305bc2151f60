"""What the masked-citation audit stores.

Masking and making markers uniform are heuristics that will improve, so their results are stored:
an old audit's prompts must render the same under every release.
"""

from typing import Literal, get_args

from citeaudit.core.records import Record, digest

Intent = Literal["supporting", "contrasting", "mentioning"]
INTENTS: tuple[Intent, ...] = get_args(Intent)
HUMAN = "human"
MIN_LABELS = 30  # from people, to check a judge or to correct one source
MAJORITY = 0  # in place of the number of a person who labelled

GENERATION = "generation"
HUMAN_JUDGING = "human_judging"
GENERATED_JUDGING = "generated_judging"
LABEL_JUDGING = "label_judging"


class Templates(Record):
    generation: str
    judging: str
    # Of a condition that names none. Designs frozen without it keep the provider's own default.
    search_country: str | None = None


class Gap(Record):
    """All that a writer is told of a slot."""

    slot_id: str
    title: str
    venue: str | None
    year: int | None
    abstract: str
    heading: str
    before: str
    after: str
    sentence_count: int
    citation_count: int


class Filling(Record):
    """A slot's citing text with uniform markers: the author's, or that of one attempt."""

    item_id: str  # the slot's id or the attempt's
    slot_id: str
    sentence: str


class Passage(Record):
    """All that a judge is shown."""

    heading: str = ""
    before: str = ""
    sentence: str
    after: str = ""

    @property
    def passage_id(self) -> str:
        return digest(self.heading, self.before, self.sentence, self.after)


class LabelledPassage(Record):
    passage: Passage
    label: Intent
    sample_id: str = ""  # from an exported sample
    votes: tuple[tuple[int, Intent], ...] = ()  # each person's own label, by that person's number


class DrawnSlot(Record):
    """A member of a stratified subset."""

    slot_id: str
    stratum: Intent
    weight: float  # how many of the stratum's slots it stands for
    attempt_id: str  # the judgment that put it in its stratum


class Choice(Record):
    """Which of several frozen files an audit uses from now on."""

    name: str | None
