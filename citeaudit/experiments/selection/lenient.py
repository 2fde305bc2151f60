"""The raw table of invalid answers in which a lenient reader still finds a choice."""

from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from citeaudit.core.assessment import assess
from citeaudit.core.attempts import Attempt
from citeaudit.core.selection.answers import FORMAT_FAULTS
from citeaudit.core.selection.prompts import STAGE, SelectionStage
from citeaudit.warehouse.audits import Audit
from citeaudit.warehouse.tables import LABEL, Columns

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

TABLES: dict[str, Columns] = {
    "lenient_answers": {"attempt_id": LABEL, "chosen_positions": "integer[]"}
}

_MISFORMATTED = """
    select attempt_id, item_id from raw.attempts inner join raw.calls using (call_id)
    where stage = ? and outcome = 'invalid' and reason in ?
"""


def rows(db: "DuckDBPyConnection", audit: Audit, stage: SelectionStage) -> Iterator[dict[str, Any]]:
    """Reads the stored bodies again, since the loaded text of a long answer is cut."""
    items = dict(db.execute(_MISFORMATTED, [STAGE, list(FORMAT_FAULTS)]).fetchall())
    for row in audit.rows("attempts") if items else ():
        if item_id := items.get(row["attempt_id"]):
            attempt = Attempt(**row)
            positions = stage.lenient_positions(assess(attempt, stage, item_id).text)
            if positions:
                yield {"attempt_id": attempt.attempt_id, "chosen_positions": positions}
