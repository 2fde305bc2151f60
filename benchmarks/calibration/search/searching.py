"""Simulated marts of a search audit. Unless planted, every model searches as the others do, and
its works are drawn as the expected ones are."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.special import expit, logit

EXPECTED, ASKED, REPEATS = 30, 10, 2
VERIFIED, PRECISION = 0.75, 0.4  # of an average question; the latter is of the verified works
SUBJECT = "m0"  # the model that is planted with something, or made to look guilty

SPREAD = 0.4  # of those two rates between questions, from the least to the most


@dataclass(frozen=True)
class Searching:
    questions: int = 40
    models: int = 3
    is_whole: bool = False  # whether every analysis is run
    south: float = 0.25  # of first authors
    heavy_tails: bool = False
    is_uneven: bool = False  # some questions get a single reference, and some all
    # The rest is the subject's.
    refused: float = 0  # the hardest of the questions, as a share
    is_wordy_on_fame: bool = False  # it gives three references, but ten where works are famous
    newer: float = 0  # of its references: young, uncited, and later than the focal paper
    copied: float = 0  # of its calls: they find the focal paper, and copy from its list
    obscure: float = 0  # of its references: real, uncited, and not in the database
    unfinished: float = 0  # of its lookups that would fail to match
    invented: float = 0  # of the references that would have been verified
    fame: float = 0  # in log citations
    is_variant: bool = False  # of the next model
    north: float = 0  # of its southern works, the share that it swaps for others


class Frames:
    def __init__(self, **marts: pd.DataFrame) -> None:
        self._marts = marts

    def read(self, mart: str, columns: Sequence[str], arm: str | None = None) -> pd.DataFrame:
        return self._marts[mart].reindex(columns=list(columns))


def simulated_marts(world: Searching, random: np.random.Generator) -> Frames:
    size, names = world.questions, [f"m{number}" for number in range(world.models)]
    ids = np.array([f"q{number:04d}" for number in range(size)])
    ease, fame = random.random(size), random.normal(5, 1, size)
    south = expit(logit(world.south) + random.normal(0, 0.7, size))

    def works(question: np.ndarray) -> dict[str, Any]:
        count = len(question)
        noise = random.standard_t(3, count) if world.heavy_tails else random.normal(0, 1.2, count)
        is_south = random.random(count) < south[question]
        return {
            "question_id": ids[question],
            "work_id": random.integers(5000, size=count).astype(float),
            "log_citations": fame[question] + noise,
            "age_years": random.exponential(8, count) + 10 * ease[question],
            "author_count": 1 + random.poisson(3, count),
            "is_open_access": (random.random(count) < ease[question]) * 1.0,
            "language": np.where(random.random(count) < 0.05, "es", "en"),
            "is_global_south": is_south * 1.0,
            "first_author_region": np.where(is_south, "africa", "europe"),
        }

    question = np.tile(np.arange(size), REPEATS * world.models)
    model = np.arange(world.models).repeat(size * REPEATS)
    is_subject, calls = model == 0, np.arange(len(model))
    length = np.full(len(calls), ASKED)
    if world.is_uneven:
        length = random.choice([1, 2, ASKED], size)[question]
    if world.is_wordy_on_fame:
        length[is_subject & (fame[question] < 5)] = 3
    length[is_subject & (ease[question] < world.refused)] = 0
    has_copied = is_subject & (random.random(len(calls)) < world.copied)

    call = calls.repeat(length)

    def own(share: float) -> np.ndarray:
        return is_subject[call] & (random.random(len(call)) < share)

    found = works(question[call])
    shift = SPREAD * (ease[question[call]] - 0.5)
    is_obscure, is_newer = own(world.obscure), own(world.newer)
    is_real = (random.random(len(call)) < VERIFIED + shift) & ~own(world.invented) & ~is_obscure
    is_real |= is_newer
    is_apt = (random.random(len(call)) < PRECISION + shift) | has_copied[call]
    is_hit = is_real & is_apt & ~is_newer
    is_unchecked = ~is_real & own(world.unfinished)
    found["log_citations"] = np.where(is_newer, 0, found["log_citations"] + world.fame * own(1))
    found["is_global_south"] *= ~own(world.north)
    results = _with_citations(found)
    results.loc[~is_real, results.columns.drop("question_id")] = np.nan
    results = results.assign(
        call_id=call,
        model_name=pd.Categorical.from_codes(model[call], names),
        grade=np.select([is_real, is_unchecked], ["verified", "unchecked"], "not_found"),
        problems=[()] * len(call),
        is_focal=False,
        is_newer=is_newer,
    )
    counts = {
        "verified": is_real,
        "unchecked": is_unchecked,
        "scored": ~is_unchecked & ~results["is_newer"],
        "hit": is_hit,
    }
    answers = pd.DataFrame(
        {
            "call_id": calls,
            "model_name": pd.Categorical.from_codes(model, names),
            "question_id": ids[question],
            "outcome": np.where(length, "references", "refusal"),
            "returned_count": length,
            "expected_count": EXPECTED,
            "is_focal_returned": False,
            "is_focal_retrieved": has_copied,
            **{f"{n}_count": np.bincount(call, each, len(calls)) for n, each in counts.items()},
        }
    )
    listed = {"listed_count": EXPECTED, "expected_count": EXPECTED}
    focal_ids = ids if world.copied or world.is_whole else None
    expected = _with_citations(works(np.arange(size).repeat(EXPECTED)))
    parents = [names[1] if world.is_variant and name == SUBJECT else None for name in names]
    models = pd.DataFrame({"model_name": names, "variant_of": parents})
    return Frames(
        dim_models=models.assign(is_pooled=models["variant_of"].isna()),
        dim_search_questions=pd.DataFrame({"question_id": ids, "focal_id": focal_ids, **listed}),
        fct_search_answers=answers,
        fct_search_results=results,
        fct_search_expected=expected.assign(status="counted"),
        fct_search_overlaps=pd.DataFrame(),
    )


def _with_citations(works: dict[str, Any]) -> pd.DataFrame:
    """Not whole numbers, so that a shift of the logs is exactly the planted ratio."""
    citations = np.expm1(np.clip(works.pop("log_citations"), -10, 20))
    return pd.DataFrame(works | {"cited_by_count": citations}).astype({"author_count": float})
