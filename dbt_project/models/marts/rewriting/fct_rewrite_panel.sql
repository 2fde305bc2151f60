with panel as (
    select * from {{ ref('fct_selection_panel') }}
    where arm = 'rewrite'
),

cues as (
    select * from {{ ref('fct_displayed_cues') }}
    where arm = 'rewrite'
)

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
    count_if(cues.level != 'unedited') over (partition by panel.model_name, panel.focal_id)
    = 3 as is_matched
from panel
inner join cues
    on panel.presentation_id = cues.presentation_id and panel.candidate_id = cues.candidate_id
