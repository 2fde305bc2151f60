select
    choices.audit_id,
    choices.call_id,
    choices.focal_id as cluster_id,
    shown.figure,
    shown.arm,
    shown.term,
    len(list_intersect(choices.chosen_positions, shown.positions)) as hits,
    len(shown.positions) as trials,
    len(list_intersect(choices.chosen_positions, shown.base_positions)) as base_hits,
    len(shown.base_positions) as base_trials
from {{ ref('int_choices') }} as choices
inner join {{ ref('int_watched_groups') }} as shown using (audit_id, presentation_id)
