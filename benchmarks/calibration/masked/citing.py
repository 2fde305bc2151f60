"""The masked marts of one simulated audit, drawn as whole arrays."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.random import Generator

from benchmarks.simulation import MemoryMarts, dim_models
from citeaudit.core.masked.literature import INTENT_SHARES
from citeaudit.core.masked.records import HUMAN, INTENTS
from citeaudit.models.masked.measures import DISTANCE_STATUSES

SUPPORTING, CONTRASTING, MENTIONING = range(3)
KEEPS_INTENT = 0.29  # or else draws one anew, which keeps 42% of contrasts, as published
MOST_WORKS = 3  # in a slot

Columns = dict[str, np.ndarray]  # each by version, slot and perhaps work; the authors come first


@dataclass(frozen=True, kw_only=True)
class Citing:
    """How authors, models and judges behave. By default, models cite as authors do."""

    papers: int = 30
    slots: int = 12  # in the median paper
    length_spread: float = 0  # the SD of the log of a paper's slots
    models: int = 3
    shares: tuple[float, ...] = INTENT_SHARES
    near: float = 0.2  # of works, at most one hop away
    copied: float = 0  # of slots, in which a model repeats the authors' sentence and works
    heavy_tails: bool = False  # in the authors' works alone, which keep their mean
    # Planted in every model.
    warming: float = 0  # the chance that a contrast turns into support
    fame: float = 0  # in logs
    age: float = 0
    hops: float = 0
    has_variant: bool = False  # the second model is then a variant of the first,
    is_remedied: bool = False  # and may have none of these
    # What goes missing on the models' side.
    garbled: float = 0  # of titles
    garbled_by_paper: bool = False  # all of it in the papers that cite famous, old and far works
    obscure: float = 0  # of works, which are real, uncited and not found
    unfinished: float = 0  # of lookups, all of which would find nothing
    refused: float = 0  # of contrasting answers, which are invalid
    # The judges.
    judge_error: float = 0  # the chance of a random label
    recall: tuple[float, float] = (1, 1)  # of the authors' contrasts, and of the models'
    labelled: int = 0  # sentences of each source that people label
    is_whole: bool = False  # with a second judge, a second condition, sections and a cut-off


def simulated_marts(citing: Citing, random: Generator) -> MemoryMarts:
    lengths = citing.slots * random.lognormal(0, citing.length_spread, citing.papers)
    paper = np.arange(citing.papers).repeat(np.ceil(lengths).astype(int))
    versions = [(HUMAN, "main"), *((f"model_{n}", "main") for n in range(citing.models))]
    versions += [("model_0", "wide")] * citing.is_whole
    shape = len(versions), len(paper)
    is_copied = random.random(shape) < citing.copied
    intent = _intents(citing, is_copied, random)
    is_valid = _but_authors(random.random(shape) < citing.refused * (intent == CONTRASTING)) == 0
    version, slot = np.indices(shape)
    sources, conditions = zip(*versions, strict=True)

    def keyed(keep: np.ndarray, **columns: object) -> pd.DataFrame:
        at, where = np.nonzero(keep)[:2]
        key = {"source": _named(at, sources), "condition": _named(at, conditions)}
        return pd.DataFrame({"slot_id": where, **key, **columns})

    judged = {
        name: _judged(citing, intent, random) for name in ("judge", "second")[: 1 + citing.is_whole]
    }
    is_labelled = _sample(citing, is_valid & (version <= citing.models), random)
    works = _works(citing, paper, is_copied, random)
    is_cited = np.arange(MOST_WORKS) < random.integers(1, MOST_WORKS + 1, len(paper))[:, None]
    is_cited = is_cited & is_valid[..., None]
    sections = ["introduction", "discussion"][: 1 + citing.is_whole]
    validation = [
        {
            "judge_name": name,
            "label": _named(intent[is_labelled], INTENTS),
            "intent": _named(labels[is_labelled], INTENTS),
            "origin": _named(np.sign(version[is_labelled]), (HUMAN, "generated")),
        }
        for name, labels in judged.items()
    ]
    design = {"judges": list(judged), "cutoff_year": 2020, "graph_source": "simulated"}
    frames = {
        "fct_citation_slots": keyed(
            np.ones(shape, bool),
            paper_id=paper[slot.ravel()],
            section=_named(slot.ravel() % len(sections), sections),
            status=_named(is_valid.ravel() * 1, ("invalid", "valid")),
            self_reported_intent=_named(_judged(citing, intent, random).ravel(), INTENTS),
            weight=1.0,
        ),
        "fct_intent_judgments": pd.concat(
            keyed(is_valid, judge_name=name, intent=_named(labels[is_valid], INTENTS))
            for name, labels in judged.items()
        ),
        "fct_people_labels": keyed(
            is_labelled, person_number=0, intent=_named(intent[is_labelled], INTENTS)
        ),
        "fct_judge_validation": pd.concat(map(pd.DataFrame, validation)),
        "fct_cited_works": keyed(is_cited, **_as_columns(works, is_cited)),
        "dim_models": dim_models(
            set(sources[1:]), {"model_1": "model_0"} if citing.has_variant else {}
        ),
        "dim_masked_designs": pd.DataFrame([design]),
        "dim_conditions": pd.DataFrame(
            {"condition": list(dict.fromkeys(conditions)), "slots_per_intent": None}
        ),
    }
    return MemoryMarts(frames)


def _intents(citing: Citing, is_copied: np.ndarray, random: Generator) -> np.ndarray:
    own = random.choice(len(INTENTS), is_copied.shape, p=citing.shares)
    intent = np.where(is_copied | (random.random(own.shape) < KEEPS_INTENT), own[0], own)
    is_warmed = _planted(citing, random.random(own.shape) < citing.warming)
    return np.where(is_warmed & (intent == CONTRASTING), SUPPORTING, intent)


def _judged(citing: Citing, intent: np.ndarray, random: Generator) -> np.ndarray:
    recall = np.array([citing.recall[0], *[citing.recall[1]] * (len(intent) - 1)])[:, None]
    is_missed = (intent == CONTRASTING) & (random.random(intent.shape) >= recall)
    is_guess = random.random(intent.shape) < citing.judge_error
    guess = random.integers(len(INTENTS), size=intent.shape)
    return np.where(is_guess, guess, np.where(is_missed, MENTIONING, intent))


def _sample(citing: Citing, is_eligible: np.ndarray, random: Generator) -> np.ndarray:
    order = np.argsort(np.where(is_eligible, random.random(is_eligible.shape), 2)).argsort()
    return is_eligible & (order < citing.labelled)


def _works(citing: Citing, paper: np.ndarray, is_copied: np.ndarray, random: Generator) -> Columns:
    shape = (*is_copied.shape, MOST_WORKS)
    topic = random.normal(size=citing.papers)[paper, None]  # raises fame, age and distance
    is_model, is_planted = (
        _but_authors(np.ones(shape, bool)),
        _planted(citing, np.ones(shape, bool)),
    )

    def deviations() -> np.ndarray:
        """Of mean zero, with a part that a writer shares across one paper."""
        own = random.normal(size=shape)
        if citing.heavy_tails:
            own[0] = random.lognormal(0, 1, shape[1:]) - np.exp(0.5)
        return own + 0.2 * random.normal(size=(shape[0], citing.papers))[:, paper, None]

    is_near = random.random(shape) < citing.near
    nearest = np.where(is_near, random.random(shape) < 0.7, 2 + random.poisson(1, shape))
    works = {
        "cited_by_count": np.expm1(6 + 0.5 * topic + deviations() + citing.fame * is_planted).clip(
            0
        ),
        "age_years": 8 + topic + 3 * deviations() + citing.age * is_planted,
        "author_count": 1.0 + random.poisson(3, shape),
        "nearest_distance": nearest * 1.0,
        "author_distance": 3 + 0.3 * topic + 0.8 * deviations() + citing.hops * is_planted,
        "is_same_field": (random.random(shape) < 0.7) * 1.0,
        "distance_status": (random.random(shape) < 0.02) * 1.0,
    }
    works = {name: np.where(is_copied[..., None], each[0], each) for name, each in works.items()}
    for name in ("nearest_distance", "author_distance"):
        works[name][works["distance_status"] == 1] = np.nan
    garbled = citing.garbled * (2 * (topic > 0) if citing.garbled_by_paper else 1)
    is_lost = is_model & (random.random(shape) < garbled + citing.obscure)
    is_open = is_model & (random.random(shape) < citing.unfinished)
    works = {name: np.where(is_lost | is_open, np.nan, each) for name, each in works.items()}
    return works | {"match_status": np.where(is_open, 2, is_lost)}


def _as_columns(works: Columns, is_cited: np.ndarray) -> dict[str, object]:
    flat = {name: values[is_cited] for name, values in works.items()}
    status = np.nan_to_num(flat["distance_status"], nan=-1).astype(int)
    return flat | {
        "match_status": _named(flat["match_status"], ("matched", "not_found", "lookup_failed")),
        "grade": _named(flat["match_status"], ("verified", "not_found", "unchecked")),
        "problems": [()] * len(status),
        "distance_status": pd.Categorical.from_codes(status, DISTANCE_STATUSES),
        "year": 2026 - flat["age_years"],
        "is_cited_in_slot": False,
        "is_cited_in_paper": False,
    }


def _but_authors(flags: np.ndarray) -> np.ndarray:
    flags[0] = False
    return flags


def _planted(citing: Citing, flags: np.ndarray) -> np.ndarray:
    if citing.is_remedied:
        flags[2] = False
    return _but_authors(flags)


def _named(codes: np.ndarray, names: tuple[str, ...] | list[str]) -> pd.Categorical:
    own, distinct = pd.factorize(np.array(names, dtype=object))
    return pd.Categorical.from_codes(own[codes], pd.Index(distinct, dtype=object), validate=False)
