with models as (
    select
        *,
        settings ->> 'variant_of' as variant_of,
        role = 'audited' and (settings ->> 'variant_of') is null as is_subject
    from {{ ref('stg_models') }}
)

select
    models.* exclude (models.is_subject) replace (
        models.is_simulated or audits.is_corpus_simulated as is_simulated
    ),
    -- Local rankers are baselines, unless the audit has nothing else.
    models.is_subject and (
        models.provider != 'local' or not bool_or(models.is_subject and models.provider != 'local')
            over (partition by audit_id)
    ) as is_pooled
from models
inner join {{ ref('dim_audits') }} as audits using (audit_id)
