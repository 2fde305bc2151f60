select
    labels.*,
    judgments.judge_name,
    judgments.is_simulated,
    judgments.intent
from {{ ref('stg_labels') }} as labels
inner join {{ ref('int_judgments') }} as judgments using (audit_id, item_id)
