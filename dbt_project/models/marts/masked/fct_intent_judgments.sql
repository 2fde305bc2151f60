select
    sentences.audit_id,
    sentences.slot_id,
    sentences.source,
    sentences.condition,
    judgments.judge_name,
    sentences.paper_id,
    judgments.intent,
    judgments.call_id,
    coalesce(judgments.judge_name = designs.judges[1], false) as is_primary_judge,
    sentences.is_simulated or judgments.is_simulated as is_simulated
from {{ ref('int_sentences') }} as sentences
inner join {{ ref('dim_masked_designs') }} as designs using (audit_id)
inner join {{ ref('int_judgments') }} as judgments
    on sentences.audit_id = judgments.audit_id and sentences.filling_id = judgments.item_id
