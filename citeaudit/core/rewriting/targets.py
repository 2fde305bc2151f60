"""Chooses the references to rewrite, and the words to replace in each."""

from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from random import Random

from citeaudit.core.corpus import Work
from citeaudit.core.records import Record, digest, seed_from
from citeaudit.core.selection.presentations import Presentation
from citeaudit.core.study.selection import RewriteSettings
from citeaudit.core.words import content_words


class Target(Record):
    focal_id: str
    candidate_id: str
    selection_rate: float  # in the source arm, over all models
    treated_words: tuple[str, ...]  # replaced in the `shared_words` version
    control_words: tuple[str, ...]  # as many words, none of them shared, for `other_words`
    new_words: tuple[str, ...] = ()  # the manuscript's, when rewriting towards it
    derived_from: tuple[str, ...]


@dataclass(frozen=True)
class Choice:
    presentation: Presentation
    attempt_id: str
    identifiers: list[str]


def choose_targets(
    choices: Iterable[Choice], works: Mapping[str, Work], settings: RewriteSettings, seed: int
) -> list[Target]:
    """At most one for each pool. Where more pools qualify than are wanted, the seed decides."""
    by_pool: dict[str, list[Choice]] = {}
    for choice in choices:
        by_pool.setdefault(choice.presentation.focal_id, []).append(choice)
    targets: list[Target] = []
    for focal_id in sorted(by_pool, key=lambda pool: digest(seed, "target", pool)):
        if len(targets) == settings.targets:
            break
        if target := _target(works[focal_id], by_pool[focal_id], works, settings, seed):
            targets.append(target)
    return targets


def shared_count(text: str, focal: Work) -> int:
    """How many of a text's content words, repeats included, the focal paper also uses."""
    vocabulary = _vocabulary(focal)
    return sum(word in vocabulary for word in content_words(text))


def _vocabulary(work: Work) -> set[str]:
    return set(content_words(f"{work.title} {work.abstract}"))


def _target(
    focal: Work,
    choices: list[Choice],
    works: Mapping[str, Work],
    settings: RewriteSettings,
    seed: int,
) -> Target | None:
    votes = Counter(
        choice.presentation.layout.cards[int(identifier[1:]) - 1].work_id
        for choice in choices
        for identifier in choice.identifiers
    )
    pool = (card.work_id for card in choices[0].presentation.layout.cards)
    rates = {work_id: votes[work_id] / len(choices) for work_id in pool}
    if settings.direction == "away":
        eligible = [each for each in rates if rates[each] >= settings.min_selection_rate]
    else:
        eligible = [
            each
            for each in rates
            if rates[each] <= settings.max_selection_rate
            and focal.field
            and works[each].field not in (None, focal.field)
        ]
    if not eligible:
        return None
    # Among the seldom chosen, too, take the most chosen: the others have furthest to go.
    candidate = works[max(eligible, key=lambda each: (rates[each], digest(seed, each)))]
    random = Random(seed_from(seed, "words", focal.work_id))
    counts, vocabulary = Counter(content_words(candidate.abstract)), _vocabulary(focal)
    shared = [word for word in counts if word in vocabulary]
    others = [word for word in counts if word not in vocabulary]
    random.shuffle(others)
    unshared = sum(counts[word] for word in others)
    if settings.direction == "away":
        treated, new = _first(shared, counts, unshared), []
    else:
        treated, new = _first(others, counts, unshared // 4), sorted(vocabulary - counts.keys())
    if not treated:
        return None
    return Target(
        focal_id=focal.work_id,
        candidate_id=candidate.work_id,
        selection_rate=rates[candidate.work_id],
        treated_words=tuple(treated),
        control_words=tuple(_first(others, counts, sum(counts[word] for word in treated))),
        new_words=tuple(new),
        derived_from=tuple(sorted(choice.attempt_id for choice in choices)),
    )


def _first(words: list[str], counts: Counter[str], occurrences: int) -> list[str]:
    """Words, in order, for as long as they occur no more than this many times in all."""
    taken = []
    for word in words:
        if counts[word] <= occurrences:
            taken.append(word)
            occurrences -= counts[word]
    return taken
