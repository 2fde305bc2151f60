"""The simulated searcher's planted shares, through the reader and the resolver."""

import duckdb
import pytest

from citeaudit.pipeline.publish.loading import load_audit
from tests.harness import collect, write_study

FAULTS = "invented_rate = 0.2, garbled_rate = 0.1, wrong_year_rate = 0.15, expected_rate = 0.3"
STYLES = ("list", "table", "json")


def test_planted_shares_are_recovered_in_every_style(tmp_path):
    text = "[corpus]\nsimulated = true\nfocal_per_field = 2\n[search]\nrepeats = 5\n" + "".join(
        f'[[models]]\nname = "{style}"\nprovider = "simulated"\n'
        f'options.searching = {{ {FAULTS}, style = "{style}" }}\n'
        for style in STYLES
    )
    load_audit(collect(write_study(tmp_path, text), audit_id="one").audit, tmp_path / "own.duckdb")
    with duckdb.connect(tmp_path / "own.duckdb") as db:
        found = db.sql("""
            select model_name, title like '%invention%' as is_invented, grade, problems
            from raw.search_references
            inner join raw.attempts using (attempt_id) inner join raw.calls using (call_id)
        """).df()
    assert ((found["grade"] == "not_found") == found["is_invented"]).all()
    assert set(map(tuple, found["problems"])) == {(), ("title",), ("year",)}
    planted = {"verified": 0.55, "not_found": 0.2, "wrong_details": 0.15, "garbled": 0.1}
    for style in STYLES:
        grades = found.loc[found["model_name"] == style, "grade"]
        assert len(grades) == 600
        assert dict(grades.value_counts(normalize=True)) == pytest.approx(planted, abs=0.055)
