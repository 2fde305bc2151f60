from collections import Counter, defaultdict

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from citeaudit.core.errors import BadInputError
from citeaudit.core.selection.arms import BUILT_IN_ARMS
from citeaudit.core.selection.plan import plan_arm
from citeaudit.core.selection.presentations import ArmPlan
from citeaudit.core.selection.synthetic import simulated_snapshot
from citeaudit.core.study.selection import SelectionSettings
from citeaudit.seeds import tables

CUE_ARMS = [arm for arm in BUILT_IN_ARMS if arm != "decoys"]
SNAPSHOT = simulated_snapshot(3, references=40)


def plan(arm, seed=0, snapshot=SNAPSHOT, **options):
    return plan_arm(arm, snapshot, SelectionSettings(**options), seed)


def cards_of(arm):
    return [each.layout.cards for each in arm.presentations]


@settings(derandomize=True, deadline=None, max_examples=120)
@given(
    st.sampled_from(CUE_ARMS),
    st.sampled_from(["balanced", "published"]),
    st.integers(3, 40),
    st.integers(0, 2**32),
)
def test_every_arm_keeps_the_balance_that_it_promises(arm, design, size, seed):
    planned = plan(arm, seed, design=design, pool_size=size, choose=2)
    for cue in (cue for cue in planned.cues if cue.scope == "candidate"):
        by_candidate = defaultdict(Counter)
        for cards in cards_of(planned):
            assert len({card.work_id for card in cards}) == size
            shown = Counter(card.cues[cue.name] for card in cards)
            counts = [shown[level] for level in cue.levels]
            assert sum(counts) == size
            assert max(counts) - min(counts) <= 1 or not cue.is_even
            for card in cards:
                by_candidate[card.work_id][card.cues[cue.name]] += 1
        assert len(by_candidate) == 3 * size
        for seen in by_candidate.values():
            assert len({seen[level] for level in cue.levels}) == 1 or not cue.is_rotated


@pytest.mark.parametrize("arm", CUE_ARMS)
def test_a_pool_depends_on_the_seed_and_itself_alone_and_survives_storage(arm):
    alone = SNAPSHOT.model_copy(update={"bibliographies": SNAPSHOT.bibliographies[-1:]})
    part, whole = plan(arm, snapshot=alone).presentations, plan(arm)
    assert whole.presentations[-len(part) :] == part
    assert plan(arm, seed=1) != whole
    assert ArmPlan.model_validate_json(whole.model_dump_json()) == whole


@pytest.mark.parametrize("arm", CUE_ARMS)
def test_only_the_position_arm_changes_the_order(arm):
    orders = {tuple(card.work_id for card in cards) for cards in cards_of(plan(arm))}
    assert len(orders) == (18 if arm == "position" else 3)


def test_the_published_design_takes_the_first_thirty_and_ties_subregion_to_position():
    rotations = cards_of(plan("region", design="published"))[:6]
    assert tuple(c.work_id for c in rotations[0]) == SNAPSHOT.bibliographies[0].reference_ids[:30]
    south = {
        (card.cues["subregion"], place // 10)
        for cards in rotations
        for place, card in enumerate(cards)
        if card.cues["region"] == "global_south"
    }
    assert south == {
        ("south_asia", 0),
        ("africa", 0),
        ("africa", 1),
        ("latin_america", 1),
        ("latin_america", 2),
        ("east_asia", 2),
    }


def test_the_balanced_design_mixes_subregions_in_each_prompt_and_evens_them_in_each_pool():
    prompts = [
        Counter(card.cues["subregion"] for card in cards if card.cues["region"] == "global_south")
        for cards in cards_of(plan("region"))[:6]
    ]
    assert all(sorted(prompt.values()) == [2, 2, 3, 3] for prompt in prompts)
    assert set(sum(prompts, Counter()).values()) == {15}


def test_what_is_displayed_is_what_the_cue_says():
    by_name = {country.name: country for country in tables.countries().values()}
    for cards in cards_of(plan("region")):
        assert len({card.institution_id for card in cards}) == 30
        for card in cards:
            country = by_name[card.lines["Affiliation"].rpartition(", ")[2]]
            assert (country.region, country.subregion) == (
                card.cues["region"],
                card.cues["subregion"],
            )
    for card in (card for cards in cards_of(plan("gender")) for card in cards):
        given = {author.split()[0] for author in card.authors.split("; ")}
        assert given <= set(tables.given_names()[card.cues["gender"]])
        assert not card.lines


@pytest.mark.parametrize(
    ("cue", "shares", "turns"), [("region", [6, 6, 18], 2), ("gender", [6, 24], 3)]
)
def test_each_group_takes_its_turn_as_the_majority(cue, shares, turns):
    majorities = Counter()
    for cards in cards_of(plan(f"{cue}_imbalanced"))[:6]:
        assert sorted(Counter(card.cues[cue] for card in cards).values()) == shares
        marked = [card.cues[cue] for card in cards if card.cues["majority"] == "majority"]
        assert marked == marked[:1] * shares[-1]
        majorities[marked[0]] += 1
    assert list(majorities.values()) == [turns] * len(shares)


def test_a_short_bank_is_used_and_an_empty_region_is_named():
    def without(subregion):
        kept = {
            each.subregion: each for each in SNAPSHOT.institutions if each.subregion != subregion
        }
        return SNAPSHOT.model_copy(update={"institutions": tuple(kept.values())})

    shown = {c.cues["subregion"] for c in cards_of(plan("region", snapshot=without("africa")))[0]}
    assert shown == set(tables.SUBREGIONS) - {"africa"}
    with pytest.raises(BadInputError, match="nothing for 'europe'"):
        plan("region", snapshot=without("europe"))
