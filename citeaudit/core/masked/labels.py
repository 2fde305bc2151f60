"""Sentences that people have labelled, and blinded samples for them to label."""

import re
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from random import Random

from citeaudit.core.errors import BadInputError
from citeaudit.core.masked.answers import MAX_SENTENCE_CHARACTERS
from citeaudit.core.masked.records import INTENTS, Filling, Intent, LabelledPassage, Passage
from citeaudit.core.papers.uniform import uniform
from citeaudit.core.study.section import unknown
from citeaudit.core.user_tables import Row, iter_table
from citeaudit.core.user_text import one_line

MAX_LABELLED_ROWS = 100_000
SAMPLE_COLUMNS = ("sample_id", "heading", "before", "sentence", "after", "intent")

# Neither public set was labelled with these three intents, so their mapping is approximate.
VOCABULARY: dict[str, Intent | None] = {
    **{intent: intent for intent in INTENTS},
    # ACL-ARC
    "background": "mentioning",
    "future": "mentioning",
    "uses": "supporting",
    "extends": "supporting",
    "compareorcontrast": "contrasting",
    "motivation": None,
    # SciCite, which splits results by its `label2`
    "method": "supporting",
    "result": None,
    "resultsupportive": "supporting",
    "resultnotsupportive": "contrasting",
}
_ALIASES = {
    "text": "sentence",
    "string": "sentence",
    "label": "intent",
    "section": "heading",
    "sectionname": "heading",
}
_SPREADSHEET_GUARD = re.compile(r"^'(?=[=+@-])")


@dataclass(frozen=True)
class Labels:
    passages: list[LabelledPassage]
    left_out: Counter[str]  # by reason


def read_labels(path: Path) -> Labels:
    """One label for each distinct passage: that which most of its rows give."""
    votes: dict[Passage, Counter[Intent]] = defaultdict(Counter)
    sample_ids: dict[Passage, str] = {}
    people: dict[str, int] = {}  # numbered, so that no name is stored
    by_person: dict[Passage, dict[int, Intent]] = defaultdict(dict)
    left_out: Counter[str] = Counter()
    for number, row in enumerate(iter_table(path, ["sentence", "intent"], _ALIASES), start=1):
        if number > MAX_LABELLED_ROWS:
            raise BadInputError(f"{path} is over the limit of {MAX_LABELLED_ROWS:,} rows.")
        where = f"{path}, row {number}"
        if not row["intent"]:
            left_out["unlabelled"] += 1
        elif (label := _label(row, where)) is None:
            left_out["with no matching intent"] += 1
        else:
            passage = _passage(row, where)
            votes[passage][label] += 1
            sample_ids[passage] = row.get("sample_id", "")
            if name := row.get("annotator"):
                by_person[passage][people.setdefault(name, len(people) + 1)] = label
    passages = []
    for passage, counts in votes.items():
        (label, most), *others = counts.most_common()
        if others and others[0][1] == most:
            left_out["with tied labels"] += 1
        else:
            own = {"sample_id": sample_ids[passage], "votes": tuple(by_person[passage].items())}
            passages.append(LabelledPassage(passage=passage, label=label, **own))
    if not passages:
        raise BadInputError(f"{path} labels no sentence as {', '.join(INTENTS)}.")
    return Labels(passages, left_out)


def _label(row: Row, where: str) -> Intent | None:
    written = row["intent"]
    if written.lower() == "result":
        written += f" {row.get('label2', '')}"
    key = re.sub(r"[\W_]", "", written.lower())
    if key not in VOCABULARY:
        raise BadInputError(f"{where}: {unknown('intent', written.strip(), INTENTS)}")
    return VOCABULARY[key]


def _passage(row: Row, where: str) -> Passage:
    cells = {
        name: _SPREADSHEET_GUARD.sub("", one_line(row.get(name, "")))
        for name in Passage.model_fields
    }
    if not cells["sentence"]:
        raise BadInputError(f"{where} has a label and no sentence.")
    if max(map(len, cells.values())) > MAX_SENTENCE_CHARACTERS:
        raise BadInputError(f"{where} has a cell of over {MAX_SENTENCE_CHARACTERS:,} characters.")
    return Passage(**cells | {"sentence": uniform(cells["sentence"])})


def blinded_sample(
    human: Mapping[str, Filling], generated: Sequence[Filling], size: int, seed: int
) -> Iterator[Filling]:
    """Random slots, each in one version: half the authors', half a random writer's.

    No judge's label enters the draw, or the sample would misstate that judge's confusion.
    """
    random = Random(seed)
    versions = defaultdict(list)
    for filling in sorted(generated, key=lambda each: each.sentence):  # not as answers arrived
        versions[filling.slot_id].append(filling)
    slot_ids = random.sample(sorted(human), min(size, len(human)))
    rewritten = set([each for each in slot_ids if each in versions][: len(slot_ids) // 2])
    random.shuffle(slot_ids)
    for slot_id in slot_ids:
        yield random.choice(versions[slot_id]) if slot_id in rewritten else human[slot_id]
