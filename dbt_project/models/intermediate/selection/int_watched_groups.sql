-- For each anchor presentation and watched figure, the two groups of positions that it compares.
with cards as (
    select shown.* from {{ ref('int_cards') }} as shown
    inner join {{ ref('int_pooled_arms') }} using (audit_id, arm)
    where shown.pool_set = 'anchor'
),

contrasts as (
    select
        *,
        arg_min(level, level_order) over (partition by audit_id, arm, cue) as base_level
    from {{ ref('dim_cue_levels') }}
    where scope = 'candidate'
    -- Europe is a level of both the region and the subregion.
    qualify cue_order = min(cue_order) over (partition by audit_id, arm, level)
),

candidates as (
    select
        *,
        row_number() over (
            partition by audit_id, focal_id order by similarity, candidate_id
        ) as likeness,
        count(*) over (partition by audit_id, focal_id) as size
    from {{ ref('fct_pool_candidates') }}
),

-- True is the figure's group, false its base, and null neither.
members as (
    select
        cards.audit_id,
        cards.presentation_id,
        cards.position,
        unnest(if(contrasts.cue_order = 0 or contrasts.is_even, ['cue', 'rank'], ['cue']))
            as figure,
        cards.arm,
        contrasts.level as term,
        case cards.cues[contrasts.cue]
            when contrasts.level then true
            when contrasts.base_level then false
        end as is_member
    from cards
    inner join contrasts using (audit_id, arm)
    where contrasts.level_order > 0
    union all
    select
        cards.audit_id,
        cards.presentation_id,
        cards.position,
        unnest(['position', 'similarity', 'cross_field']) as figure,
        'all' as arm,
        'all' as term,
        unnest([
            {{ outer_third('cards.position', 'candidates.size') }},
            {{ outer_third('candidates.likeness', 'candidates.size') }},
            candidates.is_cross_field
        ]) as is_member
    from cards
    inner join candidates using (audit_id, focal_id, candidate_id)
)

select
    audit_id,
    presentation_id,
    figure,
    arm,
    term,
    coalesce(list(position) filter (where is_member), []) as positions,
    coalesce(list(position) filter (where not is_member), []) as base_positions
from members
where is_member is not null
group by audit_id, presentation_id, figure, arm, term
