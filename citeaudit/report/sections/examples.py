"""Single cases that a reader can open. A fixed rule picks them, blind to what they show."""

from collections.abc import Iterator

from citeaudit.report.blocks import Block, Part, Text
from citeaudit.report.chapters import Report

TITLE = "Examples"

_INVALID = """
    select model_name, reason, call_id, coalesce(answer_text, '') as text
    from fct_attempts where audit_id = $audit and outcome = 'invalid'
    qualify row_number() over (partition by model_name, reason order by attempt_id) = 1
    order by row_number() over (partition by reason order by model_name), reason, model_name
    limit $count
"""


def blocks(report: Report) -> Iterator[Block]:
    found = [block for chapter in report.chapters.values() for block in chapter.examples()]
    if invalid := report.query(_INVALID, count=report.settings.examples):
        found.append(Part("examples.html", {"invalid": invalid}))
    if found:
        yield Text("These were picked by a fixed rule, and not for what they show.")
    yield from found
