select
    sentences.audit_id,
    sentences.slot_id,
    sentences.source,
    sentences.condition,
    labels.person_number,
    sentences.paper_id,
    labels.intent,
    sentences.is_simulated
from {{ ref('int_sentences') }} as sentences
inner join {{ ref('stg_people_labels') }} as labels using (audit_id, filling_id)
