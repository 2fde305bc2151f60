import pytest

from citeaudit.core.errors import BadInputError
from tests import harness

STUDY = """
corpus = {simulated = true, focal_per_field = 1}
selection = {arms = ["context"], accounts = "accounts.csv"}
models = [{name = "m", provider = "simulated"}]
"""


def test_accounts_are_counted_and_a_file_that_matches_no_paper_is_refused(tmp_path):
    file, table = tmp_path / "accounts.csv", "focal_id,account\n10.1000/abc,One\nW 2000,Two\n"
    file.write_text(table)
    (experiment,) = harness.collection_of(harness.write_study(tmp_path, STUDY)).experiments
    for step in (lambda: experiment.preview([]), experiment.prepare):
        with pytest.raises(BadInputError, match="0 of 2 accounts"):
            step()
    file.write_text(f"{table}{experiment.snapshot.bibliographies[0].focal_id},Three")
    (experiment,) = harness.collection_of(tmp_path).experiments
    assert "1 of 3 accounts in accounts.csv match a focal paper." in experiment.prepare()
