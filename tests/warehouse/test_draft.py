import duckdb
import pytest

from citeaudit.core.errors import CiteauditError
from citeaudit.core.study.location import Outputs
from citeaudit.warehouse.publishing import Draft


@pytest.mark.parametrize("second", [{"alert": "a", "target": 1}, {"alert": "b", "target": None}])
def test_rows_with_a_repeated_or_missing_key_replace_nothing(tmp_path, second):
    Outputs(tmp_path).scratch.mkdir(parents=True)
    draft = Draft(Outputs(tmp_path), "v1", reuse=False)
    with duckdb.connect(draft.path) as db:
        db.execute("create schema marts; create table marts.sent (alert varchar, target integer)")
    key, first = ("alert", "target"), {"alert": "a", "target": 1}
    draft.replace_rows("sent", [first, first | {"target": 2}], key)

    with pytest.raises(CiteauditError, match="alert, target do not identify"):
        draft.replace_rows("sent", [first, second], key)
    with duckdb.connect(draft.path) as db:
        assert db.sql("from marts.sent order by all").fetchall() == [("a", 1), ("a", 2)]
