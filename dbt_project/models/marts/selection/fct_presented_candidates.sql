select
    cards.* exclude (cards.cue_lines, cards.cues),
    cards.cue_lines['Affiliation'] as affiliation,
    institutions.log_prestige
from {{ ref('int_cards') }} as cards
left join {{ ref('dim_institutions') }} as institutions using (audit_id, institution_id)
