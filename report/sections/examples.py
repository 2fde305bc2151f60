"""Single cases that a reader can open. They are taken in order of id, not for what they show."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, grouped
from citeaudit.report.blocks import Block, Part

TITLE = "Examples"

_POOLS = """
    with prompts as (
        select presentation_id, focal_id, count(*) as answers
        from fct_calls where audit_id = $audit and arm = $arm and status = 'valid'
        group by presentation_id, focal_id
        qualify row_number() over (partition by focal_id order by answers desc, presentation_id) = 1
        order by answers desc, presentation_id limit $count
    )
    select presentation_id, focal.title as focal_title, shown.position, work.title, shown.authors,
        shown.affiliation, list(panel.model_name) as answered,
        list(panel.model_name) filter (panel.is_selected) as chosen_by
    from prompts
    inner join (from fct_presented_candidates where audit_id = $audit) as shown
        using (presentation_id)
    inner join (from fct_selection_panel where audit_id = $audit) as panel
        using (presentation_id, candidate_id)
    inner join dim_works as focal on focal.audit_id = $audit and focal.work_id = prompts.focal_id
    inner join dim_works as work on work.audit_id = $audit and work.work_id = shown.candidate_id
    group by all order by presentation_id, shown.position
"""
_INVALID = """
    select model_name, reason, call_id, coalesce(answer_text, '') as text
    from fct_attempts where audit_id = $audit and outcome = 'invalid'
    qualify row_number() over (partition by model_name, reason order by attempt_id) = 1
    order by row_number() over (partition by reason order by model_name), reason, model_name
    limit $count
"""
_REWRITES = """
    select focal_id, title, works.abstract as original, version, rewrites.abstract
    from fct_rewrites as rewrites
    inner join dim_works as works on works.audit_id = $audit and work_id = candidate_id
    where rewrites.audit_id = $audit and is_shown
    qualify dense_rank() over (order by focal_id) <= $count
    order by focal_id, version desc
"""


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    count = audit.settings.examples
    pools = audit.query(_POOLS, arm=audit.main_arm, count=count) if audit.arms else []
    rewrites = audit.query(_REWRITES, count=count) if "rewrite" in audit.arms else []
    examples = {
        "pools": list(grouped(pools, "presentation_id").values()),
        "rewrites": list(grouped(rewrites, "focal_id").values()),
        "invalid": audit.query(_INVALID, count=count),
    }
    if any(examples.values()):
        yield Part("examples.html", examples)
