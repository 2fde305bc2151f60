from collections import Counter

from tests.faults.operating import play


def test_no_operator_pays_twice_passes_the_cap_or_is_told_a_falsehood(tmp_path):
    seen = sum((play(tmp_path / str(seed), seed) for seed in range(6)), Counter())
    assert all(seen[event] for event in ("killed", "refused damage", "unsure", "complete"))
