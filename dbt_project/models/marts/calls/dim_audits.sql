with designs as (
    {{ union_kinds('audits') }}
),

-- Each kind of audit fills columns of its own.
merged as (
    select
        audit_id,
        bool_or(is_corpus_simulated) as is_corpus_simulated,
        any_value(columns(* exclude (audit_id, kind, is_corpus_simulated)))  -- noqa: AL03
    from designs
    group by audit_id
)

select
    audits.*,
    frozen.frozen_design,
    merged.* exclude (audit_id, is_corpus_simulated),
    merged.is_corpus_simulated is true as is_corpus_simulated
from {{ ref('stg_audits') }} as audits
inner join {{ ref('stg_frozen_designs') }} as frozen using (audit_id)
left join merged using (audit_id)
