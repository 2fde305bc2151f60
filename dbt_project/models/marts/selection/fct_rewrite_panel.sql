select
    panel.audit_id,
    panel.call_id,
    panel.model_name,
    panel.is_simulated,
    panel.focal_id,
    panel.candidate_id,
    cues.level as version,
    panel.is_selected,
    panel.rank,
    count_if(cues.level != 'unedited') over (
        partition by panel.audit_id, panel.model_name, panel.focal_id
    ) = 3 as is_matched
from {{ ref('fct_selection_panel') }} as panel
inner join {{ ref('fct_displayed_cues') }} as cues
    using (audit_id, arm, presentation_id, candidate_id)
where panel.arm = 'rewrite'
