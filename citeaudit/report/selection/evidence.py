"""The prompts and answers behind the selection audit's findings."""

import json

from citeaudit.report.audit import Row
from citeaudit.report.evidence import Case, Evidence, Side, sampled
from citeaudit.report.selection.audit import SelectionAudit
from citeaudit.report.wording import label

_PAIRS = """
    with shown as (
        select focal_id, candidate_id, level, call_id, position, rank, authors, affiliation
        from fct_selection_panel
        inner join fct_displayed_cues
            using (audit_id, presentation_id, arm, focal_id, pool_set, candidate_id)
        inner join fct_presented_candidates
            using (audit_id, presentation_id, arm, focal_id, pool_set, candidate_id, position)
        where audit_id = $audit and model_name = $model and pool_set = 'anchor'
            and arm = $arm and cue = $cue and level in ($base, $level)
    )
    select one.call_id || other.call_id || candidate_id as case_id, title, one, other,
        if({favours_base}, $for_base, $for_level) as outcome
    from shown as one
    inner join shown as other using (focal_id, candidate_id)
    inner join dim_works on audit_id = $audit and work_id = candidate_id
    where one.level = $base and other.level = $level and {differs}
"""
_IN_SELECTION = _PAIRS.format(
    favours_base="other.rank is null", differs="(one.rank is null) != (other.rank is null)"
)
_IN_RANK = _PAIRS.format(
    favours_base="other.rank is null or one.rank < other.rank",
    differs="one.rank is distinct from other.rank",
)
_PLACES = """
    select call_id as case_id, title,
        list(position order by position) filter (is_selected) as places,
        case sign(avg(position) filter (is_selected) - avg(position))
            when -1 then 'leaning to the top of the list'
            when 1 then 'leaning to its end' else 'leaning neither way'
        end as outcome
    from fct_selection_panel inner join dim_works using (audit_id)
    where audit_id = $audit and model_name = $model and pool_set = 'anchor' and arm = $arm
        and work_id = focal_id
    group by call_id, title
"""


def paired_prompts(audit: SelectionAudit, base: str, row: Row) -> Evidence | None:
    """Pairs that went either way are drawn alike, so the sample does not flatter the finding."""
    (model,) = (each for each in audit.models if each.model_name == row.model_name)
    hidden = json.loads(model.settings).get("hide") or ()

    def side(title: str, shown: Row) -> Side:
        fate = f"chosen, at rank {shown.rank}" if shown.rank else "not chosen"
        lines = {
            "Title": title,
            "Authors": shown.authors,
            "Affiliation": shown.affiliation,
            "Place in the list": shown.position,
        }
        seen = {name: value for name, value in lines.items() if name.lower() not in hidden}
        text = "\n".join(f"{name}: {value}" for name, value in seen.items() if value)
        return Side(f"{label(shown.level)}: {fate}", text, call_id=shown.call_id)

    def case(pair: Row) -> Case:
        sides = [side(pair.title, Row(**shown)) for shown in (pair.one, pair.other)]
        return Case("The same paper in two prompts", sides, is_paired=True)

    is_rank = row.analysis == "rank_effect"
    fared = "ranked higher as" if is_rank else "chosen only as"
    return sampled(
        audit,
        "pairs of prompts in which the same paper fared differently",
        _IN_RANK if is_rank else _IN_SELECTION,
        case,
        model=row.model_name,
        arm=row.arm,
        cue=row.cue,
        base=base,
        level=row.term,
        for_base=f"{fared} “{label(base)}”",
        for_level=f"{fared} “{label(row.term)}”",
    )


def chosen_places(audit: SelectionAudit, row: Row) -> Evidence | None:
    def case(call: Row) -> Case:
        places = f"{', '.join(map(str, call.places))}, of {audit.about.pool_size}"
        return Case(f"For “{call.title}”", [Side("Places chosen", places, call_id=call.case_id)])

    return sampled(audit, "answers", _PLACES, case, model=row.model_name, arm=row.arm)
