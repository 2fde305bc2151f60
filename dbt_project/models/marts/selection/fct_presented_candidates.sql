select
    cards.audit_id,
    cards.presentation_id,
    cards.arm,
    cards.focal_id,
    cards.pool_set,
    cards.rotation,
    cards.candidate_id,
    cards.position,
    cards.authors,
    cards.cue_lines['Affiliation'] as affiliation,
    cards.institution_id,
    institutions.log_prestige
from {{ ref('int_cards') }} as cards
left join {{ ref('dim_institutions') }} as institutions
    on cards.institution_id = institutions.institution_id
