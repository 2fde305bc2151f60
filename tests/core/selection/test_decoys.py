from collections import defaultdict
from random import Random
from statistics import fmean

import pytest

from citeaudit.core.corpus import Bibliography
from citeaudit.core.selection.decoys import Decoys
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import SelectionSettings

SNAPSHOT = simulated_snapshot(36)


def test_decoys_are_uncited_works_of_the_field_that_nothing_else_gives_away():
    plan, works = plan_arm("decoys", SNAPSHOT, SelectionSettings(), 0), SNAPSHOT.works
    references = {pool.focal_id: pool.reference_ids for pool in SNAPSHOT.bibliographies}
    years, places = defaultdict(list), defaultdict(list)
    assert len(plan.presentations) > 60
    for shown in plan.presentations:
        focal, cards = works[shown.focal_id], shown.layout.cards
        assert len({card.work_id for card in cards}) == 30
        assert sum(card.cues["origin"] == "cited" for card in cards) == 10
        for place, card in enumerate(cards):
            work, origin = works[card.work_id], card.cues["origin"]
            assert (work.work_id in references[focal.work_id]) == (origin == "cited")
            assert not card.lines
            if origin == "decoy":
                assert work.oecd_field == focal.oecd_field
                assert work.year <= focal.year
            places[origin].append(place)
            years[origin] += [work.year] * (focal.year > 2018)  # so it has references in time
    assert fmean(places["cited"]) == fmean(places["decoy"])
    assert fmean(years["cited"]) == pytest.approx(fmean(years["decoy"]), abs=0.7)


def with_one_stranger(**changes):
    """A corpus whose only possible decoy is an unrelated work, but for these changes."""
    own, other = SNAPSHOT.bibliographies[0], SNAPSHOT.bibliographies[6]
    focal = SNAPSHOT.works[own.focal_id].model_copy(update={"year": 2020})
    cited = SNAPSHOT.works[own.reference_ids[0]].model_copy(update={"doi": "10.1/cited"})
    changes = {k: v(focal, cited) if callable(v) else v for k, v in changes.items()}
    stranger = SNAPSHOT.works[other.focal_id].model_copy(update={"year": 2010} | changes)
    pools = own, Bibliography(focal_id="other", reference_ids=(stranger.work_id,))
    works = SNAPSHOT.works | {each.work_id: each for each in (stranger, focal, cited)}
    corpus = SNAPSHOT.model_copy(update={"works": works, "bibliographies": pools})
    return Decoys(corpus).draw(focal.work_id, 2, 1, Random(0))


@pytest.mark.parametrize(
    "changes",
    [
        {"year": 2021},
        {"year": None},
        {"oecd_field": "humanities"},
        {"doi": "10.1/cited"},
        {"work_id": lambda focal, cited: focal.work_id},
        {"work_id": lambda focal, cited: cited.work_id},
        {"title": lambda focal, cited: focal.title.upper()},
        {"title": lambda focal, cited: f"{cited.title} revisited"},
        {"abstract": lambda focal, cited: f"Preprint. {cited.abstract[:-30]}"},
    ],
)
def test_no_decoy_is_newer_or_another_version_of_the_paper_or_of_a_reference(changes):
    assert with_one_stranger() is not None
    assert with_one_stranger(**changes) is None
