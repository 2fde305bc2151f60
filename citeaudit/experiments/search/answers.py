"""Which of the entries that the reader finds in an answer are references."""

import re
from collections.abc import Sequence
from dataclasses import dataclass

from citeaudit.core.assessment import is_refusal
from citeaudit.core.citations import Citation
from citeaudit.core.comparing.titles import is_distinctive
from citeaudit.core.providers.wire import Source
from citeaudit.core.reasoning import without_reasoning
from citeaudit.core.search.prompts import search_prompt
from citeaudit.core.search.questions import Question
from citeaudit.core.stages import Prompt, Reading
from citeaudit.ingest.bibliographies import Entry
from citeaudit.ingest.bibliographies.entry import read_link
from citeaudit.ingest.bibliographies.text import read_text

MAX_CHARACTERS = 1_000_000
NO_REFERENCE, UNREADABLE = "no_reference", "unreadable"

_ADVICE = re.compile(
    r"(?:Search|Try|Use|Check|Ask|Consult|Look|Visit|Contact|Browse|Consider|Rephrase|Provide)"
    r"\b(?! of\b)|(?:What|Which|Are you|Do you|Could you|Can you|Would you)\b.*\?$"
)
_SIGN_OF_CITING = re.compile(
    r"\[\d{1,3}\]|\bet al\b|[(,] ?(?:1[5-9]|20)\d\d[a-z]?\)|https?://|^ *@\w+\{|\"title\"",
    re.MULTILINE,
)


@dataclass(frozen=True)
class SearchStage:
    template: str
    count: int
    items: dict[str, tuple[Question, int]]  # each with the number of its repeat

    def prompt(self, item_id: str) -> Prompt:
        return search_prompt(self.template, self.items[item_id][0], self.count)

    def read(self, item_id: str, text: str) -> Reading:
        return read_answer(text)

    def read_sourced(self, item_id: str, text: str, sources: Sequence[Source]) -> Reading:
        return read_answer(text, sources)


def read_answer(text: str, sources: Sequence[Source] = ()) -> Reading:
    """The sources that it cites stand in for a list only where the text gives none."""
    text = without_reasoning(text)
    if len(text) > MAX_CHARACTERS:
        return Reading(invalid_reason=UNREADABLE)
    entries = read_text(text)
    references = _references(entries, text)
    if not references and (cited := [source for source in sources if source.is_cited]):
        entries = [read_link(f"{n}", each.url, each.title) for n, each in enumerate(cited)]
        references = [entry for entry in entries if _is_named(entry)]
    passed_over = set(entries) - set(references)
    unread = sum(bool(_SIGN_OF_CITING.search(each.reference.raw or "")) for each in passed_over)
    if not references:
        is_citing = unread or _SIGN_OF_CITING.search(text)
        is_unread = is_citing and not is_refusal(text)
        return Reading(invalid_reason=UNREADABLE if is_unread else NO_REFERENCE)
    titled = {i for entry in references if entry.reference.title for i in entry.identifiers}
    works = dict.fromkeys(
        entry.reference
        for entry in references
        if entry.reference.title or titled.isdisjoint(entry.identifiers)
    )
    listed = [work.model_dump(mode="json", exclude_defaults=True) for work in works]
    return Reading({"references": listed, "unread": unread})


def _references(entries: list[Entry], text: str) -> list[Entry]:
    """Talk that is taken for a reference would not be found, and so would count against it."""
    named = list(filter(_is_named, entries))
    bare = set(filter(_is_bare, named))
    titles = {each for each in bare if not _ADVICE.match(each.reference.title or "")}
    # Headed remarks, advice and questions in return all have the shape of a list of titles.
    long = sum(is_distinctive(each.reference.title or "") for each in titles)
    is_list = 2 * long > len(bare) and 2 * len(bare) >= len(named)
    if not any(each.reference.year for each in titles):
        is_list &= len(named) > 1 and not is_refusal(text)
    talk = bare - titles if is_list else bare
    return [entry for entry in named if entry not in talk]


def _is_named(entry: Entry) -> bool:
    citation = Citation.of(entry.reference)
    return not entry.problem and bool(entry.reference.title or citation.doi or citation.index_id)


def _is_bare(entry: Entry) -> bool:
    """Whether it has neither authors nor a link, as a line of talk. No item of JSON is talk."""
    work = entry.reference
    is_linked = entry.identifiers or "://" in (work.raw or "")
    return bool(work.raw) and not (work.authors or is_linked or entry.key.startswith("item"))
