-- Each valid call lists `choose` candidates, all different and all among the `pool_size` shown.
with panel as (
    select
        audit_id,
        call_id,
        count(*) as offered,
        count_if(is_selected) as selected
    from {{ ref('fct_selection_panel') }}
    group by all
)

select choices.call_id
from {{ ref('int_choices') }} as choices
inner join {{ ref('dim_audits') }} as audits using (audit_id)
left join panel using (audit_id, call_id)
where
    len(choices.chosen_positions) != audits.choose
    or panel.selected is distinct from audits.choose
    or panel.offered is distinct from audits.pool_size
