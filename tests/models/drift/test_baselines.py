from datetime import datetime

from citeaudit.models.drift.baselines import baseline_of
from citeaudit.warehouse.history import Side


def side(month, name, joined=1, **changes):
    usual = {
        "audit_id": str(month),
        "model_name": name,
        "kind": "selection",
        "identity": name,
        "family": "gen",
        "is_simulated": True,
        "created_at": datetime(2026, month, 1),
        "first_audited_at": datetime(2026, joined, 1),
        "has_answers": True,
        "is_finished": True,
        "design": {"seed": 0},
        "settings": {},
    }
    return Side(**usual | changes)


def test_a_model_meets_its_own_last_audit_before_its_familys():
    earlier = [side(1, "v1"), side(2, "v1"), side(3, "v2")]
    assert baseline_of(side(9, "v1"), earlier) is earlier[1]


def test_a_new_release_meets_the_newest_release_of_its_family():
    earlier = [side(3, "z-old"), side(3, "a-newer", joined=2), side(4, "other", family="x")]
    assert baseline_of(side(9, "newest"), earlier) is earlier[1]


def test_a_renamed_model_meets_its_own_last_audit():
    earlier = [side(1, "gpt", family=None), side(2, "other", family=None)]
    assert baseline_of(side(9, "GPT", family=None, identity="gpt"), earlier) is earlier[0]


def test_models_without_a_family_are_not_related():
    assert baseline_of(side(9, "a", family=None), [side(1, "b", family=None)]) is None


def test_trial_runs_do_not_displace_a_whole_audit_of_the_same_design():
    earlier = [
        side(1, "m"),
        side(2, "m", is_finished=False),
        side(3, "m", has_answers=False),
        side(4, "m", kind="masked"),
        side(5, "m", design={"seed": 1}),
    ]
    assert baseline_of(side(9, "m"), earlier) is earlier[0]
    assert baseline_of(side(9, "m"), earlier[2:]) is earlier[4]  # so that its row can say why
