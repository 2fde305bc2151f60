-- Row counts follow from the design: a pool's worth of rows for each valid call, `choose` selected.
with panel as (
    select
        call_id,
        count(*) as offered,
        count_if(is_selected) as selected
    from {{ ref('fct_selection_panel') }}
    group by call_id
)

select calls.call_id
from {{ ref('fct_calls') }} as calls
inner join {{ ref('dim_audits') }} as audits on calls.audit_id = audits.audit_id
left join panel on calls.call_id = panel.call_id
where
    calls.stage = 'selection'
    and calls.status = 'valid'
    and (
        panel.offered is distinct from audits.pool_size
        or panel.selected is distinct from audits.choose
    )
