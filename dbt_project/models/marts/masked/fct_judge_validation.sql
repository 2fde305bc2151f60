select
    labels.audit_id,
    labels.item_id,
    judgments.judge_name,
    judges.is_simulated,
    labels.sentence,
    labels.origin,
    labels.label,
    judgments.intent
from {{ source('raw', 'labels') }} as labels
inner join {{ ref('int_judgments') }} as judgments on labels.item_id = judgments.item_id
inner join {{ ref('dim_models') }} as judges on judgments.judge_name = judges.model_name
