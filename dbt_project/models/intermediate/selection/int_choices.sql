select
    answers.*,
    models.is_pooled,
    models.variant_of is not null as is_variant,
    -- A model with no valid answer in an arm would leave nothing matched, so it does not count.
    count_if(models.is_pooled) over (partition by answers.audit_id, answers.presentation_id)
    = count(distinct if(models.is_pooled, answers.model_name, null)) over (
        partition by answers.audit_id, answers.arm, answers.pool_set
    ) as is_matched
from {{ ref('int_answers') }} as answers
inner join {{ ref('dim_models') }} as models using (audit_id, model_name)
where answers.arm != 'decoys'
