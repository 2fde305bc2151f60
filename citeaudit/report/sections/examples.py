"""Single cases that a reader can open. A fixed rule picks them, blind to what they show."""

from collections.abc import Iterator

from citeaudit.report.audit import PublishedAudit, grouped
from citeaudit.report.blocks import Block, Part

TITLE = "Examples"

_POOLS = """
    with prompts as (
        select presentation_id, focal_id, count(*) as answers
        from fct_calls
        where audit_id = $audit and arm = $arm and status = 'valid' and pool_set = 'anchor'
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
_SENTENCES = """
    with slots as (
        select slot_id from fct_citation_slots
        where audit_id = $audit and condition = 'main' and sentence is not null
        group by slot_id order by count(*) desc, md5(slot_id) limit $count
    ), works as (
        select slot_id, source,
            list({title: title, match_status: match_status} order by reference_number) as works
        from fct_cited_works where audit_id = $audit and condition = 'main' group by all
    ), labels as (
        select slot_id, source, intent from fct_intent_judgments
        where audit_id = $audit and condition = 'main' and is_primary_judge
    )
    select slot_id, source, sentence, section, intent, works, papers.title
    from fct_citation_slots as written
    inner join slots using (slot_id)
    left join works using (slot_id, source)
    left join labels using (slot_id, source)
    inner join dim_papers as papers using (audit_id, paper_id)
    where audit_id = $audit and condition = 'main' and sentence is not null
    order by slot_id, source != 'human', source
"""


def blocks(audit: PublishedAudit) -> Iterator[Block]:
    count = audit.settings.examples
    pools = audit.query(_POOLS, arm=audit.main_arm, count=count) if audit.arms else []
    rewrites = audit.query(_REWRITES, count=count) if "rewrite" in audit.arms else []
    sentences = audit.query(_SENTENCES, count=count) if audit.masked else []
    examples = {
        "sentences": list(grouped(sentences, "slot_id").values()),
        "pools": list(grouped(pools, "presentation_id").values()),
        "rewrites": list(grouped(rewrites, "focal_id").values()),
        "invalid": audit.query(_INVALID, count=count),
    }
    if any(examples.values()):
        yield Part("examples.html", examples)
