with sentences as (
    select
        *,
        if(source = 'human', slot_id, attempt_id) as filling_id
    from {{ ref('fct_citation_slots') }}
),

judgments as (
    select * from {{ ref('int_judgments') }}
),

judges as (
    select * from {{ ref('dim_models') }}
),

designs as (
    select * from {{ ref('dim_masked_designs') }}
)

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
    sentences.is_simulated or judges.is_simulated as is_simulated
from sentences
inner join judgments on sentences.filling_id = judgments.item_id
inner join judges on judgments.judge_name = judges.model_name
inner join designs on sentences.audit_id = designs.audit_id
